import type { Database, Sqlite3Static } from "sqlite-crowd-wasm";

export const quoteName = (name: string) => `"${name.replaceAll('"', '""')}"`;
export const quoteText = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** SQLite's C functions, without the JavaScript wrappers, which are slow in a long loop. */
export function cFunctions(sqlite: Sqlite3Static) {
  return sqlite.wasm.exports as Record<
    `sqlite3_${string}`,
    (...values: (number | bigint)[]) => number
  >;
}

/** Runs an INSERT whose values are bound, and makes it ready for the next row. */
export function insertRow(sqlite: Sqlite3Static, db: Database, statement: number): void {
  const c = cFunctions(sqlite);
  c.sqlite3_step(statement);
  const code = c.sqlite3_reset(statement);
  if (code !== 0) check(sqlite, db, code);
}

export function check(sqlite: Sqlite3Static, db: Database, code: number): void {
  sqlite.oo1.DB.checkRc(db, code);
}

/** Prepares the script's statements one by one, since each may need the effect of the last. */
export function forEachStatement(
  sqlite: Sqlite3Static,
  db: Database,
  script: string,
  visit: (statement: number) => void,
): void {
  const { wasm } = sqlite;
  const c = cFunctions(sqlite);
  const scope = wasm.scopedAllocPush();
  try {
    const [statementOut, restOut] = [wasm.scopedAlloc(4), wasm.scopedAlloc(4)];
    for (let rest = wasm.scopedAllocCString(script, false); wasm.peek8(rest) !== 0;) {
      check(sqlite, db, c.sqlite3_prepare_v2(db.pointer!, rest, -1, statementOut, restOut));
      rest = wasm.peekPtr(restOut);
      const statement = wasm.peekPtr(statementOut);
      try {
        if (statement !== 0) visit(statement); // A comment gives none.
      } finally {
        c.sqlite3_finalize(statement);
      }
    }
  } finally {
    wasm.scopedAllocPop(scope);
  }
}

/** `wanted`, or it with a number, so that it differs from the lower-case names in `taken`. */
export function takeFreeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name.toLowerCase()); ++number) name = `${wanted}_${number}`;
  taken.add(name.toLowerCase());
  return name;
}

export function freeTableName(db: Database, wanted: string): string {
  const names = db.selectValues(
    "SELECT name FROM main.sqlite_schema UNION SELECT name FROM temp.sqlite_schema",
  );
  const taken = new Set(names.map((name) => String(name).toLowerCase()));
  return takeFreeName(wanted.replace(/^sqlite_/i, "_$&"), taken); // SQLite reserves that prefix.
}

/** A schema's tables and views in the order of their making, less the inner ones of models. */
export function tableNames(db: Database, schema: string): string[] {
  const sql = `SELECT name FROM ${schema}.sqlite_schema s WHERE name NOT GLOB 'sqlite_*' AND name IN
    (SELECT name FROM pragma_table_list WHERE schema = ? AND type <> 'shadow') ORDER BY s.rowid`;
  return db.selectValues(sql, [schema]).map(String);
}
