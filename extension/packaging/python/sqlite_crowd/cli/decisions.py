"""The summary's sections on true shares, differences, accepted labels and the alt-test."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .advice import for_command_line
from .database import Record
from .results import Results
from .terminal import counted, printable, shown, table

_MOST_ROWS = 20
_MOST_NOTES = 3
_OUT_OF_REACH = re.compile(r"(; )?within=\S+ is out of reach.*")
_OWN_OPTIONS = ("per", "pair", "level", "within", "population", "max_error")


def decision_sections(results: Results) -> list[Iterator[str]]:
    options = results.options
    sections = [_alt_test(results)] if options.text("epsilon") else []
    has_gold = any(map(options.text, ("gold", "gold_column", "reference")))
    is_asked = any(map(options.text, _OWN_OPTIONS))
    if not ((has_gold or is_asked) and results.kind.sampled):
        return sections
    if not results.has_classes:
        return [_means(results)]
    # This one method has no fit without gold.
    method = {"method": "majority"} if results.fits[0]["method"] == "gold_majority" else {}
    shares = results.records("crowd_share", "", **method)
    if not any(row["share"] is not None for row in shares):
        return [iter(["True shares", *_notes(results, shares)]), *sections]
    decisions = [_shares(results, shares)]
    if options.text("per") and len({row["part"] for row in shares}) > 1:
        decisions.append(_differences(results, results.records("crowd_compare", "", **method)))
    return [*decisions, _accepted(results, method), *sections]


def _means(results: Results) -> Iterator[str]:
    def numbers(row: Record, first: str) -> list[str]:
        return [f"{row[first]:.4g}", f"{row['low']:.4g} to {row['high']:.4g}"]

    means = results.records("crowd_share")
    known = [row for row in means if row["share"] is not None]
    yield f"True means {_population(results, 'future')}, from the raters and the random gold"
    yield from _table(
        results,
        [results.options.text("per"), ">mean", _interval_heading(results), ">raters say"],
        known,
        [
            [shown(row["part"]), *numbers(row, "share"), f"{row['judged_share']:.4g}"]
            for row in known[:_MOST_ROWS]
        ],
    )
    yield from _notes(results, means)
    if results.options.text("per") and len(known) > 1:
        gaps = results.records("crowd_compare", "WHERE difference IS NOT NULL")
        yield from _table(
            results,
            ["first", "second", ">difference", _interval_heading(results), "higher"],
            gaps,
            [
                [shown(row["part_a"]), shown(row["part_b"]), *numbers(row, "difference")]
                + [shown(row["higher"]) or "cannot tell"]
                for row in gaps[:_MOST_ROWS]
            ],
        )


def _shares(results: Results, shares: list[Record]) -> Iterator[str]:
    known = [row for row in shares if row["share"] is not None]
    for row in known:
        row["notes"], too_few = _OUT_OF_REACH.subn("", row["notes"] or "")
        row["gold_needed"] = "too few items" if too_few else f"{row['gold_needed']:,}"
    yield f"True shares {_population(results, 'future')}, from the workers and the random gold"
    yield from _table(
        results,
        [results.options.text("per"), "label", ">share", _interval_heading(results)]
        + [">workers say", ">gold", f">gold for +-{_percent(_option(results, 'within'))}"],
        known,
        [
            [shown(row["part"]), shown(row["label"]), _percent(row["share"]), _interval(row)]
            + [_percent(row["judged_share"]), f"{row['gold_items']:,}", row["gold_needed"]]
            for row in known[:_MOST_ROWS]
        ],
    )
    yield from _notes(results, shares)


def _differences(results: Results, differences: list[Record]) -> Iterator[str]:
    known = [row for row in differences if row["difference"] is not None]
    known.sort(key=lambda row: row["higher"] is None)
    if known:
        yield f"Differences {_population(results, 'items')}, the first less the second"
    yield from _table(
        results,
        ["first", "second", "label", ">difference", _interval_heading(results), "higher"],
        known,
        [
            [shown(row["part_a"]), shown(row["part_b"]), shown(row["label"])]
            + [_percent(row["difference"]), _interval(row), shown(row["higher"]) or "cannot tell"]
            for row in known[:_MOST_ROWS]
        ],
    )
    yield from _notes(results, known)


def _accepted(results: Results, method: dict[str, str]) -> Iterator[str]:
    promises = results.records(
        "crowd_accept",
        "WHERE notes LIKE '%accepted%' GROUP BY group_key, notes",
        **method,
    )
    yield "Labels that need no review"
    yield from _notes(results, promises, _MOST_ROWS)
    if any(row["accepted"] for row in promises) and not results.options.text("max_error"):
        yield "  With max_error= given, --out FILE.xlsx or .db lists them."


def _alt_test(results: Results) -> Iterator[str]:
    tests = results.records("crowd_alt_test")
    yield f"Can a worker replace a person, at epsilon={results.options.text('epsilon')}?"
    yield from _table(
        results,
        ["worker", ">people beaten", ">advantage", "passed", "notes"],
        tests,
        [
            [shown(row["worker"]), f"{row['beaten'] or 0} of {row['people']}"]
            + [_percent(row["advantage"]), {0: "no", 1: "yes"}.get(row["passed"], "")]
            + [printable(row["notes"] or "")]
            for row in tests[:_MOST_ROWS]
        ],
    )


def _table(
    results: Results, headings: list[str], records: list[Record], rows: list[list[str]]
) -> Iterator[str]:
    """`rows` show the first of `records`."""
    yield from table(
        [results.options.text("by"), *headings],
        ([shown(record["group_key"]), *row] for record, row in zip(records, rows)),
    )
    if len(records) > len(rows):
        yield f"  and {counted(len(records) - len(rows), 'more row')}"


def _notes(results: Results, rows: Sequence[Record], most: int = _MOST_NOTES) -> Iterator[str]:
    """Each distinct note, after the groups and parts that have it unless all do."""
    places: dict[str, dict[str, None]] = {}
    for row in rows:
        place = " ".join(filter(None, map(shown, (row["group_key"], row.get("part")))))
        places.setdefault(row["notes"], {})[place] = None
    everywhere = {place for found in places.values() for place in found}
    notes = [note for note in places if note]
    for note in notes[:most]:
        where = "" if set(places[note]) == everywhere else shown(", ".join(places[note])) + ": "
        yield "  " + printable(where + for_command_line(note, results.sources.votes_table))
    if len(notes) > most:
        yield f"  and {counted(len(notes) - most, 'more note')}"


def _option(results: Results, name: str) -> float:
    default = (
        "SELECT default_value FROM crowd_options WHERE relation = 'crowd_share' AND option = ?"
    )
    return float(results.options.text(name) or results.db.value(default, name))


def _population(results: Results, default: str) -> str:
    is_future = (results.options.text("population") or default).lower() == "future"
    return "on items like these" if is_future else "on these items"


def _interval_heading(results: Results) -> str:
    return f"{100 * _option(results, 'level'):g}% interval"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _interval(row: Record) -> str:
    return f"{_percent(row['low'])} to {_percent(row['high'])}"
