import json
import random
import sqlite3
from collections import Counter

import pytest
from harness import make_labels, make_table, records, rows, value


@pytest.mark.parametrize(
    "name", ["crowd_truth", "worker_confusion", "crowd_confusion", "crowd_workers"]
)
def test_an_aggregate_gives_the_relations_rows(db, name):
    db.execute(
        "CREATE TABLE labels AS SELECT item % 3 AS part, item, "
        "'w\"' || char(10, 233) || worker AS worker, "
        "label + 0.5 AS label, iif(item < 20, truth + 0.5, NULL) AS known "
        "FROM crowd_simulate('items=90')"
    )
    query = (
        f"SELECT part, {name}(item, worker, label, 'dawid_skene', known) FROM labels GROUP BY part"
    )
    found = [
        row | {"group_key": part} for part, text in rows(db, query) for row in json.loads(text)
    ]
    assert found == records(
        db, f"SELECT * FROM {name}('labels', 'dawid_skene, by=part, gold_column=known')"
    )


def test_the_result_is_json_to_sqlite(db):
    make_labels(db, "1: a=x")
    assert (
        value(
            db,
            "SELECT json_array(crowd_truth(item, worker, label)) ->> '$[0][0].label' FROM labels",
        )
        == "x"
    )
    assert value(db, "SELECT crowd_truth(item, worker, label) FROM labels WHERE 0") == "[]"


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("item, worker, label, 'gold=checked'", "gold needs a table"),
        ("item, worker, label, 'layout=wide'", "needs a table"),
        ("item, worker, label, 'seed=' || item", "differ between the rows"),
        ("x'00', worker, label", r"BLOB.*hex\(\)"),
        ("item, worker, iif(item = 1, 'x', 'X')", "case=fold"),
    ],
)
def test_bad_arguments(db, arguments, message):
    make_labels(db, "1: a=x; 2: a=y")
    with pytest.raises(sqlite3.OperationalError, match=message):
        rows(db, f"SELECT crowd_truth({arguments}) FROM labels")


def test_majority_over_a_sliding_window(db):
    draw = random.Random(3)
    labels = [draw.choice([2, 10, "x", None]) for _ in range(200)]
    make_table(db, "t", "label", [(label,) for label in labels])
    expected = []
    for at in range(len(labels)):
        counts = Counter(labels[max(0, at - 3) : at + 1])
        expected.append(
            (max((c for c in (2, 10, "x") if counts[c]), key=counts.get, default=None),)
        )
    assert (
        rows(db, "SELECT crowd_majority(label) OVER (ORDER BY rowid ROWS 3 PRECEDING) FROM t")
        == expected
    )


def test_majority_follows_the_rules_of_equality(db):
    make_table(db, "t", "label", [(2,), (2,), ("1",), (1.0,), ("1",), ("",), ("",), ("",), ("",)])
    assert value(db, "SELECT crowd_majority(label) FROM t") == "1"
    assert value(db, "SELECT crowd_majority(label) FROM t WHERE 0") is None
    make_table(db, "t", "label", [("a",), ("A",), ("a",), ("b",), ("b",), ("b",)])
    with pytest.raises(sqlite3.OperationalError, match="'a' and 'A'.*case=fold"):
        value(db, "SELECT crowd_majority(label) FROM t")
    assert value(db, "SELECT crowd_majority(label, 'case=fold') FROM t") == "a"
    assert value(db, "SELECT crowd_majority(label, 'case=keep') FROM t") == "b"
