import sqlite3InitModule from "./sqlite3.mjs";

/** @param {{ module?: WebAssembly.Module }} [options] */
export default function init({ module } = {}) {
  if (!module) return sqlite3InitModule();
  return new Promise((resolve, reject) => {
    sqlite3InitModule({
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(module, imports)
          .then((instance) => done(instance, module))
          .catch(reject);
      },
    }).then(resolve, reject);
  });
}
