"""Pairwise comparisons: ./run bench comparisons [accuracy peers panels speed shapes scaling]"""

import os
import statistics
import time
from functools import partial
from itertools import chain

from comparison_panels import (
    PUBLIC_TARGETS,
    STYLES,
    load_comparisons,
    pair_error,
    public_truth,
    scores,
    trial,
)
from comparison_peers import PEERS
from harness import connect, value
from kind_tables import comparisons_table
from measuring import cpu_seconds, peak_megabytes, print_table, run_parts

METHODS = ["auto", "bradley_terry", "win_rate"]
SPEED_HEADER = ["Comparisons", "Method", "Seconds", "Bare scans", "Peak MB"]
PANELS = int(os.environ.get("PANELS", "300"))
BARE_SCAN = "SELECT sum(item + worker + left + right + length(winner)) FROM labels"


def public_errors(name, rank):
    """Pairs in the wrong order, in per cent: on all rows, and on average on each tenth of them."""
    db = connect()
    load_comparisons(db, name)
    truth, pools = public_truth(db)
    errors = []
    for kept in ["1", *(f"rowid % 10 = {at}" for at in range(10))]:
        db.executescript(
            f"DROP VIEW IF EXISTS kept; CREATE VIEW kept AS SELECT * FROM labels WHERE {kept}"
        )
        errors.append(pair_error(rank(db, "kept"), truth, pools))
    return f"{errors[0]:.1f} / {statistics.mean(errors[1:]):.1f}"


def print_errors(rankers):
    lines = (
        [title, *(public_errors(name, rank) for name in PUBLIC_TARGETS)]
        for title, rank in rankers.items()
    )
    print_table(["Method", *PUBLIC_TARGETS], lines)


def accuracy():
    print_errors({method: partial(own_scores, method) for method in METHODS})


def own_scores(method, db, source):
    return scores(db, f"method={method}", source)


def peers():
    print_errors(PEERS)


def panels():
    """Random simulated panels: pair errors, and how often 95% intervals hold the true score."""
    db = connect()
    lines = []
    for style in STYLES:
        trials = [trial(db, seed, style) for seed in range(1000, 1000 + PANELS)]
        line = [style]
        for figure, scale in ("error", 1), ("held", 100), ("width", 1):
            for method in METHODS[:2]:
                line.append(scale * statistics.mean(one[method][figure] for one in trials))
        lines.append(line)
    header = [f"{what}, {who}" for what in ("Error", "Held", "Width") for who in ("auto", "plain")]
    print_table(["Judges", *header], lines)


def ranker_seconds(path, rank, repeats):
    """From the table to a table of scores. No peer gives intervals in that time."""
    best = float("inf")
    for _ in range(repeats):
        db = connect(path)
        start = time.process_time()
        found = rank(db, "labels")
        db.execute("CREATE TEMP TABLE t(contender, score)")
        db.executemany("INSERT INTO t VALUES (?, ?)", found.items())
        best = min(best, time.process_time() - start)
        assert value(db, "SELECT count(*) FROM t") == 200
    return best


def timed(title, path, methods, rivals, repeats=3):
    scan = cpu_seconds(path, BARE_SCAN, repeats)
    for method in methods:
        sql = "CREATE TEMP TABLE t AS SELECT * FROM "
        sql += f"crowd_ranking('labels', 'method={method}, threads=1')"
        taken = cpu_seconds(path, sql, repeats)
        yield [title, f"`{method}`", taken, taken / scan, round(peak_megabytes(path, sql))]
    for peer in rivals:
        taken = ranker_seconds(path, PEERS[peer], repeats)
        yield [title, peer, taken, taken / scan, ""]


def speed():
    """CPU time on one thread, from the stored verdicts to a table with intervals."""
    rivals = ["evalica, Bradley-Terry", "evalica, Elo", "Crowd-Kit, `BradleyTerry`"]
    print_table(SPEED_HEADER, timed("1M", comparisons_table(10**6), METHODS, rivals))


def shapes():
    arena = comparisons_table(10**6, judges=200_000, per_prompt=1, as_text=True)
    lines = chain(
        timed("1M, as in an arena", arena, ["auto"], ["evalica, Elo"]),
        timed("1M, 1,000 contenders", comparisons_table(10**6, 1000), ["auto"], []),
        timed("1M, 100,000 contenders", comparisons_table(10**6, 100_000), ["auto"], []),
    )
    print_table(SPEED_HEADER, lines)


def scaling():
    print_table(SPEED_HEADER, timed("10M", comparisons_table(10**7), ["auto"], [], repeats=2))


if __name__ == "__main__":
    run_parts(accuracy, peers, panels, speed, shapes, scaling)
