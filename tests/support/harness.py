"""What the Python tests and the benchmarks share: the extension, the shell and the public data."""

import csv
import importlib
import os
import sqlite3
import subprocess
from pathlib import Path

from platform_skips import ARM, NO_SHELL, TOO_SLOW, WASM

ROOT = Path(__file__).resolve().parents[2]
EXTENSION = os.environ.get("CROWD_EXTENSION", str(ROOT / "build" / "crowd"))
SHELL = os.environ.get("CROWD_SHELL", "sqlite3")
# .ci/platforms names another platform, and the program that runs SQLite there.
TARGET = os.environ.get("CROWD_TARGET")
HOST = os.environ.get("CROWD_HOST")
QUICK = TARGET == ARM or os.environ.get("CROWD_QUICK") == "true"
DATA = Path(os.environ.get("CROWD_DATA", ROOT.parent / "shared" / "data")).resolve()


def connect(path=":memory:", **arguments):
    """A connection in autocommit mode, with the extension loaded."""
    if HOST:
        import bridge

        db = bridge.Connection(HOST, path, **arguments)
    else:
        db = sqlite3.connect(path, isolation_level=None, **arguments)
        db.enable_load_extension(True)
    db.load_extension(EXTENSION)
    return db


def run_shell(script, database=":memory:", cwd=ROOT):
    """Runs a script in the real sqlite3 shell, with the extension loaded, up to its first error."""
    if TARGET == WASM:
        leave_out(NO_SHELL)
    return subprocess.run(
        [SHELL, "-bail", "-batch", "-cmd", f".load '{EXTENSION}'", str(database)],
        input=script,
        capture_output=True,
        text=True,
        cwd=cwd,
        check=False,
    )


def shell(script, database=":memory:", cwd=ROOT):
    """The output of a script that must succeed."""
    done = run_shell(script, database, cwd)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout.strip()


def rows(db, sql, *parameters):
    return db.execute(sql, parameters).fetchall()


def value(db, sql, *parameters):
    ((only,),) = rows(db, sql, *parameters)
    return only


def records(db, sql, *parameters):
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def make_table(db, name, columns, content):
    """Replaces the table. Its columns have no type unless `columns` gives them one."""
    db.execute(f"DROP TABLE IF EXISTS {name}")
    db.execute(f"CREATE TABLE {name}({columns})")
    marks = ", ".join("?" * len(columns.split(",")))
    db.execute("SAVEPOINT filling")
    db.executemany(f"INSERT INTO {name} VALUES ({marks})", content)
    db.execute("RELEASE filling")


def make_labels(db, votes, name="labels"):
    """From rows, or from text such as '1: a=x b=y; 2: a=0 b=NULL', where digits are integers."""

    def read(word):
        return None if word == "NULL" else int(word) if word.lstrip("-").isdigit() else word

    if isinstance(votes, str):
        items = [part.split(":") for part in votes.split(";")]
        votes = [
            (read(item.strip()), *map(read, vote.split("=")))
            for item, cast in items
            for vote in cast.split()
        ]
    make_table(db, name, "item, worker, label", votes)


def unavailable(reason):
    """Skips the test, except in CI, where nothing that a test needs may be missing."""
    import pytest

    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def package(name):
    """A peer's module."""
    try:
        return importlib.import_module(name)
    except ImportError:
        return unavailable(f"the Python package {name} is not installed")


def leave_out(reason):
    """Skips the test on this platform, in CI too."""
    import pytest

    pytest.skip(reason)


def public_folder(name):
    if QUICK:
        leave_out(TOO_SLOW)
    if not (DATA / name / "labels.csv").exists():
        unavailable(f"no public data in {DATA / name}")
    return DATA / name


SET_COLUMNS = {"labels": ["item", "worker", "label"], "truth": ["item", "label"]}


def read_rows(folder, table):
    """The first columns of a set's labels.csv or truth.csv, with whole numbers as integers."""
    with (Path(folder) / f"{table}.csv").open(newline="") as file:
        lines = [line[: len(SET_COLUMNS[table])] for line in csv.reader(file)]
    return [tuple(int(cell) if cell.isdecimal() else cell for cell in line) for line in lines[1:]]


def load_folder(db, folder):
    """Makes the table labels and, if the set has known answers, the table truth."""
    for table, columns in SET_COLUMNS.items():
        if (Path(folder) / f"{table}.csv").exists():
            typed = ", ".join(f"{column} INTEGER" for column in columns)
            make_table(db, table, typed, read_rows(folder, table))


def load_public(db, name):
    load_folder(db, public_folder(name))


def sets_with_gold(folder=DATA):
    return sorted(path.parent for path in Path(folder).glob("*/truth.csv"))


def error_percent(db, options):
    """Of a fit of labels, against truth. A t-way tie that holds the truth is 1/t right."""
    return value(
        db,
        """WITH scored AS (
             SELECT item, p.label = t.label AS is_right,
                    probability >= max(probability) OVER (PARTITION BY item) - 1e-6 AS is_best
             FROM crowd_posterior('labels', ?) p JOIN truth t USING (item))
           SELECT 100 - 100 * avg(credit)
           FROM (SELECT avg(is_right) AS credit FROM scored WHERE is_best GROUP BY item)""",
        options,
    )
