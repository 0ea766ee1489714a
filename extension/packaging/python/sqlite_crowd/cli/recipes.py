"""--from TOOL: loads a tool's file as its recipe expects, and runs the recipe."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Callable, NamedTuple

import apsw

import sqlite_crowd

from .database import create_table, quote_name
from .errors import UsageError
from .sources import Sources


class Recipe(NamedTuple):
    load: Callable[[Sources, str], None]
    table: str  # What the recipe calls the file's content.
    view: str
    defaults: Mapping[str, str] = {}
    export: str = ""  # The recipe for this tool's files other than its database.


def _database(sources: Sources, _: str) -> None:
    if sources.file.format != "sqlite":
        raise sources.file.error("is not an SQLite file; pass the tool's own database")


def _rows(sources: Sources, table: str) -> None:
    sources.load_votes(table, spread_objects=False)


def _document(sources: Sources, table: str) -> None:
    create_table(sources.db.connection, table, ["content"], [[sources.file.text()]])


def _folder(sources: Sources, table: str) -> None:
    path = sources.file.path
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    rows = [(file.name, file.read_bytes()) for file in files]
    create_table(sources.db.connection, table, ["name", "content"], rows)


_BY_PROBLEM = {"by": "problem"}
_WITH_GOLD = {"by": "problem", "gold_column": "gold"}

RECIPES = {
    "label_studio": Recipe(_database, "", "label_studio_votes", _WITH_GOLD, "label_studio_export"),
    "label_studio_export": Recipe(
        _document, "label_studio_export", "label_studio_export_votes", _WITH_GOLD
    ),
    "prodigy": Recipe(_database, "", "prodigy_votes", _BY_PROBLEM),
    "argilla": Recipe(_database, "", "argilla_votes", _BY_PROBLEM),
    "doccano": Recipe(_database, "", "doccano_votes", _BY_PROBLEM, "doccano_export"),
    "doccano_export": Recipe(_folder, "doccano_export", "doccano_export_votes"),
    "mturk": Recipe(_rows, "mturk", "mturk_votes"),
    "toloka": Recipe(_rows, "toloka", "toloka_votes"),
    "snorkel": Recipe(_document, "snorkel", "snorkel_votes", {"method": "majority"}),
    "llm_judges": Recipe(_rows, "judgments", "judge_votes"),
    "multi_label": Recipe(_rows, "tags", "tag_votes", _BY_PROBLEM),
}


def load_votes(sources: Sources, tool: str) -> str:
    """Returns the name of the table of votes, and sets the recipe's default options."""
    tool = tool.lower().replace("-", "_")
    if tool not in RECIPES:
        raise UsageError(f"unknown --from {tool}; choose from {', '.join(RECIPES)}")
    if sources.file.format != "sqlite":
        tool = RECIPES[tool].export or tool
    recipe, db = RECIPES[tool], sources.db
    recipe.load(sources, recipe.table)
    votes = db.unused_name(sources.file.name)
    try:
        db.execute(sqlite_crowd.recipe(tool))
        # Every relation reads its source again, and a recipe's view is costly.
        db.execute(f"CREATE TEMP TABLE {quote_name(votes)} AS SELECT * FROM {recipe.view}")
    except apsw.SQLError as error:
        raise sources.file.error(
            f"is not what --from {tool} reads ({error}); check the file and the tool's name"
        ) from None
    sources.options.set_defaults(recipe.defaults)
    for side in ("names", "items"):
        if db.columns(f"{tool}_{side}"):
            sources.options.set_defaults({side: f"{tool}_{side}"})
    if db.columns(f"{tool}_left_out"):
        left_out = db.rows(f"SELECT what, count FROM {tool}_left_out WHERE count > 0")
        sources.warnings += [f"left out: {what} ({count:,})" for what, count in left_out]
    return votes
