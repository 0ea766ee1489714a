"""The extension's advice, reworded where its cure is for SQL or the sqlite3 shell."""

from __future__ import annotations

import os
import re
import shlex

from .options import TAG_SEPARATORS
from .tables import Table

_NAME = r'"(?:[^"]|"")*"'
_QUOTED_OPTION = re.compile(
    rf"""(?<![\w'"])\w+=(?:{_NAME}|\[(?:{_NAME}|'(?:[^']|'')*'|[^\]])*\])"""
)
_SAFE_IN_ANY_SHELL = re.compile(r'\w+=(?:"[\w .:-]*"|\[\.\.\.\])')

# The cause stays as the extension names it. Each pattern matches only the cure.
_CURES = {
    r"; import further files with \.import --csv --skip 1": "",
    r"import each file into its own table and join them with UNION ALL": (
        "give the files' columns one order, and join them again"
    ),
    r"Make a view that calls them item and label.*separator": "Call them item and label",
    r"Make a view with the columns": "Call its columns",
    r" or clean them in a view": "",
    r"CAST the labels in a view": "write them alike",
    r"use crowd_\w+, or (pass kind=)": r"\1",
    r"use crowd_(tags|text)\b": r"use kind=\1",
    r"check the items that crowd_sample lists with (.*?), and pass the answers as gold": (
        r"add --sample FILE.xlsx with \1, fill it in, and pass it as --gold"
    ),
    r"; see crowd_\w+": "; the report has more",
}
_IMPORT_AGAIN = re.compile(
    r"drop the table and import again with (.*?)(?: --skip (\d+))? FILE TABLE"
)
_SEPARATORS = {"';'": "semicolon", ".mode tabs": "tab", ".separator |": "bar"}
_NO_HEADER = re.compile(r"add a header, or drop the table, run CREATE TABLE .*? FILE t\. (.*)")
_TAG_VIEW = re.compile(r": read the view tag_votes with by=tag, after: .*", re.DOTALL)
_NO_COLUMN = re.compile(
    r"(cannot find the .*? its columns are .*?(?:'|\.\.\.))\. [A-Z].*", re.DOTALL
)
# Columns that only one tool writes, as a message lists them.
_TOOL_COLUMNS = {"'HITId'": "mturk", "'ASSIGNMENT:": "toloka", "'_input_hash'": "prodigy"}


def for_command_line(advice: str, table: Table | None) -> str:
    """`table` is what the votes were read from, or None if they are in a database."""
    advice = re.sub(r"^(crowd_\w+|worker_confusion): ", "", advice)
    if table is not None:
        advice = _IMPORT_AGAIN.sub(lambda cure: _read_again(cure, table), advice)
        advice = _NO_HEADER.sub(_without_header, advice)
        advice = _NO_COLUMN.sub(_from_tool, advice)
    advice = _TAG_VIEW.sub(_split_tags, advice)
    for pattern, cure in _CURES.items():
        advice = re.sub(pattern, cure, advice, flags=re.DOTALL)
    return _QUOTED_OPTION.sub(lambda option: _for_shell(option[0]), advice)


def _read_again(cure: re.Match[str], table: Table) -> str:
    separator = next((name for mark, name in _SEPARATORS.items() if mark in cure[1]), "")
    options = [f"sep={separator or 'comma'}"] if separator or not cure[2] else []
    if cure[2]:
        options.append(f"header={table.row_number(int(cure[2]))}")
    return "pass " + " ".join(options)


def _without_header(cure: re.Match[str]) -> str:
    ways = re.sub(r"=c(\d+)\b", r"=column\1", cure[1]).replace("pass ", "pass header=0, ")
    return "add a header, or read it without one. " + ways


def _from_tool(refusal: re.Match[str]) -> str:
    for column, tool in _TOOL_COLUMNS.items():
        if column in refusal[1]:
            return f"{refusal[1]}. For this tool's file, pass --from {tool}"
    return refusal[0]


def _split_tags(cure: re.Match[str]) -> str:
    splitting = re.search(r"replace\(json_quote\(label\), '(.*?)', ", cure[0])
    if not splitting:
        return ": pass tags=list" if "json_each(" in cure[0] else ": pass tags=rows"
    mark = splitting[1].replace("\\n", "\n").replace("\\t", "\t")
    return ": pass tags=" + next((name for name, m in TAG_SEPARATORS.items() if m == mark), mark)


def _for_shell(word: str) -> str:
    """Shells give brackets, quotes and $ meanings of their own."""
    if _SAFE_IN_ANY_SHELL.fullmatch(word):
        return word
    if os.name != "nt":
        return shlex.quote(word)
    if re.search("[$`]", word):  # PowerShell reads these inside double quotes.
        return _single_quoted(word)
    # cmd knows only double quotes, and the options take single ones as well.
    return '"' + re.sub(_NAME, lambda name: _single_quoted(name[0][1:-1]), word) + '"'


def _single_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
