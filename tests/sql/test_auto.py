"""The default method: small known answers, awkward crowds, and its bars on the public sets."""

import pytest
from harness import make_labels, make_table, rows, value


def labels_of(db, options=""):
    query = "SELECT label FROM crowd_truth('labels', ?) ORDER BY item"
    return [label for (label,) in rows(db, query, options)]


def notes(db, options=""):
    return value(db, "SELECT notes FROM crowd_summary('labels', ?)", options) or ""


@pytest.mark.parametrize(
    ("votes", "options", "expected"),
    [
        ("1: a=task b=task; 2: a=bug b=bug", "", ["task", "bug"]),
        ("1: a=0 b=0 c=NULL; 2: a=1 b=1 c=1; 3: a=0 b=0 c=0", "", [0, 1, 0]),
        ("1: a=x; 2: b=y", "", ["x", "y"]),
        ("1: a=x; 2: b=y; 3: c=x", "", ["x", "y", "x"]),
        ("1: a=x a=x a=x a=x a=y b=x c=y", "", ["x"]),
        ("1: a=x a=x a=x b=y c=y", "", ["y"]),
        ("1: a=lo b=lo; 2: a=hi b=hi; 3: a=hi b=oops", "classes=[lo, mid, hi]", ["lo", "hi", "hi"]),
        ("1: a=x b=x; 2: a=x b=x; 3: a=x b=x; 4: a=x b=x; 5: a=y b=y", "", [*"xxxxy"]),
    ],
)
def test_small_inputs(db, votes, options, expected):
    make_labels(db, votes)
    assert labels_of(db, options) == expected
    assert value(db, "SELECT sum(tied) FROM crowd_truth('labels', ?)", options) == 0


@pytest.mark.parametrize("items", [1, 2, 500])
def test_a_tie_is_exactly_even(db, items):
    make_labels(db, [(i, worker, label) for i in range(items) for worker, label in ("ax", "by")])
    assert rows(db, "SELECT DISTINCT confidence, tied FROM crowd_truth('labels')") == [(0.5, 1)]


@pytest.mark.parametrize("classes", [2, 200])
def test_each_item_keeps_its_only_vote(db, classes):
    given = [1 + i // 5 % (classes - 1) if i % 5 == 0 else 0 for i in range(1000)]
    make_labels(db, [(i, i % 7, label) for i, label in enumerate(given)])
    assert labels_of(db) == given


def test_two_thousand_votes_on_one_item(db):
    make_labels(db, [(1, worker, "y" if worker < 800 else "x") for worker in range(2000)])
    assert labels_of(db) == ["x"]


def test_many_classes_take_linear_memory(db):
    make_labels(db, [(i, worker, i) for i in range(1500) for worker in "ab"])
    assert labels_of(db, "max_memory=2MB") == list(range(1500))
    assert "one skill" in notes(db)


@pytest.mark.parametrize(("items", "known"), [(6, 4), (1000, 10)])
def test_gold_overrules_a_majority_that_is_always_wrong(db, items, known):
    truth = [i % 2 for i in range(items)]
    make_labels(db, [(i, w, t if w == "a" else 1 - t) for i, t in enumerate(truth) for w in "abc"])
    make_table(db, "known", "item, label", list(enumerate(truth))[:known])
    assert labels_of(db, "gold=known") == truth
    assert labels_of(db) == [1 - t for t in truth]
