"""The extension's relations over one source, each with the options that it takes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from .advice import for_command_line
from .database import Record
from .errors import CommandError
from .kinds import KINDS
from .options import Options
from .sources import Sources


class Results:
    def __init__(self, sources: Sources, votes: str, options: Options | None = None) -> None:
        self.sources = sources
        self.db = sources.db
        self.options = options or sources.options
        self.kind = KINDS[self.options.kind]
        self.has_classes = self.options.kind == "classes"
        self.votes = votes  # The table's name.
        self.problems = self.records("crowd_check")
        errors = [problem for problem in self.problems if problem["severity"] == "error"]
        if errors:
            raise CommandError(*(self.advice(error) for error in _first_of_each(errors)))
        self.fits = self.records("crowd_summary")
        if not any(fit["votes"] for fit in self.fits):
            raise CommandError(
                *self.warnings(),
                *sources.notes,
                f"{sources.title} holds no votes; it needs rows with {self.kind.vote}",
            )
        self.in_force: Record = json.loads(self.fits[0]["options"])

    def rows(self, relation: str) -> Iterator[tuple[Any, ...]]:
        return self.db.rows(
            f"SELECT * FROM {relation}(?, ?)", self.votes, self.options.taken_by(relation)
        )

    def records(self, relation: str, clauses: str = "", **changes: str | list[str]) -> list[Record]:
        options = self.options.taken_by(relation, **changes)
        return self.db.records(f"SELECT * FROM {relation}(?, ?) {clauses}", self.votes, options)

    def report(self) -> str:
        options = self.options.taken_by("crowd_report")
        return str(self.db.value("SELECT crowd_report(?, ?)", self.votes, options))

    def warnings(self) -> list[str]:
        """One for each kind of problem, however many groups have it."""
        lines = list(self.sources.warnings)
        for first in _first_of_each(self.problems):
            if first["severity"] != "warning":  # Notes are for those who write SQL.
                continue
            alike = [problem for problem in self.problems if problem["problem"] == first["problem"]]
            others = f"; {len(alike) - 1:,} more like it" if len(alike) > 1 else ""
            is_named = (first["example"] or "") in first["advice"]
            example = "" if is_named else f", such as {first['example']}"
            lines.append(
                f"{self.advice(first)} ({first['problem']}: {first['count']:,}{example}{others})"
            )
        if any(fit["votes"] and fit["converged"] == 0 for fit in self.fits):
            lines.append("the fit did not converge; raise max_iter")
        return lines

    def advice(self, problem: Record) -> str:
        group = problem["group_key"]
        where = "" if group is None else f"in {self.options.text('by')} {group}: "
        return where + for_command_line(problem["advice"], self.sources.votes_table)


def _first_of_each(problems: list[Record]) -> list[Record]:
    first: dict[str, Record] = {}
    for problem in problems:
        first.setdefault(problem["problem"], problem)
    return list(first.values())
