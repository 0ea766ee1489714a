// host.c for WebAssembly: node host.mjs MODULE, where MODULE starts SQLite's JavaScript API.
import { readSync, writeSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { useNodeFiles } from "./node_files.mjs";

console.log = console.warn = () => {}; // SQLite logs to them, and stdout carries the messages.
const sqlite3 = await (await import(pathToFileURL(process.argv[2]))).default();
const { capi, wasm } = sqlite3;
const c = wasm.exports; // The JavaScript wrappers would blur the types of numbers and texts.
const [END, INTEGER, FLOAT, TEXT, BLOB, NULL] = [0, 1, 2, 3, 4, 5];
useNodeFiles(sqlite3);

let input = Buffer.alloc(0);
let output = [];
let db = 0;

function read(size) {
  while (input.length < size) {
    const more = Buffer.allocUnsafe(65536);
    const count = readSync(0, more);
    if (count === 0) process.exit(0);
    input = Buffer.concat([input, more.subarray(0, count)]);
  }
  const bytes = input.subarray(0, size);
  input = input.subarray(size);
  return bytes;
}

// A value is [type, a BigInt, a number or bytes].
function receive() {
  const pending = Buffer.concat(output);
  output = [];
  for (let at = 0; at < pending.length; ) at += writeSync(1, pending, at);
  for (const values = []; ; ) {
    const head = read(9);
    const type = head[0];
    if (type === END) return values;
    const number = type === FLOAT ? head.readDoubleLE(1) : head.readBigInt64LE(1);
    values.push([type, type === TEXT || type === BLOB ? read(Number(number)) : number]);
  }
}

function send(...values) {
  for (const [type, content] of [...values, [END, 0]]) {
    const head = Buffer.allocUnsafe(9);
    head[0] = type;
    if (type === FLOAT) head.writeDoubleLE(content, 1);
    else head.writeBigInt64LE(BigInt(content.length ?? content), 1);
    output.push(head);
    if (content.length) output.push(content);
  }
}

const integer = (number) => [INTEGER, number];
const text = (string) => (typeof string === "string" ? [TEXT, Buffer.from(string)] : [NULL, 0]);
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function fromSqlite(value) {
  const type = c.sqlite3_value_type(value);
  if (type === FLOAT) return [type, c.sqlite3_value_double(value)];
  if (type !== TEXT && type !== BLOB) return [type, c.sqlite3_value_int64(value)];
  const start = (type === TEXT ? c.sqlite3_value_text : c.sqlite3_value_blob)(value) >>> 0;
  return [type, wasm.heap8u().slice(start, start + c.sqlite3_value_bytes(value))];
}

// The family is "bind" or "result", and `where` is its first arguments.
function toSqlite(family, [type, content], ...where) {
  const call = c[`sqlite3_${family}_${[, "int64", "double", "text", "blob", "null"][type]}`];
  if (type !== TEXT && type !== BLOB) return call(...where, content);
  const copy = wasm.alloc(content.length + 1);
  wasm.heap8u().set(content, copy >>> 0);
  return call(...where, copy, content.length, capi.SQLITE_WASM_DEALLOC);
}

function ask(kind, ...values) {
  send(text(kind), ...values);
  const [[, interrupt], result] = receive();
  if (interrupt) c.sqlite3_interrupt(db);
  return result;
}

const askNumber = (...message) => Number(ask(...message)[1]);

function prepare(sql) {
  const scope = wasm.scopedAllocPush();
  try {
    const [out, rest] = wasm.scopedAllocPtr(2);
    const code = c.sqlite3_prepare_v2(db, wasm.scopedAllocCString(sql), -1, out, rest);
    if (code) return code;
    const statement = wasm.peekPtr(out);
    const parameters = c.sqlite3_bind_parameter_count(statement);
    send(
      text("row"),
      integer(statement),
      text(wasm.cstrToJs(wasm.peekPtr(rest))),
      integer(parameters),
      ...times(parameters, (at) => text(capi.sqlite3_bind_parameter_name(statement, at + 1))),
      ...times(c.sqlite3_column_count(statement), (at) =>
        text(capi.sqlite3_column_name(statement, at)),
      ),
    );
    return 0;
  } finally {
    wasm.scopedAllocPop(scope);
  }
}

function step(statement, count) {
  let code = capi.SQLITE_ROW;
  while (count-- !== 0 && (code = c.sqlite3_step(statement)) === capi.SQLITE_ROW) {
    const cell = (at) => fromSqlite(c.sqlite3_column_value(statement, at));
    send(text("row"), ...times(c.sqlite3_column_count(statement), cell));
  }
  return code;
}

function start(statement, count, values) {
  let code = capi.SQLITE_DONE;
  for (let next = 0; code === capi.SQLITE_DONE && count-- > 0; ) {
    c.sqlite3_reset(statement);
    for (let at = 1; at <= c.sqlite3_bind_parameter_count(statement); ++at) {
      code = toSqlite("bind", values[next++], statement, at);
      if (code) return code;
    }
    code = step(statement, 1);
  }
  return code;
}

function open(path, flags) {
  const out = wasm.allocPtr();
  const code = capi.sqlite3_open_v2(path, out, flags, null);
  db = wasm.peekPtr(out);
  wasm.dealloc(out);
  return code;
}

function close() {
  const code = capi.sqlite3_close_v2(db);
  db = 0;
  return code;
}

function createFunction(name, count) {
  const call = (context, given, values) => {
    const argument = (at) => fromSqlite(wasm.peekPtr(values + 4 * at));
    const result = ask("function", text(name), ...times(given, argument));
    if (result) toSqlite("result", result, context);
    else capi.sqlite3_result_error(context, "user-defined function raised exception", -1);
  };
  const pointer = wasm.installFunction(call, "v(pip)");
  return capi.sqlite3_create_function_v2(db, name, count, capi.SQLITE_UTF8, 0, pointer, 0, 0, 0);
}

function onTrace(event, context, statement) {
  const sql = c.sqlite3_expanded_sql(statement);
  const shown = text(wasm.cstrToJs(sql));
  c.sqlite3_free(sql);
  return askNumber("trace", shown);
}

const onAuthorize = (context, action, ...names) =>
  askNumber("authorizer", integer(action), ...names.map(text));

const commands = {
  prepare,
  start,
  step,
  open,
  close,
  function: createFunction,
  load: () => 0, // The extension is linked in.
  script: (sql) => capi.sqlite3_exec(db, sql, 0, 0, 0),
  timeout: (_, milliseconds) => c.sqlite3_busy_timeout(db, milliseconds),
  trace: (_, on) => capi.sqlite3_trace_v2(db, on && capi.SQLITE_TRACE_STMT, onTrace, 0),
  authorizer: (_, on) => capi.sqlite3_set_authorizer(db, on && onAuthorize, 0),
  progress: (_, steps) => capi.sqlite3_progress_handler(db, steps, () => askNumber("progress"), 0),
  finalize: (statement) => void c.sqlite3_finalize(statement),
  limit: (category, limit) => void c.sqlite3_limit(db, category, limit),
};

for (;;) {
  const [[, command], [type, subject], [, number], ...values] = receive();
  const plain = type === TEXT ? subject.toString() : Number(subject);
  const code = commands[command](plain, Number(number), values) ?? 0;
  send(
    text("done"),
    integer(code & 0xff),
    text(db ? capi.sqlite3_errmsg(db) : capi.sqlite3_errstr(code)),
    integer(db && !c.sqlite3_get_autocommit(db)),
    integer(db && c.sqlite3_total_changes(db)),
  );
}
