"""From stored votes to a table of results, beside the bare scan, plain SQL and Crowd-Kit."""

import argparse
import multiprocessing
import resource
import time
from collections import defaultdict
from statistics import median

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

EM = "`dawid_skene`, 20 rounds"
# Each row's name, and its options.
METHODS = {
    "`majority`": "majority",
    EM: "method=dawid_skene, max_iter=20, tol=0",
    **{
        f"`{name}`": name
        for name in ["auto", "m3v", "crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"]
    },
}
COLUMNS = ["Seconds", "Seconds, 2 threads", "Bare scans", "Times Crowd-Kit's speed", "Peak MB"]
TURNS = 15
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


def time_in_turns(tables, methods):
    """Median seconds of the bare scan, and of each job by keys, method and threads.

    The jobs take turns, so that a drift in the machine's pace reaches them all alike.
    Dawid-Skene runs in every turn, and the other methods in every fifth.
    """
    scans, jobs = [], defaultdict(list)
    for turn in range(TURNS):
        for keys, path in tables.items():
            scans.append(seconds(standard_table(), BARE_SCAN, 1))
            for name in methods if turn % 5 == 2 else [EM]:
                for threads in 1, 2:
                    sql = consensus_sql(f"{METHODS[name]}, threads={threads}")
                    jobs[keys, name, threads].append(seconds(path, sql, 1))
    return median(scans), {job: median(times) for job, times in jobs.items()}


def line(name, one_thread, two_threads, megabytes, scan, peer):
    """Both ratios come from the seconds in the same line. Our lead is rounded down."""
    return [
        name,
        one_thread,
        two_threads or "",
        f"{one_thread / scan:.1f}",
        int(peer / one_thread) if peer else "",
        round(megabytes) if megabytes else "",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only Dawid-Skene, and no Crowd-Kit")
    quick = parser.parse_args().quick
    tables = {"integer": standard_table(), "text": standard_text_table()}
    methods = [EM] if quick else list(METHODS)
    scan, jobs = time_in_turns(tables, methods)
    print(f"A bare scan took {scan:.3f} s.")
    for keys, path in tables.items():
        peer, peer_megabytes = (None, None) if quick else measure_peer(path)
        measured = []
        for name in methods:
            megabytes = peak_megabytes(path, consensus_sql(f"{METHODS[name]}, threads=1"))
            measured.append((name, jobs[keys, name, 1], jobs[keys, name, 2], megabytes))
        if not quick:
            measured.append(("A vote in plain SQL", seconds(path, PLAIN_VOTE, 1), None, None))
            measured.append(("Crowd-Kit, 20 rounds", peer, None, peer_megabytes))
        print_table([f"With {keys} keys", *COLUMNS], [line(*m, scan, peer) for m in measured])


if __name__ == "__main__":
    main()
