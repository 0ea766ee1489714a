"""The part of Python's sqlite3.Connection that the tests use, for a SQLite on another platform.

That SQLite runs in a host program (tests/platforms/host.c or host.mjs), behind two pipes. A value
travels as SQLite's type code and 8 bytes: the number, or the size of the bytes that follow. Type 0
ends a message. The host meets each command with any number of "row" messages and callbacks, and
then "done". A callback is answered with whether to interrupt, and its result.
"""

import collections
import sqlite3
import struct
import subprocess
import sys

END, INTEGER, FLOAT, TEXT, BLOB, NULL = range(6)
HEAD, REAL = struct.Struct("<Bq"), struct.Struct("<Bd")
READ_WRITE_CREATE, URI = 0x6, 0x40
ERRORS = {
    sqlite3.SQLITE_NOMEM: MemoryError,
    sqlite3.SQLITE_TOOBIG: sqlite3.DataError,
    sqlite3.SQLITE_CONSTRAINT: sqlite3.IntegrityError,
    sqlite3.SQLITE_MISMATCH: sqlite3.IntegrityError,
    sqlite3.SQLITE_MISUSE: sqlite3.InterfaceError,
    sqlite3.SQLITE_AUTH: sqlite3.DatabaseError,
    sqlite3.SQLITE_CORRUPT: sqlite3.DatabaseError,
    sqlite3.SQLITE_NOTADB: sqlite3.DatabaseError,
}
all_hosts = []  # Or the garbage collector would close the pipes with their last connection.
idle_hosts = collections.defaultdict(list)  # Starting one costs more than most tests do.


def encode(value):
    if value is None:
        return HEAD.pack(NULL, 0)
    if isinstance(value, int):
        return HEAD.pack(INTEGER, value)
    if isinstance(value, float):
        return REAL.pack(FLOAT, value)
    kind, content = (TEXT, value.encode()) if isinstance(value, str) else (BLOB, bytes(value))
    return HEAD.pack(kind, len(content)) + content


def send(host, *values):
    host.stdin.write(b"".join(map(encode, values)) + HEAD.pack(END, 0))
    host.stdin.flush()


def receive(host):
    values = []
    while head := host.stdout.read(HEAD.size):
        kind, number = HEAD.unpack(head)
        if kind == END:
            return values
        if kind in (TEXT, BLOB):
            content = host.stdout.read(number)
            values.append(content.decode() if kind == TEXT else content)
        else:
            values.append(
                REAL.unpack(head)[1] if kind == FLOAT else number if kind == INTEGER else None
            )
    raise ChildProcessError(f"the host ended with status {host.wait()}")


class Cursor:
    """Stays one row ahead of its reader, as Python's own does."""

    def __init__(self, db, sql, parameter_rows):
        self.db, self.statement, self.ahead = db, 0, collections.deque()
        ((self.statement, rest, count, *names),) = db.ask("prepare", sql)
        db.statements.add(self.statement)
        self.description = [(name,) + (None,) * 6 for name in names[count:]] or None
        if rest.strip() and not rest.strip().startswith("--"):
            raise sqlite3.ProgrammingError("You can only execute one statement at a time.")
        table = [
            [row[name[1:]] for name in names[:count]] if isinstance(row, dict) else row
            for row in parameter_rows
        ]
        if any(len(row) != count for row in table):
            raise sqlite3.ProgrammingError("Incorrect number of bindings supplied.")
        self.advance("start", len(table), *(value for row in table for value in row))

    def advance(self, command, *arguments):
        if not self.statement:
            return
        try:
            self.ahead += self.db.ask(command, self.statement, *arguments)
        finally:
            if self.db.code != sqlite3.SQLITE_ROW:
                self.close()

    def fetchmany(self, count):
        self.advance("step", count)
        return [self.ahead.popleft() for _ in range(min(count, len(self.ahead)))]

    def fetchone(self):
        return next(iter(self.fetchmany(1)), None)

    def fetchall(self):
        self.advance("step", -1)
        return [self.ahead.popleft() for _ in range(len(self.ahead))]

    def __iter__(self):
        return iter(self.fetchall())

    def __next__(self):
        return next(iter(self.fetchmany(1)))

    def close(self):
        statement, self.statement = self.statement, 0
        if statement:
            self.db.finalize(statement)

    __del__ = close


class Connection:
    """Always in autocommit mode."""

    def __init__(self, program, path, timeout=5, uri=False, check_same_thread=True):
        self.host, self.busy, self.interrupted = None, 0, False
        self.callbacks, self.statements, self.abandoned = {}, set(), []
        self.idle = idle_hosts[program]
        try:
            self.host = self.idle.pop()
        except IndexError:
            self.host = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            all_hosts.append(self.host)
        self.ask("open", str(path), READ_WRITE_CREATE | (URI if uri else 0))
        self.ask("timeout", None, int(timeout * 1000))

    def ask(self, command, subject=None, number=0, *values):
        """The rows that a command gives."""
        if not self.host:
            raise sqlite3.ProgrammingError("Cannot operate on a closed database.")
        rows = []
        self.busy += 1
        try:
            send(self.host, command, subject, number, *values)
            while (message := receive(self.host))[0] != "done":
                if message[0] == "row":
                    rows.append(tuple(message[1:]))
                else:
                    self.answer(*message)
        except BaseException:
            self.host.kill()  # It is halfway through a message, and of no more use.
            self.host = None
            raise
        finally:
            self.busy -= 1
        _, self.code, text, self.in_transaction, self.total_changes = message
        if self.code not in (sqlite3.SQLITE_OK, sqlite3.SQLITE_ROW, sqlite3.SQLITE_DONE):
            error = ERRORS.get(self.code, sqlite3.OperationalError)(text)
            error.sqlite_errorcode = self.code
            raise error
        return rows

    def answer(self, kind, *arguments):
        name, *arguments = arguments if kind == "function" else (kind, *arguments)
        try:
            result = [self.callbacks[name](*arguments)]
        except Exception:
            result = [] if kind == "function" else [1]
        if kind == "trace":
            result = [0]
        interrupted, self.interrupted = self.interrupted, False
        send(self.host, interrupted, *result)

    def interrupt(self):
        """Takes effect at the next callback, since the host has only one thread."""
        if not any(self.callbacks.values()):
            self.host.kill()
            raise NotImplementedError("across the bridge, interrupt() needs a callback to be set")
        self.interrupted = bool(self.busy)

    def execute(self, sql, parameters=()):
        return self.executemany(sql, [parameters])

    def executemany(self, sql, parameter_rows):
        return Cursor(self, sql, parameter_rows)

    def finalize(self, *statements):
        """Waits for the next time if a command is running, as the garbage collector may call."""
        self.abandoned += statements
        while self.abandoned and self.host and not self.busy:
            if (statement := self.abandoned.pop()) in self.statements:
                self.statements.remove(statement)
                self.ask("finalize", statement)

    def executescript(self, script):
        self.commit()
        self.ask("script", script)

    def commit(self):
        if self.in_transaction:
            self.execute("COMMIT")

    def rollback(self):
        if self.in_transaction:
            self.execute("ROLLBACK")

    def load_extension(self, path):
        self.ask("load", str(path))

    def setlimit(self, category, limit):
        self.ask("limit", category, limit)

    def create_function(self, name, count, function):
        self.callbacks[name] = function
        self.ask("function", name, count)

    def set_callback(self, kind, callback, number=1):
        self.callbacks[kind] = callback
        self.ask(kind, None, number if callback else 0)

    def set_progress_handler(self, callback, steps):
        self.set_callback("progress", callback, steps)

    def set_trace_callback(self, callback):
        self.set_callback("trace", callback)

    def set_authorizer(self, callback):
        self.set_callback("authorizer", callback)

    def close(self):
        if not self.host:
            return
        self.finalize(*self.statements)
        self.ask("close")
        self.idle.append(self.host)
        self.host = None

    def __del__(self):
        if not sys.is_finalizing():
            self.close()
