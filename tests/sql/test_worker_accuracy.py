"""A worker's accuracy, interval and flag agree with the gold, the labels and the design."""

import csv
import random

import pytest
from harness import DATA, load_public, make_labels, make_table, records, rows, unavailable

UNFLAGGED = ("ok", "new")


class Crowd:
    """Simulated answers to yes/no items."""

    def __init__(self, items, share_of_yes=0.5, seed=1):
        self.draw = random.Random(seed)
        self.truth = {item: int(self.draw.random() < share_of_yes) for item in range(items)}
        self.votes = []

    def answer(self, label, accuracy):
        return label if self.draw.random() < accuracy else 1 - label

    def vote(self, item, worker, label, accuracy=1):
        self.votes.append((item, worker, self.answer(label, accuracy)))
        return self.votes[-1][2]

    def accuracy(self, worker):
        right = [label == self.truth[item] for item, name, label in self.votes if name == worker]
        return sum(right) / len(right)

    def random_gold(self, db, size):
        make_table(db, "gold", "item, label", self.draw.sample(list(self.truth.items()), size))

    def assess(self, db, options=""):
        make_labels(db, self.votes)
        return assess(db, options)


def assess(db, options=""):
    found = records(db, "SELECT * FROM crowd_workers('labels', ?)", options)
    return {row["worker"]: row for row in found}


def covers(worker, share):
    return worker["accuracy_low"] <= share <= worker["accuracy_high"]


@pytest.mark.parametrize("method", ["auto", "majority", "dawid_skene"])
def test_random_gold_outweighs_judges_who_vouch_for_one_another(db, method):
    covered = []
    for seed in range(20):
        crowd = Crowd(1000, seed=seed)
        for item, label in crowd.truth.items():
            crowd.vote(item, "good", label, 0.92)
            shared = crowd.answer(label, 0.6)
            for k in range(5):
                crowd.vote(item, f"poor{k}", shared, 0.9)
        crowd.random_gold(db, 100)
        found = crowd.assess(db, f"method={method}, gold=gold, gold_sample=random")
        for name, worker in found.items():
            assert covers(worker, worker["gold_accuracy"]), (seed, name)
            covered.append(covers(worker, crowd.accuracy(name)))
        assert found["good"]["flag"] == "ok"
    assert sum(covered) >= 0.9 * len(covered)


def test_random_gold_that_confirms_the_votes_keeps_the_intervals_narrow(db):
    crowd = Crowd(2000)
    for item, label in crowd.truth.items():
        for k in range(5):
            crowd.vote(item, k, label, 0.8)
    crowd.random_gold(db, 50)
    for name, worker in crowd.assess(db, "gold=gold").items():
        assert covers(worker, crowd.accuracy(name))
        assert worker["accuracy_high"] - worker["accuracy_low"] < 0.1


@pytest.mark.parametrize("with_people", [False, True])
def test_models_on_summeval_are_as_good_as_the_gold_says(db, with_people):
    path = DATA / "people_and_judges" / "summeval.csv"
    if not path.exists():
        unavailable(f"no public data in {path}")
    with path.open(newline="") as file:
        content = [row[:4] for row in csv.reader(file)][1:]
    make_labels(db, [row[:3] for row in content if row[3] == "person"])
    truth = rows(db, "SELECT item, label FROM crowd_truth('labels', 'majority') WHERE NOT tied")
    make_table(db, "gold", "item, label", random.Random(1).sample(truth, 200))
    make_labels(db, [row[:3] for row in content if with_people or row[3] != "person"])
    found = assess(db, "gold=gold")
    for worker in found.values():
        assert worker["accuracy"] == pytest.approx(worker["gold_accuracy"], abs=0.03)
        assert covers(worker, worker["gold_accuracy"])
    models = {row[1] for row in content if row[3] != "person"}
    best = max(models, key=lambda name: found[name]["gold_accuracy"])
    assert found[best]["flag"] in UNFLAGGED


@pytest.mark.parametrize("method", ["auto", "majority"])
@pytest.mark.parametrize("sample", ["picked", "unknown"])
def test_corrections_do_not_drag_accuracy_down(db, method, sample):
    crowd = Crowd(2000)
    for item, label in crowd.truth.items():
        for name in "abc":
            crowd.vote(item, name, label, 0.75)
    make_labels(db, crowd.votes)
    labels = rows(db, "SELECT item, label FROM crowd_truth('labels', 'majority')")
    wrong = [(item, 1 - label) for item, label in labels if label != crowd.truth[item]]
    make_table(db, "gold", "item, label", wrong)
    for name, worker in assess(db, f"method={method}, gold=gold, gold_sample={sample}").items():
        assert worker["gold_accuracy"] < 0.4 and worker["flag"] == "ok"
        assert worker["accuracy"] == pytest.approx(crowd.accuracy(name), abs=0.03)


def screening(reviewers, spot_checks=0):
    crowd = Crowd(3000, share_of_yes=0.2)
    for item, label in crowd.truth.items():
        if crowd.vote(item, "screener", label, 0.95) or crowd.draw.random() < spot_checks:
            for k in range(reviewers):
                crowd.vote(item, k, label, 0.9)
    return crowd


@pytest.mark.parametrize("method", ["auto", "majority"])
@pytest.mark.parametrize("reviewers", [1, 2, 3])
def test_a_screener_is_not_constant_and_its_unchecked_items_widen_the_interval(
    db, method, reviewers
):
    found = screening(reviewers).assess(db, method)
    screener = found["screener"]
    assert screener["accuracy"] == pytest.approx(0.95, abs=0.04)
    assert screener["accuracy_low"] < 0.25 and screener["accuracy_high"] > 0.93
    assert all(worker["flag"] in UNFLAGGED for worker in found.values())


@pytest.mark.parametrize("cure", ["spot checks", "gold"])
def test_a_sample_of_what_it_passed_settles_a_screener(db, cure):
    crowd = screening(3, spot_checks=0.1 if cure == "spot checks" else 0)
    crowd.random_gold(db, 150)
    screener = crowd.assess(db, "gold=gold" if cure == "gold" else "")["screener"]
    assert covers(screener, crowd.accuracy("screener"))
    assert screener["accuracy_low"] > 0.87 and screener["flag"] == "ok"


@pytest.mark.parametrize("method", ["auto", "majority", "dawid_skene", "ebcc"])
@pytest.mark.parametrize("answers", [(0, 0), (0, 1)])
def test_constant_workers_cannot_discredit_a_good_one(db, method, answers):
    crowd = Crowd(500)
    for item, label in crowd.truth.items():
        crowd.vote(item, "good", label, 0.9)
        crowd.vote(item, "c1", answers[0])
        crowd.vote(item, "c2", answers[1])
    found = crowd.assess(db, method)
    assert [found[name]["flag"] for name in ("c1", "c2", "good")] == ["constant", "constant", "new"]
    assert covers(found["c1"], crowd.accuracy("c1")) and found["c1"]["accuracy_high"] < 0.65
    assert found["good"]["accuracy"] is None  # Nothing checks it.


def test_constant_workers_who_meet_in_a_large_crowd_do_not_vouch_for_one_another(db):
    crowd = Crowd(10000)
    for item, label in crowd.truth.items():
        for worker in crowd.draw.sample(range(600), 3):
            crowd.vote(item, worker, *((worker % 2, 1) if worker < 100 else (label, 0.85)))
    found = crowd.assess(db)
    assert sum(found[worker]["flag"] == "constant" for worker in range(100)) >= 98


def test_experts_are_not_judged_by_two_related_poor_judges(db):
    crowd = Crowd(1000)
    for item, label in crowd.truth.items():
        shared = crowd.answer(label, 0.7)
        for k in range(7):
            crowd.vote(item, k, *((label, 0.995) if k < 5 else (shared, 0.98)))
    for name, worker in crowd.assess(db).items():
        assert worker["accuracy"] == pytest.approx(crowd.accuracy(name), abs=0.02)
        assert worker["flag"] == "ok"


@pytest.mark.parametrize("method", ["auto", "majority"])
def test_rules_that_give_one_class_or_abstain(db, method):
    crowd = Crowd(2000)
    for item, label in crowd.truth.items():
        for rule in range(8):
            if crowd.draw.random() < (0.4 if label == rule % 2 else 0.04):
                crowd.vote(item, rule, rule % 2)
        if crowd.draw.random() < 0.2:
            crowd.vote(item, "blind", 1)
    found = crowd.assess(db, method)
    for rule in range(8):
        assert found[rule]["flag"] == "ok" and covers(found[rule], crowd.accuracy(rule))
        assert found[rule]["accuracy"] > found["blind"]["accuracy"] + 0.1
    assert found["blind"]["flag"] != "ok"
    crowd.random_gold(db, 300)
    assert crowd.assess(db, f"method={method}, gold=gold")["blind"]["flag"] == "constant"


def test_real_rules_have_their_true_accuracy_in_the_interval(db):
    load_public(db, "hard/ws_youtube")
    sql = "SELECT worker, avg(l.label = t.label) FROM labels l JOIN truth t USING (item) GROUP BY 1"
    true = dict(rows(db, sql))
    found = assess(db)
    assert sum(covers(found[name], share) for name, share in true.items()) >= 8
    assert all(found[name]["flag"] in UNFLAGGED for name, share in true.items() if share > 0.8)


def test_an_update_with_new_gold_assesses_every_worker_of_a_large_model(db):
    db.execute("""CREATE TABLE labels AS SELECT * FROM crowd_simulate(
                  'items=60000, workers=100, classes=2, votes_per_item=4')""")
    make_table(db, "gold", "item, label", [])
    options = "method=majority, gold=gold, gold_sample=random"
    db.execute(f"CREATE VIRTUAL TABLE m USING crowd_model(source=labels, {options})")
    mean = "SELECT avg(accuracy) FROM crowd_workers('m')"
    assert rows(db, mean)[0][0] > 0.65
    db.execute("INSERT INTO gold SELECT DISTINCT item, item % 2 FROM labels LIMIT 300")
    db.execute("INSERT INTO m(command) VALUES ('update')")
    assert rows(db, mean)[0][0] == pytest.approx(0.5, abs=0.06)
