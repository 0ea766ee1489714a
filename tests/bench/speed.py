"""From stored votes to a table of results, beside the bare scan, plain SQL and Crowd-Kit."""

import argparse
import multiprocessing
import resource
import time

from harness import connect
from measuring import (
    BARE_SCAN,
    consensus_sql,
    peak_megabytes,
    print_table,
    seconds,
    standard_table,
    standard_text_table,
)

EM = "method=dawid_skene, max_iter=20, tol=0"
METHODS = ["majority", EM, "auto", "m3v", "crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"]
PLAIN_VOTE = """CREATE TEMP TABLE t AS SELECT item, label FROM (
    SELECT item, label, row_number() OVER (PARTITION BY item ORDER BY count(*) DESC) AS place
    FROM labels GROUP BY item, label) WHERE place = 1"""


def run_peer(path):
    import pandas
    from crowdkit.aggregation import DawidSkene

    db = connect(path)
    start = time.perf_counter()
    votes = pandas.read_sql("SELECT item AS task, worker, label FROM labels", db)
    labels = DawidSkene(n_iter=20, tol=float("-inf")).fit_predict(votes)
    db.execute("CREATE TEMP TABLE t(item, label)")
    db.execute("BEGIN")
    db.executemany("INSERT INTO t VALUES (?, ?)", labels.items())
    db.execute("COMMIT")
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure_peer(path):
    """In a process of its own, so that the peak memory is its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(run_peer, (path,))


def fit_seconds(path, options):
    """The fit alone: a first query less a second, which scans again but finds the fit cached."""
    query = f"SELECT votes FROM crowd_summary('labels', '{options}')"
    first, second = [], []
    for _ in range(3 if options.startswith(EM) else 1):
        db = connect(path)
        for times in first, second, second:
            start = time.perf_counter()
            db.execute(query).fetchall()
            times.append(time.perf_counter() - start)
        db.close()
    return min(first) - min(second)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only Dawid-Skene, and no Crowd-Kit")
    quick = parser.parse_args().quick
    integers = standard_table()
    scan = seconds(integers, BARE_SCAN, 7)
    print(f"A bare scan of the standard table with integer keys takes {scan:.3f} s.")

    for keys, path in ("integer", integers), ("text", standard_text_table()):
        lines = []
        peer = None
        if not quick:
            peer, megabytes = measure_peer(path)
            vote = seconds(path, PLAIN_VOTE, 1)
            lines.append(
                ["Crowd-Kit's DawidSkene, 20 rounds", peer / scan, "", 1, round(megabytes)]
            )
            lines.append(["a vote in plain SQL", vote / scan, "", round(peer / vote), ""])
        for options in [EM] if quick else METHODS:
            repeats = 5 if options in ("majority", EM) else 1
            one, two = (
                seconds(path, consensus_sql(f"{options}, threads={n}"), repeats) for n in (1, 2)
            )
            megabytes = peak_megabytes(path, consensus_sql(f"{options}, threads=1"))
            lines.append(
                [
                    f"`{options}`",
                    one / scan,
                    two / scan,
                    round(peer / one) if peer else "",
                    round(megabytes),
                ]
            )
        print_table(
            [
                f"With {keys} keys",
                "Scans, 1 thread",
                "Scans, 2 threads",
                "Crowd-Kit's time / this",
                "MB",
            ],
            lines,
        )

    lines = []
    for options in [EM] if quick else METHODS[1:]:
        one, two = (fit_seconds(integers, f"{options}, threads={n}") for n in (1, 2))
        lines.append([f"`{options}`", one / scan, two / scan, one / two])
    print_table(["The fit alone", "Scans, 1 thread", "Scans, 2 threads", "Gain"], lines)


if __name__ == "__main__":
    main()
