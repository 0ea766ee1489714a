"""crowd_agreement, as aggregate and as relation."""

import sqlite3

import pytest
from harness import load_public, make_labels, make_table, records, rows, value


def aggregate(db, options=None):
    return value(db, "SELECT crowd_agreement(item, worker, label, ?) FROM labels", options)


def relation(db, options=None):
    found = records(db, "SELECT * FROM crowd_agreement('labels', ?)", options)
    return {row["metric"]: row for row in found}


@pytest.mark.parametrize(
    ("table", "scale", "published"),
    [
        ("4x12", "nominal", "0.743421"),
        ("4x12", "ordinal", "0.815"),
        ("4x12", "interval", "0.849107"),
        ("4x12", "ratio", "0.797"),
        ("3x15", "nominal", "0.691358"),
        ("3x15", "interval", "0.810845"),
    ],
)
def test_krippendorffs_tables(db, table, scale, published):
    load_public(db, f"krippendorff_{table}")
    alpha = aggregate(db, f"scale={scale}")
    assert f"{alpha:.{len(published) - 2}f}" == published
    assert relation(db, f"scale={scale}")["alpha"]["value"] == alpha


@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        # Worked by hand: x has 1/2 of the mean item, and the items agree 1, 0 and 1.
        (
            "1: a=x b=x c=x; 2: a=x b=y; 3: a=y b=y",
            {"alpha": 0.5, "fleiss": 1 / 3, "gwet": 1 / 3, "raw": 2 / 3},
        ),
        ("1: a=x b=x; 2: a=x b=x", {"alpha": None, "fleiss": None, "gwet": None, "raw": 1}),
        (
            "1: a=x b=x; 2: a=x b=x; 3: a=x b=x; 4: a=x b=x; 5: a=x b=y",
            {"alpha": 0, "fleiss": -1 / 9, "gwet": 31 / 41, "raw": 0.8},
        ),
        ("1: a=x b=y; 2: a=y b=x", {"alpha": -0.5, "fleiss": -1, "gwet": -1, "raw": 0}),
        ("1: a=x; 2: b=y", dict.fromkeys(["alpha", "fleiss", "gwet", "raw"])),
    ],
)
def test_small_cases(db, votes, expected):
    make_labels(db, votes)
    found = relation(db)
    assert list(found) == list(expected)
    for metric, number in expected.items():
        assert found[metric]["value"] == aggregate(db, f"metric={metric}") == pytest.approx(number)
        assert found[metric]["notes"].startswith("undefined: ") == (number is None)


def test_items_counts_only_those_that_can_be_compared(db):
    make_labels(db, "1: a=x; 2: b=y; 3: a=x b=NULL")
    assert relation(db)["alpha"]["items"] == 0
    db.execute("DELETE FROM labels")
    assert aggregate(db) is None


def test_group_by_matches_by(db):
    db.execute("CREATE TABLE labels AS SELECT *, item % 3 AS part FROM crowd_simulate('items=300')")
    grouped = rows(db, "SELECT part, crowd_agreement(item, worker, label) FROM labels GROUP BY 1")
    assert len({alpha for _, alpha in grouped}) == 3
    assert grouped == rows(
        db, "SELECT group_key, value FROM crowd_agreement('labels', 'by=part, metric=alpha')"
    )


def test_intervals_follow_the_seed_and_not_the_row_order(db):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=1500')")
    first = relation(db)
    assert all(row["low"] < row["value"] < row["high"] for row in first.values())
    assert relation(db, "seed=1")["alpha"]["low"] != first["alpha"]["low"]
    make_labels(db, rows(db, "SELECT item, worker, label FROM labels")[::-1])
    assert relation(db, "threads=2") == first


def test_ordinal_text_follows_the_declared_order(db):
    make_labels(db, "1: a=1 b=2; 2: a=3 b=3; 3: a=1 b=1; 4: a=2 b=3")
    by_number = aggregate(db, "scale=ordinal")
    db.execute(
        "UPDATE labels SET label = CASE label WHEN 1 THEN 'lo' WHEN 2 THEN 'mid' ELSE 'hi' END"
    )
    assert aggregate(db, "scale=ordinal, classes=[lo, mid, hi]") == by_number


@pytest.mark.parametrize(("offset", "factor"), [(1e9, 1), (0, 1e300), (0, 1e-300)])
def test_the_interval_scale_ignores_units(db, offset, factor):
    votes = [(1, "a", 1), (1, "b", 2), (2, "a", 5), (2, "b", 5), (3, "a", 2), (3, "b", 4)]
    make_labels(db, votes)
    plain = aggregate(db, "scale=interval")
    make_table(
        db, "labels", "item, worker, label", [(i, w, offset + factor * x) for i, w, x in votes]
    )
    assert aggregate(db, "scale=interval") == pytest.approx(plain, rel=1e-6)


@pytest.mark.parametrize(
    ("votes", "options", "message"),
    [
        ("1: a=x b=y", "scale=ordinal", r"classes=\["),
        ("1: a=1 b=y", "scale=interval", "needs finite numbers, and one label is 'y'"),
        ("1: a=1 b=-1", "scale=ratio", "0 or more, and one is -1"),
        ("1: a=1 b=2", "scale=ordinal, metric=raw", "use metric=alpha"),
        ("1: a=1 b=2", "scale=ratio, metric=fleiss", "use metric=alpha"),
        ("1: a=1 b=y", "metric=icc2", "metric=icc2 needs finite numbers.*scale=ordinal"),
        ("1: a=1 b=2", "metric=cohen", "gwet"),
    ],
)
def test_errors_name_the_cure(db, votes, options, message):
    make_labels(db, votes)
    for call in aggregate, relation:
        with pytest.raises(sqlite3.Error, match=message):
            call(db, options)
