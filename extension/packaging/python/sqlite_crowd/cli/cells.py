"""From a cell of any format to an SQL value, so that every format gives the same table."""

from __future__ import annotations

import datetime
import decimal
import functools
import json
import math
import re
from typing import Union

SqlValue = Union[None, int, float, str, bytes]

# 007 and +7 are names, not numbers.
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,18})(?:\.0)?")
_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+")
_LARGEST_INTEGER = 2**63 - 1
_LARGEST_EXACT_FLOAT = 2**53


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


@functools.lru_cache(maxsize=2**16, typed=True)
def sql_value(cell: object) -> SqlValue:
    """Whole numbers become integers, blanks NULL, and what SQLite has no type for becomes text."""
    if isinstance(cell, str):
        return _from_text(cell)
    if isinstance(cell, bool):
        return json_text(cell)
    if isinstance(cell, int):
        return cell if abs(cell) <= _LARGEST_INTEGER else str(cell)
    if isinstance(cell, float):
        if not math.isfinite(cell):
            return None if math.isnan(cell) else str(cell)
        return int(cell) if cell.is_integer() and abs(cell) <= _LARGEST_EXACT_FLOAT else cell
    if isinstance(cell, decimal.Decimal):
        return sql_value(int(cell) if cell == cell.to_integral_value() else float(cell))
    if isinstance(cell, datetime.datetime) and not cell.tzinfo and cell.time() == datetime.time():
        return str(cell.date())
    return cell if cell is None or isinstance(cell, bytes) else str(cell)


def _from_text(text: str) -> SqlValue:
    trimmed = text.strip()
    if not trimmed:
        return None
    whole = _WHOLE.fullmatch(trimmed)
    if whole and abs(int(whole[1])) <= _LARGEST_INTEGER:
        return int(whole[1])
    # 1.10 may be a version or a section, and stays as it was written.
    if _FRACTION.fullmatch(trimmed) and repr(float(trimmed)) == trimmed:
        return float(trimmed)
    # JSON can spell half of a surrogate pair, which UTF-8 cannot.
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
