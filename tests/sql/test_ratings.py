"""crowd_ratings: its values, on small cases, public sets and random panels."""

import math
import random
import sqlite3
import statistics

import pytest
from harness import make_table, records, rows, value
from rating_panels import (
    PUBLIC_TARGETS,
    load_ratings,
    plain_means,
    public_error,
    random_panel,
    rmse,
)


def rate(db, votes, options=""):
    load_ratings(db, votes)
    return records(db, "SELECT * FROM crowd_ratings('ratings', ?)", options)


def values(db, votes, options=""):
    return [row["value"] for row in rate(db, votes, options)]


def notes(db, options=""):
    sql = "SELECT notes FROM crowd_summary('ratings', ?)"
    return value(db, sql, f"kind=ratings, {options}".strip(", ")) or ""


def problems(db):
    return dict(rows(db, "SELECT problem, advice FROM crowd_check('ratings', 'kind=ratings')"))


def noisy_panel(offsets, noises, items=200, seed=1):
    rng = random.Random(seed)
    truth = [rng.uniform(20, 80) for _ in range(items)]
    votes = [
        (item, worker, worth + offset + rng.gauss(0, noise))
        for item, worth in enumerate(truth)
        for worker, (offset, noise) in enumerate(zip(offsets, noises, strict=True))
    ]
    return votes, truth


@pytest.mark.parametrize("method", ["auto", "mean", "median"])
@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize(
    "worths", [[3], [4, 4, 4], [1, 5, 2, 2], [0.1, 0.7, 0.3], [-1e9, 0, 1e-9, 12, 5e40], range(50)]
)
def test_workers_who_agree_get_their_values_back(db, method, workers, worths):
    votes = [(item, w, worth) for item, worth in enumerate(worths) for w in range(workers)]
    assert values(db, votes, f"method={method}") == list(worths)


@pytest.mark.parametrize("wild", [500, -99, 1e9, 1e90])
def test_one_wild_answer_changes_nothing(db, wild):
    votes = [(i, w, wild if (i, w) == (4, 2) else i) for i in range(1, 11) for w in range(5)]
    assert values(db, votes) == pytest.approx(range(1, 11), abs=1e-3)
    assert "missing=[" in problems(db)["off_scale"]


def test_a_lenient_rater_is_corrected_where_alone(db):
    votes = [(i, offset, 2 * i + offset) for i in range(1, 5) for offset in (-1, 0, 1)]
    found = rate(db, [*votes, (5, 1, 6)])
    expected = [2.07, 4.07, 6.07, 8.07, 5.07]
    assert [row["value"] for row in found] == pytest.approx(expected, abs=0.01)
    assert (found[4]["mean"], found[4]["median"], found[4]["votes"]) == (6, 6, 1)


def test_teams_with_unlike_items_are_not_taken_for_harsh(db):
    rng = random.Random(1)
    votes = [
        (item, (item // 40, worker), 2 + item // 40 * 1.5 + rng.gauss(0, 0.5) + rng.gauss(0, 0.5))
        for item in range(200)
        for worker in range(3)
    ]
    votes = [(item, str(worker), said) for item, worker, said in votes]
    found = values(db, votes)
    for team in range(5):
        assert statistics.fmean(found[40 * team : 40 * team + 40]) == pytest.approx(
            2 + 1.5 * team, abs=0.2
        )


def test_two_raters_far_apart_meet_in_the_middle(db):
    votes, _ = noisy_panel([0, 0], [1, 1])
    assert values(db, [*votes, (200, 0, 25), (200, 1, 75)])[200] == pytest.approx(50, abs=6)


def test_the_plain_methods_are_the_textbook_ones(db):
    said = [[2, 4, 9], [1, 2, 3, 10], [5], list(range(0, 45, 3))]
    votes = [(item, w, x) for item, own in enumerate(said) for w, x in enumerate(own)]
    assert values(db, votes, "method=median") == [statistics.median(own) for own in said]
    found = rate(db, votes, "method=mean")
    assert [row["value"] for row in found] == [statistics.fmean(own) for own in said]
    reach = 4.302653 * statistics.stdev(said[0]) / math.sqrt(3)
    assert (found[0]["low"], found[0]["high"]) == pytest.approx((5 - reach, 5 + reach))
    assert found[2]["low"] is None


def test_without_overlap_there_is_no_interval(db):
    found = rate(db, [(1, "a", 3), (2, "b", 9), (3, "a", None)])
    assert [(row["value"], row["low"], row["votes"]) for row in found] == [
        (3, None, 1),
        (9, None, 1),
        (None, None, 0),
    ]
    assert "no_overlap" in problems(db)


def test_counts_with_errors_in_proportion_are_modelled_as_logarithms(db):
    rng = random.Random(1)
    truth = [10 ** rng.uniform(0, 5) for _ in range(100)]
    votes = [(i, w, t * math.exp(rng.gauss(0, 0.2))) for i, t in enumerate(truth) for w in range(4)]
    assert rmse(map(math.log, values(db, votes)), map(math.log, truth)) < 0.12
    assert "logarithms" in notes(db)
    additive = [(i, w, 3 + t + rng.uniform(-2, 2)) for i, t in enumerate(truth) for w in range(4)]
    assert rmse(values(db, additive), plain_means(additive)) < 0.3
    assert "logarithms" not in notes(db)


def test_units_do_not_matter(db):
    votes, _ = noisy_panel([-3, 0, 4], [2, 5, 9], items=40)
    expected = [1e6 - 1000 * found for found in values(db, votes)]
    other = [(item, worker, 1e6 - 1000 * said) for item, worker, said in votes]
    assert values(db, other) == pytest.approx(expected, abs=20)


def test_gold_is_returned_and_moves_a_lenient_panel(db):
    votes, truth = noisy_panel([8, 10, 12], [2, 2, 2])
    make_table(db, "gold", "item, value", list(enumerate(truth))[:30])
    found = rate(db, votes, "gold=gold")
    assert [(row["value"], row["is_gold"]) for row in found[:30]] == [(t, 1) for t in truth[:30]]
    assert rmse([row["value"] for row in found[30:]], truth[30:]) < 1.6
    assert sum(row["low"] <= t <= row["high"] for row, t in zip(found, truth, strict=True)) >= 186
    assert "gold's scale" in notes(db, "gold=gold")
    picked = values(db, votes, "gold=gold, gold_sample=picked")
    assert rmse(picked[30:], plain_means(votes)[30:]) < 1


def test_gold_tells_which_of_two_raters_is_precise(db):
    votes, truth = noisy_panel([0, 0], [1, 8])
    make_table(db, "gold", "item, value", list(enumerate(truth))[:40])
    assert rmse(values(db, votes, "gold=gold")[40:], truth[40:]) < 0.6 * rmse(
        plain_means(votes), truth
    )


def test_corrections_of_disputed_items_do_not_move_the_rest(db):
    votes, truth = noisy_panel([0, 0, 0], [2, 2, 2])
    votes = [(i, w, said + 15 * w if i < 15 else said) for i, w, said in votes]
    make_table(db, "gold", "item, value", list(enumerate(truth))[:15])
    assert rmse(values(db, votes, "gold=gold")[15:], truth[15:]) < 1.4
    assert "looks picked" in notes(db, "gold=gold")


@pytest.mark.parametrize(
    ("cell", "message"),
    [("4,5", "'4,5' is no number.*with a point"), ("good", "'good' is no number.*missing=")],
)
def test_a_value_that_is_no_number_names_its_cure(db, cell, message):
    with pytest.raises(sqlite3.Error, match=message):
        rate(db, [(1, "a", "4"), (1, "b", cell)])


def test_a_code_for_no_answer_and_another_scale_are_reported(db):
    votes = [
        (item, worker, 1 + (item + worker // 2) % 5) for item in range(20) for worker in (0, 1)
    ]
    load_ratings(db, votes)
    assert not problems(db)
    load_ratings(db, [*votes, (1, 2, -1), (2, 2, -1)])
    assert "missing=[-1]" in problems(db)["off_scale"]
    load_ratings(db, votes + [(item, "c", 20 * said) for item, worker, said in votes if worker])
    assert "'c'" in problems(db)["mixed_scales"]
    load_ratings(db, [(item, worker, said % 3 - 1) for item, worker, said in votes])
    assert not problems(db)


@pytest.mark.parametrize("name", PUBLIC_TARGETS)
def test_public_sets(db, name):
    assert public_error(db, name, "auto") <= PUBLIC_TARGETS[name]


@pytest.mark.release_build
def test_on_ordinary_panels_the_default_beats_the_mean_and_its_intervals_hold(db):
    ratios, coverages = [], []
    for seed in range(250):
        votes, truth = random_panel(seed)
        found = rate(db, votes)
        ours, means = [row["value"] for row in found], plain_means(votes)
        excess = [
            (a - t) ** 2 - (1.05 * (b - t)) ** 2 for a, b, t in zip(ours, means, truth, strict=True)
        ]
        noise = statistics.stdev(excess) / math.sqrt(len(excess))
        assert statistics.fmean(excess) <= 3.5 * noise, seed
        ratios.append((rmse(ours, truth) + 1e-9) / (rmse(means, truth) + 1e-9))
        coverages.append(
            statistics.fmean(
                r["low"] - 1e-9 <= t <= r["high"] + 1e-9 for r, t in zip(found, truth, strict=True)
            )
        )
    assert statistics.geometric_mean(ratios) < 0.92
    assert statistics.fmean(coverages) >= 0.93


@pytest.mark.parametrize("known", [1, 3, 5])
def test_gold_that_is_all_alike_leaves_the_scale_alone(db, known):
    rng = random.Random(1)
    truth = [1 + item % 5 for item in range(50)]
    votes = [
        (item, worker, min(5, max(1, round(worth + rng.gauss(0, 0.5)))))
        for item, worth in enumerate(truth)
        for worker in range(4)
    ]
    make_table(db, "gold", "item, value", [(i, t) for i, t in enumerate(truth) if t == known])
    assert rmse(values(db, votes, "gold=gold, gold_sample=random"), truth) < 0.45


def test_items_keep_their_order_beside_a_constant_rater(db):
    votes = [(item, "fair", 1 + item % 5) for item in range(50)]
    found = values(db, votes + [(item, "always", 5) for item in range(50)])
    assert found[:5] == sorted(set(found[:5]))
