"""The command's SQLite connection. It is apsw's, which loads extensions under any Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Dict

import apsw

import sqlite_crowd

from .errors import CommandError

Record = Dict[str, Any]


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Database:
    """A connection with the extension: to a user's file, which it only reads, or to memory."""

    def __init__(self, path: Path | None = None) -> None:
        if path is None:
            self.connection = apsw.Connection(":memory:")
        else:
            flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
            self.connection = apsw.Connection(_read_only_uri(path), flags=flags)
        try:
            sqlite_crowd.load(self.connection)
        except apsw.ExtensionLoadingError as error:
            raise CommandError(
                f"cannot load the extension ({error}); install the package that was built for "
                "this system"
            ) from None
        self.connection.set_busy_timeout(5000)
        # Python notices Ctrl-C only while it runs code of its own.
        self.connection.set_progress_handler(lambda: False, 1000)

    def close(self) -> None:
        self.connection.close(True)

    def execute(self, sql: str, *parameters: Any) -> None:
        """Runs one statement or a whole script."""
        for _ in self.rows(sql, *parameters):
            pass

    def rows(self, sql: str, *parameters: Any) -> Iterator[tuple[Any, ...]]:
        return self.connection.execute(sql, parameters)

    def records(self, sql: str, *parameters: Any) -> list[Record]:
        cursor = self.connection.execute(sql, parameters)
        return [dict(zip((name for name, _ in cursor.get_description()), row)) for row in cursor]

    def value(self, sql: str, *parameters: Any) -> Any:
        ((only,),) = self.rows(sql, *parameters)
        return only

    def columns(self, table: str) -> list[str]:
        """Of a table, a view or a relation; none if there is no such thing."""
        found = self.rows("SELECT name FROM pragma_table_xinfo(?) WHERE hidden <> 1", table)
        return [name for (name,) in found]

    def table_names(self) -> list[str]:
        """The tables and views of the user's file."""
        found = self.rows(
            """SELECT name FROM pragma_table_list
               WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*'
               ORDER BY name"""
        )
        return [name for (name,) in found]

    def unused_name(self, name: str) -> str:
        """A name for a temporary table that hides no other table."""
        while self.columns(name):
            name += "_"
        return name


def create_table(
    connection: apsw.Connection,
    name: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    schema: str = "temp",
) -> None:
    """The columns have no type, so that each value keeps its own."""
    table = f"{schema}.{quote_name(name)}"
    with connection:
        connection.execute(f"CREATE TABLE {table}({', '.join(map(quote_name, columns))})")
        connection.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(columns))})", rows)


def _read_only_uri(path: Path) -> str:
    path = path.resolve()
    with path.open("rb") as file:
        uses_wal = file.read(20)[18:] == b"\2\2"
    # With no log, nobody has a WAL database open. A plain read would leave a log and its index
    # beside the file, and would fail in a read-only folder.
    at_rest = uses_wal and not Path(f"{path}-wal").exists()
    # SQLite takes a Windows share's host only as part of the path.
    address = path.as_uri().replace("file://", "file:////", int(path.drive.startswith("\\\\")))
    return address + ("?immutable=1" if at_rest else "?mode=ro")
