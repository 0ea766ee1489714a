"""The methods that other tools offer: errors against peers.csv, and speed against Crowd-Kit.

Name methods as arguments to time only those. With --all-sets the slowest get every set too, which
takes hours.
"""

import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import mean

import crowd_kit
from harness import connect, error_percent, load_folder, sets_with_gold, value
from measuring import consensus_sql, cpu_seconds, print_table
from peer_errors import paired_errors

# Crowd-Kit needs minutes for these on a large set.
SLOW = {"glad", "mace", "mmsr"}
MOST_VOTES_FOR_SLOW = 6000


def print_errors():
    print_table(
        ["Method", "Sets", "Mean error, %", "The peer's", "Worst set", "Points behind there"],
        [
            [
                method,
                len(by_set),
                mean(ours for ours, _ in by_set.values()),
                mean(theirs for _, theirs in by_set.values()),
                *max(
                    ((name, ours - theirs) for name, (ours, theirs) in by_set.items()),
                    key=lambda gap: gap[1],
                ),
            ]
            for method, by_set in paired_errors().items()
        ],
    )


def store(folder, path):
    """The set as a database. Every second known answer is also gold, for gold_majority."""
    db = connect(path)
    load_folder(db, folder)
    db.execute("CREATE TABLE gold AS SELECT * FROM truth WHERE rowid % 2 = 0")
    db.close()
    return path


def suits(method, db):
    if method == "kos":
        return value(db, "SELECT count(DISTINCT label) FROM labels") == 2
    if method == "gold_majority":  # Crowd-Kit refuses a worker who met no gold.
        tested = "SELECT worker FROM labels WHERE item IN (SELECT item FROM gold)"
        return not value(db, f"SELECT count(*) FROM labels WHERE worker NOT IN ({tested})")
    is_small = value(db, "SELECT count(*) FROM labels") <= MOST_VOTES_FOR_SLOW
    return is_small or method not in SLOW or "--all-sets" in sys.argv


def our_fit_seconds(method, db):
    """As crowd_evaluate reports them: on the clock, so the best of several."""
    gold = "gold=gold" if method == "gold_majority" else "gold=gold, gold_use=score"
    options = f"{gold}, methods=[{method}], threads=1"
    sql = "SELECT seconds FROM crowd_evaluate('labels', ?) WHERE method = ?"
    return min(value(db, sql, options, method) for _ in range(5))


def race(method, path, db):
    """The whole job goes from the stored votes to a table of labels."""
    options, gold = f"method={method}, threads=1", None
    if method == "gold_majority":
        options, gold = options + ", gold=gold", crowd_kit.read_answers(db, "gold")
        db.execute("CREATE TEMP TABLE truth AS SELECT * FROM main.truth EXCEPT SELECT * FROM gold")
    start = time.process_time()
    votes = crowd_kit.read_votes(db)
    read = time.process_time()
    labels = crowd_kit.fit(method, votes, gold).labels_
    fitted = time.process_time()
    with closing(sqlite3.connect(":memory:")) as results:
        labels.to_sql("consensus", results)
    done = time.process_time()
    truth = crowd_kit.read_answers(db, "truth")
    return Counter(
        sets=1,
        our_fit=our_fit_seconds(method, db),
        their_fit=fitted - read,
        our_job=cpu_seconds(path, consensus_sql(options)),
        their_job=done - start,
        our_error=error_percent(db, options),
        their_error=100 * float(labels.reindex(truth.index).ne(truth).mean()),
    )


def race_on_all(method, paths):
    total = Counter()
    for path in paths:
        with closing(connect(path)) as db:
            try:
                if suits(method, db):
                    total.update(race(method, path, db))
            except KeyError:  # Crowd-Kit's KOS fails where a sum is exactly 0.
                if method != "kos":
                    raise
    return [
        method,
        total["sets"],
        round(total["their_fit"] / total["our_fit"]),
        round(total["their_job"] / total["our_job"]),
        total["our_error"] / total["sets"],
        total["their_error"] / total["sets"],
    ]


def main():
    methods = [argument for argument in sys.argv[1:] if not argument.startswith("--")]
    if not methods:
        print_errors()
    with tempfile.TemporaryDirectory() as temporary:
        paths = [
            store(folder, Path(temporary) / f"{folder.name}.db") for folder in sets_with_gold()
        ]
        print_table(
            ["Method", "Sets", "Fit, times faster", "Whole job", "Mean error, %", "Crowd-Kit's"],
            [race_on_all(method, paths) for method in methods or crowd_kit.CLASSES],
        )


if __name__ == "__main__":
    main()
