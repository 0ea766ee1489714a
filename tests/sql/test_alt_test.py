"""crowd_alt_test: the published results, and plain cases."""

import random
import sqlite3

import pytest
from checked_items import read_panel
from harness import make_labels, make_table, records, rows

PEOPLE = "reference=[ann, bo, cy]"


def results(db, options):
    found = records(db, "SELECT * FROM crowd_alt_test('labels', ?)", options)
    return {row["worker"]: row for row in found}


def panel(items=200, **errors):
    draw = random.Random(0)
    return [
        (item, worker, (item + (draw.random() < error)) % 3)
        for item in range(items)
        for worker, error in {"ann": 0.2, "bo": 0.2, "cy": 0.2, **errors}.items()
    ]


@pytest.mark.parametrize("name", ["wax", "lgbteen", "mtbench", "summeval", "cebab_stars"])
def test_the_published_results(db, name):
    published = [row for row in read_panel("published_alt_test") if row["set"] == name]
    votes = read_panel(name)
    make_labels(db, [(vote["item"], vote["worker"], vote["label"]) for vote in votes])
    people = ", ".join({vote["worker"] for vote in votes if vote["role"] == "person"})
    found = results(
        db, "reference=[{}], epsilon={epsilon}, scale={scale}".format(people, **published[0])
    )
    assert len(found) == len(published) == 6
    for expected in published:
        row = found[expected["candidate"]]
        assert f"{row['beaten'] / row['people']:.2f}" == expected["share_beaten"]
        assert f"{row['advantage']:.2f}" == expected["advantage"]
        assert row["passed"] == (float(expected["share_beaten"]) >= 0.5)


def test_a_better_judge_passes_an_equal_one_needs_the_allowance_and_a_worse_one_fails(db):
    make_labels(db, panel(600, better=0, equal=0.2, worse=0.6))
    found = results(db, f"{PEOPLE}, epsilon=0.1")
    outcome = {name: (row["beaten"], row["passed"], row["notes"]) for name, row in found.items()}
    assert outcome == {
        "better": (3, 1, None),
        "equal": (3, 1, "it passes only with the allowance epsilon"),
        "worse": (0, 0, None),
    }
    assert results(db, f"{PEOPLE}, epsilon=0")["equal"]["passed"] == 0


def test_unanimous_workers_tie(db):
    make_labels(db, panel(40, ann=0, bo=0, cy=0, judge=0))
    row = results(db, f"{PEOPLE}, epsilon=0.1")["judge"]
    assert (row["people"], row["beaten"], row["advantage"], row["epsilon"]) == (3, 3, 1, 0.1)
    assert results(db, f"{PEOPLE}, epsilon=0")["judge"]["beaten"] == 0


def test_numbers_are_compared_by_their_distance(db):
    """The judge never matches anyone, but is always nearer to the others than a person is."""
    said = {"ann": 1, "bo": 1, "cy": 9, "judge": 2}
    make_labels(db, [(item, *vote) for item in range(30) for vote in said.items()])
    assert results(db, f"{PEOPLE}, epsilon=0.1")["judge"]["beaten"] == 1
    assert results(db, f"{PEOPLE}, epsilon=0.1, scale=interval")["judge"]["beaten"] == 3


def test_people_with_too_few_items_are_left_out(db):
    make_labels(db, panel(30, judge=0, late=0))
    db.execute("DELETE FROM labels WHERE item = 0 AND worker IN ('cy', 'late')")
    found = results(db, f"{PEOPLE}, epsilon=0.1")
    assert found["judge"]["people"] == 2 and "left out 1 person" in found["judge"]["notes"]
    assert (found["late"]["people"], found["late"]["passed"]) == (0, None)
    assert "30 items" in found["late"]["notes"]


def test_a_person_counts_once_in_each_part(db):
    votes = [(*vote, "easy") for vote in panel(judge=0)]
    votes += [(item + 200, worker, label, "hard") for item, worker, label in panel(judge=0.9)]
    make_table(db, "labels", "item, worker, label, topic", votes)
    row = results(db, f"{PEOPLE}, epsilon=0.1, per=topic")["judge"]
    assert (row["people"], row["beaten"], row["passed"]) == (6, 3, 0)
    assert row["notes"] == "it passes in 1 of 2 parts"
    query = "SELECT group_key, passed FROM crowd_alt_test('labels', ?)"
    assert rows(db, query, f"{PEOPLE}, epsilon=0.1, by=topic") == [("easy", 1), ("hard", 0)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("epsilon=0.1", r"reference=\["),
        ("epsilon=0.1, reference=[ann]", "two people or more"),
        (PEOPLE, "epsilon=0.1"),
        ("epsilon=0.1, reference=[ann, dee]", "'dee', who has no vote"),
        ("epsilon=0.1, reference=[ann, bo, cy, judge]", "every worker is in the reference"),
        (f"{PEOPLE}, epsilon=0.1, scale=interval", "needs finite numbers.*or use scale=nominal"),
    ],
)
def test_bad_input_is_named(db, options, message):
    make_labels(db, [*panel(judge=0), (0, "judge", "unsure")])
    with pytest.raises(sqlite3.OperationalError, match=message):
        results(db, options)
