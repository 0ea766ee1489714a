import type { Database, PreparedStatement, Sqlite3Static } from "sqlite-crowd-wasm";
import type { Problem, Reading } from "../protocol";
import { cFunctions, check, insertRow, quoteName, takeFreeName } from "./sql";

/** An empty string is an empty cell. */
export type FileCell = string | number;

const MOST_COLUMNS = 2000; // SQLite's limit.
const MOST_TITLES = 10;
const WHOLE_NUMBER = /^(?:0|-?[1-9]\d{0,18})$/; // As an integer is written: not 007, +7 or 7.0.
const encoder = new TextEncoder();

/** Makes a table from the rows of a CSV file or a sheet. */
export class TableWriter {
  private rowNumber = 0;
  private titleRows: number;
  /** Rows of one cell, which are titles if a wider row follows. Absent once that is settled. */
  private possibleTitles?: FileCell[][];
  private rowid = 0;
  private headerWidth = Infinity;
  private columns: string[] = [];
  private takenNames = new Set(["_rowid_"]);
  private insert?: PreparedStatement;
  private longRows = { count: 0, first: 0 };
  private text = { address: 0, size: 0 };

  constructor(
    private sqlite: Sqlite3Static,
    private db: Database,
    readonly name: string,
    private reading: Reading,
  ) {
    this.titleRows = reading.titleRows ?? 0;
    if (reading.titleRows === null && reading.hasHeader) this.possibleTitles = [];
  }

  get isEmpty(): boolean {
    return this.columns.length === 0;
  }

  add(cells: FileCell[]): void {
    ++this.rowNumber;
    let width = cells.length;
    while (width > 0 && String(cells[width - 1]).trim() === "") --width;
    // A row of empty cells takes a number too, or item=rowid would misname every later row.
    if (width === 0 && !this.isEmpty) ++this.rowid;
    if (width === 0 || this.titleRows-- > 0) return;
    if (width === 1 && this.possibleTitles) {
      if (this.possibleTitles.push(cells) > MOST_TITLES) this.finish();
      return;
    }
    this.possibleTitles = undefined;
    this.write(cells, width);
  }

  /** Writes the rows that were held back as possible titles: the table has one column. */
  finish(): void {
    for (const cells of this.possibleTitles ?? []) this.write(cells, 1);
    this.possibleTitles = undefined;
  }

  private write(cells: FileCell[], width: number): void {
    if (this.isEmpty && this.reading.hasHeader) {
      this.headerWidth = cells.length;
      this.addColumns(cells, width);
      return;
    }
    if (width > this.headerWidth && this.longRows.count++ === 0)
      this.longRows.first = this.rowNumber;
    if (width > this.columns.length) this.addColumns([], width);
    const statement = this.insert!.pointer!;
    for (let at = 0; at < this.columns.length; ++at) {
      const code = this.bind(statement, at + 1, cells[at] ?? "");
      if (code !== 0) check(this.sqlite, this.db, code);
    }
    cFunctions(this.sqlite).sqlite3_bind_int(statement, this.columns.length + 1, ++this.rowid);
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
    for (let at = this.columns.length; at < width; ++at) {
      // The extension's advice on a missing header uses these names.
      const heading = String(headings[at] ?? "").trim() || `c${at + 1}`;
      added.push(quoteName(takeFreeName(heading, this.takenNames)));
    }
    this.columns.push(...added);
    this.insert?.finalize();
    if (isNew) this.db.exec(`CREATE TABLE ${table}(${added.join()})`);
    else for (const column of added) this.db.exec(`ALTER TABLE ${table} ADD ${column}`);
    this.insert = this.db.prepare(
      `INSERT INTO ${table}(${this.columns.join()}, _rowid_) VALUES (${"?, ".repeat(width)}?)`,
    );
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
