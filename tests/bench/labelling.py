"""What a vote costs while labelling goes on, in a small model and a large one.

A turn is crowd_next for one worker, that worker's vote, and the item update from its trigger. Times
are CPU time, in WAL mode. An argument names another method than auto.
"""

import random
import sqlite3
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import connect, rows, value
from live import follow, shadow_rows
from measuring import print_table
from stored import agreement, command, create, labels_of, last_update, simulate

SIZES = {10_000: 50, 1_000_000: 5000}  # Votes, and workers.
TURNS = 300
ITEM_UPDATES = 10_000


def make_model(path: Path, votes: int, options: str) -> sqlite3.Connection:
    """The table later holds further votes of the same crowd, on new items and on old ones."""
    db = connect(path)
    db.executescript("PRAGMA journal_mode = wal; PRAGMA synchronous = off")
    held = votes // 100
    simulate(db, f"items={(votes + held) // 5}, workers={SIZES[votes]}, classes=4, seed=1")
    chosen = (
        f"item > {(votes + held // 2) // 5} OR (rowid % 199 = 0 AND rowid <= {199 * held // 2})"
    )
    db.executescript(
        f"""CREATE TABLE later AS SELECT * FROM labels WHERE {chosen};
            DELETE FROM labels WHERE {chosen}"""
    )
    create(db, options)
    follow(db)
    return db


def take_turn(db: sqlite3.Connection, worker: int, label: int) -> tuple[float, int]:
    """Its milliseconds, and the pages that it wrote."""
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    start = time.process_time()
    item = value(db, "SELECT item FROM crowd_next('m', ?)", f"for={worker}, budget=1")
    db.execute("INSERT INTO labels VALUES (?, ?, ?)", [item, worker, label])
    elapsed = time.process_time() - start
    return 1000 * elapsed, rows(db, "PRAGMA wal_checkpoint")[0][1]


def full_update(db: sqlite3.Connection) -> tuple[float, int]:
    """Its seconds, and the rows that it inserted, changed or deleted."""
    changes, start = db.total_changes, time.process_time()
    command(db, "update")
    return time.process_time() - start, db.total_changes - changes


def main() -> int:
    options = f"method={sys.argv[1] if sys.argv[1:] else 'auto'}, threads=1"
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (make_model(Path(folder) / f"{n}.db", n, options) for n in SIZES)

        stored = sum(map(len, shadow_rows(large).values()))
        large.execute("INSERT INTO labels VALUES (1, 'new', 0)")
        seconds, written = full_update(large)

        large.execute("INSERT INTO labels SELECT * FROM later ORDER BY worker")
        updates = value(large, "SELECT item_updates FROM m_fitstate")
        fresh = labels_of(large, "crowd_truth('labels', ?)", options)
        agreeing_before = 100 * agreement(labels_of(large, "m"), fresh)
        full_update(large)
        agreeing, how = 100 * agreement(labels_of(large, "m"), fresh), last_update(large)

        turns: dict[int, list[tuple[float, int]]] = {votes: [] for votes in SIZES}
        for _ in range(TURNS):
            for db, (votes, workers) in zip((small, large), SIZES.items(), strict=True):
                turns[votes].append(take_turn(db, rng.randint(1, workers), rng.randrange(4)))

    lines = []
    for votes, taken in turns.items():
        times, pages = zip(*taken, strict=True)
        lines.append([f"{votes:,}", sum(times) / TURNS, round(median(pages)), max(pages)])
    print_table(["Votes", "A turn, ms", "Pages written, median", "Most"], lines)
    ratio = lines[1][1] / lines[0][1]
    targets = {
        f"a turn in the large model costs {ratio:.2f} times as much (at most 3)": ratio <= 3,
        f"it writes at most {lines[1][3]} pages (at most 50)": lines[1][3] <= 50,
        f"a full update after one vote takes {seconds:.2f} s and writes {written:,} of "
        f"{stored:,} rows (under 1%)": written < 0.01 * stored,
        f"after {updates:,} item updates {agreeing_before:.2f}% of the labels are a fresh fit's, "
        f"and after a full one ({how}) {agreeing:.2f}% (at least 99.5)": agreeing >= 99.5,
    }
    print()
    for target, is_met in targets.items():
        print(f"{'met' if is_met else 'MISSED'}: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
