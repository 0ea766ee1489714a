"""Brings the votes and the tables that go with them into one connection."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

import apsw

from .database import Database, create_table, quote_name
from .detection import reads_as, shown_kind
from .errors import CommandError
from .files import InputFile
from .formats import Grids, read_grids
from .options import SIDE_TABLES, Options
from .tables import Table


class Sources:
    """The connection, on FILE itself if that is a database. All that is added is temporary."""

    def __init__(self, file: InputFile, options: Options) -> None:
        self.file = file
        self.options = options
        self.db = Database(file.path if file.format == "sqlite" else None)
        self.title = file.name
        self.warnings: list[str] = []
        self.notes: list[str] = []  # Unlike warnings, they do not fail --strict.
        self.paths = [file.path]  # Every file that is read.
        self.votes_table: Table | None = None  # None if the votes are in a database.

    def close(self) -> None:
        self.db.close()

    def load_votes(self, name: str = "", spread_objects: bool = True) -> str:
        """Returns the name of FILE's table, which is `name` if one is given."""
        part = self.file.option("sheet") or self.file.option("table")
        spoken_for = {self.options.text(key).casefold() for key in SIDE_TABLES}
        if self.file.format == "sqlite":
            tables = self.db.table_names()
            if not part and len(tables) > 1:
                free = [table for table in tables if table.casefold() not in spoken_for]
                part = _only(free) or self._with_votes({t: self._columns(t) for t in free})
            part = _choose(self.file, tables, part)
            self.title += f", table {part}"
            if name and name.lower() != part.lower():
                self.db.execute(
                    f"CREATE TEMP VIEW {quote_name(name)} AS SELECT * FROM main.{quote_name(part)}"
                )
            return name or part
        grids = read_grids(self.file, spread_objects)
        if not part and len(grids) > 1:
            part = self._part_with_votes(
                {name: read for name, read in grids.items() if name.casefold() not in spoken_for}
            )
        part = _choose(self.file, list(grids), part)
        if len(grids) > 1:
            self.title += f", {_part_word(self.file)} {part}"
        self.votes_table = Table(self.file, grids[part]())
        return self._store(self.votes_table, name or self.file.name)

    def load_side_table(self, key: str, path: str | None = None) -> None:
        """Loads what an option such as gold= names: a file, or a part of FILE or of `path`."""
        value = self.options.text(key)
        if path is None:
            if not value or self.db.columns(value):
                return
            has_parts = self.file.format in ("xlsx", "json", "sqlite")
            path, value = (None, value) if has_parts and not Path(value).exists() else (value, "")
        file = self.file if path is None else InputFile(path, self.options, key + "_")
        self.paths.append(file.path)
        part = value or file.option("sheet") or file.option("table")
        if file.format == "sqlite":
            with closing(Database(file.path)) as other:
                part = _choose(file, other.table_names(), part, key)
                name = self.db.unused_name(file.name)
                rows = other.rows(f"SELECT * FROM {quote_name(part)}")
                create_table(self.db.connection, name, other.columns(part), rows)
        else:
            grids = read_grids(file)
            if not part and len(grids) > 1:
                part = _only([name for name, read in grids.items() if Table(file, read()).columns])
            part = _choose(file, list(grids), part, key)
            name = self._store(Table(file, grids[part]()), part if path is None else file.name)
        self.options.set(key, name)

    def _store(self, table: Table, name: str) -> str:
        name = self.db.unused_name(name)
        table.store(self.db, name)
        self.warnings += table.warnings
        return name

    def _part_with_votes(self, grids: Grids) -> str:
        """The only sheet that is not empty, or the only one with the columns of votes."""
        headers = {name: Table(self.file, read()).columns for name, read in grids.items()}
        filled = [name for name in headers if headers[name]]
        return _only(filled) or self._with_votes(headers)

    def _columns(self, table: str) -> list[str]:
        try:
            return self.db.columns(table)
        except apsw.SQLError:  # A view that is broken, or a table of some other extension.
            return []

    def _with_votes(self, headers: dict[str, list[str]]) -> str:
        """The only part with the columns of votes or, if none has them, of another kind."""
        for has_votes in (reads_as, shown_kind):
            found = [n for n, c in headers.items() if c and has_votes(self.db, self.options, c)]
            if found:
                return _only(found)
        return ""


def _only(names: list[str]) -> str:
    return names[0] if len(names) == 1 else ""


def _part_word(file: InputFile) -> str:
    return "sheet" if file.format == "xlsx" else "table"


def _choose(file: InputFile, parts: list[str], wanted: str, option: str = "") -> str:
    """The part that is wanted, or the only one."""
    if len(parts) == 1 and not wanted or wanted in parts:
        return wanted or parts[0]
    alike = _only([part for part in parts if part.strip().casefold() == wanted.casefold()])
    if alike:
        return alike
    word = _part_word(file)
    if parts in ([], [""]):
        cure = f"leave out the name '{wanted}'" if parts else "check that it is the right file"
        raise file.error(f"has no {word}s; {cure}")
    listed = ", ".join(f"'{part}'" for part in parts)
    cause = f"has no {word} '{wanted}', but has {listed}" if wanted else f"has the {word}s {listed}"
    cure = f"choose one with {option or word}=NAME"
    if file.format == "sqlite" and not option:
        cure += ", or if it is an annotation tool's, pass --from TOOL"
    raise CommandError(f"{file.name} {cause}; {cure}")
