"""Tells the kind of answer from a table's columns, where kind= is not given."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager

from .database import Database, create_table, quote_name
from .options import Options

_COLUMN_PROBLEMS = "'missing_column', 'unknown_column'"
# The kinds with columns that no other has, and for marks the roles that place one.
_PLAIN_KINDS = {"boxes": ("x", "y"), "spans": ("start", "end"), "comparisons": ()}
# Any table may have a text or a score beside a label that is oddly named.
_THREE_COLUMN_KINDS = ("ratings", "text")
_FIRST_CLOCK_TIME = 10**9  # 2001, in seconds since 1970.


def reads_as(db: Database, options: Options, columns: list[str]) -> bool:
    """Whether the extension finds the columns of the options' kind among these."""
    # A box's columns are checked in each group, and an empty table has none.
    ungrouped = {"by": ""} if options.kind == "boxes" else {}
    with _empty_table(db, columns) as name:
        return not db.value(
            f"SELECT count(*) FROM crowd_check(?, ?) WHERE problem IN ({_COLUMN_PROBLEMS})",
            name,
            options.without_method().taken_by("crowd_check", gold="", history="", **ungrouped),
        )


def shown_kind(db: Database, options: Options, columns: list[str]) -> str:
    """The kind other than classes that these columns plainly show, if there is one."""
    if options.given("kind") or options.text("tags"):
        return ""
    for kind in [*_PLAIN_KINDS, *(_THREE_COLUMN_KINDS if len(columns) == 3 else ())]:
        if not options.foreign_to(kind) and reads_as(db, options.for_kind(kind), columns):
            return kind
    return ""


def settle_kind(db: Database, options: Options, votes: str) -> list[str]:
    """Sets kind=, unless the table gives a sound result as classes. Returns notes for the user."""
    columns = db.columns(votes)
    kind = shown_kind(db, options, columns)
    if kind and reads_as(db, options, columns):
        if kind not in _PLAIN_KINDS:
            return []
        if not (_PLAIN_KINDS[kind] and _are_marks(db, options.for_kind(kind), votes)):
            return [f"Read as classes; to read the columns of {kind}, pass kind={kind}"]
    if kind:
        options.set("kind", kind)
    return []


def _are_marks(db: Database, options: Options, votes: str) -> bool:
    """Beside a class, the same columns may hold the item's own place, or when the work was done."""
    with _empty_table(db, db.columns(votes)) as name:
        taken = options.without_method().taken_by("crowd_summary", by="", gold="")
        found = json.loads(db.value("SELECT options FROM crowd_summary(?, ?)", name, taken))
    roles = _PLAIN_KINDS[options.kind]
    first, second = (quote_name(found.get(role) or found[role + "min"]) for role in roles)
    item = ", ".join(map(quote_name, filter(None, [options.text("by"), found["item"]])))
    worker = quote_name(found["worker"]) if found["worker"] in db.columns(votes) else "NULL"
    is_number = f"CAST({first} AS NUMERIC) = {first} AND {first} + 0 < {_FIRST_CLOCK_TIME}"
    ((varied, recurring),) = db.rows(
        f"""SELECT total(places > 1), total(places > 1 AND marks > min(places, workers))
            FROM (SELECT count(*) AS marks, count(DISTINCT {worker}) AS workers,
                         count(DISTINCT {first} || ' ' || {second}) AS places
                  FROM {quote_name(votes)} WHERE {is_number} GROUP BY {item})"""
    )
    # Times of work differ on an item too, but a worker has one, and shares it with nobody.
    return bool(varied and (options.kind == "boxes" or recurring >= varied / 4))


@contextmanager
def _empty_table(db: Database, columns: list[str]) -> Iterator[str]:
    name = db.unused_name("header")
    create_table(db.connection, name, columns, [])
    try:
        yield name
    finally:
        db.execute(f"DROP TABLE temp.{quote_name(name)}")
