"""crowd_counts and totals=, which fit dawid_skene on a table in parts."""

import sqlite3

import pytest
from harness import rows, value
from stored import simulate

PART = "crowd_sql('SELECT * FROM labels WHERE item % 3 = ?', ?)"
OPTIONS = "dawid_skene, classes=[0, 1, 2]"


def run_rounds(db, options):
    """Rows of one worker add up inside the extension, so they need not be summed here."""
    select = f"SELECT * FROM crowd_counts({PART}, ?)"
    db.execute("CREATE TABLE totals(round, scope, worker, numbers, is_last, group_key)")
    given = options
    while not value(db, "SELECT max(is_last) FROM totals"):
        counts = [row for part in range(3) for row in rows(db, select, part, given)]
        db.execute("DELETE FROM totals WHERE round < ?", [counts[0][0] - 1])
        db.executemany("INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?)", counts)
        given = f"{options}, totals=totals"


@pytest.mark.parametrize("more", ["", "max_iter=1", "class_prior=uniform, smoothing=0, tol=1e-3"])
def test_the_parts_give_the_fit_of_the_whole(db, more):
    simulate(db, "items=200, workers=15, votes_per_item=3, seed=1")
    db.execute("DELETE FROM labels WHERE rowid % 4 = 0 OR rowid % 7 = 0")
    options = f"{OPTIONS}, {more}"
    run_rounds(db, options)
    assert value(db, "SELECT max(round) FROM totals") == value(
        db, "SELECT iterations FROM crowd_summary('labels', ?)", options
    )
    select = "SELECT item * 3 + label, probability FROM crowd_posterior({}, ?)"
    found = {}
    for part in range(3):
        found.update(rows(db, select.format(PART), part, f"{options}, totals=totals"))
    assert found == pytest.approx(dict(rows(db, select.format("'labels'"), options)), abs=1e-9)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ("", "dawid_skene", "list them in classes"),
        ("", "classes=[0, 1, 2]", "pass method=dawid_skene"),
        ("", "dawid_skene, classes=[0, 1]", "no round of 2 classes"),
        ("DELETE FROM totals", OPTIONS, "is empty"),
        ("DELETE FROM totals WHERE round = 1", OPTIONS, "lacks the round before"),
        ("DELETE FROM totals WHERE worker = 2", OPTIONS, "lacks the worker 2"),
        ("DELETE FROM totals WHERE scope = 'shared'", OPTIONS, "lacks a shared row"),
        ("UPDATE totals SET round = rowid", OPTIONS, "more than two rounds"),
        ("ALTER TABLE totals DROP numbers", OPTIONS, "no column numbers"),
    ],
)
def test_wrong_totals(db, change, options, message):
    simulate(db, "items=30, workers=5, seed=1")
    run_rounds(db, f"{OPTIONS}, max_iter=2")
    db.execute(change)
    with pytest.raises(sqlite3.Error, match=message):
        rows(db, "SELECT * FROM crowd_truth('labels', ?)", f"{options}, totals=totals")
