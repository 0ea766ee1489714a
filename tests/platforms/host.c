// One SQLite connection at a time, driven through stdin and stdout. tests/support/bridge.py
// describes the messages, and host.mjs is the same program for WebAssembly.
#include <sqlite3.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

typedef struct {
  int type;
  union {
    sqlite3_int64 integer;  // Also the size of a text or blob.
    double real;
    sqlite3_stmt* statement;
  } number;
  char* bytes;
} Value;

static void* or_exit(void* memory) {
  if (!memory) exit(1);
  return memory;
}

static void read_bytes(void* to, size_t size) {
  if (fread(to, 1, size, stdin) != size) exit(0);
}

// The values of the next message, and then one of type 0.
static Value* receive(void) {
  Value* values = NULL;
  fflush(stdout);
  for (size_t count = 0, room = 0;; ++count) {
    if (count == room) values = or_exit(realloc(values, (room += room + 8) * sizeof(Value)));
    unsigned char type = 0;
    Value* value = memset(&values[count], 0, sizeof(Value));
    read_bytes(&type, 1);
    read_bytes(&value->number, 8);
    value->type = type;
    if (type == 0) return values;
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
      value->bytes = or_exit(calloc((size_t)value->number.integer + 1, 1));
      read_bytes(value->bytes, (size_t)value->number.integer);
    }
  }
}

static void release(Value* values) {
  for (Value* value = values; value->type; ++value) free(value->bytes);
  free(values);
}

static void put(int type, sqlite3_int64 number) {
  putchar(type);
  fwrite(&number, 8, 1, stdout);
}

static void put_bytes(int type, const void* bytes, size_t size) {
  put(type, (sqlite3_int64)size);
  if (size) fwrite(bytes, 1, size, stdout);
}

static void put_text(const char* text) {
  put_bytes(text ? SQLITE_TEXT : SQLITE_NULL, text, text ? strlen(text) : 0);
}

static void put_value(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
    const void* bytes = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
    put_bytes(type, bytes, (size_t)sqlite3_value_bytes(value));
  } else if (type == SQLITE_FLOAT) {
    put(type, (Value){.number.real = sqlite3_value_double(value)}.number.integer);
  } else {
    put(type, sqlite3_value_int64(value));
  }
}

// Ends a callback's message, and returns the answer's result.
static int ask(sqlite3* db) {
  put(0, 0);
  Value* answer = receive();
  if (answer[0].number.integer) sqlite3_interrupt(db);
  const int result = (int)answer[1].number.integer;
  release(answer);
  return result;
}

static int on_progress(void* db) {
  put_text("progress");
  return ask(db);
}

static int on_trace(unsigned event, void* db, void* statement, void* text) {
  (void)event, (void)text;
  char* sql = sqlite3_expanded_sql(statement);
  put_text("trace");
  put_text(sql);
  sqlite3_free(sql);
  return ask(db);
}

static int on_authorize(void* db, int action, const char* first, const char* second,
                        const char* schema, const char* trigger) {
  put_text("authorizer");
  put(SQLITE_INTEGER, action);
  put_text(first);
  put_text(second);
  put_text(schema);
  put_text(trigger);
  return ask(db);
}

static void on_call(sqlite3_context* context, int count, sqlite3_value** arguments) {
  put_text("function");
  put_text(sqlite3_user_data(context));
  for (int at = 0; at < count; ++at) put_value(arguments[at]);
  put(0, 0);
  Value* answer = receive();
  if (answer[0].number.integer) sqlite3_interrupt(sqlite3_context_db_handle(context));
  const Value result = answer[1];
  const int size = (int)result.number.integer;
  if (result.type == 0) sqlite3_result_error(context, "user-defined function raised exception", -1);
  if (result.type == SQLITE_INTEGER) sqlite3_result_int64(context, result.number.integer);
  if (result.type == SQLITE_FLOAT) sqlite3_result_double(context, result.number.real);
  if (result.type == SQLITE_TEXT)
    sqlite3_result_text(context, result.bytes, size, SQLITE_TRANSIENT);
  if (result.type == SQLITE_BLOB)
    sqlite3_result_blob(context, result.bytes, size, SQLITE_TRANSIENT);
  release(answer);
}

static int prepare(sqlite3* db, const char* sql) {
  sqlite3_stmt* statement = NULL;
  const char* rest = NULL;
  const int code = sqlite3_prepare_v2(db, sql, -1, &statement, &rest);
  if (code != SQLITE_OK) return code;
  const int parameters = sqlite3_bind_parameter_count(statement);
  put_text("row");
  put(SQLITE_INTEGER, (intptr_t)statement);
  put_text(rest);
  put(SQLITE_INTEGER, parameters);
  for (int at = 1; at <= parameters; ++at) put_text(sqlite3_bind_parameter_name(statement, at));
  for (int at = 0; at < sqlite3_column_count(statement); ++at) {
    put_text(sqlite3_column_name(statement, at));
  }
  put(0, 0);
  return code;
}

// Sends at most `count` rows; all, if it is negative.
static int step(sqlite3_stmt* statement, int count) {
  int code = SQLITE_ROW;
  while (count-- != 0 && (code = sqlite3_step(statement)) == SQLITE_ROW) {
    put_text("row");
    for (int at = 0; at < sqlite3_column_count(statement); ++at) {
      put_value(sqlite3_column_value(statement, at));
    }
    put(0, 0);
  }
  return code;
}

static int bind(sqlite3_stmt* statement, int at, Value value) {
  const int size = (int)value.number.integer;
  switch (value.type) {
    case SQLITE_INTEGER:
      return sqlite3_bind_int64(statement, at, value.number.integer);
    case SQLITE_FLOAT:
      return sqlite3_bind_double(statement, at, value.number.real);
    case SQLITE_TEXT:
      return sqlite3_bind_text(statement, at, value.bytes, size, SQLITE_TRANSIENT);
    case SQLITE_BLOB:
      return sqlite3_bind_blob(statement, at, value.bytes, size, SQLITE_TRANSIENT);
    default:
      return sqlite3_bind_null(statement, at);
  }
}

// Starts the statement `times` times, each with the next of the values, up to its first row.
static int start(sqlite3_stmt* statement, int times, const Value* values) {
  int code = SQLITE_DONE;
  while (code == SQLITE_DONE && times-- > 0) {
    sqlite3_reset(statement);
    for (int at = 1; at <= sqlite3_bind_parameter_count(statement); ++at) {
      code = bind(statement, at, *values++);
      if (code != SQLITE_OK) return code;
    }
    code = step(statement, 1);
  }
  return code;
}

// Every command has a subject and a number, used or not.
static int obey(sqlite3** connection, const Value* request, char** error) {
  sqlite3* db = *connection;
  const char* command = request[0].bytes;
  const char* text = request[1].bytes;
  sqlite3_stmt* statement = request[1].number.statement;
  const int number = (int)request[2].number.integer;
#define IS(name) (strcmp(command, name) == 0)
  if (IS("prepare")) return prepare(db, text);
  if (IS("start")) return start(statement, number, request + 3);
  if (IS("step")) return step(statement, number);
  if (IS("script")) return sqlite3_exec(db, text, NULL, NULL, NULL);
  if (IS("open")) return sqlite3_open_v2(text, connection, number, NULL);
  if (IS("timeout")) return sqlite3_busy_timeout(db, number);
  if (IS("trace")) return sqlite3_trace_v2(db, number ? SQLITE_TRACE_STMT : 0, on_trace, db);
  if (IS("authorizer")) return sqlite3_set_authorizer(db, number ? on_authorize : NULL, db);
  if (IS("function")) {
    return sqlite3_create_function_v2(db, text, number, SQLITE_UTF8, sqlite3_mprintf("%s", text),
                                      on_call, NULL, NULL, sqlite3_free);
  }
  if (IS("load")) {
    sqlite3_enable_load_extension(db, 1);
    return sqlite3_load_extension(db, text, NULL, error);
  }
  if (IS("close")) {
    *connection = NULL;
    return sqlite3_close(db);
  }
  if (IS("finalize")) sqlite3_finalize(statement);
  if (IS("progress")) sqlite3_progress_handler(db, number, on_progress, db);
  if (IS("limit")) sqlite3_limit(db, (int)request[1].number.integer, number);
  return SQLITE_OK;
}

int main(void) {
#ifdef _WIN32
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
#endif
  setvbuf(stdout, NULL, _IOFBF, 1 << 16);
  for (sqlite3* db = NULL;;) {
    Value* request = receive();
    char* error = NULL;
    const int code = obey(&db, request, &error);
    put_text("done");
    put(SQLITE_INTEGER, code);
    put_text(error ? error : db ? sqlite3_errmsg(db) : sqlite3_errstr(code));
    put(SQLITE_INTEGER, db && !sqlite3_get_autocommit(db));
    put(SQLITE_INTEGER, db ? sqlite3_total_changes(db) : 0);
    put(0, 0);
    sqlite3_free(error);
    release(request);
  }
}
