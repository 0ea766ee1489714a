import sqlite3

import pytest
from harness import rows, value


def test_the_design_is_followed(db):
    db.execute(
        "CREATE TABLE t AS SELECT * FROM crowd_simulate("
        "'items=3000, workers=10, classes=4, votes_per_item=6, spammers=0.2, clones=3')"
    )
    shape = """SELECT count(*), count(DISTINCT item * 100 + worker), count(DISTINCT worker),
                      count(DISTINCT label) FROM t"""
    assert rows(db, shape) == [(18000, 18000, 10, 4)]
    accuracy = [share for (share,) in rows(db, "SELECT avg(label = truth) FROM t GROUP BY worker")]
    assert min(accuracy[:8]) > 0.4
    assert accuracy[8:] == pytest.approx([0.25, 0.25], abs=0.04)
    assert rows(
        db,
        "SELECT DISTINCT count(DISTINCT label) FROM t WHERE worker BETWEEN 6 AND 8 GROUP BY item",
    ) == [(1,)]


def test_a_seed_fixes_the_votes(db):
    def votes(seed):
        return rows(db, "SELECT * FROM crowd_simulate(?)", f"seed={seed}")

    assert votes(0) == rows(db, "SELECT * FROM crowd_simulate") != votes(1)


@pytest.mark.parametrize(
    "options", ["workers=3, votes_per_item=4", "spammers=8, clones=3", "items=1e9", "item=3"]
)
def test_impossible_designs(db, options):
    with pytest.raises(sqlite3.OperationalError, match="lower|valid options"):
        value(db, "SELECT count(*) FROM crowd_simulate(?)", options)
