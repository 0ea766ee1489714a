import json
import sqlite3

import pytest
from harness import make_labels, rows, value


@pytest.fixture(autouse=True)
def labels(db):
    make_labels(db, [(1, "a", "it's"), (1, "b", "a, b"), (2, "a", 1)])


def in_force(db, options):
    return json.loads(value(db, "SELECT options FROM crowd_summary('labels', ?)", options))


def test_the_grammars_agree(db):
    pairs = (
        " Method = DAWID_SKENE, smoothing=.5, max_iter=1e2, "
        "classes=['it''s', \"a, b\", 1], sparse=on,"
    )
    as_json = {
        "method": "dawid_skene",
        "smoothing": 0.5,
        "max_iter": 100,
        "classes": ["it's", "a, b", 1],
        "sparse": True,
        "gold": None,
    }
    found = in_force(db, pairs)
    assert found == in_force(db, json.dumps(as_json))
    assert (found["smoothing"], found["max_iter"], found["tol"]) == (0.5, 100, 1e-7)
    assert found["classes"] == ["it's", "a, b", "1"]
    assert in_force(db, "majority")["method"] == "majority"
    assert in_force(db, None) == in_force(db, "") == in_force(db, "auto")


@pytest.mark.parametrize(
    "options, message",
    [
        ("method=nope", "unknown method 'nope'.*majority.*dawid_skene"),
        ("majority, smoothing=1", "unknown option 'smoothing' for method majority.*max_iter"),
        ("dawid_skene, smoothing=-1", "smoothing must be a number from 0"),
        ("dawid_skene, smoothing=nan", "smoothing must be a number"),
        ("max_iter=1.5", "max_iter must be a whole number"),
        ("repeats=first", "most_frequent, all, latest, error"),
        ("max_memory=lots", "size such as"),
        ("max_memory=10", "needs about.*max_memory"),
        ("seed=1, seed=2", "given twice"),
        ("seed=1 threads=2", "separate options with commas"),
        ("classes=lo, hi", r"'hi' has no value.*\[lo, mid, hi\]"),
        ("classes=[lo, hi", "closing"),
        ("classes=[1, 1.0]", "twice"),
        ("classes=[x], missing=[x]", "both classes and missing"),
        ("item='a", "not closed"),
        ("item=[a]", "one value"),
        ("repeats=latest", "time=COLUMN"),
        ('{"seed": }', "not valid JSON"),
        ('{"classes": [[1]]}', "flat list"),
        pytest.param("missing=[" + "x," * 40000 + "x]", "64 KiB", id="too long"),
        (7, "must be text"),
    ],
)
def test_bad_options(db, options, message):
    with pytest.raises(sqlite3.OperationalError, match=message):
        in_force(db, options)


def test_the_catalogue_holds_the_defaults_in_force(db):
    query = """SELECT option, default_value FROM crowd_options WHERE default_value NOT NULL
               AND relation IS NULL AND (method IS NULL OR method = 'dawid_skene')"""
    listed = dict(rows(db, query)) | {"method": "dawid_skene"}
    found = in_force(db, "dawid_skene")
    assert {"smoothing", "max_memory", "seed"} <= listed.keys()
    assert {
        name: type(found[name])(default) for name, default in listed.items()
    }.items() <= found.items()
