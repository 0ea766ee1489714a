"""What the benchmarks share. Each states its figures as ratios to a baseline of the same run."""

import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import chain
from pathlib import Path

from harness import EXTENSION, ROOT, SHELL, connect

# Generated tables are kept between runs.
TABLES = Path(tempfile.gettempdir()) / "sqlite-crowd-tables"
STANDARD = "items=1000000, workers=5000, classes=4, votes_per_item=5, seed=1"
BARE_SCAN = "SELECT sum(item + worker + label) FROM labels"


def table(name, select):
    """The path of a database whose table labels holds the rows of `select`, shuffled."""
    path = TABLES / f"{name}.db"
    if not path.exists():
        TABLES.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=TABLES) as folder:
            db = connect(Path(folder) / "new.db")
            db.execute("PRAGMA journal_mode = off")
            db.execute(f"CREATE TABLE labels AS SELECT * FROM ({select}) ORDER BY random()")
            db.close()
            (Path(folder) / "new.db").rename(path)
    return path


def simulated_table(name, design):
    return table(name, f"SELECT item, worker, label FROM crowd_simulate('{design}')")


def standard_table():
    """5M votes on 1M items from 5,000 workers, with 4 classes and integer keys."""
    return simulated_table("standard", STANDARD)


def standard_text_table():
    """The same with 14-character text for items and workers."""
    return table(
        "standard-text",
        "SELECT printf('item-%09d', item) AS item, printf('worker-%07d', worker) AS worker, label "
        f"FROM crowd_simulate('{STANDARD}')",
    )


def seconds(path, sql, repeats=3, clock=time.perf_counter):
    """The best of several runs, each on a new connection, so that no fit is cached."""
    best = float("inf")
    for _ in range(repeats):
        db = connect(path)
        db.execute("PRAGMA temp_store = memory")
        start = clock()
        db.execute(sql).fetchall()
        best = min(best, clock() - start)
        db.close()
    return best


def cpu_seconds(path, sql, repeats=3):
    """For one thread on a busy machine."""
    return seconds(path, sql, repeats, time.process_time)


def peer_seconds(path, fit):
    """CPU time of a peer in Python, from the table labels through fit(frame) to a table."""
    import pandas as pd

    db = connect()
    db.execute("ATTACH ? AS source", [str(path)])
    fit(pd.read_sql("SELECT * FROM labels LIMIT 20", db))  # Its imports are not timed.
    start = time.process_time()
    db.execute("BEGIN")
    fit(pd.read_sql("SELECT * FROM labels", db)).to_sql("t", db)
    return time.process_time() - start


def consensus_sql(options):
    """The whole job, from the stored votes to a table of results."""
    return f"CREATE TEMP TABLE t AS SELECT * FROM crowd_truth('labels', '{options}')"


def peak_megabytes(path, sql):
    """The peak resident memory of a sqlite3 shell that runs `sql`."""
    command = [SHELL, "-bail", "-cmd", f".load '{EXTENSION}'", str(path), sql]
    return float(subprocess.check_output([sys.executable, __file__, *command]))


@cache
def built_program(name):
    """The path of one of the benchmarks' own programs. They need the packages of ./run test."""
    for arguments in ["-B", "build", "-DCROWD_TESTS=ON"], ["--build", "build", "-t", name]:
        subprocess.run(["cmake", *arguments], cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    return ROOT / "build" / name


def run_parts(*parts):
    """Runs the functions that the command line names, or all."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()


def print_table(header, lines):
    """As Markdown."""
    print()
    for line in chain([header, ["---"] * len(header)], lines):
        cells = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in line]
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    # A child's peak starts at its parent's size, so peak_megabytes asks a small process.
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
