"""From stored votes to a table of results, beside the bare scan, plain SQL and Crowd-Kit."""

import argparse
import multiprocessing
import resource
import time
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


def time_method(path, options):
    """Median seconds of a scan, and of the job on one and on two threads, taking turns."""
    turns = []
    for _ in range(15 if options == EM else 3):
        scan = median(seconds(standard_table(), BARE_SCAN, 1) for _ in range(3))
        jobs = (seconds(path, consensus_sql(f"{options}, threads={n}"), 1) for n in (1, 2))
        turns.append((scan, *jobs))
    return [median(column) for column in zip(*turns, strict=True)]


def compare(keys, path, quick):
    peer, peer_megabytes = (None, None) if quick else measure_peer(path)
    lines, scans = [], []
    for options in [EM] if quick else METHODS:
        scan, job, job_two = time_method(path, options)
        scans.append(scan)
        lead = "" if quick else round(peer / job)
        megabytes = round(peak_megabytes(path, consensus_sql(f"{options}, threads=1")))
        lines.append([f"`{options}`", job / scan, job_two / scan, lead, megabytes])
    scan = median(scans)
    if not quick:
        vote = seconds(path, PLAIN_VOTE, 1)
        lines.append(["A vote in plain SQL", vote / scan, "", round(peer / vote), ""])
        lines.append(["Crowd-Kit, 20 rounds", peer / scan, "", 1, round(peer_megabytes)])
    header = ["Scans", "Scans, 2 threads", "Times Crowd-Kit's speed", "MB"]
    print_table([f"With {keys} keys", *header], lines)
    print(f"\nA bare scan took {scan:.2f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only Dawid-Skene, and no Crowd-Kit")
    quick = parser.parse_args().quick
    compare("integer", standard_table(), quick)
    compare("text", standard_text_table(), quick)


if __name__ == "__main__":
    main()
