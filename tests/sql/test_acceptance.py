"""crowd_accept: known answers, the rule written out, and its promise."""

import random
from math import comb

import pytest
from checked_items import check, judged_items, sampled
from harness import make_labels, make_table, records, rows, value


def passes(wrong, checked, limit):
    terms = (comb(checked, k) * limit**k * (1 - limit) ** (checked - k) for k in range(wrong + 1))
    return checked > wrong and sum(terms) <= 0.05


def accept(db, options):
    return records(db, "SELECT * FROM crowd_accept('labels', ?)", f"gold=gold, {options}")


def graded_votes(db, items):
    """Under majority, every item has the label 1, at one of twenty equally common confidences."""
    votes = [(i, w, int(w >= i % 20)) for i in range(items) for w in range(41)]
    make_labels(db, votes)


@pytest.mark.parametrize(("wrong", "fewest"), [(0, 59), (1, 93), (2, 124), (3, 153)])
def test_the_fewest_gold_items_that_pass(db, wrong, fewest):
    make_labels(db, [(item, "a", item % 2) for item in range(1000)])
    for size in fewest - 1, fewest:
        make_table(db, "gold", "item, label", [(i, (i + (i < wrong)) % 2) for i in range(size)])
        found = accept(db, "method=majority, gold_sample=random")
        assert {row["accepted"] for row in found} == {size == fewest}
        promise = "at most 5% of the 1000 accepted" if size == fewest else "crowd_sample"
        assert promise in found[-1]["notes"]


def test_the_cuts_are_tested_in_order_until_one_fails(db):
    graded_votes(db, 600)
    outcomes = set()
    for seed in range(25):
        draw = random.Random(seed)
        size = draw.choice([40, 100, 300])
        gold = {i: int(draw.random() > (i % 20 / 25) ** 3) for i in draw.sample(range(600), size)}
        make_table(db, "gold", "item, label", gold.items())
        planned = max((r for r in range(4) if passes(r, size // 2, 0.1)), default=0)
        first = next(
            (
                s
                for s in range(1, 21)
                if passes(planned, size * s // 20, 0.1)
                and sum(item % 20 < s for item in gold) >= 29
            ),
            20,
        )
        steps = 0
        for step in range(first, 21):
            answers = [answer for item, answer in gold.items() if item % 20 < step]
            if not passes(answers.count(0), len(answers), 0.1):
                break
            steps = step
        found = accept(db, "method=majority, gold_sample=random, max_error=0.1")
        assert [row["accepted"] for row in found] == [item % 20 < steps for item in range(600)]
        outcomes.add(steps)
    assert len(outcomes) > 4 and 0 in outcomes


def test_the_promise_holds_where_every_item_errs_just_above_the_limit(db):
    graded_votes(db, 400)
    query = "SELECT max(accepted) FROM crowd_accept('labels', ?)"
    accepted = 0
    for seed in range(200):
        draw = random.Random(seed)
        gold = [(item, int(draw.random() > 0.101)) for item in draw.sample(range(400), 300)]
        make_table(db, "gold", "item, label", gold)
        accepted += value(
            db, query, "method=majority, gold=gold, gold_sample=random, max_error=0.1"
        )
    assert accepted <= 10


@pytest.mark.parametrize("size", [59, 70, 100, 150])
def test_gold_without_an_error_accepts_every_item(db, size):
    graded_votes(db, 400)
    for seed in range(6):
        make_table(
            db,
            "gold",
            "item, label",
            [(item, 1) for item in sampled(db, f"size={size}, seed={seed}")],
        )
        assert all(row["accepted"] for row in accept(db, f"method=majority, seed={seed}"))


def test_good_judges_are_accepted_and_each_part_needs_its_own_gold(db):
    truth = judged_items(db, {"x": 0.3, "y": 0.3}, misses=0, noise=0.05)
    check(db, truth, sampled(db, "size=200, per=system")[:210])
    found = accept(db, "per=system")
    assert [row["accepted"] for row in found] == [1] * 600 + [0] * 600
    assert "59 random gold items, and this part has 10" in found[-1]["notes"]


def test_the_confidence_is_without_gold_and_a_checked_item_has_its_answer(db):
    truth = judged_items(db, {"x": 0.3}, misses=0.1)
    db.execute("INSERT INTO labels(item, worker) VALUES (9999, 'a')")
    drawn = [item for item in sampled(db, "size=300") if item in truth]
    check(db, truth, drawn)
    found = accept(db, "max_error=0.15")
    plain = rows(db, "SELECT item, label, confidence FROM crowd_truth('labels')")
    corrected = 0
    for row, (item, label, confidence) in zip(found, plain, strict=True):
        assert (row["item"], row["confidence"]) == (item, confidence)
        assert row["label"] == (truth[item][1] if item in drawn else label)
        if row["label"] != label:
            corrected += "the gold corrects" in row["notes"]
    assert corrected > 0 and found[0]["accepted"] == 1 and found[-1]["accepted"] == 0
