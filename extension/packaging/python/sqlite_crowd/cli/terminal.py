"""Text for a terminal: users' words made harmless, aligned tables and a progress bar."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from wcwidth import wcswidth

T = TypeVar("T")

# Control characters, line separators, and the marks that reverse the direction of what follows.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With escapes in place of whatever could move the cursor or restyle the terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shown(value: object, most: int = 40) -> str:
    """A user's value, on one line of limited length."""
    text = value.hex() if isinstance(value, bytes) else "" if value is None else str(value)
    text = printable(" ".join(text.split()))
    return text if len(text) <= most else text[: most - 3] + "..."


def number(value: float | None) -> str:
    """On any scale: two decimals, but none for a large number and two digits of a small one."""
    if value is None:
        return ""
    if 1e-9 < abs(value) < 0.01:
        return f"{value:.2g}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 2) + 0.0:.2f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Indented lines. A heading that starts with > has its column set right. Empty ones go."""
    columns = []
    for heading, *cells in zip(headings, *rows):
        if any(cells):
            cells.insert(0, printable(heading.lstrip(">")))
            width = max(map(wcswidth, cells))
            gaps = [" " * (width - wcswidth(cell)) for cell in cells]
            pairs = zip(gaps, cells) if heading.startswith(">") else zip(cells, gaps)
            columns.append(["".join(pair) for pair in pairs])
    return ["  " + "  ".join(line).rstrip() for line in zip(*columns)]


def with_progress(rows: Iterable[T], doing: str, total: int | None) -> Iterable[T]:
    """Draws a bar on a terminal once the rows have taken half a second."""
    if not sys.stderr.isatty():
        return rows
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(rows, doing, total, False, unit=" rows", unit_scale=True, delay=0.5)
    return bar
