"""A reader for each format. Each hands the work to a library, and explains its refusals."""

from __future__ import annotations

import csv
import functools
import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable, Dict, NamedTuple

from .cells import json_text
from .errors import UsageError
from .files import InputFile


class Grid(NamedTuple):
    """A table's rows as the file has them, header included."""

    rows: Iterable[Sequence[Any]]
    size: int | None = None  # About how many, for the progress bar.
    has_titles: bool = True  # Whether something else may stand above the header.


# A file's tables by name, each read on demand. A file that has just one calls it "".
Grids = Dict[str, Callable[[], Grid]]

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "space": " "}
_LINES_TO_DETECT = 60


def read_grids(file: InputFile, spread_objects: bool = True) -> Grids:
    """With `spread_objects`, a nested object's members become columns such as answer.label."""
    if file.format == "xlsx":
        return _read_workbook(file)
    if file.format == "json":
        return _read_json(file, spread_objects)
    if file.format == "jsonl":
        return {"": lambda: _from_objects(file, read_json_lines(file), spread_objects)}
    if file.format == "parquet":
        return {"": lambda: _read_parquet(file, spread_objects)}
    return {"": lambda: _read_csv(file)}


def _read_csv(file: InputFile) -> Grid:
    text = file.text().replace("\0", "")  # Fixed-width exports pad with it.
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        kind = "json" if text.lstrip().startswith("[") else "jsonl"
        raise file.error(f"holds JSON; pass {file.prefix}format={kind}")
    lines = io.StringIO(text, newline="")
    declared = re.match(r'"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', text, re.IGNORECASE)
    if declared:  # Excel's first line, which it does not show or count as a row.
        lines.seek(declared.end())
    separator = _named_separator(file) or (declared[1] if declared else _detect_separator(text))
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if file.option("quotes") == "off" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )

    def rows() -> Iterator[list[str]]:
        finished = 0
        try:
            for row in reader:
                finished = reader.line_num
                yield row
        except csv.Error:
            raise file.error(
                f"has a quotation mark without its partner in the row at line "
                f"{finished + 1 + bool(declared)}; mend it, or if the file's quotation marks are "
                f"ordinary text, pass {file.prefix}quotes=off"
            ) from None

    return Grid(rows(), text.count("\n"))


def _named_separator(file: InputFile) -> str:
    named = file.option("sep")
    separator = _SEPARATORS.get(named.lower(), named)
    if len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise UsageError(
            f"cannot split at {file.prefix}sep={named}; "
            "choose comma, semicolon, tab, bar, space or one character"
        )
    return separator


def _detect_separator(text: str) -> str:
    import clevercsv

    sample = "".join(itertools.islice(io.StringIO(text[: 2**16], newline=None), _LINES_TO_DETECT))
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    return str(dialect and dialect.delimiter or ",")


def _read_workbook(file: InputFile) -> Grids:
    import python_calamine as calamine

    def refusal(error: Exception) -> Exception:
        if "Cell limit" in str(error):
            return file.error(
                "spans too many cells; if a stray one lies far from the table, delete it "
                "(Ctrl+End finds it), or else save the sheet as CSV"
            )
        return file.error(
            f"cannot be read as a workbook ({error}); save it again as .xlsx with no password, "
            f"or if it is really text, pass {file.prefix}format=csv"
        )

    def read(name: str) -> Grid:
        try:
            sheet = book.get_sheet_by_name(name)
        except calamine.CalamineError as error:
            raise refusal(error) from None
        rows = sheet.to_python(skip_empty_area=False)
        # A cell that was merged downwards, such as an item beside its votes, is in each row.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        # Excel shows these in capitals, and saves them so as CSV.
        shown = ([str(c).upper() if isinstance(c, bool) else c for c in row] for row in rows)
        return Grid(shown, len(rows))

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.data()))
    except calamine.CalamineError as error:
        raise refusal(error) from None
    return {
        sheet.name: functools.partial(read, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
    }


def _read_json(file: InputFile, spread_objects: bool) -> Grids:
    try:
        document = json.loads(file.text(), strict=False)
    except json.JSONDecodeError as error:
        cure = f"if each line is an object, pass {file.prefix}format=jsonl"
        raise file.error(
            f"is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}); "
            + (cure if error.msg == "Extra data" else "mend it there")
        ) from None

    def read(array: list[Any]) -> Grid:
        if array and all(isinstance(row, list) for row in array):
            return Grid([[_scalar(cell) for cell in row] for row in array], len(array))
        return _from_objects(file, array, spread_objects)

    members = document if isinstance(document, dict) else {"": document}
    arrays = {
        name: functools.partial(read, value)
        for name, value in members.items()
        if isinstance(value, list) and (not name or value and isinstance(value[0], dict))
    }
    if not arrays:
        raise _not_objects(file)
    return dict(arrays)


def read_json_lines(file: InputFile) -> list[Any]:
    objects = []
    decode = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(io.StringIO(file.text(), newline=None), 1):
        try:
            if line.strip():
                objects.append(decode(line.lstrip("\ufeff")))
        except json.JSONDecodeError as error:
            raise file.error(
                f"is not valid JSON Lines at line {number} ({error.msg}); mend that line, or if "
                f"the whole file is one array, pass {file.prefix}format=json"
            ) from None
    if len(objects) == 1 and isinstance(objects[0], list):
        raise file.error(f"is one JSON array; pass {file.prefix}format=json")
    return objects


def _read_parquet(file: InputFile, spread_objects: bool) -> Grid:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(file.data())).read()
    except (pyarrow.ArrowException, OSError) as error:
        raise file.error(
            f"cannot be read as Parquet ({error}); export it again, or name its real format, "
            f"as in {file.prefix}format=csv"
        ) from None
    while spread_objects and any(map(pyarrow.types.is_struct, table.schema.types)):
        table = table.flatten()

    def cells(column: Any) -> Any:
        # Python's times lack nanoseconds, and on Windows their zones.
        if pyarrow.types.is_timestamp(column.type):
            return column.cast(pyarrow.timestamp("us"), safe=False).to_pylist()
        values = column.to_pylist()
        return map(_scalar, values) if pyarrow.types.is_nested(column.type) else values

    rows = (row for batch in table.to_batches(2**16) for row in zip(*map(cells, batch.columns)))
    return Grid(itertools.chain([table.column_names], rows), table.num_rows, has_titles=False)


def _from_objects(file: InputFile, objects: list[Any], spread_objects: bool) -> Grid:
    if not all(isinstance(member, dict) for member in objects):
        raise _not_objects(file)
    for at, member in enumerate(objects):
        if not {dict, list}.isdisjoint(map(type, member.values())):
            objects[at] = dict(_flat_members(member, spread_objects))
    names = list(dict.fromkeys(itertools.chain.from_iterable(objects)))
    rows = (list(map(member.get, names)) for member in objects)
    return Grid(itertools.chain([names], rows), len(objects), has_titles=False)


def _flat_members(members: dict[str, Any], spread_objects: bool) -> Iterator[tuple[str, Any]]:
    for key, value in members.items():
        if spread_objects and isinstance(value, dict):
            yield from ((f"{key}.{k}", v) for k, v in _flat_members(value, True))
        else:
            yield key, _scalar(value)


def _scalar(value: Any) -> Any:
    return json_text(value) if isinstance(value, (dict, list)) else value


def _not_objects(file: InputFile) -> Exception:
    return file.error(
        'does not hold an object per row, such as {"item": 1, "worker": "ann", "label": "cat"}; '
        'from pandas, save it with orient="records", and for a tool\'s export, pass --from TOOL'
    )
