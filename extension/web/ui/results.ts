import { KINDS, type ResultTable } from "../kinds";
import type { Analysis } from "../protocol";
import { button, counted, download, element, find } from "./dom";
import { errorView } from "./problems";
import { type Services, TableView } from "./table_view";

type Fit = NonNullable<Analysis["fit"]>;

export function describeFit({ summaries, tables }: Fit): string {
  const total = (column: string) => summaries.reduce((sum, row) => sum + Number(row[column]), 0);
  const items = total("items") ? ` on ${counted(total("items"), "item")}` : "";
  const votes = counted(total("votes"), "vote") + items;
  const method = `Method: ${summaries[0].method}.`;
  if (summaries.length > 1) return `${votes}, in ${counted(summaries.length, "group")}. ${method}`;
  const areAnonymous =
    !("error" in tables.workers) && tables.workers.emptyColumns.includes("worker");
  const workers = areAnonymous ? "anonymous workers" : counted(total("workers"), "worker");
  const hasClasses = "review" in tables;
  const classes = hasClasses ? `, with ${counted(total("classes"), "class", "classes")}` : "";
  return `${votes}, from ${workers}${classes}. ${method}`;
}

function reportView(html: string): HTMLElement[] {
  const frame = element("iframe", { title: "Report" });
  frame.setAttribute("sandbox", "");
  frame.srcdoc = html;
  const save = () => download(new Blob([html], { type: "text/html" }), "report.html");
  return [element("div", { className: "toolbar" }, button("Download the report", save)), frame];
}

/** Of all kinds; a result shows its own. */
const TITLES = new Map(
  [...Object.values(KINDS).flatMap(({ tables }) => tables), { id: "report", title: "Report" }].map(
    ({ id, title }) => [id, title],
  ),
);

/** The tabs with the result tables and the report. */
export class Results {
  private root = find("#results");
  private tabs = [...TITLES].map(([id, title]) => {
    const tab = Object.assign(
      button(title, () => this.select(id)),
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
      const shown = this.tabs.filter(({ tab }) => !tab.hidden);
      const at = shown.findIndex(({ tab }) => tab === event.target);
      const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      const { tab, panel } = shown[(to + shown.length) % shown.length];
      this.select(panel.id);
      tab.focus();
    };
    this.root.append(list, ...this.tabs.map(({ panel }) => panel));
    this.select("consensus");
  }

  hide(): void {
    this.root.hidden = true;
  }

  async show({ tables, report }: Fit, listed: ResultTable[]): Promise<void> {
    for (const { tab, panel } of this.tabs) {
      tab.hidden = panel.id !== "report" && !(panel.id in tables);
      if (tab.hidden && !panel.hidden) this.select("consensus");
    }
    for (const { id, title, explanation, rounded } of listed) {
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

  private select(chosen: string): void {
    for (const { tab, panel } of this.tabs) {
      tab.ariaSelected = String(panel.id === chosen);
      tab.tabIndex = panel.id === chosen ? 0 : -1;
      panel.hidden = panel.id !== chosen;
    }
  }
}
