"""The summary on the terminal: warnings, agreement, the consensus and the weakest workers."""

from __future__ import annotations

from collections.abc import Iterator

import apsw

from .captions import item_texts, worker_names
from .database import Record
from .decisions import decision_sections
from .results import Results
from .terminal import counted, number, printable, shown, table

_MOST_ROWS = 5
_MOST_CLASSES = 10
_MOST_GROUPS = 15
_FLAGGED_FIRST = f"""WHERE worker IS NOT NULL
    ORDER BY flag IN ('ok', 'new'), flag = 'new', accuracy_high NULLS LAST, weight NULLS LAST
    LIMIT {_MOST_ROWS}"""
_METRICS = {
    "alpha": "Krippendorff's alpha",
    "fleiss": "Fleiss' kappa",
    "gwet": "Gwet's AC",
    "raw": "raw agreement",
}


def summary(results: Results) -> str:
    has_groups = len(results.fits) > 1
    sections = [
        [f"Warning: {printable(warning)}" for warning in results.warnings()],
        [f"Note: {printable(note)}" for note in results.sources.notes],
        [_heading(results)],
        _groups(results) if has_groups else _agreement(results),
        _classes(results) if results.has_classes else _first_rows(results),
        _weakest_workers(results),
        _doubtful_items(results) if results.has_classes else [],
        _gold_scores(results),
        *decision_sections(results),
    ]
    return "\n\n".join(filter(None, map("\n".join, sections)))


def _heading(results: Results) -> str:
    fits = results.fits
    nouns = ("vote",) if all(fit["items"] is None for fit in fits) else ("vote", "item")
    counts = [counted(sum(fit[noun + "s"] or 0 for fit in fits), noun) for noun in nouns]
    if len(fits) > 1:
        counts.append(f"{counted(len(fits), 'group')} by {results.options.text('by')}")
    elif _has_workers(results):
        counts.append(counted(fits[0]["workers"], "worker"))
    only_group = f" ({shown(fits[0]['group_key'])})" if len(fits) == 1 else ""
    title = results.sources.title + only_group.replace(" ()", "")
    kind = "" if results.has_classes else f"kind {results.options.kind}, "
    return printable(f"{title}: {', '.join(counts)}; {kind}method {fits[0]['method']}")


def _has_workers(results: Results) -> bool:
    in_force = results.in_force
    if results.options.text("worker") == "none" or in_force.get("layout") == "counts":
        return False
    return results.has_classes or "worker" in in_force or in_force.get("layout") == "wide"


def _agreement(results: Results) -> Iterator[str]:
    yield "Agreement"
    metrics = results.records("crowd_agreement")
    if results.has_classes and not results.options.text("metric"):
        metrics = [metric for metric in metrics if metric["metric"] in ("alpha", "raw")]
    for metric in metrics:
        name = _METRICS.get(metric["metric"], metric["metric"])
        if metric["value"] is None:
            yield f"  {name}: {printable(metric['notes'])}"
        else:
            interval = _interval(metric["low"], metric["high"])
            yield f"  {name} {_share(metric['value'])}" + (f" ({interval})" if interval else "")


def _classes(results: Results) -> Iterator[str]:
    if len(results.fits) > 1:
        return  # The table of groups has them.
    classes = results.records("crowd_classes", "ORDER BY items DESC, votes DESC")
    yield "Classes"
    yield from table(
        ["label", ">items", ">votes"],
        (
            [shown(c["label"]), f"{c['items']:,}", f"{c['votes']:,}"]
            for c in classes[:_MOST_CLASSES]
        ),
    )
    if len(classes) > _MOST_CLASSES:
        yield f"  and {len(classes) - _MOST_CLASSES:,} rarer ones"


def _first_rows(results: Results) -> Iterator[str]:
    """The head of a kind's own relation, whatever its columns."""
    kind = results.kind
    is_ranking = "rank" in results.db.columns(kind.relation)
    most = _MOST_GROUPS if is_ranking else _MOST_ROWS
    rows = results.records(kind.relation, f"{kind.first} LIMIT {most + 1}")
    if not rows:
        return
    columns = [name for name in rows[0] if name not in ("group_key", "is_gold")]
    is_text = {name: any(isinstance(row[name], str) for row in rows) for name in columns}
    yield kind.title
    yield from table(
        [results.options.text("by"), *(name if is_text[name] else ">" + name for name in columns)],
        (
            [_group(results, row), *(_cell(name, row[name]) for name in columns)]
            for row in rows[:most]
        ),
    )
    if is_ranking and len(rows) > most:
        yield "  and more; --out has them all"


def _cell(column: str, value: object) -> str:
    if not isinstance(value, float) or column in ("item", "label", "contender", "text"):
        return shown(value, 60 if column == "text" else 40)
    return number(value)


def _groups(results: Results) -> Iterator[str]:
    metric = results.options.text("metric") or "alpha"
    agreement = {
        row["group_key"]: row["value"] for row in results.records("crowd_agreement", metric=metric)
    }
    classes: dict[object, list[str]] = {}
    order = "ORDER BY items DESC, votes DESC"
    for row in results.records("crowd_classes", order) if results.has_classes else []:
        classes.setdefault(row["group_key"], []).append(
            f"{shown(row['label'], 16)} {row['items']:,}"
        )

    def least_agreement_first(fit: Record) -> tuple[bool, float]:
        value = agreement.get(fit["group_key"])
        return value is None, value or 0

    yield f"Agreement{' and classes' if results.has_classes else ''}, least agreement first"
    yield from table(
        [results.options.text("by"), ">items", ">workers", ">" + metric, "items per class"],
        (
            [
                shown(fit["group_key"]) or "(none)",
                "" if fit["items"] is None else f"{fit['items']:,}",
                f"{fit['workers']:,}",
                _share(agreement.get(fit["group_key"])),
                shown(", ".join(classes.get(fit["group_key"], [])), 50),
            ]
            for fit in sorted(results.fits, key=least_agreement_first)[:_MOST_GROUPS]
        ),
    )
    if len(results.fits) > _MOST_GROUPS:
        yield f"  and {counted(len(results.fits) - _MOST_GROUPS, 'more group')}; --out has them all"


def _weakest_workers(results: Results) -> Iterator[str]:
    # By the top of the interval, or a newcomer's one slip would outrank a proven guesser.
    order = f"WHERE accuracy IS NOT NULL ORDER BY accuracy_high, accuracy LIMIT {_MOST_ROWS}"
    measures: dict[str, dict[tuple[object, object], float | None]] = {}
    if results.has_classes:
        workers = sorted(results.records("crowd_workers", order), key=lambda w: w["accuracy"])
    else:
        workers = results.records("crowd_workers", _FLAGGED_FIRST)
        for row in results.records("crowd_measures"):
            measures.setdefault(row["measure"], {})[row["group_key"], row["worker"]] = row["value"]
    names = worker_names(results)
    if workers:
        yield "Weakest workers"
    yield from table(
        [
            results.options.text("by"),
            "worker",
            "name",
            ">votes",
            ">accuracy",
            "95% interval",
            *(">" + measure for measure in measures),
            "flag",
        ],
        (
            [
                _group(results, worker),
                shown(worker["worker"]) or "(none)",
                shown(names.of(worker["group_key"], worker["worker"])),
                f"{worker['votes']:,}",
                _share(worker["accuracy"]),
                _interval(worker["accuracy_low"], worker["accuracy_high"]),
                *(
                    number(of.get((worker["group_key"], worker["worker"])))
                    for of in measures.values()
                ),
                "" if worker["flag"] == "ok" else shown(worker["flag"]),
            ]
            for worker in workers
        ),
    )


def _doubtful_items(results: Results) -> Iterator[str]:
    # In a short or unanimous table, the head of the queue may be beyond doubt.
    doubtful = "confidence < 0.995 OR reason <> 'low_confidence'"
    order = f"WHERE {doubtful} ORDER BY rank, confidence LIMIT {_MOST_ROWS}"
    items = results.records("crowd_review", order)
    texts = item_texts(results)
    if items:
        yield "Most doubtful items"
    yield from table(
        [results.options.text("by"), "item", "label", ">confidence", "reason", "text"],
        (
            [
                _group(results, item),
                shown(item["item"]),
                shown(item["label"]),
                _share(item["confidence"]),
                shown(item["reason"]),
                shown(texts.of(item["group_key"], item["item"]), 50),
            ]
            for item in items
        ),
    )


def _gold_scores(results: Results) -> Iterator[str]:
    options = results.options
    is_asked = bool(options.text("methods") or options.text("folds"))
    if not (is_asked or any(map(options.text, ("gold", "gold_column", "reference")))):
        return
    changes = {} if options.text("methods") else {"methods": [results.fits[0]["method"]]}
    try:
        scored = "WHERE accuracy IS NOT NULL" if results.has_classes else "WHERE gold_items"
        scores = results.records("crowd_evaluate", scored, **changes)
    except apsw.SQLError:
        if is_asked:
            raise
        return  # There is too little gold to hold any out, and the other results stand.
    if len(results.fits) > 1 and not is_asked:
        scores = [score for score in scores if score["method"] == results.fits[0]["method"]]
    if scores:
        yield "Accuracy on known answers that the fit did not see"
    yield from table(
        [options.text("by"), "method", ">items", ">accuracy", "95% interval", "notes"],
        (
            [
                _group(results, score),
                shown(score["method"]),
                f"{score['gold_items']:,}",
                _share(score["accuracy"]),
                _interval(score["accuracy_low"], score["accuracy_high"]),
                "" if results.has_classes else printable(score["notes"] or ""),
            ]
            for score in (scores if is_asked else scores[:_MOST_GROUPS])
        ),
    )


def _group(results: Results, row: Record) -> str:
    return shown(row["group_key"]) if len(results.fits) > 1 else ""


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _interval(low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"{low:.2f} to {high:.2f}"
