/* sqlite-crowd for programs that link it statically. Register it once, before opening a database:
 *
 *   sqlite3_auto_extension((void (*)(void))sqlite3_crowd_init);
 *
 * Every connection opened afterwards has the crowd_* functions and tables. */
#ifndef SQLITE_CROWD_H
#define SQLITE_CROWD_H

#include <sqlite3.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For SQLite to call. It reaches SQLite through `api` alone, and returns SQLITE_MISUSE if that is
 * NULL, as it is in a SQLite that was compiled with SQLITE_OMIT_LOAD_EXTENSION. */
int sqlite3_crowd_init(sqlite3* db, char** message, const sqlite3_api_routines* api);

#ifdef __cplusplus
}
#endif

#endif
