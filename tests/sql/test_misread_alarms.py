"""Clean tables are not taken for misread ones."""

import pytest
from harness import (
    ROOT,
    load_public,
    make_table,
    shell,
)
from misread import cure, doubts, numbered, raters, refusal


@pytest.mark.parametrize("classes", [[0, 1], [1, 2, 3, 4, 5], [0, 1, 2, 3], ["yes", "no"]])
def test_clean_sheets_raise_next_to_no_alarm(db, classes):
    alarms = []
    shapes = [(i, w, a) for i in (4, 6, 10, 30, 100) for w in (2, 3, 5) for a in (0.5, 0.8, 1)]
    for seed, (items, workers, accuracy) in enumerate(shapes * 4):
        names = ["ann", "ben", "cy", "di", "ed"][:workers]
        make_table(
            db,
            "t",
            ", ".join(["id", *names]),
            numbered(raters(seed, items, workers, classes, accuracy)),
        )
        found = doubts(db, "majority, layout=wide")
        assert not found or accuracy < 1
        alarms += [(seed, *found)] * bool(found)
    assert len(alarms) <= 1, alarms


@pytest.mark.parametrize("name", ["anesthesia", "bluebirds", "dog", "face", "music", "rte", "web"])
def test_public_sets_raise_no_alarm(db, name):
    load_public(db, name)
    assert set(doubts(db, source="labels")) <= {"repeated_vote"}


def test_the_example_raises_no_alarm():
    script = ".import --csv sql/example.csv t\nSELECT count(*) FROM crowd_check('t');"
    assert shell(script, cwd=ROOT) == "0"


def test_numbered_anonymous_votes_raise_no_alarm(db):
    make_table(db, "t", "n, item, label", numbered([(1, "x"), (1, "x"), (2, "y"), (2, "x")]))
    assert doubts(db, "worker=none") == {}


@pytest.mark.parametrize("classes", [[0, 1], [1, 2, 3, 4, 5]])
def test_clean_transposed_sheets_raise_no_alarm(db, classes):
    shapes = [(i, w, a) for i in (3, 5, 20) for w in (3, 12, 50) for a in (0.5, 0.8, 1)]
    for seed, (items, workers, accuracy) in enumerate(shapes * 2):
        sheet = zip(*raters(seed, items, workers, classes, accuracy), strict=True)
        make_table(db, "t", ", ".join(["id", *(f"f{i}" for i in range(items))]), numbered(sheet))
        assert "items_as_rows" not in doubts(db, "majority, layout=transposed")


def test_a_sheet_of_timed_items_raises_no_alarm(db):
    sheet = [(f"10:{at:02}", *row) for at, row in enumerate(raters(10, 20, 3, "xy"))]
    make_table(db, "t", "timestamp, ann, ben, cy", sheet)
    assert cure(refusal(db)) == 'layout=wide, item="timestamp"'
    assert doubts(db, cure(refusal(db))) == {}
