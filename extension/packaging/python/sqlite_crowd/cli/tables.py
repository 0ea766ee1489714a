"""From a file's rows to a temporary table: its header, its columns and what is left out."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import List

import apsw

from .cells import SqlValue, sql_value
from .database import Database, create_table
from .errors import UsageError
from .files import InputFile
from .formats import Grid
from .terminal import counted, with_progress

Row = List[SqlValue]

# The header, and the unnamed columns that hold something, are looked for in this many rows.
_FIRST_ROWS = 1000


class Table:
    """A grid under its header. Empty rows, empty columns and title rows are left out."""

    def __init__(self, file: InputFile, grid: Grid) -> None:
        self._file = file
        # Where its number is a row's id, a row of empty cells takes a number too.
        self._is_numbered = "rowid" in (file.option("item"), file.option("worker"))
        self._size = grid.size
        self._rest = (list(map(sql_value, row)) for row in grid.rows)
        first = list(itertools.islice(self._rest, _FIRST_ROWS))
        self.header_row = _header_row(file, first) if grid.has_titles else 1
        header = first[self.header_row - 1] if 0 < self.header_row <= len(first) else []
        self._first = first[self.header_row :]
        # Beyond a text file's header, cells are more likely a stray separator than a column.
        width = len(header) if self.header_row else max(map(len, first), default=0)
        self._places = [
            at
            for at in range(width)
            if any(at < len(row) and row[at] is not None for row in [header, *self._first])
        ]
        self.columns = _column_names(header, self._places)
        self.warnings: list[str] = []
        if any(name not in self.columns for name in map(_name, header) if name):
            self.warnings.append(
                f"{file.name} repeats a column's name, so its columns are called "
                + ", ".join(self.columns)
            )

    def store(self, db: Database, name: str) -> None:
        if not self.columns:
            raise self._file.error("is empty; it needs a header row and rows below it")
        most = db.connection.limit(apsw.SQLITE_LIMIT_COLUMN)
        if len(self.columns) > most:
            raise self._file.error(
                f"has {len(self.columns):,} columns, over the limit of {most:,}; "
                "save it with one row per vote"
            )
        create_table(db.connection, name, self.columns, self._rows())

    def row_number(self, place: int) -> int:
        """Where the file has the table's nth row, counting from 1."""
        filled = [at for at, row in enumerate(self._first, 1) if self._counts(row)]
        return self.header_row + filled[place - 1]

    def _counts(self, row: Row) -> bool:
        return bool(_filled(row) or self._is_numbered and row)

    def _rows(self) -> Iterator[Row]:
        width = len(self._places)
        is_compact = self._places[-1] == width - 1
        cut_rows = first_cut = empty_rows = 0
        rows = itertools.chain(self._first, self._rest)
        numbered = enumerate(with_progress(rows, "reading", self._size), self.header_row + 1)
        for number, row in numbered:
            if row.count(None) == len(row):
                empty_rows += self._counts(row)
                continue
            if empty_rows:  # Those after the last filled row are never stored.
                yield from itertools.repeat([None] * width, empty_rows)
                empty_rows = 0
            if not is_compact or len(row) != width:
                kept = [row[at] if at < len(row) else None for at in self._places]
                if _filled(kept) < _filled(row):
                    cut_rows += 1
                    first_cut = first_cut or number
                row = kept
            yield row
        if cut_rows:
            self.warnings.append(
                f"{self._file.name} has {counted(cut_rows, 'row')} with cells under no column "
                f"name, first row {first_cut}, and those cells were left out; name their column, "
                "or put quotes around text that holds the separator"
            )


def _filled(row: Row) -> int:
    return len(row) - row.count(None)


def _header_row(file: InputFile, rows: list[Row]) -> int:
    """By header=, or else the first row that is more than a title."""
    named = file.option("header")
    if not named:
        wide_enough = min(2, max(map(_filled, rows), default=0))
        return next((at for at, row in enumerate(rows, 1) if _filled(row) >= wide_enough), 1)
    if not named.isdecimal() or int(named) > len(rows):
        raise UsageError(
            f"{file.prefix}header={named} is not among the first {len(rows)} rows of {file.name}; "
            "give the number of the row that names the columns, or 0 if none does"
        )
    return int(named)


def _name(cell: SqlValue) -> str:
    return "" if cell is None else " ".join(str(cell).replace("\0", "").split())


def _column_names(header: Row, places: list[int]) -> list[str]:
    """A column with no name, or with another's, is known by its place: column2, label_3."""
    names = [(_name(header[at]) if header else "") or f"column{at + 1}" for at in places]
    while True:
        uses = Counter(name.encode().lower() for name in names)  # SQLite folds only ASCII.
        if len(uses) == len(names):
            return names
        names = [
            f"{name}_{at + 1}" if uses[name.encode().lower()] > 1 else name
            for name, at in zip(names, places)
        ]
