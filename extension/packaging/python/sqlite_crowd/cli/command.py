"""One run, from the arguments to the summary."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from contextlib import closing

import apsw

from . import recipes
from .advice import for_command_line
from .arguments import parse_arguments
from .captions import take_items_from_votes
from .database import Database
from .detection import settle_kind
from .errors import CommandError, Status
from .files import InputFile
from .options import SIDE_TABLES, Options, describe_options
from .outputs import Output, check_paths, write_all
from .predictions import check_request, prediction_outputs
from .results import Results
from .sample import sample_output, unescape_sample
from .sources import Sources
from .summary import summary
from .tags import ask_per_tag
from .terminal import printable, table
from .writers import report_output, table_output


def run(argv: Sequence[str]) -> int:
    arguments = parse_arguments(argv)
    with closing(Database()) as db:
        if arguments.version:
            print("sqlite-crowd", db.value("SELECT crowd_version()"))
            return Status.OK
        if arguments.list_options:
            print("\n".join(table(["option", "meaning"], describe_options(db))))
            return Status.OK
        options = Options(db, arguments.options)
    options.set_defaults({"progress": "on"})
    outputs = _requested_outputs(arguments)
    try:
        with closing(Sources(InputFile(arguments.file, options), options)) as sources:
            results = _fit(arguments, sources, outputs)
            # The files come first, so that a reader who closes the pipe early loses none.
            text = summary(results)
            written = write_all(outputs, results)
    except (OSError, UnicodeError, RecursionError, MemoryError, apsw.Error) as error:
        raise CommandError(_explain(error, arguments.file)) from None
    print(text)
    if written:
        print("", *map(printable, written), sep="\n")
    return Status.WARNED if arguments.strict and results.warnings() else Status.OK


def _requested_outputs(arguments: argparse.Namespace) -> list[Output]:
    outputs = [table_output(name) for name in arguments.out]
    if arguments.report is not None:
        outputs.append(report_output(arguments.report))
    if arguments.sample is not None:
        outputs.append(sample_output(arguments.sample))
    if arguments.predictions is not None:
        check_request(arguments.tool, arguments.predictions)
    return outputs


def _fit(arguments: argparse.Namespace, sources: Sources, outputs: list[Output]) -> Results:
    check_paths(outputs, sources.paths)
    if arguments.tool:
        has_gold = bool(arguments.gold or sources.options.text("gold"))
        votes = recipes.load_votes(sources, arguments.tool, has_gold)
    else:
        votes = sources.load_votes()
        sources.notes += settle_kind(sources.db, sources.options, votes)
    sources.options.check_kind()
    if arguments.predictions is not None:
        outputs += prediction_outputs(sources, arguments.predictions)
    for key in SIDE_TABLES:
        sources.load_side_table(key, arguments.gold if key == "gold" else None)
    check_paths(outputs, sources.paths)
    unescape_sample(sources)
    if sources.options.text("tags"):
        votes = ask_per_tag(sources, votes)
    results = Results(sources, votes)
    take_items_from_votes(results)
    return results


def _explain(error: Exception, file: str) -> str:
    if isinstance(error, OSError):
        return f"cannot read {error.filename or file}: {error.strerror or error}"
    if isinstance(error, UnicodeError):
        return f"{file} or an option holds text that is not UTF-8; convert that text to UTF-8"
    if isinstance(error, RecursionError):
        return f"{file} nests its values too deeply to be a table; save it with one object per row"
    if isinstance(error, MemoryError):
        return f"there is not enough memory for {file}; split it, or leave out unused columns"
    if isinstance(error, apsw.BusyError):
        return f"{file} is locked by a program that is writing to it; try again when that is done"
    if isinstance(error, (apsw.NotADBError, apsw.CorruptError)):
        return f"a database is damaged ({error}); copy it again while nothing writes to it"
    if isinstance(error, (apsw.CantOpenError, apsw.ReadOnlyError)):
        return (
            f"cannot open a database without changing it ({error}); open and close it once in the "
            "program that wrote it, or copy it with its -wal file to a folder of yours"
        )
    return for_command_line(str(error), None)
