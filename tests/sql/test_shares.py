"""crowd_share and crowd_compare: known answers, the formula written out, and coverage."""

import random
from math import sqrt
from statistics import mean

import pytest
from checked_items import check, judged_items, sampled, true_share
from harness import make_labels, make_table, records, rows

T_48 = {0.95: 2.0106348, 0.8: 1.2994389}  # Student's t for 48 degrees of freedom.


def failing(db, relation, options):
    query = f"SELECT * FROM crowd_{relation}('labels', ?) WHERE label = 'fail'"
    return records(db, query, f"gold=gold, {options}")


def ends(row):
    return row.get("share", row.get("difference")), row["low"], row["high"]


def prediction_powered(pairs, predicted, items):
    """The mean and its variance. Each slope is fitted afresh on the other pairs."""
    n = len(pairs)
    mean_y, mean_f = (mean(column) for column in zip(*pairs, strict=True))
    estimate, squares = mean_y, 0
    for at, (y, f) in enumerate(pairs):
        others = pairs[:at] + pairs[at + 1 :]
        centre_y, centre_f = (mean(column) for column in zip(*others, strict=True))
        slope = (1 + sum((a - centre_y) * (b - centre_f) for a, b in others)) / (
            1 + sum((b - centre_f) ** 2 for _, b in others)
        )
        slope = min(max(slope, 0), 2)
        estimate += slope * (predicted - f) / n
        squares += (y - mean_y - slope * (f - mean_f)) ** 2
    return estimate, (1 - n / items) * (squares + 2) / (n * (n - 1))


def around(centre, variance, t):
    return pytest.approx(
        (centre, centre - t * sqrt(variance), centre + t * sqrt(variance)), abs=1e-6
    )


def failure_chances(db):
    query = "SELECT item, probability FROM crowd_posterior('labels') WHERE label = 'fail'"
    return dict(rows(db, query))


@pytest.mark.parametrize("method", ["majority", "auto"])
def test_known_answers(db, method):
    """Of 1,000 items, 50 are checked, and 20 of those fail."""
    make_table(
        db, "gold", "item, label", [(i, "fail" if i < 300 else "pass") for i in range(280, 330)]
    )
    options = f"method={method}, gold_sample=random"
    make_labels(db, [(item, "a", "fail" if item < 300 else "pass") for item in range(1000)])
    assert ends(*failing(db, "share", options)) == pytest.approx((0.3, 0.2369, 0.3631), abs=5e-5)
    (row,) = failing(db, "share", f"{options}, population=items")
    assert ends(row) == pytest.approx((0.3, 0.2440, 0.3560), abs=5e-5)
    assert (row["judged_share"], row["items"], row["gold_items"]) == (0.3, 1000, 50)

    make_labels(db, [(item, "a", "pass") for item in range(1000)])
    assert ends(*failing(db, "share", options)) == pytest.approx((0.4, 0.2486, 0.5514), abs=5e-5)


@pytest.mark.parametrize("level", T_48)
def test_a_share_follows_the_formula_on_a_fit_without_gold(db, level):
    truth = judged_items(db, {"x": 0.3, "y": 0.5})
    chances = failure_chances(db)
    drawn = sampled(db, "per=system")
    check(db, truth, drawn)
    found = failing(db, "share", f"per=system, level={level}")
    assert [row["part"] for row in found] == ["x", "y"]
    for row in found:
        own = [item for item in truth if truth[item][0] == row["part"]]
        pairs = [(truth[item][1] == "fail", chances[item]) for item in drawn if item in own]
        predicted = mean(chances[item] for item in own)
        share, variance = prediction_powered(pairs, predicted, 600)
        assert ends(row) == around(share, variance + share * (1 - share) / 600, T_48[level])
        assert row["judged_share"] == pytest.approx(mean(chances[item] > 0.5 for item in own))


def test_a_paired_difference_follows_the_formula(db):
    truth = judged_items(db, {"x": 0.3, "y": 0.5})
    db.execute("DELETE FROM labels WHERE system = 'y' AND task >= 500")
    chances = failure_chances(db)
    tasks = random.Random(1).sample(range(1, 501), 50)
    check(db, truth, tasks + [task + 600 for task in tasks])
    pairs = [
        ((truth[x][1] == "fail") - (truth[x + 600][1] == "fail"), chances[x] - chances[x + 600])
        for x in tasks
    ]
    predicted = mean(chances[x] - chances[x + 600] for x in range(1, 501))
    (row,) = failing(db, "compare", "per=system, pair=task, gold_sample=random")
    assert ends(row) == around(*prediction_powered(pairs, predicted, 500), T_48[0.95])
    assert (row["part_a"], row["part_b"], row["higher"]) == ("x", "y", "y")
    assert "the 500 tasks that both parts have" in row["notes"]


def test_separate_shares_subtract_and_unshared_gold_is_not_paired(db):
    truth = judged_items(db, {"x": 0.3, "y": 0.32})
    check(db, truth, sampled(db, "per=system"))
    x, y = failing(db, "share", "per=system, population=items")
    variance = sum(((row["high"] - row["share"]) / T_48[0.95]) ** 2 for row in (x, y))
    (row,) = failing(db, "compare", "per=system")
    assert row["difference"] == pytest.approx(x["share"] - y["share"]) and row["higher"] is None
    assert 1.984 < (row["high"] - row["difference"]) / sqrt(variance) < T_48[0.95]
    (unpaired,) = failing(db, "compare", "per=system, pair=task")
    assert ends(unpaired) == ends(row) and "on separate items" in unpaired["notes"]


@pytest.mark.parametrize("pair", ["", ", pair=task"])
def test_with_every_item_checked_the_answer_is_exact(db, pair):
    truth = judged_items(db, {"x": 0.3, "y": 0.31}, items=100)
    check(db, truth, truth)
    x, y = (true_share(truth, system) for system in "xy")
    assert ends(failing(db, "share", "per=system, population=items")[0]) == pytest.approx([x] * 3)
    (row,) = failing(db, "compare", f"per=system{pair}")
    assert x != y and ends(row) == pytest.approx([x - y] * 3)
    assert "these items only" in row["notes"]
    assert failing(db, "compare", f"per=system, population=future{pair}")[0]["higher"] is None


def test_without_twenty_gold_items_there_is_no_interval(db):
    truth = judged_items(db, {"x": 0.3, "y": 0.5})
    for row in records(db, "SELECT * FROM crowd_share('labels')"):
        assert ends(row) == (None,) * 3 and 0 < row["judged_share"] < 1
        assert "takes 20" in row["notes"] and "crowd_sample lists with size=50" in row["notes"]
    check(db, truth, sampled(db, "size=20, per=system")[:-1])
    x, y = failing(db, "share", "per=system")
    assert x["low"] < x["share"] < x["high"] and ends(y) == (None,) * 3
    assert "has 19" in y["notes"] and "per=system" in y["notes"]
    (row,) = failing(db, "compare", "per=system")
    assert ends(row) == (None,) * 3 and row["higher"] is None and row["notes"].startswith("'y': no")


def test_intervals_cover_future_items_where_the_judges_alone_do_not(db):
    covered = {"share": 0, "separate": 0, "paired": 0, "judges": 0}
    for seed in range(100):
        truth = judged_items(db, {"x": 0.3, "y": 0.4}, items=200, seed=seed)
        check(db, truth, sampled(db, f"per=system, pair=task, seed={seed}"))
        options = "per=system, population=future, method=majority, gold_sample=random"
        share = failing(db, "share", options)[0]
        covered["share"] += share["low"] <= 0.3 <= share["high"]
        covered["judges"] += abs(share["judged_share"] - 0.3) < 0.01
        for name, more in ("separate", ""), ("paired", ", pair=task"):
            (row,) = failing(db, "compare", options + more)
            covered[name] += row["low"] <= -0.1 <= row["high"]
    assert covered.pop("judges") < 50 and min(covered.values()) >= 93, covered


@pytest.mark.parametrize("population", ["future", "items"])
def test_checking_gold_needed_items_reaches_the_half_width(db, population):
    truth = judged_items(db, {"x": 0.3}, items=2000)
    reached = []
    for seed in range(8):
        options = f"within=0.03, population={population}, seed={seed}"
        check(db, truth, sampled(db, f"size=100, seed={seed}"))
        (pilot,) = failing(db, "share", options)
        check(db, truth, sampled(db, f"size={pilot['gold_needed']}, seed={seed}"))
        (row,) = failing(db, "share", options)
        reached.append((row["high"] - row["low"]) / 2)
    assert mean(reached) == pytest.approx(0.03, rel=0.1)


def test_a_half_width_that_takes_more_items_is_named(db):
    truth = judged_items(db, {"x": 0.3})
    check(db, truth, sampled(db))
    (row,) = failing(db, "share", "within=0.01")
    assert row["gold_needed"] == 600 and "out of reach" in row["notes"]


def test_items_without_a_vote_count(db):
    """The judges give no verdict on any failure."""
    truth = judged_items(db, {"x": 0.3})
    make_labels(db, [(item, "a", "pass" if truth[item][1] == "pass" else None) for item in truth])
    check(db, truth, sampled(db, "size=100"))
    (row,) = failing(db, "share", "")
    assert row["items"] == 600 and row["low"] < true_share(truth, "x") < row["high"]


def test_reference_workers_are_gold_and_their_ties_are_split(db):
    votes = [(item, "judge", "fail" if item % 2 else "pass") for item in range(40)]
    votes += [(item, "ann", "fail") for item in range(40)]
    votes += [(item, "bo", "pass" if item < 10 else "fail") for item in range(40)]
    make_labels(db, votes)
    query = "SELECT share, judged_share FROM crowd_share('labels', 'majority, reference=[ann, bo]')"
    assert rows(db, query) == [(0.875, 0.5), (0.125, 0.5)]


def test_groups_are_fitted_and_checked_apart(db):
    truth = judged_items(db, {"x": 0.3, "y": 0.5})
    check(db, truth, sampled(db, "by=system"))
    grouped = failing(db, "share", "by=system")
    db.execute("DELETE FROM labels WHERE system = 'x'")
    assert [row["group_key"] for row in grouped] == ["x", "y"]
    assert ends(grouped[1]) == ends(*failing(db, "share", ""))
