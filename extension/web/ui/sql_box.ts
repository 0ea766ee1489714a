import type { Table } from "../protocol";
import { counted, element, find } from "./dom";
import { errorView } from "./problems";
import { type Services, TableView } from "./table_view";

export class SqlBox {
  private text = find<HTMLTextAreaElement>("#script");
  private output = find("#output");
  private status = find("#sql-status");
  private suggestion = "";

  constructor(
    private services: Services,
    private onChange: (tables: Table[]) => void,
  ) {
    find("#run-sql").onclick = () => this.run();
    this.text.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.run();
    };
  }

  /** Fills the box, unless the user has written in it. */
  suggest(sql: string): void {
    if (this.text.value === this.suggestion) this.text.value = sql;
    this.suggestion = sql;
  }

  /** For when the worker, which keeps the rows, has ended. */
  clearOutput(): void {
    this.output.replaceChildren();
    this.status.textContent = "";
  }

  private run(): void {
    const { engine, activity } = this.services;
    this.clearOutput();
    const task = async () => {
      const { rows, error, changedDatabase, seconds } = await engine.call(
        "runScript",
        this.text.value,
      );
      if (changedDatabase) this.onChange(await engine.call("tables"));
      if (error) throw new Error(error);
      if (rows) {
        const view = new TableView(this.services, rows, {
          title: "The query’s rows",
          hidden: [],
          rounded: [],
        });
        await view.load();
        this.output.replaceChildren(view.root);
      }
      const outcome = `${rows ? counted(rows.count, "row") : "Done"} in ${seconds.toFixed(2)} s.`;
      this.status.textContent =
        outcome + (changedDatabase ? " Press Run, above, to use the changes." : "");
    };
    void activity.during(task, (cause) => {
      this.output.replaceChildren(cause ? errorView(cause) : element("p", {}, "Cancelled."));
    });
  }
}
