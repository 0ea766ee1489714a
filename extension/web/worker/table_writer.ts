import type { Database, PreparedStatement, Sqlite3Static } from "sqlite-crowd-wasm";
import type { Problem, Reading } from "../protocol";
import { cFunctions, check, insertRow, quoteName, takeFreeName } from "./sql";

/** An empty string is an empty cell. */
export type FileCell = string | number;

const MOST_COLUMNS = 2000; // SQLite's limit.
const WHOLE_NUMBER = /^(?:0|-?[1-9]\d{0,18})$/; // As an integer is written: not 007, +7 or 7.0.
const encoder = new TextEncoder();

/** Makes a table from the rows of a CSV file or a sheet. */
export class TableWriter {
  private rowNumber = 0;
  private titleRows: number;
  private headerWidth = Infinity;
  private columns = new Set<string>();
  private insert?: PreparedStatement;
  private longRows = { count: 0, first: 0 };
  private text = { address: 0, size: 0 };

  constructor(
    private sqlite: Sqlite3Static,
    private db: Database,
    readonly name: string,
    private reading: Reading,
  ) {
    this.titleRows = reading.titleRows;
  }

  get isEmpty(): boolean {
    return this.columns.size === 0;
  }

  add(cells: FileCell[]): void {
    ++this.rowNumber;
    let width = cells.length;
    while (width > 0 && String(cells[width - 1]).trim() === "") --width;
    if (width === 0 || this.titleRows-- > 0) return;

    if (this.isEmpty && this.reading.hasHeader) {
      this.headerWidth = cells.length;
      this.addColumns(cells, width);
      return;
    }
    if (width > this.headerWidth && this.longRows.count++ === 0)
      this.longRows.first = this.rowNumber;
    if (width > this.columns.size) this.addColumns([], width);
    const statement = this.insert!.pointer!;
    for (let at = 0; at < this.columns.size; ++at) {
      const code = this.bind(statement, at + 1, cells[at] ?? "");
      if (code !== 0) check(this.sqlite, this.db, code);
    }
    insertRow(this.sqlite, this.db, statement);
  }

  problems(fileName: string): Problem[] {
    if (this.longRows.count === 0) return [];
    const advice =
      "Rows have more cells than the header, so their labels may be cut or misplaced. Put double " +
      "quotes around text that holds the separator. The extra cells are in columns of their own.";
    const example = `row ${this.longRows.first} of ${fileName}`;
    return [
      { severity: "warning", problem: "long_row", count: this.longRows.count, example, advice },
    ];
  }

  close(): void {
    this.insert?.finalize();
    this.sqlite.wasm.dealloc(this.text.address);
  }

  private addColumns(headings: FileCell[], width: number): void {
    if (width > MOST_COLUMNS) {
      throw new Error(
        `row ${this.rowNumber} has ${width} cells, over SQLite’s limit of ${MOST_COLUMNS} columns. ` +
          "Save the votes with one row per vote: item, worker, label.",
      );
    }
    const table = `main.${quoteName(this.name)}`;
    const isNew = this.isEmpty;
    const added = [];
    for (let at = this.columns.size; at < width; ++at) {
      // The extension's advice on a missing header uses these names.
      const heading = String(headings[at] ?? "").trim() || `c${at + 1}`;
      added.push(quoteName(takeFreeName(heading, this.columns)));
    }
    this.insert?.finalize();
    if (isNew) this.db.exec(`CREATE TABLE ${table}(${added.join()})`);
    else for (const column of added) this.db.exec(`ALTER TABLE ${table} ADD ${column}`);
    this.insert = this.db.prepare(`INSERT INTO ${table} VALUES (${Array(width).fill("?").join()})`);
  }

  private bind(statement: number, place: number, cell: FileCell): number {
    const c = cFunctions(this.sqlite);
    if (cell === "") return c.sqlite3_bind_null(statement, place);
    if (typeof cell === "number") {
      return Number.isSafeInteger(cell)
        ? c.sqlite3_bind_int64(statement, place, BigInt(cell))
        : c.sqlite3_bind_double(statement, place, cell);
    }
    if (WHOLE_NUMBER.test(cell)) {
      if (cell.length < 10) return c.sqlite3_bind_int(statement, place, Number(cell));
      const whole = BigInt(cell);
      if (BigInt.asIntN(64, whole) === whole) return c.sqlite3_bind_int64(statement, place, whole);
    }
    const { wasm, capi } = this.sqlite;
    if (this.text.size < 3 * cell.length) {
      const size = 6 * cell.length;
      this.text = { address: wasm.realloc(this.text.address, size), size };
    }
    const { address, size } = this.text;
    const { written } = encoder.encodeInto(cell, wasm.heap8u().subarray(address, address + size));
    return c.sqlite3_bind_text(statement, place, address, written, capi.SQLITE_TRANSIENT);
  }
}
