"""The default on easy input, with gold of every kind, and on votes that cannot support it."""

import random

import pytest
from harness import error_percent, make_labels, make_table, rows, value
from trial_crowds import public

CURE = "check 50 random items"


def panel(db, accuracies, related=(), items=1000, classes=2, copying=1.0, seed=0):
    """Everyone sees every item. The `related` judges give a shared answer that often."""
    draws = random.Random(seed)
    truth = [draws.randrange(classes) for _ in range(items)]

    def answer(right, accuracy):
        wrong = (right + draws.randrange(1, classes)) % classes
        return right if draws.random() < accuracy else wrong

    votes = []
    for item, right in enumerate(truth):
        votes += [(item, f"own{at}", answer(right, p)) for at, p in enumerate(accuracies)]
        shared = answer(right, related[0]) if related else None
        votes += [
            (item, f"related{at}", shared if draws.random() < copying else answer(right, p))
            for at, p in enumerate(related)
        ]
    make_labels(db, votes)
    make_table(db, "truth", "item INTEGER PRIMARY KEY, label", enumerate(truth))
    return truth


def pin(db, items):
    """Moves these items' answers from the table truth to the table known."""
    answers = dict(rows(db, "SELECT * FROM truth"))
    make_table(db, "known", "item, label", [(item, answers[item]) for item in items])
    db.execute("DELETE FROM truth WHERE item IN (SELECT item FROM known)")


def notes(db, options=""):
    return value(db, "SELECT notes FROM crowd_summary('labels', ?)", options) or ""


def problems(db, options=""):
    return [name for (name,) in rows(db, "SELECT problem FROM crowd_check('labels', ?)", options)]


def clone_pairs(db):
    sql = "SELECT worker_a, worker_b FROM crowd_worker_pairs('labels') WHERE flag = 'clone'"
    return rows(db, sql)


@pytest.mark.parametrize("workers", [10, 20, 60, 150])
def test_a_good_panel_is_right(db, workers):
    design = f"items=1000, workers={workers}, votes_per_item={workers}"
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate(?)", [design])
    db.execute("CREATE TABLE truth AS SELECT DISTINCT item, truth AS label FROM labels")
    assert error_percent(db, "") <= error_percent(db, "majority") + 0.2
    assert rows(db, "SELECT DISTINCT flag FROM crowd_workers('labels')") == [("ok",)]
    assert problems(db) == []


def test_seven_experts_and_three_poor_judges(db):
    panel(db, [0.99] * 7 + [0.7] * 3)
    assert error_percent(db, "") <= 0.1


@pytest.mark.parametrize("count", [3, 9, 10, 11, 50])
@pytest.mark.parametrize("source", ["crowd_truth", "crowd_review"])
def test_corrections_leave_the_rest_alone(db, count, source):
    panel(db, [0.9] * 3, items=2000)
    sql = (
        f"SELECT item FROM {source}('labels') c JOIN truth t USING (item) WHERE c.label <> t.label"
    )
    pin(db, [item for (item,) in rows(db, sql)][:count])
    assert error_percent(db, "gold=known") == error_percent(db, "") < 4
    assert "looks picked" in notes(db, "gold=known")
    assert "looks picked" in notes(db, "method=dawid_skene, gold=known")
    assert "looks picked" not in notes(db, "gold=known, gold_sample=picked")


@pytest.mark.parametrize("copying", [0.7, 0.9, 1])
@pytest.mark.parametrize("seed", range(3))
def test_experts_are_no_clones(db, copying, seed):
    panel(db, [0.995] * 5, related=[0.7] * 2, copying=copying, seed=seed)
    assert error_percent(db, "") <= 0.2
    assert clone_pairs(db) == ([("related0", "related1")] if copying == 1 else [])
    assert ("2 workers give the same answers" in notes(db)) == (copying == 1)
    assert value(db, "SELECT min(accuracy) FROM crowd_workers('labels') WHERE worker < 'r'") > 0.98


@pytest.mark.parametrize("constant", [("x", "x"), ("x",) * 12, ("x", "x", "y")])
def test_constant_workers_do_not_outvote_a_good_one(db, constant):
    truth = ["xyxxy"[item % 5] for item in range(300)]
    votes = [(item, "good", label) for item, label in enumerate(truth)]
    make_labels(db, votes + [(i, w, label) for i in range(300) for w, label in enumerate(constant)])
    found = rows(db, "SELECT label, confidence FROM crowd_truth('labels') ORDER BY item")
    assert [label for label, _ in found] == truth
    assert max(confidence for _, confidence in found) < 0.9  # Nobody has checked the one.
    assert "one label whatever the item" in notes(db)


@pytest.mark.parametrize("seed", range(5))
def test_reviewers_who_see_only_a_screeners_positives(db, seed):
    draws = random.Random(seed)
    truth = [int(draws.random() < 0.2) for _ in range(1000)]
    votes = []
    for item, right in enumerate(truth):
        screened, *reviews = (right ^ (draws.random() > 0.95) for _ in range(3))
        votes.append((item, "screener", screened))
        votes += [(item, f"reviewer{at}", label) for at, label in enumerate(reviews) if screened]
    make_labels(db, votes)
    make_table(db, "truth", "item INTEGER PRIMARY KEY, label", enumerate(truth))
    assert error_percent(db, "") <= error_percent(db, "majority") + 0.3


@pytest.mark.parametrize("copying", [0.8, 1])
@pytest.mark.parametrize("seed", range(3))
def test_random_gold_lets_one_good_judge_overrule_five_poor_ones(db, copying, seed):
    panel(db, [0.93], related=[0.6] * 5, copying=copying, seed=seed)
    pin(db, random.Random(seed).sample(range(1000), 50))
    assert error_percent(db, "") > 30 and CURE in notes(db)
    assert error_percent(db, "gold=known") < 10
    assert error_percent(db, "gold=known, gold_sample=picked") > 30
    assert CURE not in notes(db, "gold=known")
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=labels, gold=known)")
    assert error_percent(db, "model=m") == error_percent(db, "gold=known")


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("llmbar", "related_workers"),
        ("alt_framing", "related_workers"),
        ("faithbench", "near_chance"),
        ("politifact6", "near_chance"),
        ("truthful3", "near_chance"),
        ("ws_chemprot", "one_class_rules"),
        ("ws_youtube", "one_class_rules"),
    ],
)
def test_weak_votes_get_a_warning_and_the_cure(db, name, problem):
    public(f"hard/{name}").load(db)
    assert problem in problems(db)
    assert CURE in notes(db) and CURE in notes(db, "dawid_skene")
    assert CURE in value(db, "SELECT crowd_report('labels')")
    sureness = "SELECT avg(confidence) FROM crowd_truth('labels', ?)"
    if problem != "one_class_rules":  # There dawid_skene has nothing to go by.
        assert value(db, sureness, "") < value(db, sureness, "dawid_skene") - 0.05


@pytest.mark.parametrize(("workers", "classes"), [(3, 2), (7, 2), (30, 2), (5, 4)])
def test_guessers_get_a_warning_and_no_confidence(db, workers, classes):
    panel(db, [1 / classes] * workers, classes=classes)
    assert problems(db) == ["near_chance"]
    assert value(db, "SELECT avg(confidence) FROM crowd_truth('labels')") < 1 / classes + 0.22


@pytest.mark.parametrize("accuracies", [[0.8] * 3, [0.8, 0.85, 0.9, 0.95], [0.99] * 5, [0.7] * 25])
def test_independent_workers_get_no_warning(db, accuracies):
    panel(db, accuracies)
    assert problems(db) == [] and CURE not in notes(db)


def test_a_rule_never_loses_to_a_class_without_a_vote(db):
    public("hard/ws_chemprot").load(db)
    assert value(db, "SELECT min(agreeing) FROM crowd_truth('labels')") >= 1


@pytest.mark.parametrize(("workers", "accuracy"), [(7, 0.95), (10, 0.97), (20, 0.98)])
@pytest.mark.parametrize("seed", range(4))
def test_the_review_queue_of_an_easy_panel_is_no_random_sample(db, workers, accuracy, seed):
    panel(db, [accuracy] * workers, items=100, seed=seed)
    counted = "SELECT worker, avg(l.label = t.label) FROM labels l JOIN truth t USING (item)"
    right = dict(rows(db, counted + " GROUP BY worker"))
    pin(db, [item for (item,) in rows(db, "SELECT item FROM crowd_review('labels') LIMIT 30")])
    assert "looks picked" in notes(db, "gold=known")
    found = dict(rows(db, "SELECT worker, accuracy FROM crowd_workers('labels', 'gold=known')"))
    assert found == pytest.approx(right, abs=0.02)


@pytest.mark.parametrize("seed", range(8))
def test_a_tie_breaker_is_not_blamed(db, seed):
    panel(db, [0.85, 0.85, 1], items=200, seed=seed)
    db.execute(
        """DELETE FROM labels WHERE worker = 'own2' AND item IN (
             SELECT item FROM labels WHERE worker <> 'own2'
             GROUP BY item HAVING min(label) = max(label))"""
    )
    first, second, third = rows(db, "SELECT accuracy, flag FROM crowd_workers('labels')")
    assert [first, second, third] == [(pytest.approx(0.85, abs=0.08), "ok")] * 2 + [(None, "new")]
    assert error_percent(db, "") <= error_percent(db, "majority") + 1
    assert problems(db) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_in_a_panel_of_three_brings_no_certainty(db, seed):
    panel(db, [0.9], related=[0.9] * 2, items=300, seed=seed)
    assert value(db, "SELECT max(confidence) FROM crowd_truth('labels') WHERE agreeing = 2") < 0.8
    assert CURE in notes(db)
