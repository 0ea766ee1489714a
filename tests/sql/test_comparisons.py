"""crowd_ranking and its judges."""

import math
import random
import sqlite3
from statistics import fmean, stdev

import pytest
from comparison_panels import (
    COLUMNS,
    PUBLIC_TARGETS,
    STYLES,
    draw_verdict,
    load_comparisons,
    pair_error,
    public_truth,
    ranking,
    scores,
    trial,
)
from harness import make_table, records, rows, value

METHODS = ["auto", "bradley_terry", "win_rate"]


def load(db, text):
    """From words such as A>B, A<B and A=B, each with an optional *count."""
    verdicts = []
    for word in text.split():
        (left, sign, right), _, count = word.partition("*")
        winner = {">": "left", "<": "right", "=": "tie"}[sign]
        verdicts += [(left, right, winner)] * int(count or 1)
    make_table(db, "labels", "left, right, winner", verdicts)


def load_judges(db, judges, prompts=300, both_orders=False):
    """`judges` maps a name to its sharpness and left bias. Contender k has the score k / 2."""
    rng = random.Random(1)
    verdicts = []
    for prompt in range(prompts):
        pair = rng.sample(range(8), 2)
        for name, (sharpness, bias) in judges.items():
            for left, right in [pair, pair[::-1]][: 1 + both_orders]:
                winner = draw_verdict(rng, sharpness * (left - right) / 2 + bias)
                verdicts.append((prompt, name, left, right, winner))
    make_table(db, "labels", COLUMNS, verdicts)


def problems(db, options=""):
    query = "SELECT problem, advice FROM crowd_check('labels', ?)"
    return dict(rows(db, query, f"kind=comparisons, {options}"))


def measures(db):
    found = records(db, "SELECT * FROM crowd_measures('labels')")
    return {(row["worker"], row["measure"]): row for row in found}


@pytest.mark.parametrize(
    ("verdicts", "options", "score"),
    [
        ("A>B*3 A<B", "bradley_terry", math.log(3) / 2),
        ("A>B*2 A=B*2", "bradley_terry", math.log(3) / 2),
        ("A>B*3 A<B", "side_bias=off", 0.5276),
        ("A>B", "side_bias=off", 1.2389),
        ("A>B", "bradley_terry", 1.2389),
    ],
)
def test_two_contenders(db, verdicts, options, score):
    load(db, verdicts)
    assert scores(db, options) == pytest.approx({"A": score, "B": -score}, abs=1e-4)


def test_a_judge_who_always_picks_the_left_shows_little(db):
    verdicts = [("j", *pair, "left") for pair in ["AB"] * 30 + ["BA"] * 10]
    make_table(db, "labels", "worker, left, right, winner", verdicts)
    found = ranking(db)["A"]
    # The posterior's mode, with a left bias of 2.53. Without the bias the score is 0.55.
    assert found["score"] == pytest.approx(0.2937, abs=1e-3) and found["low"] < 0
    assert "side_bias=off" in problems(db)["one_sided"]


@pytest.mark.parametrize("method", METHODS)
def test_a_table_with_the_winner_always_first(db, method):
    load(db, "A>B*9 B>C*9 A>C*9 C>D*9 B>A C>B D>C")
    found = ranking(db, method)
    assert [(name, row["rank"]) for name, row in found.items()] == list(
        zip("ABCD", range(1, 5), strict=True)
    )
    assert [found["B"][column] for column in ("wins", "losses", "ties")] == [10, 10, 0]


@pytest.mark.parametrize("method", METHODS)
def test_equals_share_a_rank_and_pools_are_apart(db, method):
    load(db, "A=B*4 B=A*4 X>Y*20 Y<X*20 X<Y")
    found = ranking(db, method)
    ranks = {
        name: (row["rank"], row["rank_best"], row["rank_worst"]) for name, row in found.items()
    }
    assert ranks == {"A": (1, 1, 2), "B": (1, 1, 2), "X": (1, 1, 1), "Y": (2, 2, 2)}
    assert found["A"]["pool"] == found["B"]["pool"] != found["X"]["pool"]
    assert "2 pools" in problems(db)["unconnected_pools"]


@pytest.mark.parametrize(
    "words",
    [
        ("a", "b", "tie"),
        ("A", " B ", "Tie"),
        ("model_a", "model_b", "tie (bothbad)"),
        ("{0}", "{1}", "tie"),
    ],
)
def test_ways_to_name_the_winner(db, words):
    load(db, "X>Y*3 X<Y Y=Z Z>X Y>Z*2")
    expected = ranking(db)
    spelled = dict(zip(["left", "right", "tie"], words, strict=True))
    verdicts = [
        (*row[:2], spelled[row[2]].format(*row)) for row in rows(db, "SELECT * FROM labels")
    ]
    make_table(db, "labels", "model_a, model_b, winner", verdicts)
    assert ranking(db) == expected


def test_bad_input_names_its_cure(db):
    load(db, "A>B*3 B>A A>A")
    assert "its own name" in problems(db)["self_comparison"]
    assert ranking(db)["A"]["wins"] == 3
    db.execute("INSERT INTO labels VALUES ('A', 'B', 'skip')")
    with pytest.raises(sqlite3.Error, match=r"skip.*neither.*missing=\[") as error:
        ranking(db)
    cure = str(error.value)[str(error.value).index("missing=") :]
    assert ranking(db, cure[: cure.index("]") + 1])["A"]["wins"] == 3


def test_judges_are_measured_and_flagged(db):
    judges = {"fair": (1, 0), "sharp": (2, 0), "leftist": (1, 1.5), "other": (1, 0)}
    load_judges(db, judges | {"coin": (0, 0), "stuck": (0, 20)}, both_orders=True)
    found = measures(db)
    assert found["leftist", "left_bias"]["low"] < 1.5 < found["leftist", "left_bias"]["high"]
    assert found["fair", "left_bias"]["low"] < 0 < found["fair", "left_bias"]["high"]
    assert found["sharp", "sharpness"]["low"] > found["fair", "sharpness"]["high"]
    flips = rows(
        db,
        """SELECT a.worker, avg(a.winner = b.winner) FROM labels a JOIN labels b
           USING (item, worker) WHERE a.left < b.left GROUP BY 1""",
    )
    for worker, rate in flips:
        assert found[worker, "flip_rate"]["value"] == pytest.approx(rate)
    flags = dict(rows(db, "SELECT worker, flag FROM crowd_workers('labels', 'kind=comparisons')"))
    assert flags == dict.fromkeys(judges, "ok") | {"coin": "random", "stuck": "constant"}
    assert list(ranking(db)) == list(range(7, -1, -1))


def test_gold_verdicts_settle_two_camps(db):
    load_judges(db, {"right": (2, 0), "wrong": (-2, 0)})
    db.execute(
        """CREATE TABLE truth AS SELECT item, left, right, iif(left > right, 'left', 'right') winner
           FROM labels WHERE worker = 'right' AND item < 40"""
    )
    assert pair_error(scores(db, "gold=truth"), {k: k for k in range(8)}) < 5


def test_evaluate_counts_pairs_in_the_right_order(db):
    load_judges(db, {"j": (0.3, 0), "k": (0.3, 0)}, prompts=60)
    truth = {k: k // 2 for k in range(8)}
    make_table(db, "truth", "contender, score", truth.items())
    query = "SELECT method, accuracy FROM crowd_evaluate('labels', 'kind=comparisons, gold=truth')"
    assert dict(rows(db, query)) == pytest.approx(
        {method: 1 - pair_error(scores(db, method), truth) / 100 for method in METHODS}
    )


def test_the_report_has_the_leaderboard_and_the_biases(db):
    load_judges(db, {"fair": (1, 0), "leftist": (1, 2)}, prompts=100, both_orders=True)
    page = value(db, "SELECT crowd_report('labels', 'kind=comparisons')")
    for row in ranking(db).values():
        assert f"{abs(row['score']):.2f}" in page and f"{abs(row['high']):.2f}" in page
    assert f"{measures(db)['leftist', 'left_bias']['value']:.2f}" in page


@pytest.mark.parametrize("name", PUBLIC_TARGETS)
def test_public_sets(db, name):
    load_comparisons(db, name)
    assert pair_error(scores(db), *public_truth(db)) <= PUBLIC_TARGETS[name]


@pytest.mark.release_build
def test_on_ordinary_panels_the_default_is_ahead_and_its_intervals_hold(db):
    losses = {}
    for style in STYLES:
        trials = [trial(db, seed, style) for seed in range(120)]
        own = losses[style] = [t["auto"]["error"] - t["bradley_terry"]["error"] for t in trials]
        assert fmean(own) - 2 * stdev(own) / len(own) ** 0.5 < 0.5, style
        assert fmean(own) < 2, style
        assert fmean(one["auto"]["held"] for one in trials) >= 0.93, style
    assert fmean(map(fmean, losses.values())) < 0
