import Papa from "papaparse";
import type { Database, Sqlite3Static } from "sqlite-crowd-wasm";
import type { Cell, KeptRows, Order } from "../protocol";
import { cFunctions, check, forEachStatement, insertRow, quoteName } from "./sql";

const LONGEST_SHOWN = 1000;
// What a spreadsheet would run. A plain number is safe, whatever its sign.
const FORMULA = /^(?![-+]?\d+(?:\.\d+)?$)(?:\s*[-+=@]|[\t\r])/;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function readCell(sqlite: Sqlite3Static, statement: number, column: number): Cell {
  const { capi, wasm } = sqlite;
  const c = cFunctions(sqlite);
  const type = c.sqlite3_column_type(statement, column);
  if (type === capi.SQLITE_NULL) return null;
  if (type === capi.SQLITE_FLOAT || type === capi.SQLITE_INTEGER) {
    const number = c.sqlite3_column_double(statement, column);
    const isExact = type === capi.SQLITE_FLOAT || Number.isSafeInteger(number);
    return isExact ? number : BigInt(c.sqlite3_column_int64(statement, column));
  }
  const start = c.sqlite3_column_blob(statement, column);
  const end = start + c.sqlite3_column_bytes(statement, column);
  const bytes = wasm.heap8u().subarray(start, end);
  if (type === capi.SQLITE_TEXT) return decoder.decode(bytes);
  return `x'${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}'`;
}

/** Keeps results to sort, page and download, in a database that the user's SQL cannot touch. */
export class RowStore {
  private db: Database;
  private columns = new Map<string, string[]>();

  constructor(private sqlite: Sqlite3Static) {
    this.db = new sqlite.oo1.DB();
  }

  /** Runs a statement of `source` to its end, and keeps its rows under `id`. */
  keep(id: string, source: Database, statement: number): KeptRows {
    const { sqlite, db } = this;
    const c = cFunctions(sqlite);
    const columns = Array.from({ length: c.sqlite3_column_count(statement) }, (_, at) =>
      sqlite.capi.sqlite3_column_name(statement, at),
    );
    const table = quoteName(id);
    db.exec(
      `DROP TABLE IF EXISTS ${table}; CREATE TABLE ${table}(${columns.map((_, at) => `c${at}`).join()})`,
    );
    this.columns.set(id, columns);

    let count = 0;
    const insert = db.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => "?").join()})`);
    const target = insert.pointer!;
    db.exec("BEGIN");
    try {
      for (const row = sqlite.capi.SQLITE_ROW; c.sqlite3_step(statement) === row; ++count) {
        for (let at = 0; at < columns.length; ++at) {
          const code = c.sqlite3_bind_value(target, at + 1, c.sqlite3_column_value(statement, at));
          if (code !== 0) check(sqlite, db, code);
        }
        insertRow(sqlite, db, target);
      }
      check(sqlite, source, c.sqlite3_reset(statement));
      db.exec("COMMIT");
    } finally {
      insert.finalize();
      // Running out of memory may have ended the transaction already.
      if (!c.sqlite3_get_autocommit(db.pointer!)) db.exec("ROLLBACK");
    }
    const emptyColumns = columns.filter(
      (_, at) => count > 0 && !db.selectValue(`SELECT 1 FROM ${table} WHERE c${at} NOTNULL`),
    );
    return { id, columns, emptyColumns, count };
  }

  page(id: string, order: Order | null, offset: number, limit: number): Cell[][] {
    const shorten = (cell: Cell) =>
      typeof cell === "string" && cell.length > LONGEST_SHOWN
        ? `${cell.slice(0, LONGEST_SHOWN)}…`
        : cell;
    return this.rows(id, order, offset, limit).map((row) => row.map(shorten));
  }

  csv(id: string, order: Order | null): Blob {
    const text = Papa.unparse([this.columns.get(id)!, ...this.rows(id, order, 0, -1)], {
      escapeFormulae: FORMULA,
    });
    // Excel needs the byte order mark to read UTF-8.
    return new Blob(["\uFEFF", text, "\r\n"], { type: "text/csv" });
  }

  private rows(id: string, order: Order | null, offset: number, limit: number): Cell[][] {
    const key = order ? `c${order.column} ${order.descending ? "DESC" : "ASC"} NULLS LAST,` : "";
    const sql = `SELECT * FROM ${quoteName(id)} ORDER BY ${key} rowid LIMIT ${limit} OFFSET ${offset}`;
    const { sqlite, db } = this;
    const c = cFunctions(sqlite);
    const columns = this.columns.get(id)!;
    const rows: Cell[][] = [];
    forEachStatement(sqlite, db, sql, (statement) => {
      while (c.sqlite3_step(statement) === sqlite.capi.SQLITE_ROW) {
        rows.push(columns.map((_, at) => readCell(sqlite, statement, at)));
      }
      check(sqlite, db, c.sqlite3_reset(statement));
    });
    return rows;
  }
}
