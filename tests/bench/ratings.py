"""Ratings: the error on public sets and random panels, and the cost beside pandas."""

import sqlite3
import statistics
import sys
import time

from harness import connect, records
from measuring import (
    BARE_SCAN,
    STANDARD,
    cpu_seconds,
    peak_megabytes,
    print_table,
    table,
)
from rating_panels import (
    PUBLIC_TARGETS,
    load_ratings,
    plain_means,
    public_error,
    random_panel,
    rmse,
)

PANELS = 2000


def accuracy():
    print_table(
        ["Method", *PUBLIC_TARGETS],
        (
            [method, *(f"{public_error(connect(), name, method):.5g}" for name in PUBLIC_TARGETS)]
            for method in ("auto", "mean", "median")
        ),
    )
    db = connect()
    ratios, coverages = [], []
    for seed in range(1000, 1000 + PANELS):
        votes, truth = random_panel(seed)
        load_ratings(db, votes)
        found = records(db, "SELECT * FROM crowd_ratings('ratings')")
        errors = [
            rmse(own, truth) + 1e-9 for own in ([r["value"] for r in found], plain_means(votes))
        ]
        ratios.append(errors[0] / errors[1])
        held = [r["low"] - 1e-9 <= t <= r["high"] + 1e-9 for r, t in zip(found, truth, strict=True)]
        coverages.append(statistics.fmean(held))
    print_table(
        ["Panels", "Error / the mean's", "5% better, %", "5% worse, %", "Coverage, %"],
        [
            [
                PANELS,
                statistics.geometric_mean(ratios),
                100 * statistics.fmean(ratio < 0.95 for ratio in ratios),
                100 * statistics.fmean(ratio > 1.05 for ratio in ratios),
                100 * statistics.fmean(coverages),
            ]
        ],
    )


def rating_table(items):
    """Marks from 1 to 10, with an offset for each rater and noise."""
    design = STANDARD.replace("items=1000000", f"items={items}")
    said = "2 + item * 7919 % 601 / 100.0 + (worker % 5 - 2) * 0.3 + random() % 1500 / 1000.0"
    return table(
        f"ratings-{items}",
        f"SELECT item, worker, CAST(round({said}) AS INTEGER) AS label "
        f"FROM crowd_simulate('{design}')",
    )


def job(method):
    return (
        "CREATE TEMP TABLE t AS "
        f"SELECT * FROM crowd_ratings('labels', 'method={method}, threads=1, max_memory=16GB')"
    )


def pandas_mean(path):
    """The plain mean is the least that any peer in Python must do."""
    import pandas as pd

    db = sqlite3.connect(":memory:")
    db.execute("ATTACH ? AS source", [str(path)])
    start = time.process_time()
    pd.read_sql("SELECT * FROM labels", db).groupby("item")["label"].mean().to_sql("t", db)
    return time.process_time() - start


def speed(sizes):
    lines = []
    for items in sizes:
        path = rating_table(items)
        repeats = 3 if items <= 1_000_000 else 1
        scan = cpu_seconds(path, BARE_SCAN)
        grouped = "CREATE TEMP TABLE t AS SELECT item, avg(label) FROM labels GROUP BY item"
        costs = [cpu_seconds(path, sql, repeats) for sql in (job("auto"), job("mean"), grouped)]
        peer = pandas_mean(path) / scan if items <= 1_000_000 else "–"
        megabytes = round(peak_megabytes(path, job("auto")))
        lines.append([f"{5 * items:,}", *(cost / scan for cost in costs), peer, megabytes])
    print_table(
        ["Ratings", "auto, bare scans", "mean", "SQL's avg()", "pandas' mean", "auto, MB"], lines
    )


if __name__ == "__main__":
    parts = sys.argv[1:] or ["accuracy", "speed", "large"]
    if "accuracy" in parts:
        accuracy()
    if "speed" in parts:
        speed([1_000_000, 10_000_000] if "large" in parts else [1_000_000])
