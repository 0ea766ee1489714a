"""Relations in larger queries: one fit, and the rows that a plain table of keys would give."""

import re
from collections import Counter

import pytest
from harness import make_labels, make_table, rows, value

KEYS = [1, "2", 3.5, "007", "abc", "ABC", " pad", b"1", 2**60, "1e1"]
PROBES = [
    1,
    "1",
    1.0,
    2,
    "2",
    "3.5",
    3.5,
    7,
    "007",
    "abc",
    "Abc",
    "pad",
    " pad",
    b"1",
    None,
    10,
    2**60 + 1,
]

QUERIES = [
    "SELECT p.k, t.item FROM probe p JOIN {} t ON t.item = p.k",
    "SELECT p.k, t.item FROM probe p CROSS JOIN {} t ON t.item = p.k",
    "SELECT p.k, t.item FROM probe p LEFT JOIN {} t ON t.item = p.k",
    "SELECT p.k, t.item FROM probe p LEFT JOIN {} t ON t.item IS p.k",
    "SELECT p.k, t.item FROM probe p LEFT JOIN {} t ON t.item = p.k COLLATE NOCASE",
    "SELECT p.k, t.item FROM probe p LEFT JOIN {} t ON t.item = p.k AND t.label = p.k",
    "SELECT p.k, t.item FROM probe p JOIN {} t ON t.item = p.k OR t.label = p.k",
    "SELECT p.k, t.item FROM {} t FULL JOIN probe p ON t.item = p.k",
    "SELECT p.k, t.item FROM probe p FULL JOIN (SELECT * FROM {}) t ON t.item = p.k",
    "SELECT k, (SELECT count(*) FROM {} t WHERE t.item = k) FROM probe",
    "SELECT k FROM probe WHERE NOT EXISTS (SELECT 1 FROM {} t WHERE t.label = k)",
    "SELECT item FROM {} WHERE item IN (SELECT k FROM probe)",
]


def count_scans(db):
    """Makes the view counted over labels, and returns the list that gets an entry per row read."""
    read = []
    db.create_function("seen", 1, lambda label: read.append(1) or label)
    db.execute("CREATE TEMP VIEW counted AS SELECT item, worker, seen(label) AS label FROM labels")
    return read


def key_of(given):
    """By the reading rules, for the values above."""
    if not isinstance(given, str):
        return given
    return {"1": 1, "1.0": 1, "2": 2, "3.5": 3.5, "7": 7, "10": 10}.get(given, given.strip())


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("affinity", ["", "TEXT", "INTEGER", "REAL"])
def test_like_a_plain_table_of_keys(db, query, affinity):
    make_labels(db, [(key, "a", KEYS[at % 3]) for at, key in enumerate(KEYS)])
    make_table(db, "probe", f"k {affinity}", [(probe,) for probe in PROBES])
    source = "crowd_truth('labels', 'majority')"
    make_table(db, "plain", "item, label", rows(db, f"SELECT item, label FROM {source}"))
    found = rows(db, query.format(source))

    def same(cell, probe, padded):
        if not isinstance(probe, str) and cell in padded:
            return padded[cell] == probe
        return key_of(cell) == key_of(probe)

    db.create_function("same", 2, lambda cell, probe: same(cell, probe, {"007": 7, "1e1": 10}))
    db.create_function("listed", 2, lambda cell, probe: same(cell, probe, {"1e1": 10}))
    # SQLite itself compares under NOCASE, and for a FULL JOIN's outer loop or subquery.
    if "NOCASE" not in query and "FULL JOIN" not in query:
        query = re.sub(r"(t\.\w+) (?:=|IS) ((?:p\.)?k)", r"same(\1, \2)", query)
        query = query.replace(
            "item IN (SELECT k FROM probe)", "EXISTS (SELECT 1 FROM probe WHERE listed(item, k))"
        )
    assert Counter(found) == Counter(rows(db, query.format("plain")))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM labels l JOIN crowd_truth('counted') t USING (item)",
        "SELECT count(t.label) FROM labels l LEFT JOIN crowd_truth('counted') t USING (item)",
        "SELECT count((SELECT label FROM crowd_truth('counted') t WHERE t.item = l.item)) "
        "FROM labels l",
        "SELECT count(w.votes) FROM labels l LEFT JOIN crowd_workers('counted') w USING (worker)",
        "SELECT count(p.votes) FROM labels l "
        "LEFT JOIN crowd_posterior('counted') p USING (item, label)",
    ],
)
def test_the_source_is_read_once(db, query):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=200')")
    read = count_scans(db)
    assert value(db, query) == 1000
    assert len(read) == 1000


def test_a_join_takes_linear_work(db):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=2000')")
    steps = []
    db.set_progress_handler(lambda: steps.append(1), 10000)
    query = """SELECT count(t.label)
               FROM labels LEFT JOIN crowd_truth('labels', 'majority') t USING (item)"""
    assert value(db, query) == 10000
    assert len(steps) < 200  # Without the lookup, SQLite would run some 8,000 times 10,000 steps.


def test_updating_the_source_from_its_own_consensus(db):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=100, spammers=4')")
    before = rows(db, "SELECT item, label FROM crowd_truth('labels', 'dawid_skene')")
    db.execute(
        "UPDATE labels SET label = "
        "(SELECT label FROM crowd_truth('labels', 'dawid_skene') t WHERE t.item = labels.item)"
    )
    assert rows(db, "SELECT DISTINCT item, label FROM labels ORDER BY item") == before


def test_arguments_from_another_table(db):
    make_labels(db, "1: a=x a=x a=x b=y c=y")
    make_table(db, "runs", "options", [("majority",), ("majority, repeats=all",), ("majority",)])
    assert rows(db, "SELECT label FROM runs, crowd_truth('labels', runs.options)") == [
        ("y",),
        ("x",),
        ("y",),
    ]


@pytest.mark.parametrize(
    "condition, items",
    [
        ("label = 1", ["2", "007"]),
        ("label = '1.0'", ["2", "007"]),
        ("label <> 1", ["1"]),
        ("item = 7", []),
        ("item = '007' AND label = 1", ["007"]),
        ("item = 2 AND item = 1", []),
        ("label = NULL", []),
        ("label_number > 0", ["2", "007"]),
    ],
)
def test_literals_follow_the_rules_of_equality(db, condition, items):
    make_labels(db, [("1", "a", "0"), ("2", "a", "1"), ("007", "a", "1")])
    assert rows(db, f"SELECT item FROM crowd_truth('labels') WHERE {condition}") == [
        (i,) for i in items
    ]


def test_one_worker_among_thousands_of_classes(db):
    make_labels(db, [(item, worker, item) for item in range(3000) for worker in range(20)])
    query = """SELECT given_label, count FROM worker_confusion('labels', 'majority')
               WHERE worker = 7 AND true_label = 2999 AND count > 0"""
    assert rows(db, query) == [(2999, 1.0)]
    for relation, count in ("worker_confusion", 60000), ("crowd_posterior", 3000):
        assert (
            value(db, f"SELECT count(*) FROM {relation}('labels', 'majority, sparse=on')") == count
        )
