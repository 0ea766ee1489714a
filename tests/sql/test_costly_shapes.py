"""The shapes that tests/bench/costs.py measures take paths of their own, which must be right."""

import random
import sqlite3
from collections import Counter

import pytest
from harness import make_table, records, rows, value

GROUPS = 2200


@pytest.fixture
def grouped(db):
    """More groups than one part holds, some of them large, in shuffled rows of every type."""
    draw = random.Random(1)
    votes = [
        (
            f"g{group}" if group % 3 else group,
            [-item, 300 * item, f"item {item}", item + 0.5, bytes([item])][group % 5],
            draw.choice(["ann", "bo", 3, None]),
            draw.choice(["x", "y", 1, None]),
            draw.random(),
            "x" if item == 1 else None,
        )
        for group in range(GROUPS)
        for item in range(1, 200 if group % 500 == 0 else 3)
        for _ in range(3)
    ]
    votes += [(1800, None, "ann", "x", 0, None)]
    draw.shuffle(votes)
    make_table(db, "labels", "part, item, worker, label, time, answer", votes)
    db.execute("CREATE INDEX parts ON labels(part)")
    return db


@pytest.mark.parametrize(
    "relation, options",
    [
        ("crowd_truth", "gold_column=answer"),
        ("crowd_votes", "method=majority, repeats=latest, time=time"),
        ("worker_confusion", "method=majority"),
        ("crowd_check", "method=kos"),
    ],
)
def test_many_groups_equal_a_few_at_a_time(grouped, relation, options):
    query = f"""SELECT * FROM {relation}(crowd_sql('SELECT * FROM labels WHERE part IN (
                  SELECT DISTINCT part FROM labels ORDER BY part LIMIT ? OFFSET ?)', ?, ?), ?)
                WHERE group_key NOT NULL"""
    options += ", by=part"
    expected = [
        row for at in range(0, GROUPS, 550) for row in rows(grouped, query, 550, at, options)
    ]
    assert len(expected) > GROUPS
    assert rows(grouped, query, GROUPS, 0, options) == expected


def test_lookups_and_errors_among_many_groups(grouped):
    query = """SELECT count(*) FROM labels l JOIN crowd_truth('labels', 'majority, by=part') t
               ON t.group_key = l.part AND t.item = l.item"""
    assert value(grouped, query) == value(grouped, "SELECT count(item) FROM labels")
    grouped.execute(
        "INSERT INTO labels VALUES ('z', 1, 'a', 'x', 0, NULL), ('z', 1, 'A', 'x', 0, NULL)"
    )
    with pytest.raises(sqlite3.OperationalError, match=r"where part is 'z'.*letter case"):
        rows(grouped, query)


@pytest.mark.parametrize("preceding", [0, 3, 40, 1000])
def test_a_window_over_many_labels(db, preceding):
    draw = random.Random(preceding)
    labels = [draw.choice([None, draw.randrange(5), draw.randrange(300)]) for _ in range(1000)]
    make_table(db, "t", "label", [(label,) for label in labels])
    expected = []
    for at in range(len(labels)):
        counts = Counter(x for x in labels[max(0, at - preceding) : at + 1] if x is not None)
        expected.append((min(counts, key=lambda x, c=counts: (-c[x], x), default=None),))
    window = f"ORDER BY rowid ROWS {preceding} PRECEDING"
    assert rows(db, f"SELECT crowd_majority(label) OVER ({window}) FROM t") == expected


def test_the_default_comparison_leaves_out_what_does_not_suit(db):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=400, classes=60')")

    def ebcc(options):
        query = "SELECT * FROM crowd_evaluate('labels', ?)"
        found = records(db, query, f"gold_column=truth, gold_use=score, max_iter=2, {options}")
        assert all(row["accuracy"] for row in found if row["method"] != "ebcc")
        return next(row for row in found if row["method"] == "ebcc")

    left_out = ebcc("seed=0")
    assert left_out["accuracy"] is None
    assert "left out, since 60 classes" in left_out["notes"]
    assert "methods=[ebcc]" in left_out["notes"]
    assert ebcc("methods=[ebcc]")["accuracy"] > 0.5
    assert ebcc("method=ebcc")["accuracy"] > 0.5


def test_what_the_prior_is(db):
    votes = [(item, worker, int(item < 73)) for item in range(100) for worker in range(3)]
    make_table(db, "labels", "item, worker, label", votes)
    query = "SELECT prior, items FROM crowd_classes('labels', ?) WHERE label = 1"
    assert rows(db, query, "method=dawid_skene, class_prior=uniform") == [(0.5, 73)]
    assert rows(db, query, "auto")[0][1] == 73
    assert rows(db, query, "majority") == [(pytest.approx(0.73), 73)]
