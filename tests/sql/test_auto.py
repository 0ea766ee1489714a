"""The default method: small known answers, awkward crowds, and its bars on the public sets."""

import random
from collections import defaultdict
from contextlib import closing
from functools import cache
from statistics import fmean

import pytest
from harness import connect, error_percent, make_labels, make_table, rows, value
from scoring import FEWEST_KNOWN_FOR_GOLD, error_and_ece, error_and_ece_given_gold
from trial_crowds import DESIGNS, HARD, PUBLIC, Design, public, simulated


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


def test_unanimous_votes_stand_however_rare_their_class(db):
    draws = random.Random(1)
    for _ in range(150):
        odds = [draws.choice([1, 5, 20]) ** -k for k in range(draws.choice([2, 3, 12, 40]))]
        truth = draws.choices(range(len(odds)), odds, k=draws.choice([2, 5, 30, 200]))
        workers = range(draws.choice([3, 20, 200]))
        panels = [draws.sample(workers, draws.randint(1, 3)) for _ in truth]
        make_labels(db, [(i, worker, k) for i, k in enumerate(truth) for worker in panels[i]])
        assert labels_of(db) == truth


@pytest.mark.parametrize("name", DESIGNS)
def test_a_simulated_crowd_is_not_much_worse_off_than_by_voting(db, name):
    simulated(DESIGNS[name], seed=10).load(db)
    error, ece = error_and_ece(db, "")
    assert error <= error_percent(db, "majority") + 2
    assert ece <= 9


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("4 clones among 9", "4 workers give the same answers"),
        ("40% give one label", "equally common"),
        ("classes 20 to 1", "the classes look unequal"),
        ("30 ever rarer classes", "the classes look unequal"),
        ("ordered grades", "confusion matrices"),
        ("200 classes", "one skill"),
    ],
)
def test_an_awkward_crowd_loses_a_quarter_of_its_errors(db, name, note):
    simulated(DESIGNS[name], seed=10).load(db)
    assert error_percent(db, "") < 0.75 * error_percent(db, "majority")
    assert note in notes(db)


def test_workers_who_agree_because_they_are_right_are_no_clones(db):
    simulated(Design(workers=6, skill=(0.95, 1)), seed=1).load(db)
    assert "same answers" not in notes(db)


def test_one_workers_habit_is_not_taken_for_a_common_class(db):
    truth = [item % 2 for item in range(400)]
    habit = [(item, "b", k if item % 5 == 0 else 0) for item, k in enumerate(truth)]
    make_labels(db, [(item, "a", k) for item, k in enumerate(truth)] + habit)
    assert labels_of(db) == truth
    assert "equally common" in notes(db)


def test_a_common_class_does_not_swallow_its_neighbours(db):
    web = public("web")
    for common in set(web.truth.values()):
        web.on_items(i for i, k in web.truth.items() if k == common or i % 5 == 0).load(db)
        assert error_percent(db, "") <= error_percent(db, "majority") + 2


@cache
def public_scores(hard):
    scores = defaultdict(list)
    with closing(connect()) as db:
        for crowd in map(public, HARD if hard else PUBLIC):
            crowd.load(db)
            error, ece = error_and_ece(db, "")
            scores["error"].append(error)
            scores["ece"].append(ece)
            scores["loss to voting"].append(error - error_percent(db, "majority"))
            if len(crowd.truth) < FEWEST_KNOWN_FOR_GOLD:
                continue
            for seed, size in [(seed, 50) for seed in range(20)] if hard else [(0, 100)]:
                error, ece = error_and_ece_given_gold(db, crowd.truth, seed, size)
                scores["error given gold"].append(error)
                scores["ece given gold"].append(ece)
    return scores


@pytest.mark.parametrize(
    ("hard", "measure", "summary", "bar"),
    [
        (False, "error", fmean, 17.4),
        (False, "loss to voting", max, 2),
        (False, "ece", fmean, 7.5),
        (False, "ece given gold", fmean, 5.5),
        (True, "error", fmean, 36.5),
        (True, "loss to voting", max, 5),
        (True, "ece", fmean, 17),
        (True, "error given gold", fmean, 24.5),
        (True, "ece given gold", fmean, 8),
    ],
)
def test_the_public_sets(hard, measure, summary, bar):
    assert summary(public_scores(hard)[measure]) <= bar
