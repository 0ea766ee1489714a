"""The command line's flags and its help."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from . import recipes

_USAGE = (
    "%(prog)s FILE [key=value ...] [--gold FILE] [--from TOOL] [--out FILE] [--report FILE.html]"
)

_EPILOG = """\
common key=value options (--options lists them all):
  kind=                    ratings, comparisons, tags, spans, boxes or text, if not classes
  item=, worker=, label=   the columns, if their names are unusual
  layout=wide              a row per item and a column per worker
  by=COLUMN                a fit for each value of this column
  sheet=, table=           which part of a workbook or database to read
  encoding=, sep=, header= how to read a text file

exit status: 0 done; 1 a file was refused or could not be written; 2 a mistake in the command;
3 done with warnings, under --strict; 130 interrupted; 141 the output was closed early.
"""


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="sqlite-crowd",
        usage=_USAGE,
        description="Works out each item's true label from people or LLM judges who disagree.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        nargs="?",
        help="the votes: CSV, TSV, .xlsx, JSON, JSON Lines, Parquet or SQLite; - is standard input",
    )
    add("options", metavar="key=value", nargs="*", default=[], help="options; see below")
    add("--gold", metavar="FILE", help="known answers, with an item and a label column")
    add(
        "--from", dest="tool", metavar="TOOL", help="what wrote FILE: " + ", ".join(recipes.RECIPES)
    )
    add(
        "--out",
        metavar="FILE",
        action="append",
        default=[],
        help="write the consensus as .csv or .json, or with the workers and the review queue or "
        "their measures as .xlsx or .db; may be repeated",
    )
    add("--report", metavar="FILE.html", help="write the full report, as one page")
    add(
        "--sample",
        metavar="FILE",
        help="write size= random items as an .xlsx or .csv sheet, to fill in and pass as --gold",
    )
    add(
        "--predictions",
        metavar="FILE.json",
        help="with --from label_studio, write the consensus as predictions that it imports",
    )
    add("--strict", action="store_true", help="exit with status 3 if there are warnings")
    add("--options", dest="list_options", action="store_true", help="list every key=value option")
    add("--version", action="store_true", help="print the version")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.file is None and not (arguments.version or arguments.list_options):
        parser.error("name the file that holds the votes; --help says more")
    return arguments
