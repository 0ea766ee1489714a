"""The extension's advice, reworded where its cure is for SQL or the sqlite3 shell."""

from __future__ import annotations

import os
import re
import shlex

from .tables import Table

_LIST_OPTION = re.compile(r"""(?<![\w'"])\w+=\[(?:"(?:[^"]|"")*"|'(?:[^']|'')*'|[^\]])*\]""")

# The cause stays as the extension names it. Each pattern matches only the cure.
_CURES = {
    r"drop the table and import again with [^|]*? ';'.*?TABLE": "pass sep=semicolon",
    r"drop the table and import again with \.mode csv, \.separator \|.*?TABLE": "pass sep=bar",
    r"drop the table and import again with \.mode tabs.*?TABLE": "pass sep=tab",
    r"drop the table and import again with \.import --csv FILE TABLE": "pass sep=comma",
    r"drop the table, create it with the columns .*?import again": (
        "pass header=0 item=column1 worker=column2 label=column3"
    ),
    r"; import further files with \.import --csv --skip 1": "",
    r"import each file into its own table and join them with UNION ALL": (
        "give the files' columns one order, and join them again"
    ),
    r"Make a view that calls them item and label.*separator": "Call them item and label",
    r"; see crowd_\w+": "; the report has more",
}
_SKIP_ROWS = r"drop the table and import again with \.import --csv --skip (\d+) FILE TABLE"


def for_command_line(advice: str, table: Table | None) -> str:
    """`table` is what the votes were read from, or None if they are in a database."""
    advice = re.sub(r"^(crowd_\w+|worker_confusion): ", "", advice)
    if table is not None:
        row_number = table.row_number
        advice = re.sub(_SKIP_ROWS, lambda skip: f"pass header={row_number(int(skip[1]))}", advice)
        for pattern, cure in _CURES.items():
            advice = re.sub(pattern, cure, advice)
    return _LIST_OPTION.sub(lambda option: _for_shell(option[0]), advice)


def _for_shell(word: str) -> str:
    """Shells give brackets, quotes and # meanings of their own."""
    if os.name == "nt":
        # cmd knows only double quotes, and the options take single ones as well.
        return '"' + re.sub(r'"([^"]*)"', lambda n: "'" + n[1].replace("'", "''") + "'", word) + '"'
    return shlex.quote(word)
