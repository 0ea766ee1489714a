"""--sample: crowd_sample's items as a sheet to fill in, which --gold reads back."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

from .captions import item_texts
from .database import quote_name
from .errors import CommandError, UsageError
from .outputs import Output
from .results import Results
from .sources import Sources
from .terminal import counted
from .writers import FORMULA, Sheet, fit_for_excel, save_csv, save_workbook

_RANK = "sample_rank"  # It also marks a gold file as such a sheet.
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def sample_output(name: str) -> Output:
    path = Path(name)
    if path.suffix.lower() not in (".xlsx", *_SEPARATORS):
        raise UsageError(f"the sample is a sheet; end the name {name} in .xlsx or .csv")
    if path.exists():
        raise CommandError(
            f"{name} exists and may hold answers; choose another name for the sample, and pass "
            "the old one as --gold to keep them"
        )
    return Output(path, "the sample", functools.partial(_write, path))


def _write(destination: Path, results: Results, path: Path) -> list[str]:
    sheet, blanks = _sheet(results)
    separator = _SEPARATORS.get(destination.suffix.lower())
    if separator:
        save_csv(separator, sheet, path)
    else:
        save_workbook([sheet], path)
    if not blanks:
        return ["all of it is checked already; raise size= to extend it"]
    return [
        f"fill in '{sheet.columns[-1]}' for {counted(blanks, 'item')}, "
        f"and run again with --gold {destination}"
    ]


def _sheet(results: Results) -> tuple[Sheet, int]:
    """The whole sample and every answer that is known, and the number of those that are not.
    It shows no consensus, which would sway whoever checks it."""
    options, in_force = results.options, results.in_force
    answer = results.kind.sampled
    if not answer:
        raise UsageError(
            f"only classes and ratings have samples; for {options.kind}, leave out --sample"
        )
    pinned = results.records(results.kind.relation, "WHERE is_gold", gold_use="pin")
    known = {(row["group_key"], row["item"]): row[answer] for row in pinned}
    drawn = results.records("crowd_sample", gold="", gold_column="", reference="")
    listed = {(row["group_key"], row["item"]) for row in drawn}
    drawn += [
        {**row, "rank": None, "part": None}
        for row in pinned
        if (row["group_key"], row["item"]) not in listed
    ]
    texts = item_texts(results)
    item, label = in_force.get("item", "item"), in_force.get(answer, answer)

    def cells(row: dict[str, Any]) -> dict[str, Any]:
        # The source's own names lead the extension to these columns, whatever the others are.
        key = row["group_key"], row["item"]
        named = {_RANK: row["rank"], options.text("by"): key[0], item: row["item"]}
        named.setdefault(options.text("per"), row["part"])
        if texts and label != "text":
            named.setdefault("text", fit_for_excel(texts.of(*key)))
        return {**{name: cell for name, cell in named.items() if name}, label: known.get(key)}

    rows = list(map(cells, drawn))
    blanks = sum(row[label] is None for row in rows)
    return Sheet("sample", list(rows[0]), [list(row.values()) for row in rows]), blanks


def unescape_sample(sources: Sources) -> None:
    """Takes off the apostrophes that kept a sample's cells from running as formulas."""
    gold = sources.options.text("gold")
    is_ours = sources.db.value("SELECT count(*) FROM temp.sqlite_schema WHERE name = ?", gold)
    if not (is_ours and _RANK in sources.db.columns(gold)):
        return
    table = f"temp.{quote_name(gold)}"
    for column in map(quote_name, sources.db.columns(gold)):
        quoted = f"SELECT _rowid_, substr({column}, 2) FROM {table} WHERE {column} GLOB '''*'"
        for rowid, text in list(sources.db.rows(quoted)):
            if FORMULA.match(text):
                sources.db.execute(
                    f"UPDATE {table} SET {column} = ? WHERE _rowid_ = ?", text, rowid
                )
