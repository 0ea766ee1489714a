import type { Analysis, Choices, Table } from "../protocol";
import { find, setChoices } from "./dom";

// Beside its columns, a role may take these.
const ROLES: Record<string, string[][]> = {
  item: [["rowid", "The row number"]],
  worker: [
    ["rowid", "The row number"],
    ["none", "None: anonymous votes"],
  ],
  label: [],
};

const LAYOUTS: Record<string, string> = {
  long: "A row per vote",
  wide: "A column per worker",
  transposed: "A row per worker",
  counts: "A count per class",
};

/** The source and the options. A list that is left at its first choice sets no option. */
export class ChoicesForm {
  private form = find<HTMLFormElement>("#choices");
  private further = find<HTMLInputElement>("#further");
  private forReport = find<HTMLInputElement>("#report-options");
  private tables: Table[] = [];

  constructor(onChange: () => void) {
    this.form.onsubmit = (event) => {
      event.preventDefault();
      onChange();
    };
    this.form.onchange = ({ target }) => {
      if (target instanceof HTMLInputElement) return; // Enter or the button submits it.
      if (target === this.list("source") || target === this.list("layout")) this.listColumns("");
      onChange();
    };
  }

  get choices(): Choices {
    const named = ["layout", ...Object.keys(ROLES), "gold"]
      .map((name) => [name, this.list(name).value])
      .filter(([, value]) => value);
    return {
      source: this.list("source").value,
      named: Object.fromEntries(named),
      further: this.further.value,
      forReport: this.forReport.value,
    };
  }

  clear(): void {
    for (const list of this.form.querySelectorAll("select")) list.replaceChildren();
    this.further.value = this.forReport.value = "";
  }

  setLayouts([, ...others]: string[]): void {
    const choices = others.map((name) => [name, `${LAYOUTS[name] ?? "Other"} (${name})`]);
    setChoices(this.list("layout"), [["", LAYOUTS.long], ...choices]);
  }

  /** The present choices stay where they can, unless `gold` is given. */
  setTables(tables: Table[], defaults: { source?: string; gold?: string } = {}): void {
    this.tables = tables;
    const names = tables.map(({ name }) => [name]);
    setChoices(this.list("source"), names, this.list("source").value || defaults.source);
    setChoices(this.list("gold"), [["", "None"], ...names], defaults.gold);
    for (const name of ["source", "gold"])
      this.list(name).parentElement!.hidden = tables.length < 2;
    this.listColumns();
  }

  /** Names, in each list's first choice, what the extension took. */
  showTaken(taken: Analysis["taken"]): void {
    for (const role of Object.keys(ROLES)) {
      const list = this.list(role);
      const column = taken[role] ?? ("layout" in taken ? "no single column" : "not found");
      list.options[0].text = list.value ? "Automatic" : `Automatic: ${String(column)}`;
    }
    const layout = this.list("layout");
    const typed = layout.value ? undefined : LAYOUTS[String(taken.layout)];
    layout.options[0].text = typed ?? LAYOUTS.long;
  }

  private list(name: string): HTMLSelectElement {
    return find(`select[name=${name}]`, this.form);
  }

  private listColumns(value?: string): void {
    const columns =
      this.tables.find(({ name }) => name === this.list("source").value)?.columns ?? [];
    for (const [role, others] of Object.entries(ROLES)) {
      const list = this.list(role);
      const automatic = ["", (value === undefined && list.options[0]?.text) || "Automatic"];
      const unlikeColumns = others.filter(([choice]) => !columns.includes(choice));
      setChoices(list, [automatic, ...columns.map((name) => [name]), ...unlikeColumns], value);
    }
  }
}
