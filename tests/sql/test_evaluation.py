"""crowd_evaluate and crowd_calibration."""

import math
import sqlite3

import pytest
from harness import error_percent, make_labels, make_table, records, rows, value


@pytest.fixture
def crowd(db):
    db.executescript(
        """CREATE TABLE simulated AS SELECT * FROM crowd_simulate(
             'items=300, workers=10, classes=3, votes_per_item=4, spammers=3, seed=2');
           CREATE TABLE labels AS SELECT item, worker, label FROM simulated;
           CREATE TABLE truth AS SELECT DISTINCT item, truth AS label FROM simulated;"""
    )
    return db


def evaluate(db, options, source="labels"):
    found = records(db, "SELECT * FROM crowd_evaluate(?, ?)", source, options)
    return {row["method"]: row for row in found}


def test_the_default_comparison(crowd):
    found = evaluate(crowd, "gold=truth")
    methods = ["auto", "dawid_skene", "one_coin", "ebcc", "m3v", "majority"]
    assert list(found) == [*methods, "best_worker"]
    for row in found.values():
        assert row["gold_items"] == 300
        assert 0.5 < row["accuracy_low"] < row["accuracy"] < row["accuracy_high"] < 1
    assert all(found[method]["seconds"] > 0 for method in methods)
    assert found["one_coin"]["accuracy"] > found["majority"]["accuracy"]
    assert [found["best_worker"][name] for name in ("log_loss", "ece", "seconds")] == [None] * 3


@pytest.mark.parametrize("method", ["majority", "dawid_skene"])
def test_scoring_only_measures_the_fit_without_gold(crowd, method):
    row = evaluate(crowd, f"gold=truth, gold_use=score, methods=[{method}]")[method]
    chances = rows(
        crowd,
        "SELECT probability FROM crowd_posterior('labels', ?) JOIN truth USING (item, label)",
        method,
    )
    assert row["accuracy"] == pytest.approx(1 - error_percent(crowd, method) / 100)
    assert row["log_loss"] == pytest.approx(-sum(math.log(max(p, 1e-15)) for (p,) in chances) / 300)


def test_no_method_sees_the_answers_that_it_is_scored_on(crowd):
    crowd.execute("UPDATE truth SET label = (item * item * 7919 / 13) % 1009 % 3")
    found = evaluate(crowd, "gold=truth, methods=[all], folds=2, max_iter=20")
    assert len(found) == value(crowd, "SELECT count(*) + 1 FROM crowd_methods")
    scored = [row["accuracy"] for row in found.values() if row["gold_items"]]
    assert len(scored) == len(found) - 1  # All but kos.
    assert max(scored) < 0.45


def test_the_other_folds_gold_is_used(db):
    """b and c always outvote a, and are always wrong."""
    truth = [(item, item % 2) for item in range(40)]
    make_table(db, "truth", "item, label", truth)
    make_labels(db, [(i, w, t if w == "a" else 1 - t) for i, t in truth for w in "abc"])
    pinned = evaluate(db, "gold=truth, methods=[dawid_skene, gold_majority]")
    assert [row["accuracy"] for row in pinned.values()] == [1, 1, 0, 1]
    scored = evaluate(db, "gold=truth, gold_use=score, methods=[dawid_skene, gold_majority]")
    assert [row["accuracy"] for row in scored.values()] == [0, None, 0, 1]


def test_a_method_that_cannot_run_gets_a_note(crowd):
    found = evaluate(crowd, "gold=truth, methods=[kos, ebcc, wawa], max_memory=40KB")
    assert "exactly two classes" in found["kos"]["notes"]
    assert "max_memory" in found["ebcc"]["notes"]
    assert (found["kos"]["gold_items"], found["kos"]["accuracy"]) == (0, None)
    assert found["wawa"]["gold_items"] == 300


def test_options_reach_the_right_methods(crowd):
    def loss(options, method):
        return evaluate(crowd, f"gold=truth, {options}")[method]["log_loss"]

    entry = "method=dawid_skene, smoothing=30"
    plain = loss("methods=[dawid_skene]", "dawid_skene")
    assert (
        loss(f"methods=['{entry}']", entry) == loss(f"{entry}, methods=[]", "dawid_skene") != plain
    )
    assert loss("methods=[dawid_skene], max_iter=1", "dawid_skene") != plain
    assert loss("methods=[dawid_skene], seed=1", "dawid_skene") != plain
    # ebcc's own default for tol is not handed on.
    assert loss("method=ebcc, methods=[dawid_skene]", "dawid_skene") == plain


@pytest.mark.parametrize(
    ("relation", "options", "message"),
    [
        ("crowd_evaluate", "", "pass gold=TABLE"),
        ("crowd_calibration", "majority", "pass gold=TABLE"),
        ("crowd_evaluate", "gold=truth, methods=[ebbc]", "unknown method 'ebbc'"),
        ("crowd_evaluate", "gold=truth, methods=['method=glad, c=1']", "method glad"),
        ("crowd_evaluate", "gold=truth, methods=['smoothing=1']", "names no method"),
        ("crowd_evaluate", "gold=truth, folds=1", "folds"),
        ("crowd_calibration", "gold=truth, method=kos", "exactly two classes"),
    ],
)
def test_slips_are_errors(crowd, relation, options, message):
    with pytest.raises(sqlite3.Error, match=message):
        rows(crowd, f"SELECT * FROM {relation}('labels', ?)", options)


def test_each_group_is_scored_on_its_own_gold(db):
    votes = [("p", 1, "a", "x", "x"), ("p", 2, "a", "x", "y"), ("q", 1, "a", "x", None)]
    make_table(db, "answers", "project, item, worker, label, known", votes)
    options = "by=project, gold_column=known, method=majority"
    assert rows(
        db,
        "SELECT group_key, gold_items, accuracy, notes FROM crowd_evaluate('answers', ?) "
        "WHERE method = 'majority'",
        options,
    ) == [("p", 2, 0.5, None), ("q", 0, None, "no item has both a vote and a known answer")]
    assert rows(db, "SELECT * FROM crowd_calibration('answers', ?)", options) == [
        (1, 1, 0.5, 2, "p")
    ]


def test_a_single_answer_is_scored_by_a_fit_without_gold(db):
    make_labels(db, "1: a=x b=x c=y; 2: a=y b=y c=y")
    make_table(db, "truth", "item, label", [(1, "y")])
    assert evaluate(db, "gold=truth, methods=[dawid_skene]")["dawid_skene"]["accuracy"] == 0


def test_the_bins_add_up_to_the_evaluation(crowd):
    options = "gold=truth, method=dawid_skene"
    bins = records(crowd, "SELECT * FROM crowd_calibration('labels', ?)", options)
    row = evaluate(crowd, options + ", methods=[]")["dawid_skene"]
    assert [one["bin"] for one in bins] == list(range(1, 11))
    assert sum(one["gold_items"] for one in bins) == 300
    assert bins == sorted(bins, key=lambda one: one["confidence"])
    right = sum(one["gold_items"] * one["accuracy"] for one in bins)
    gaps = sum(one["gold_items"] * abs(one["confidence"] - one["accuracy"]) for one in bins)
    assert (right / 300, gaps / 300) == pytest.approx((row["accuracy"], row["ece"]))
    assert (
        value(crowd, "SELECT count(*) FROM crowd_calibration('labels', ?)", options + ", bins=3")
        == 3
    )


def test_equal_confidences_share_a_bin(crowd):
    found = rows(
        crowd, "SELECT confidence FROM crowd_calibration('labels', 'gold=truth, method=majority')"
    )
    assert found == [(0.5,), (0.75,), (1,)]
