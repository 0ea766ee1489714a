/** A database that can load SQLite extensions, such as better-sqlite3's. */
export interface Database {
  loadExtension(path: string): unknown;
}

/** Loads sqlite-crowd into the database. */
export function load(db: Database): void;

/** The path of crowd.so, crowd.dylib or crowd.dll, for anything that loads SQLite extensions. */
export function getLoadablePath(): string;

/** The SQL of a recipe such as "label_studio", to run with `db.exec`. */
export function getRecipe(name: string): string;
