import type { Engine } from "../engine";
import type { Cell, KeptRows, Order } from "../protocol";
import type { Activity } from "./activity";
import { button, download, element, formatCount } from "./dom";
import { errorView } from "./problems";

const PAGE_ROWS = 25;

export interface Services {
  engine: Engine;
  activity: Activity;
}

/** Rows that the worker keeps, as a table to sort, page and download. */
export class TableView {
  readonly root: HTMLElement;
  private order: Order | null = null;
  private offset = 0;
  private shown: number[];
  private headings: HTMLElement[];
  private body = element("tbody");
  private place = element("span", { className: "place", role: "status" });
  private failure = element("div");
  private previous = button("Previous", () => this.turn(-PAGE_ROWS));
  private next = button("Next", () => this.turn(PAGE_ROWS));

  constructor(
    private services: Services,
    private rows: KeptRows,
    private look: { title: string; hidden: string[]; rounded: string[] },
  ) {
    this.shown = [...rows.columns.keys()].filter((at) => !look.hidden.includes(rows.columns[at]));
    this.headings = this.shown.map((at) =>
      element(
        "th",
        { scope: "col" },
        button(rows.columns[at], () => this.sort(at)),
      ),
    );
    const table = element(
      "table",
      {},
      element("thead", {}, element("tr", {}, ...this.headings)),
      this.body,
    );
    this.root = element(
      "div",
      {},
      element(
        "div",
        { className: "toolbar" },
        button("Download CSV", () => this.save()),
        this.place,
        this.previous,
        this.next,
      ),
      this.failure,
      element(
        "div",
        { className: "scroll", tabIndex: 0, role: "region", ariaLabel: look.title },
        table,
      ),
    );
  }

  async load(order = this.order, offset = this.offset): Promise<void> {
    const { id, count } = this.rows;
    [this.order, this.offset] = [order, offset];
    const page = await this.services.engine.call("page", id, order, offset, PAGE_ROWS);
    this.body.replaceChildren(
      ...page.map((row) => element("tr", {}, ...this.shown.map((at) => this.cell(at, row[at])))),
    );
    this.headings.forEach((heading, place) => {
      const column = this.shown[place];
      heading.ariaSort =
        order?.column !== column ? null : order.descending ? "descending" : "ascending";
      heading.classList.toggle(
        "number",
        page.some((row) => isNumber(row[column])),
      );
    });
    const range = `${formatCount(offset + 1)}–${formatCount(offset + page.length)}`;
    this.place.textContent = count > 0 ? `${range} of ${formatCount(count)}` : "No rows";
    // A button that is really disabled would lose the keyboard's focus.
    this.previous.ariaDisabled = String(offset === 0);
    this.next.ariaDisabled = String(offset + PAGE_ROWS >= count);
  }

  private cell(column: number, value: Cell): HTMLElement {
    const rounds =
      typeof value === "number" && this.look.rounded.includes(this.rows.columns[column]);
    return element(
      "td",
      { className: isNumber(value) ? "number" : "" },
      rounds ? value.toFixed(3) : String(value ?? ""),
    );
  }

  private turn(rows: number): void {
    const offset = this.offset + rows;
    if (offset >= 0 && offset < this.rows.count) this.run(() => this.load(this.order, offset));
  }

  private sort(column: number): void {
    const descending = this.order?.column === column && !this.order.descending;
    this.run(() => this.load({ column, descending }, 0));
  }

  private save(): void {
    const { id } = this.rows;
    this.run(async () =>
      download(await this.services.engine.call("csv", id, this.order), `${id}.csv`),
    );
  }

  private run(task: () => Promise<void>): void {
    this.failure.replaceChildren();
    void this.services.activity.during(task, (cause) => {
      if (cause) this.failure.append(errorView(cause));
    });
  }
}

const isNumber = (value: Cell) => typeof value === "number" || typeof value === "bigint";
