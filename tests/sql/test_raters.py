"""What is learned about raters, and means of ratings with intervals."""

import random
import statistics

import pytest
from harness import make_table, records, rows, value
from rating_panels import load_ratings


def measures(db):
    found = records(db, "SELECT * FROM crowd_measures('ratings')")
    return {(row["worker"], row["measure"]): row for row in found}


def flags(db):
    return dict(rows(db, "SELECT worker, flag FROM crowd_workers('ratings', 'kind=ratings')"))


def test_measures_recover_the_raters(db):
    rng = random.Random(1)
    raters = {"a": (-5, 1, 3), "b": (5, 1, 3), "c": (0, 0.8, 3), "d": (0, 1.2, 3), "e": (0, 1, 9)}
    truth = [rng.gauss(0, 15) for _ in range(1000)]
    votes = [
        (item, name, 50 + offset + slope * worth + rng.gauss(0, noise))
        for item, worth in enumerate(truth)
        for name, (offset, slope, noise) in raters.items()
    ]
    load_ratings(db, votes)
    found = measures(db)
    for name, (offset, slope, noise) in raters.items():
        assert found[name, "offset"]["value"] == pytest.approx(offset, abs=0.7)
        assert found[name, "slope"]["value"] == pytest.approx(slope, abs=0.05)
        assert found[name, "noise"]["value"] == pytest.approx(noise, rel=0.1)
        own = [said for _, worker, said in votes if worker == name]
        expected = statistics.correlation(own, truth)
        assert expected - 0.02 < found[name, "correlation"]["value"] < expected + 0.005
    assert all(row["low"] <= row["value"] <= row["high"] for row in found.values())
    assert set(flags(db).values()) == {"ok"}


def test_bad_raters_are_flagged(db):
    rng = random.Random(1)
    votes = [(0, "newcomer", 5)]
    for item in range(80):
        worth = rng.uniform(1, 10)
        votes += [(item, w, round(worth + rng.gauss(0, 1))) for w in "abcde"]
        votes += [(item, "lazy", 5), (item, "dice", rng.randint(1, 10))]
        votes.append((item, "upside down", round(11 - worth)))
    load_ratings(db, votes)
    assert flags(db) == dict.fromkeys("abcde", "ok") | {
        "newcomer": "new",
        "lazy": "constant",
        "dice": "random",
        "upside down": "inverted",
    }


def test_evaluation_and_gold_error_are_plain_arithmetic(db):
    load_ratings(db, [(1, "a", 1), (1, "b", 3), (2, "a", 5), (2, "b", 9)])
    make_table(db, "gold", "item, value", [(1, 5), (2, 3)])
    options = "kind=ratings, gold=gold, methods=[mean]"
    notes = value(db, "SELECT notes FROM crowd_evaluate('ratings', ?)", options)
    assert notes == "rmse 3.5355; mae 3.5; bias 0.5"
    sql = "SELECT value FROM crowd_measures('ratings', 'gold=gold') WHERE measure = 'gold_error'"
    assert [error for (error,) in rows(db, sql)] == pytest.approx([10**0.5, 20**0.5])


def judged_systems(db, rng, tasks=300):
    """Two judges overrate system b by a point, though a is better by 0.4. Returns the truth."""
    truth, votes = {}, []
    for task in range(tasks):
        ease = rng.gauss(0, 1.5)
        for system, lead, bias in ("a", 0.4, 0), ("b", 0, 1):
            item = f"{system}{task}"
            truth[item] = 5 + lead + ease + rng.gauss(0, 0.5)
            votes += [(item, j, truth[item] + bias + rng.gauss(0, 1), system, task) for j in "xy"]
    db.executescript("DROP TABLE IF EXISTS ratings; DROP TABLE IF EXISTS gold")
    make_table(db, "ratings", "item, worker, value, system, task", votes)
    sample = rows(db, "SELECT item FROM crowd_sample('ratings', ?)", PARTS + ", size=40")
    make_table(db, "gold", "item, value", [(item, truth[item]) for (item,) in sample])
    return {s: statistics.fmean(truth[f"{s}{task}"] for task in range(tasks)) for s in "ab"}


PARTS = "kind=ratings, per=system, pair=task"


@pytest.mark.release_build
def test_means_and_their_difference_are_covered_though_the_judges_are_biased(db):
    rng = random.Random(1)
    held, paired_held, widths = [], [], []
    for _ in range(100):
        means = judged_systems(db, rng, tasks=150)
        options = PARTS + ", gold=gold, population=items"
        for row in records(db, "SELECT * FROM crowd_share('ratings', ?)", options):
            held.append(row["low"] <= means[row["part"]] <= row["high"])
            widths.append(row["high"] - row["low"])
        (row,) = records(db, "SELECT * FROM crowd_compare('ratings', ?)", options)
        paired_held.append(row["low"] <= means["a"] - means["b"] <= row["high"])
    assert statistics.fmean(held) >= 0.93 and statistics.fmean(paired_held) >= 0.93
    gold_alone = 2 * 2.02 * 1.58 * ((1 - 40 / 150) / 40) ** 0.5
    assert statistics.fmean(widths) < 0.6 * gold_alone


def test_a_mean_has_no_label_and_no_interval_without_gold(db):
    means = judged_systems(db, random.Random(2))
    first, second = records(db, "SELECT * FROM crowd_share('ratings', ?)", PARTS)
    assert (first["label"], first["share"], first["low"]) == (None, None, None)
    assert "crowd_sample" in first["notes"] and first["gold_needed"] >= 20
    assert second["judged_share"] == pytest.approx(means["b"] + 1, abs=0.2)
    (row,) = records(db, "SELECT * FROM crowd_compare('ratings', ?)", PARTS + ", gold=gold")
    assert (row["label"], row["higher"]) == (None, "a")


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ("INSERT INTO ratings SELECT item, 'me', value, NULL, NULL FROM gold", "has seen the gold"),
        ("DELETE FROM gold; INSERT INTO gold SELECT * FROM lowest", "looks picked"),
    ],
)
def test_gold_that_is_no_unseen_random_sample_gives_no_interval(db, change, note):
    judged_systems(db, random.Random(2))
    db.execute(
        "CREATE VIEW lowest AS SELECT item, avg(value) FROM ratings GROUP BY 1 ORDER BY 2 LIMIT 50"
    )
    db.executescript(change)
    (row,) = records(db, "SELECT * FROM crowd_share('ratings', 'kind=ratings, gold=gold')")
    assert row["share"] is None and note in row["notes"]
