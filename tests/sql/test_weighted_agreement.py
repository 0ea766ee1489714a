"""The metrics of crowd_agreement that weigh how far apart two answers are."""

import random

import pytest
from harness import make_labels, records, value

# Shrout and Fleiss 1979, table 2.
SHEET = [(9, 2, 5, 8), (6, 1, 3, 2), (8, 4, 6, 8), (7, 1, 2, 6), (10, 5, 6, 9), (6, 2, 4, 7)]
VOTES = [(item, worker, x) for item, row in enumerate(SHEET) for worker, x in enumerate(row)]
ICCS = {
    "icc1": 0.1657,
    "icc2": 0.2898,
    "icc3": 0.7148,
    "icc1k": 0.4428,
    "icc2k": 0.6201,
    "icc3k": 0.9093,
}
WEIGHTED = [f"metric={m}, scale={s}" for m in ("fleiss", "gwet") for s in ("ordinal", "interval")]
ALL = WEIGHTED + [f"metric={name}" for name in ICCS]


def measure(db, options):
    (row,) = records(db, "SELECT * FROM crowd_agreement('labels', ?)", options)
    return row


@pytest.mark.parametrize(("metric", "published"), ICCS.items())
def test_shrout_and_fleiss(db, metric, published):
    make_labels(db, VOTES)
    row = measure(db, f"metric={metric}")
    assert (row["metric"], round(row["value"], 4), row["items"]) == (metric, published, 6)
    assert row["low"] < row["value"] < row["high"] < 1
    sql = "SELECT crowd_agreement(item, worker, label, ?) FROM labels"
    assert value(db, sql, f"metric={metric}") == row["value"]


def test_a_scale_alone_changes_only_alpha(db):
    make_labels(db, VOTES)
    sql = "SELECT metric, value, low, high FROM crowd_agreement('labels', ?)"
    plain, scaled = (records(db, sql, options) for options in (None, "scale=interval"))
    assert [row["metric"] for row in scaled] == ["alpha", "fleiss", "gwet", "raw"]
    assert plain[0] != scaled[0] and plain[1:] == scaled[1:]
    sql = "SELECT notes FROM crowd_agreement('labels', 'scale=interval') WHERE metric = 'gwet'"
    assert "add metric=gwet" in value(db, sql)


@pytest.mark.parametrize("options", ALL)
def test_units_and_repeats_change_nothing(db, options):
    make_labels(db, VOTES[1:])

    def numbers(more=""):
        row = measure(db, options + more)
        return [row[name] for name in ("value", "low", "high", "items")]

    expected = numbers()
    for offset, factor in (1e9, 1), (0, 1e300), (0, -1e-300):
        make_labels(db, [(i, w, offset + factor * x) for i, w, x in VOTES[1:]])
        assert numbers() == pytest.approx(expected, rel=1e-5)
    make_labels(db, VOTES[1:] + VOTES[1:9] + VOTES[3:5])
    assert numbers(", repeats=all") == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["fleiss", "gwet", "icc2"])
def test_ordered_text_counts_by_its_place(db, metric):
    make_labels(db, [(i, w, x // 4) for i, w, x in VOTES])
    expected = measure(db, f"metric={metric}, scale=ordinal")
    make_labels(db, [(i, w, ["low", "mid", "high"][x // 4]) for i, w, x in VOTES])
    assert measure(db, f"metric={metric}, scale=ordinal, classes=[low, mid, high]") == expected


@pytest.mark.parametrize("options", ALL)
def test_full_agreement_is_one_and_no_variety_is_undefined(db, options):
    make_labels(db, [(i, w, i / 10) for i in range(9) for w in range(4) if (i + w) % 5])
    row = measure(db, options)
    assert (row["value"], row["low"], row["high"]) == (1, 1, 1)
    for votes in "1: a=3 b=3; 2: a=3 b=3", "1: a=1; 2: b=2":
        make_labels(db, votes)
        row = measure(db, options)
        assert row["value"] is None and row["notes"].startswith("undefined: ")


@pytest.mark.parametrize(
    ("votes", "options", "note"),
    [
        ("1: a=1 b=2; 2: a=3", "metric=icc1", "two items"),
        ("1: a=1 b=2; 2: c=3 d=5; 3: e=1 f=1", "metric=icc2", "use icc1"),
        ("1: a=1 b=2; 2: a=3 b=5", "metric=icc3, worker=none", "named workers"),
        ("1: a=1 b=2; 2: a=2 b=1", "metric=icc1k", "items do not differ"),
    ],
)
def test_an_undefined_correlation_says_why(db, votes, options, note):
    make_labels(db, votes)
    row = measure(db, options)
    assert row["value"] is None and note in row["notes"]


def test_offsets_leave_consistency_alone_whoever_rated_what(db):
    # Two teams that share no item.
    votes = [(i + 9 * t, w + 9 * t, x) for t in (0, 1) for i, w, x in VOTES if (i + w + t) % 4]
    make_labels(db, votes)
    before = measure(db, "metric=icc3"), measure(db, "metric=icc2")
    make_labels(db, [(i, w, x + 10 * w) for i, w, x in votes])
    assert measure(db, "metric=icc3") == pytest.approx(before[0])
    assert measure(db, "metric=icc2")["value"] < before[1]["value"] / 4


@pytest.mark.release_build
def test_intervals_cover_with_missing_cells(db):
    truths = {"icc2": 4 / 6, "icc3": 4 / 5}
    covered = dict.fromkeys(truths, 0)
    draw = random.Random(0)
    for _ in range(300):
        offsets = [draw.gauss(0, 1) for _ in range(20)]
        votes = []
        for item in range(40):
            worth = draw.gauss(0, 2)
            for worker in draw.sample(range(20), draw.randint(1, 6)):
                votes.append((item, worker, round(worth + offsets[worker] + draw.gauss(0, 1), 1)))
        make_labels(db, votes)
        for metric, truth in truths.items():
            row = measure(db, f"metric={metric}")
            covered[metric] += row["low"] < truth < row["high"]
    assert all(0.92 * 300 <= count <= 0.98 * 300 for count in covered.values()), covered
