"""Workers' names and items' text, shown beside their ids."""

from __future__ import annotations

from .cells import SqlValue, sql_value
from .database import quote_name
from .results import Results

_TEXT_COLUMNS = ("text", "sentence", "content", "prompt", "question", "document", "tweet", "body")
_LINK_COLUMNS = ("link", "url", "imageurl", "image")


class Captions:
    """One column of the table that names= or items= gives, by worker or item."""

    def __init__(self, results: Results, option: str, role: str, column: str) -> None:
        self._captions: dict[SqlValue, SqlValue] = {}
        table = results.options.text(option)
        columns = results.db.columns(table) if table else []
        key = _find(columns, (role, role + "id", _plain(results.in_force.get(role, role)), "id"))
        caption = _find(columns, (column,))
        if len(columns) == 2 and not (key and caption) and not _find(columns, _LINK_COLUMNS):
            key, caption = columns
        if key and caption:
            pairs = f"SELECT {quote_name(key)}, {quote_name(caption)} FROM {quote_name(table)}"
            self._captions = {_key(id_): text for id_, text in results.db.rows(pairs)}

    def __bool__(self) -> bool:
        return bool(self._captions)

    def of(self, id_: SqlValue) -> SqlValue:
        return self._captions.get(_key(id_))


def worker_names(results: Results) -> Captions:
    return Captions(results, "names", "worker", "name")


def item_texts(results: Results) -> Captions:
    return Captions(results, "items", "item", "text")


def take_items_from_votes(results: Results) -> None:
    """Sets items= if the votes have a spare column of text or links, with one value per item."""
    db, in_force = results.db, results.in_force
    if results.options.given("items") or in_force.get("item") not in db.columns(results.votes):
        return
    used = [in_force.get(role) for role in ("item", "worker", "label", "by", "gold_column")]
    spare = [c for c in db.columns(results.votes) if c not in used + in_force.get("workers", [])]
    item, votes = quote_name(in_force["item"]), quote_name(results.votes)
    found = []
    for role, names in (("text", _TEXT_COLUMNS), ("link", _LINK_COLUMNS)):
        column = _find(spare, names)
        value = f"nullif({quote_name(column)}, '')"
        varies = f"SELECT 1 FROM {votes} GROUP BY {item} HAVING min({value}) <> max({value})"
        if column and not db.value(f"SELECT EXISTS ({varies})"):
            found.append(f"min({value}) AS {role}")
    if found:
        name = db.unused_name("item_texts")
        db.execute(
            f"""CREATE TEMP TABLE {name} AS SELECT {item} AS item, {", ".join(found)}
                FROM {votes} WHERE {item} IS NOT NULL GROUP BY {item}"""
        )
        results.options.set("items", name)


def _plain(column: str) -> str:
    """Without its case, spaces or a prefix such as MTurk's Input."""
    return column.lower().replace(":", ".").split(".")[-1].replace("_", "").replace(" ", "")


def _find(columns: list[str], names: tuple[str, ...]) -> str:
    return next((column for name in names for column in columns if _plain(column) == name), "")


def _key(id_: SqlValue) -> SqlValue:
    return sql_value(id_.strip() if isinstance(id_, str) else id_)
