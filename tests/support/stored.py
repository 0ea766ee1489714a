"""What the tests of stored models share."""

import sqlite3

import pytest
from harness import connect, rows, value

METHODS = [name for (name,) in rows(connect(), "SELECT method FROM crowd_methods")]
STORED = [
    "crowd_truth",
    "crowd_posterior",
    "worker_confusion",
    "crowd_workers",
    "crowd_classes",
    "crowd_summary",
]
NEED_VOTES = [
    "crowd_votes",
    "crowd_review",
    "crowd_worker_pairs",
    "crowd_agreement",
    "crowd_evaluate",
    "crowd_calibration",
]
SHADOWS = ["info", "fits", "items", "workers", "classes", "confusion", "parameters"]
SHADOWS += ["fitstate", "workerids", "sureness"]  # Since format 2.


# With 5 votes each, enough items for 'update' to resume rather than fit afresh.
LARGE = 10_500
# These have no rounds, or a state per item or vote that a model does not keep.
FITS_AFRESH = {
    "majority",
    "wawa",
    "gold_majority",
    "spectral",
    "kos",
    "mmsr",
    "minimax_entropy",
    "ordinal_minimax_entropy",
}
# These take only the result of tune= from the stored fit.
RESTARTS = {"m3v", "gibbs_crowdsvm"}
RESUMING = [method for method in METHODS if method not in FITS_AFRESH | RESTARTS]


def simulate(db, design="items=200, workers=12, classes=3, spammers=2, seed=1"):
    """Makes the tables labels and truth, and checked with the answers of every fifth item."""
    db.executescript(
        f"""CREATE TEMP VIEW simulated AS SELECT * FROM crowd_simulate('{design}');
            CREATE TABLE labels AS SELECT item, worker, label FROM simulated;
            CREATE TABLE truth AS SELECT DISTINCT item, truth AS label FROM simulated;
            CREATE TABLE checked AS SELECT * FROM truth WHERE item % 5 = 0;
            DROP VIEW simulated"""
    )


def simulate_for(db, method, items=200):
    """A crowd that meets the method's needs. Returns the options for it."""
    classes = 2 if method == "kos" else 3
    simulate(db, f"items={items}, workers=12, classes={classes}, spammers=2, seed=1")
    return f"method={method}" + (", gold=checked" if method == "gold_majority" else "")


def create(db, options="", name="m", source="labels"):
    arguments = ", ".join(filter(None, [f"source={source}", options]))
    db.execute(f"CREATE VIRTUAL TABLE {name} USING crowd_model({arguments})")


def command(db, word, name="m"):
    db.execute(f"INSERT INTO {name}(command) VALUES (?)", [word])


def relation(db, name, source, options=None):
    """All of its rows, without the column that holds a time."""
    cursor = db.execute(f"SELECT * FROM {name}(?, ?)", [source, options])
    kept = [at for at, column in enumerate(cursor.description) if column[0] != "seconds"]
    return [tuple(row[at] for at in kept) for row in cursor]


def everything(db, name="m"):
    """All that a model gives without its source."""
    return [rows(db, f"SELECT * FROM {name}")] + [relation(db, r, name) for r in STORED]


def labels_of(db, source, *parameters):
    return dict(rows(db, f"SELECT item, label FROM {source}", *parameters))


def agreement(first, second):
    assert first.keys() == second.keys()
    return sum(first[item] == second[item] for item in first) / len(first)


NEW_VOTES = """INSERT INTO labels SELECT item + 1000, worker + (item % 2) * 100, label
               FROM labels WHERE item < 8"""


def copy_items(db, count, offset=100_000):
    """Adds the votes of the first items again, as new items."""
    copies = "SELECT item + ?, worker, label FROM labels WHERE item <= ?"
    db.execute(f"INSERT INTO labels {copies}", [offset, count])


def last_update(db, name="m"):
    """Whether it fitted afresh, resumed the fit, or kept its parameters."""
    notes = value(db, "SELECT coalesce(notes, '') FROM crowd_summary(?)", name)
    if "made by 'update'" not in notes:
        return "afresh"
    return "kept" if "with the stored parameters" in notes else "resumed"


def assert_equals_a_fit(db, options, names=STORED):
    assert rows(db, "SELECT * FROM m") == relation(db, "crowd_truth", "labels", options)
    for name in names:
        assert relation(db, name, "m") == relation(db, name, "labels", options), name


def stored_block(db, name):
    """The first number of each worker's row."""
    sql = "SELECT worker, numbers ->> 0 FROM m_parameters WHERE block = ? AND scope = 'worker'"
    return dict(rows(db, sql, name))


def refused(db, sql, message):
    with pytest.raises(sqlite3.OperationalError, match=message):
        rows(db, sql)
