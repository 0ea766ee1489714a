"""--from TOOL: loads a tool's file as its recipe expects, and runs the recipe."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Callable, NamedTuple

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
    "chatbot_arena": Recipe("arena_comparisons", {"kind": "comparisons"}, exports.rows, "battles"),
    "multi_label": Recipe("tag_votes", _BY_PROBLEM, exports.rows, "tags"),
}
_EXPORTS = {
    "label_studio_export": _export("label_studio", exports.label_studio, _WITH_GOLD),
    "argilla_export": _export("argilla", exports.argilla, _BY_PROBLEM),
    "doccano_export": _export("doccano", exports.doccano, _BY_PROBLEM),
}
# The last words of the views that several others read. Stored as tables, they are worked out once.
_STEPS = ("records", "cells", "annotations", "entries", "answers", "fields", "ticks", "classes")
_IS_VIEW = "SELECT count(*) FROM sqlite_temp_master WHERE name = ? AND type = 'view'"
_KINDS_STEPS = ("annotations", "entries", "answers")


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
        sides = {side: f"{prefix}_{side}" for side in ("names", "items")}
        filled = {side: view for side, view in sides.items() if store(db, view)}
        votes = db.unused_name(sources.file.name)
        db.execute(f"CREATE TEMP TABLE {quote_name(votes)} AS SELECT * FROM {recipe.view}")
        left_out = []
        if store(db, f"{prefix}_left_out"):
            left_out = list(db.rows(f"SELECT what, count FROM {prefix}_left_out"))
        if left_out and not sources.options.given("kind"):
            with suppress(apsw.SQLError):  # The classes stand, even if the rest cannot be read.
                _offer_kinds(sources, _read_kinds(db, prefix), votes)
        if sources.options.kind != "classes":
            family = _read_kinds(db, prefix)
            if _takes_own_view(sources, tool, recipe, family):
                recipe, left_out = _for_kind(sources, family)
                db.execute(f"DROP TABLE temp.{quote_name(votes)}")
                db.execute(f"CREATE TEMP TABLE {quote_name(votes)} AS SELECT * FROM {recipe.view}")
        for what, count in left_out:
            _warn(sources, what, count)
    except apsw.SQLError as error:
        raise sources.file.error(
            f"is not what --from {tool} reads ({error}); check the file and the tool's name"
        ) from None
    defaults = {**recipe.defaults, **filled}
    for key in {"gold", "gold_column"}.intersection(defaults):
        gold = quote_name(defaults[key])
        rows = gold if key == "gold" else f"{quote_name(votes)} WHERE {gold} <> ''"
        known = db.value(f"SELECT count(DISTINCT item) FROM {rows}")
        if has_own_gold or not known:
            del defaults[key]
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
    if not db.value(_IS_VIEW, view):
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


def _read_kinds(db: Database, prefix: str) -> str:
    """Makes ready the views of the other kinds, and returns how their names start."""
    if prefix.startswith("label_studio"):
        prefix = "label_studio"
        if not db.columns("label_studio_kinds"):
            db.execute(sqlite_crowd.recipe("label_studio_kinds"))
    for step in _KINDS_STEPS:
        store(db, f"{prefix}_kinds_{step}")
    return prefix


def _questions(db: Database, family: str) -> list[tuple[Any, ...]]:
    """The kind, name and number of answers of each, if the recipe tells."""
    has_list = db.columns(f"{family}_kinds")
    return list(db.rows(f"SELECT kind, problem, answers FROM {family}_kinds")) if has_list else []


def _offer_kinds(sources: Sources, family: str, votes: str) -> None:
    """A file without classes is read as the one kind that it has."""
    db = sources.db
    kinds = sorted({kind for kind, _, _ in _questions(db, family)} - {"classes", "tags"})
    if len(kinds) == 1 and not db.value(f"SELECT EXISTS (SELECT * FROM {quote_name(votes)})"):
        sources.options.set("kind", kinds[0])
    elif kinds:
        sources.notes.append(f"For the file's other answers, pass kind={' or kind='.join(kinds)}")


def _takes_own_view(sources: Sources, tool: str, recipe: Recipe, family: str) -> bool:
    """Whether the kind has a view of its own. Without one, classes may serve as ratings."""
    kind = sources.options.kind
    if kind == recipe.defaults.get("kind"):
        return False
    if sources.db.columns(f"{family}_{kind}"):
        return True
    if recipe.inputs or kind == "ratings" and "kind" not in recipe.defaults:
        return False
    raise UsageError(f"--from {tool} reads no {kind}; leave out kind=, or leave out --from")


def _for_kind(sources: Sources, family: str) -> tuple[Recipe, list[tuple[Any, ...]]]:
    """The kind's view, and what that leaves out."""
    db, kind = sources.db, sources.options.kind
    view = f"{family}_{kind}"
    defaults = dict(_BY_PROBLEM) if "problem" in db.columns(view) else {}
    if store(db, f"{view}_gold"):
        defaults["gold"] = f"{view}_gold"
    own = f"SELECT what, count FROM {family}_kinds_left_out WHERE coalesce(kind = ?, 1)"
    left_out = list(db.rows(own, kind))
    for other, problem, answers in _questions(db, family):
        # In doccano's export, which names no problem, the same answers serve as tags and as text.
        if other != kind and (problem or {kind, other} != {"tags", "text"}):
            where = f" in {problem}" if problem else ""
            left_out.append((f"answers{where}, which kind={other} reads", answers))
    return Recipe(view, defaults), left_out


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
    if any(map(options.given, ("item", "worker", "label"))) or options.kind != "classes":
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
