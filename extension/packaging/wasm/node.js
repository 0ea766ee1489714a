// Node cannot fetch a file, so it reads it.
import { readFile } from "node:fs/promises";
import initInBrowser from "./index.js";

/** @param {{ module?: WebAssembly.Module }} [options] */
export default async function init({ module } = {}) {
  module ??= await WebAssembly.compile(await readFile(new URL("sqlite3.wasm", import.meta.url)));
  // Otherwise SQLite warns that Node lacks the browser's file system.
  const disable = { vfs: { opfs: true, "opfs-sahpool": true, "opfs-wl": true } };
  const sqlite3ApiConfig = { disable, ...Reflect.get(globalThis, "sqlite3ApiConfig") };
  Object.assign(globalThis, { sqlite3ApiConfig });
  return initInBrowser({ module });
}
