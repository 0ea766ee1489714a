"""Workers' names and items' text, shown beside their ids. The report finds its own."""

from __future__ import annotations

from collections.abc import Sequence

from .cells import SqlValue, sql_value
from .database import quote_name
from .results import Results

_WORKER_COLUMNS = (
    "workerid",
    "userid",
    "annotatorid",
    "raterid",
    "id",
    "annotator",
    "rater",
    "user",
)
_ITEM_COLUMNS = ("itemid", "taskid", "id", "task")
# A row shows the first of these that is not blank.
_NAME_COLUMNS = ("fullname", "displayname", "name", "firstname lastname", "username", "email")
_TEXT_COLUMNS = ("text", "content", "question", "prompt", "sentence", "body", "message", "tweet")
_LINK_COLUMNS = ("link", "url", "imageurl", "image")


class Captions:
    """What the table of names= or items= says about each worker or item."""

    def __init__(
        self, results: Results, option: str, role: str, keys: Sequence[str], shown: Sequence[str]
    ) -> None:
        self._captions: dict[tuple[SqlValue, SqlValue], str] = {}
        self._folds = role == "worker" and results.options.text("worker_case") == "fold"
        table = results.options.text(option)
        columns = results.db.columns(table) if table else []
        by = _take(columns, [_plain(results.options.text("by"))]) if len(columns) > 2 else ""
        self._has_groups = bool(by)
        only_two = len(columns) == 2
        key = _take(columns, [_plain(results.in_force.get(role, role)), role, *keys])
        choices = [[_take(columns, [part]) for part in name.split()] for name in shown]
        choices = [list(filter(None, parts)) for parts in choices if any(parts)]
        if only_two and columns:
            key = key or columns.pop(0)
            choices = choices or [columns]
        if not (key and choices):
            return
        joined = (" || ' ' || ".join(f"ifnull({quote_name(c)}, '')" for c in cs) for cs in choices)
        caption = ", ".join(f"nullif(trim({text}), '')" for text in joined)
        cells = f"{quote_name(by) if by else 'NULL'}, {quote_name(key)}, coalesce({caption}, NULL)"
        for group, id_, text in results.db.rows(f"SELECT {cells} FROM {quote_name(table)}"):
            if text is not None:
                self._captions.setdefault(self._place(group, id_), text)

    def __bool__(self) -> bool:
        return bool(self._captions)

    def of(self, group: SqlValue, id_: SqlValue) -> str | None:
        return self._captions.get(self._place(group, id_))

    def _place(self, group: SqlValue, id_: SqlValue) -> tuple[SqlValue, SqlValue]:
        if isinstance(id_, str):
            id_ = id_.strip().casefold() if self._folds else id_.strip()
        return sql_value(group) if self._has_groups else None, sql_value(id_)


def worker_names(results: Results) -> Captions:
    return Captions(results, "names", "worker", _WORKER_COLUMNS, _NAME_COLUMNS)


def item_texts(results: Results) -> Captions:
    shown = [*_TEXT_COLUMNS, "title", *_LINK_COLUMNS]
    return Captions(results, "items", "item", _ITEM_COLUMNS, shown)


def take_items_from_votes(results: Results) -> None:
    """Sets items= if the votes have a spare column of text or links, with one value per item."""
    db, in_force = results.db, results.in_force
    columns = db.columns(results.votes)
    is_numbered = in_force.get("item") == "rowid" and results.sources.votes_table is not None
    if results.options.given("items") or not (is_numbered or in_force.get("item") in columns):
        return
    used = [in_force.get(role) for role in ("item", "worker", "label", "by", "gold_column")]
    if not results.has_classes:
        used += [value for role, value in in_force.items() if role not in ("kind", "method")]
    spare = [column for column in columns if column not in used + in_force.get("workers", [])]
    by = [in_force["by"]] if in_force.get("by") else []
    keys = ", ".join(map(quote_name, [in_force["item"], *by]))
    item = quote_name(in_force["item"])
    per_item = f"FROM {quote_name(results.votes)} WHERE {item} IS NOT NULL GROUP BY {keys}"
    found = []
    for role, names in (("text", _TEXT_COLUMNS), ("link", _LINK_COLUMNS)):
        column = _take(spare, names)
        value = f"nullif({quote_name(column)}, '')"
        varies = f"SELECT EXISTS (SELECT 1 {per_item} HAVING min({value}) <> max({value}))"
        if column and not db.value(varies):
            found.append(f"min({value}) AS {role}")
    if found:
        name = db.unused_name("item_texts")
        cells = ", ".join([f"{item} AS item", *map(quote_name, by), *found])
        db.execute(f"CREATE TEMP TABLE {name} AS SELECT {cells} {per_item}")
        results.options.set("items", name)


def _plain(column: str) -> str:
    """Without its case, its spaces or the prefix that MTurk and Toloka give their inputs."""
    plain = column.lower().replace("_", "").replace(" ", "")
    return plain[6:] if plain.startswith(("input.", "input:")) else plain


def _take(columns: list[str], names: Sequence[str]) -> str:
    """Removes and returns the column that has the earliest of these names, if any has one."""
    found = next((column for name in names for column in columns if _plain(column) == name), "")
    if found:
        columns.remove(found)
    return found
