// The API is SQLite's own, and so are its declarations. Nothing else of that package is used.
import type { Sqlite3Static } from "@sqlite.org/sqlite-wasm";

export type * from "@sqlite.org/sqlite-wasm";

export interface InitOptions {
  /** The compiled sqlite3.wasm. Without it, the file beside this package's code is loaded. */
  module?: WebAssembly.Module;
}

/** Starts a new SQLite, with memory of its own. Each of its connections has sqlite-crowd. */
export default function init(options?: InitOptions): Promise<Sqlite3Static>;
