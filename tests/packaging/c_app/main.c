/* Prints the consensus of a table or view: consensus DATABASE SOURCE */
#include <sqlite_crowd.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: consensus DATABASE SOURCE\n", stderr);
    return 2;
  }
  sqlite3_auto_extension((void (*)(void))sqlite3_crowd_init);

  sqlite3* db = NULL;
  sqlite3_stmt* query = NULL;
  int code = sqlite3_open_v2(argv[1], &db, SQLITE_OPEN_READONLY, NULL);
  if (code == SQLITE_OK) {
    code = sqlite3_prepare_v2(db, "SELECT item, label FROM crowd_truth(?)", -1, &query, NULL);
  }
  if (code == SQLITE_OK) code = sqlite3_bind_text(query, 1, argv[2], -1, SQLITE_STATIC);
  if (code == SQLITE_OK) {
    while ((code = sqlite3_step(query)) == SQLITE_ROW) {
      const char* item = (const char*)sqlite3_column_text(query, 0);
      const char* label = (const char*)sqlite3_column_text(query, 1);
      printf("%s|%s\n", item, label != NULL ? label : "");
    }
  }
  if (code != SQLITE_DONE) fprintf(stderr, "%s\n", sqlite3_errmsg(db));
  sqlite3_finalize(query);
  sqlite3_close(db);
  return code == SQLITE_DONE ? 0 : 1;
}
