"""--from TOOL: loads a tool's file as its recipe expects, and runs the recipe."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Callable, NamedTuple

import apsw

import sqlite_crowd

from . import exports
from .database import Database, quote_name
from .errors import UsageError
from .sources import Sources

_BY_PROBLEM = {"by": "problem"}
_WITH_GOLD = {"by": "problem", "gold_column": "gold"}


class Recipe(NamedTuple):
    view: str  # Of the votes. The other views' names differ from it in the last word.
    defaults: Mapping[str, str] = _BY_PROBLEM
    load: Callable[[Sources, str], None] | None = None  # None if it reads the tool's database.
    table: str = ""  # What the recipe calls the file's content.
    inputs: str = ""  # How a table of assignments starts the names of a task's columns.


def _export(tool: str, load: Callable[[Sources, str], None], defaults: Mapping[str, str]) -> Recipe:
    return Recipe(f"{tool}_export_labels", defaults, load, f"{tool}_export")


RECIPES = {
    "label_studio": Recipe("label_studio_labels", _WITH_GOLD),
    "argilla": Recipe("argilla_labels"),
    "doccano": Recipe("doccano_labels"),
    "prodigy": Recipe("prodigy_labels"),
    "mturk": Recipe("mturk_labels", _BY_PROBLEM, exports.mturk, "mturk", "Input."),
    "toloka": Recipe("toloka_labels", _WITH_GOLD, exports.toloka, "toloka", "INPUT:"),
    "snorkel": Recipe("snorkel_votes", {"method": "majority"}, exports.document, "snorkel"),
    "llm_judges": Recipe("judge_votes", {}, exports.rows, "judgments"),
    "multi_label": Recipe("tag_votes", _BY_PROBLEM, exports.rows, "tags"),
}
_EXPORTS = {
    "label_studio_export": _export("label_studio", exports.label_studio, _WITH_GOLD),
    "argilla_export": _export("argilla", exports.argilla, _BY_PROBLEM),
    "doccano_export": _export("doccano", exports.doccano, _BY_PROBLEM),
}
# The last words of the views that several others read. Stored as tables, they are worked out once.
_STEPS = ("records", "cells", "annotations", "entries", "answers", "fields", "ticks", "classes")


def load_votes(sources: Sources, tool: str, has_own_gold: bool) -> str:
    """Returns the name of the table of votes, and sets the recipe's default options."""
    name, recipe = choose(sources, tool)
    db, prefix = sources.db, recipe.view.rpartition("_")[0]
    if recipe.load:
        recipe.load(sources, recipe.table)
    try:
        db.execute(sqlite_crowd.recipe(name))
        if recipe.inputs:
            recipe = _with_own_columns(sources, recipe)
        for step in _STEPS:
            store(db, f"{prefix}_{step}")
        votes = db.unused_name(sources.file.name)
        db.execute(f"CREATE TEMP TABLE {quote_name(votes)} AS SELECT * FROM {recipe.view}")
        sides = {side: f"{prefix}_{side}" for side in ("names", "items")}
        filled = {side: view for side, view in sides.items() if store(db, view)}
        if store(db, f"{prefix}_left_out"):
            for what, count in db.rows(f"SELECT what, count FROM {prefix}_left_out"):
                _warn(sources, what, count)
    except apsw.SQLError as error:
        raise sources.file.error(
            f"is not what --from {tool} reads ({error}); check the file and the tool's name"
        ) from None
    defaults = {**recipe.defaults, **filled}
    if "gold_column" in defaults:
        gold = quote_name(defaults["gold_column"])
        known = db.value(f"SELECT count(DISTINCT item) FROM {quote_name(votes)} WHERE {gold} <> ''")
        if has_own_gold or not known:
            del defaults["gold_column"]
        if has_own_gold and known:
            _warn(sources, "the tool's known answers, which your gold replaces", known)
    sources.options.set_defaults(defaults)
    return votes


def recipe_name(tool: str) -> str:
    return tool.lower().replace("-", "_").replace(" ", "_")


def choose(sources: Sources, tool: str) -> tuple[str, Recipe]:
    """The recipe for the tool's database, or for its export if the file is no database."""
    name = recipe_name(tool)
    recipes = {**RECIPES, **_EXPORTS}
    if name not in recipes:
        raise UsageError(f"unknown --from {tool}; choose from {', '.join(RECIPES)}")
    if sources.file.format == "sqlite" or recipes[name].load:
        return name, recipes[name]
    if name == "prodigy":
        return name, recipes[name]._replace(load=exports.prodigy)
    return f"{name}_export", recipes[f"{name}_export"]


def store(db: Database, view: str) -> bool:
    """Replaces a recipe's view, if it has this one, by a table. Returns whether that has rows."""
    if not db.value("SELECT count(*) FROM sqlite_temp_master WHERE name = ?", view):
        return False
    db.execute(
        f"""CREATE TEMP TABLE recipe_rows AS SELECT * FROM {view};
            DROP VIEW {view};
            CREATE TEMP TABLE {view} AS SELECT * FROM recipe_rows;
            DROP TABLE recipe_rows"""
    )
    return bool(db.value(f"SELECT EXISTS (SELECT * FROM {view})"))


def _warn(sources: Sources, what: str, count: int) -> None:
    sources.warnings.append(f"left out: {what} ({count:,})")


def _with_own_columns(sources: Sources, recipe: Recipe) -> Recipe:
    """Adds the views that need the names of the requester's own columns."""
    db, tool, options = sources.db, recipe.table, sources.options
    columns = db.columns(tool)
    inputs = [quote_name(name) for name in columns if name.startswith(recipe.inputs)]
    if inputs and not options.given("item"):
        cells = " UNION ALL ".join(f"SELECT item, {name} AS cell FROM tasks" for name in inputs)
        db.execute(
            f"""CREATE TEMP VIEW {tool}_items AS
                WITH tasks AS (SELECT * FROM {tool}_votes GROUP BY item)
                SELECT item, group_concat(cell, ' | ') AS text,
                       min(cell) FILTER (WHERE cell LIKE 'http%://%') AS link
                FROM ({cells}) GROUP BY item"""
        )
    if any(map(options.given, ("item", "worker", "label"))):
        golden = options.text("label").replace("OUTPUT:", "GOLDEN:", 1)
        has_gold = golden.startswith("GOLDEN:") and golden in columns
        defaults = {"gold_column": golden} if has_gold else {}
        return recipe._replace(view=f"{tool}_votes", defaults=defaults)
    if tool == "toloka":
        _create_toloka_labels(sources, columns)
    return recipe


def _create_toloka_labels(sources: Sources, columns: list[str]) -> None:
    """Each OUTPUT: column that holds classes is a problem."""
    db = sources.db
    db.execute("CREATE TEMP TABLE toloka_labels(item, worker, label, gold, problem)")
    for field in [name[len("OUTPUT:") :] for name in columns if name.startswith("OUTPUT:")]:
        label = quote_name(f"OUTPUT:{field}")
        gold = quote_name(f"GOLDEN:{field}") if f"GOLDEN:{field}" in columns else "NULL"
        ((answers, is_json, is_text),) = db.rows(
            f"""SELECT count({label}), max(substr({label}, 1, 1) IN ('[', '{{')),
                       count(DISTINCT {label}) > max(4, 0.8 * count({label}))
                         AND max(instr({label}, ' '))
                FROM toloka_votes"""
        )
        if is_json or is_text:
            _warn(sources, f"{'JSON' if is_json else 'free text'} answers in {field}", answers)
        elif answers:
            votes = f"SELECT item, worker, {label}, {gold}, ? FROM toloka_votes"
            db.execute(f"INSERT INTO toloka_labels {votes}", field)
