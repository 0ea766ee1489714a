"""tags=: answers with several ticks, as a yes/no question per tag."""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator
from typing import Any

import sqlite_crowd

from .cells import SqlValue, sql_value
from .database import create_table, quote_name
from .errors import UsageError
from .options import TAG_SEPARATORS
from .results import Results
from .sources import Sources

# What concerns only the table as it was before.
_READING_OPTIONS = (
    "item",
    "worker",
    "label",
    "layout",
    "workers",
    "classes",
    "missing",
    "skip_items",
    "skip_workers",
)


def ask_per_tag(sources: Sources, votes: str) -> str:
    """Returns the name of the new table of votes, and points the options at it."""
    db, options = sources.db, sources.options
    for key in ("by", "gold_column", "time"):
        if options.text(key):
            raise UsageError(f"tags= does not go with {key}=; clear that with an empty {key}=")
    if db.columns("tag_votes"):
        raise UsageError("these votes are already split by tag; leave out tags=")
    ticks = list(_ticks(sources, votes))
    name = db.unused_name(sources.file.name)
    create_table(db.connection, "tags", ["item", "worker", "label"], ticks)
    db.execute(sqlite_crowd.recipe("multi_label"))
    db.execute(
        f"""CREATE TEMP TABLE {quote_name(name)} AS
            SELECT item, worker, label, problem AS tag FROM tag_votes;
            DROP VIEW tag_votes;
            DROP TABLE temp.tags"""
    )
    for key in _READING_OPTIONS:
        options.set(key, "")
    options.set("by", "tag")
    return name


def _ticks(sources: Sources, votes: str) -> Iterator[tuple[Any, ...]]:
    """The extension reads the rows, so that every layout and column name works as elsewhere."""
    options = sources.options
    read = Results(sources, votes, options.with_plain_voting())
    for item, worker, label, *_ in read.rows("crowd_votes"):
        for tick in _split(label, options.text("tags")) or [None]:
            yield item, worker, tick
    # A row with a blank label ticks nothing. In a wide sheet a blank is an item not seen.
    roles = [read.in_force.get(role) for role in ("item", "worker", "label")]
    if read.in_force["layout"] == "long" and set(roles) <= set(sources.db.columns(votes)):
        item, worker, label = (quote_name(str(column)) for column in roles)
        yield from sources.db.rows(
            f"""SELECT {item}, {worker}, NULL FROM {quote_name(votes)}
                WHERE {item} <> '' AND {worker} <> '' AND ifnull({label}, '') = ''"""
        )


def _split(label: SqlValue, how: str) -> list[SqlValue]:
    if how == "rows" or not isinstance(label, str):
        return [label]
    parts = _listed(label) if how == "list" else label.split(TAG_SEPARATORS.get(how, how))
    return [sql_value(str(part).strip()) for part in parts]


def _listed(label: str) -> list[Any]:
    """The members of a list in JSON, or as pandas writes one. Other text is one tick."""
    for parse in (json.loads, ast.literal_eval):
        try:
            members = parse(label.strip())
        except (ValueError, SyntaxError, TypeError):
            continue
        if isinstance(members, list):
            return members
    return [label]
