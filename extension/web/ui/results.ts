import type { Analysis } from "../protocol";
import { RESULT_TABLES } from "../result_tables";
import { button, counted, download, element, find } from "./dom";
import { errorView } from "./problems";
import { type Services, TableView } from "./table_view";

type Fit = NonNullable<Analysis["fit"]>;

export function describeFit({ summaries, tables }: Fit): string {
  const total = (column: string) => summaries.reduce((sum, row) => sum + Number(row[column]), 0);
  const votes = `${counted(total("votes"), "vote")} on ${counted(total("items"), "item")}`;
  const method = `Method: ${summaries[0].method}.`;
  if (summaries.length > 1) return `${votes}, in ${counted(summaries.length, "group")}. ${method}`;
  const areAnonymous =
    !("error" in tables.workers) && tables.workers.emptyColumns.includes("worker");
  const workers = areAnonymous ? "anonymous workers" : counted(total("workers"), "worker");
  return `${votes}, from ${workers}, with ${counted(total("classes"), "class", "classes")}. ${method}`;
}

function reportView(html: string): HTMLElement[] {
  const frame = element("iframe", { title: "Report" });
  frame.setAttribute("sandbox", "");
  frame.srcdoc = html;
  const save = () => download(new Blob([html], { type: "text/html" }), "report.html");
  return [element("div", { className: "toolbar" }, button("Download the report", save)), frame];
}

/** The tabs with the result tables and the report. */
export class Results {
  private root = find("#results");
  private tabs = [...RESULT_TABLES, { id: "report", title: "Report" }].map(({ id, title }, at) => {
    const tab = Object.assign(
      button(title, () => this.select(at)),
      { id: `${id}-tab`, role: "tab" },
    );
    const panel = element("div", { id, role: "tabpanel", ariaLabel: title });
    tab.setAttribute("aria-controls", id);
    return { tab, panel };
  });

  constructor(private services: Services) {
    const list = element(
      "div",
      { role: "tablist", ariaLabel: "Results" },
      ...this.tabs.map(({ tab }) => tab),
    );
    list.onkeydown = (event) => {
      const at = this.tabs.findIndex(({ tab }) => tab === event.target);
      const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      this.select((to + this.tabs.length) % this.tabs.length).focus();
    };
    this.root.append(list, ...this.tabs.map(({ panel }) => panel));
    this.select(0);
  }

  hide(): void {
    this.root.hidden = true;
  }

  async show({ tables, report }: Fit): Promise<void> {
    for (const { id, title, explanation, rounded } of RESULT_TABLES) {
      const rows = tables[id];
      const panel = find(`#${id}`);
      if ("error" in rows) {
        panel.replaceChildren(errorView(rows.error));
        continue;
      }
      const view = new TableView(this.services, rows, {
        title,
        rounded,
        hidden: rows.emptyColumns,
      });
      await view.load();
      panel.replaceChildren(element("p", { className: "hint" }, explanation), view.root);
    }
    find("#report").replaceChildren(
      ...("error" in report ? [errorView(report.error)] : reportView(report.html)),
    );
    this.root.hidden = false;
  }

  private select(chosen: number): HTMLElement {
    this.tabs.forEach(({ tab, panel }, at) => {
      tab.ariaSelected = String(at === chosen);
      tab.tabIndex = at === chosen ? 0 : -1;
      panel.hidden = at !== chosen;
    });
    return this.tabs[chosen].tab;
  }
}
