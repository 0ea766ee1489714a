// The module that the build makes, as far as index.js uses it.
import type { Sqlite3Static } from "@sqlite.org/sqlite-wasm";

export default function sqlite3InitModule(settings?: {
  instantiateWasm(
    imports: WebAssembly.Imports,
    done: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): void;
}): Promise<Sqlite3Static>;
