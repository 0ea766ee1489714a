import { KINDS, kindOf } from "../kinds";
import type { Analysis, Choices, Table } from "../protocol";
import { element, find, setChoices } from "./dom";

// Beside its columns, a role may take these.
const ROLES: Record<string, string[][]> = {
  item: [["rowid", "The row number"]],
  worker: [
    ["rowid", "The row number"],
    ["none", "None: anonymous votes"],
  ],
  ...Object.fromEntries(Object.values(KINDS).flatMap(({ roles }) => roles.map((r) => [r, []]))),
};

const LAYOUTS: Record<string, string> = {
  long: "A row per vote",
  wide: "A column per worker",
  transposed: "A row per worker",
  counts: "A count per class",
};

const listNamed = (name: string) => Object.assign(document.createElement("select"), { name });

/** The source and the options. A list that is left at its first choice sets no option. */
export class ChoicesForm {
  private form = find<HTMLFormElement>("#choices");
  private further = find<HTMLInputElement>("#further");
  private forReport = find<HTMLInputElement>("#report-options");
  private tables: Table[] = [];

  constructor(onChange: () => void) {
    this.list("gold").parentElement!.before(
      ...Object.keys(ROLES).map((name) =>
        element("label", {}, name[0].toUpperCase() + name.slice(1), listNamed(name)),
      ),
    );
    this.form.onsubmit = (event) => {
      event.preventDefault();
      onChange();
    };
    this.form.onchange = ({ target }) => {
      if (target instanceof HTMLInputElement) return; // Enter or the button submits it.
      if (target === this.list("kind")) this.list("layout").value = "";
      if (["source", "kind", "layout"].some((name) => target === this.list(name))) {
        this.listColumns("");
      }
      onChange();
    };
  }

  get choices(): Choices {
    const named = ["kind", "layout", ...Object.keys(ROLES), "gold"]
      .map((name) => [name, this.list(name).value])
      .filter(([, value]) => value);
    return {
      source: this.list("source").value,
      named: Object.fromEntries(named),
      further: this.further.value,
      forReport: this.forReport.value,
    };
  }

  get kind(): string {
    return this.list("kind").value || "classes";
  }

  clear(): void {
    for (const list of this.form.querySelectorAll("select")) list.replaceChildren();
    this.further.value = this.forReport.value = "";
  }

  setLayouts([, ...others]: string[]): void {
    const choices = others.map((name) => [name, `${LAYOUTS[name] ?? "Other"} (${name})`]);
    setChoices(this.list("layout"), [["", LAYOUTS.long], ...choices]);
    this.list("layout").parentElement!.hidden = others.length === 0;
  }

  /** The present choice stays, if there is one. */
  setKind(suggested = "classes"): void {
    const list = this.list("kind");
    if (list.options.length > 0) return;
    const value = (name: string) => (name === "classes" ? "" : name);
    const choices = Object.entries(KINDS).map(([name, { title }]) => [value(name), title]);
    setChoices(list, choices, value(suggested));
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
    const shown = ["item", "worker", ...kindOf({ kind: taken.kind ?? this.kind }).roles];
    for (const role of Object.keys(ROLES)) {
      const list = this.list(role);
      list.parentElement!.hidden = !shown.includes(role);
      const column = taken[role] ?? ("method" in taken ? "no single column" : "not found");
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
