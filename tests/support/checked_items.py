"""What the tests and the benchmark of shares, acceptance and the alt-test share."""

import csv
import random

from harness import DATA, make_table, unavailable

PEOPLE_AND_JUDGES = DATA / "people_and_judges"


def read_panel(name):
    path = PEOPLE_AND_JUDGES / f"{name}.csv"
    if not path.exists():
        unavailable(f"no public data in {path}")
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def judged_items(db, rates, items=600, seed=0, misses=0.3, noise=0.1):
    """Makes labels(item, worker, label, system, task), in which each system fails at its rate and
    three judges all miss a share of the failures. Returns each item's (system, truth)."""
    draw = random.Random(seed)
    hardness = [draw.random() for _ in range(items)]
    votes, truth = [], {}
    for system, rate in rates.items():
        for task in range(items):
            item = len(truth) + 1
            fails = (hardness[task] if draw.random() < 0.8 else draw.random()) < rate
            looks_bad = fails and draw.random() >= misses
            truth[item] = system, "fail" if fails else "pass"
            for judge in "abc":
                said = "fail" if looks_bad != (draw.random() < noise) else "pass"
                votes.append((item, judge, said, system, task))
    make_table(db, "labels", "item, worker, label, system, task", votes)
    return truth


def check(db, truth, items):
    """Makes the table gold, with the true answers for these items."""
    make_table(db, "gold", "item, label", [(item, truth[item][1]) for item in items])


def sampled(db, options=""):
    return [item for (item,) in db.execute("SELECT item FROM crowd_sample('labels', ?)", [options])]


def true_share(truth, system, label="fail"):
    answers = [answer for part, answer in truth.values() if part == system]
    return answers.count(label) / len(answers)
