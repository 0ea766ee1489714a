"""A writer for each kind of output."""

from __future__ import annotations

import csv
import functools
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from .captions import item_texts, worker_names
from .database import Database, create_table
from .errors import CommandError, UsageError
from .kinds import KINDS
from .outputs import Output, Writer
from .results import Results
from .terminal import counted, shown, with_progress

# The sheets beside the consensus.
_RELATIONS = {
    "workers": "crowd_workers",
    "measures": "crowd_measures",
    "review": "crowd_review",
    "accepted": "crowd_accept",
}
_OF_CLASSES = ("consensus", "workers", "review")
_OF_OTHER_KINDS = ("consensus", "workers", "measures")

# What a spreadsheet would run. A signed number or a bare sign, as in labels +1 and -, is harmless.
FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!(?:[\d.,]*|[+-]*)\s*\Z))")
EXCEL_ROWS = 2**20
_EXCEL_TEXT_LENGTH = 2**15 - 1
_EXCEL_EXACT_INTEGERS = 10**15


class Sheet(NamedTuple):
    name: str
    columns: list[str]
    rows: Iterable[Sequence[Any]]


def table_output(name: str) -> Output:
    """For --out."""
    path = Path(name)
    suffix = path.suffix.lower()
    consensus_writers: dict[str, Writer] = {
        ".csv": functools.partial(write_csv, ","),
        ".tsv": functools.partial(write_csv, "\t"),
        ".json": write_json,
    }
    if suffix in consensus_writers:
        return Output(path, "the consensus", consensus_writers[suffix])
    everything = "the consensus, the workers and {last}"
    if suffix == ".xlsx":
        return Output(path, everything, write_workbook)
    if suffix in (".db", ".sqlite", ".sqlite3"):
        return Output(path, everything, functools.partial(write_database, path))
    raise UsageError(f"cannot tell how to write {name}; end its name in .csv, .json, .xlsx or .db")


def report_output(name: str) -> Output:
    """For --report."""
    if Path(name).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"the report is a web page; end the name {name} in .html")
    return Output(Path(name), "the report", write_report)


def write_report(results: Results, path: Path) -> list[str]:
    path.write_bytes(results.report().encode())
    return []


def write_csv(separator: str, results: Results, path: Path) -> list[str]:
    return save_csv(separator, _sheet(results, "consensus"), path)


def save_csv(separator: str, sheet: Sheet, path: Path) -> list[str]:
    escaped = 0

    def cell(value: object) -> object:
        nonlocal escaped
        if isinstance(value, str) and FORMULA.match(value):
            escaped += 1
            return "'" + value
        return value.hex() if isinstance(value, bytes) else value

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(sheet.columns)
        writer.writerows(map(cell, row) for row in sheet.rows)
    remark = (
        f"an apostrophe keeps {counted(escaped, 'cell')} from running as a formula, "
        "which .xlsx, .json and .db do not need"
    )
    return [remark] if escaped else []


def write_json(results: Results, path: Path) -> list[str]:
    sheet = _sheet(results, "consensus")
    encode = json.JSONEncoder(ensure_ascii=False, default=bytes.hex).encode
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[")
        for at, row in enumerate(sheet.rows):
            file.write((",\n" if at else "\n") + encode(dict(zip(sheet.columns, row))))
        file.write("\n]\n")
    return []


def write_database(destination: Path, results: Results, path: Path) -> list[str]:
    if destination.exists() and not _is_earlier_output(destination):
        raise CommandError(
            f"{destination} holds other data or is in use, and would be replaced; "
            "choose another name, or delete it first"
        )
    with closing(apsw.Connection(str(path))) as connection:
        for name in _sheet_names(results):
            create_table(connection, *_sheet(results, name), schema="main")
    return []


def _is_earlier_output(path: Path) -> bool:
    if any(Path(f"{path.resolve()}-{log}").exists() for log in ("wal", "journal")):
        return False
    try:
        with closing(Database(path)) as db:
            names = db.table_names()
            return not names or (
                set(names) - {"accepted"} in (set(_OF_CLASSES), set(_OF_OTHER_KINDS))
                and db.columns("consensus") in [db.columns(k.relation) for k in KINDS.values()]
            )
    except apsw.Error:
        return False


def write_workbook(results: Results, path: Path) -> list[str]:
    return save_workbook((_sheet(results, name) for name in _sheet_names(results)), path)


def save_workbook(sheets: Iterable[Sheet], path: Path) -> list[str]:
    import xlsxwriter

    remarks = []
    book = xlsxwriter.Workbook(
        str(path), {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    )
    bold = book.add_format({"bold": True})
    try:
        for sheet in sheets:
            name = sheet.name
            for number, rows in enumerate(_pages(sheet.rows, EXCEL_ROWS - 1), 1):
                page = book.add_worksheet(name if number == 1 else f"{name} {number}")
                page.freeze_panes(1, 0)
                page.set_column(0, len(sheet.columns) - 1, 14)
                page.write_row(0, 0, sheet.columns, bold)
                for at, row in enumerate(rows, 1):
                    for column, value in enumerate(row):
                        _write_cell(page, at, column, value)
                if number == 2:
                    remarks.append(f"the rows past Excel's limit go on in the sheet '{page.name}'")
    except BaseException:
        for page in book.worksheets():
            page.row_data_fh.close()  # Windows cannot delete an open file.
        raise
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    return remarks


def _pages(rows: Iterable[Sequence[Any]], size: int) -> Iterator[Iterable[Sequence[Any]]]:
    """At least one page, of at most `size` rows."""
    rest = iter(rows)
    yield itertools.islice(rest, size)
    for first in rest:
        yield itertools.chain([first], itertools.islice(rest, size - 1))


def _write_cell(page: Any, row: int, column: int, value: Any) -> None:
    if value is None:
        return
    if isinstance(value, (int, float)) and abs(value) < _EXCEL_EXACT_INTEGERS:
        page.write_number(row, column, value)
        return
    text = value.hex() if isinstance(value, bytes) else str(value)
    if len(text) > _EXCEL_TEXT_LENGTH:
        raise CommandError(
            f"'{shown(text)}' is too long for an Excel cell; write .csv, .json or .db instead"
        )
    if text.startswith("<r>"):
        # XlsxWriter would take it for its own markup, unless it comes in pieces.
        page.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        page.write_string(row, column, text)


def _sheet_names(results: Results) -> list[str]:
    if not results.has_classes:
        return list(_OF_OTHER_KINDS)
    return [*_OF_CLASSES, *(["accepted"] if results.options.text("max_error") else [])]


def _sheet(results: Results, name: str) -> Sheet:
    """A relation's rows. Workers gain their names and the review queue its text, where known."""
    relation = _RELATIONS.get(name, results.kind.relation)
    columns = results.db.columns(relation)
    is_workers = name in ("workers", "measures")
    counts = [fit["workers" if is_workers else "items"] for fit in results.fits]
    total = sum(counts) if results.has_classes else None
    rows = with_progress(results.rows(relation), f"writing the {name}", total)
    if name != "consensus":
        captions = worker_names(results) if is_workers else item_texts(results)
        key = columns.index("worker" if is_workers else "item")
        group = columns.index("group_key")
        if captions:
            columns.append("name" if is_workers else "text")
            rows = ((*row, fit_for_excel(captions.of(row[group], row[key]))) for row in rows)
    return Sheet(name, columns, rows)


def fit_for_excel(caption: str | None) -> str | None:
    if caption and len(caption) > _EXCEL_TEXT_LENGTH:
        return caption[: _EXCEL_TEXT_LENGTH - 3] + "..."
    return caption
