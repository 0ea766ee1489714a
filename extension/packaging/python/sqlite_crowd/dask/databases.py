"""SQLite databases as bytes, which Dask can move between machines and spill to disk."""

from __future__ import annotations

import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Iterable, Iterator, Sequence

from .. import connect


class Database:
    def __init__(self, connection: Any, folder: Path) -> None:
        self._connection, self._folder = connection, folder
        self.rows("PRAGMA journal_mode = off")
        self.rows("PRAGMA synchronous = off")

    def rows(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        with self._connection:
            return list(self._connection.execute(sql, values))

    def add_rows(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Creates the table if need be."""
        self.rows(f"CREATE TABLE IF NOT EXISTS {table}({', '.join(map(quoted, columns))})")
        with self._connection:
            marks = ", ".join("?" * len(columns))
            self._connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    @contextmanager
    def beside(self, content: bytes) -> Iterator[None]:
        """Attaches another database, as the schema `other`."""
        path = self._folder / "other.db"
        path.write_bytes(content)
        self.rows("ATTACH ? AS other", str(path))
        yield
        self.rows("DETACH other")

    def to_bytes(self) -> bytes:
        return (self._folder / "main.db").read_bytes()


@contextmanager
def opened(content: bytes = b"") -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="sqlite-crowd-") as name:
        path = Path(name) / "main.db"
        path.write_bytes(content)
        with closing(connect(path)) as connection:
            yield Database(connection, path.parent)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
