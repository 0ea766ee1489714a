"""Ratings: ./run bench ratings [accuracy peer speed]"""

import statistics

from harness import connect, records
from kind_tables import job, print_scaling, rating_table
from measuring import cpu_seconds, peer_seconds, print_table, run_parts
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


def peer():
    """The plain mean is the least that any peer in Python must do."""
    path = rating_table("ratings", 5 * 10**6)
    grouped = "CREATE TEMP TABLE t AS SELECT item, avg(label) FROM labels GROUP BY item"
    own = cpu_seconds(path, job("ratings"))
    by_pandas = peer_seconds(path, lambda frame: frame.groupby("item")["label"].mean())
    print(f"Times as fast as pandas' mean: {by_pandas / own:.1f}")
    print(f"Times as fast as SQL's avg(): {cpu_seconds(path, grouped) / own:.1f}")


def speed():
    print_scaling("ratings", rating_table, "sum(item + worker + label)", 5 * 10**6)


if __name__ == "__main__":
    run_parts(accuracy, peer, speed)
