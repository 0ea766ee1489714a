#include "extension/sqlite_crowd.h"

// SQLite's WebAssembly build calls this once, as it starts. Every connection then has the
// extension.
int sqlite3_wasm_extra_init(const char* unused) {
  (void)unused;
  return sqlite3_auto_extension((void (*)(void))sqlite3_crowd_init);
}
