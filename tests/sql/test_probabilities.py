"""probability=, the voters' own stated chances."""

import sqlite3
from dataclasses import replace

import pytest
from harness import make_table, rows, value
from live import follow
from stated_crowds import COLUMNS, PUBLIC_SETS, Design, compare, load_stated, scores, simulate


def posterior(db, options):
    query = "SELECT item, label, probability FROM crowd_posterior('labels', ?)"
    return {(item, label): chance for item, label, chance in rows(db, query, options)}


def test_majority_is_the_mean_of_what_was_stated(db):
    votes = [
        (1, "a", "x", 0.6),
        (1, "b", "y", 0.5),
        (1, "b", "z", 0.3),
        (1, "c", "z", None),
    ]
    make_table(db, "labels", COLUMNS, votes)
    expected = {(1, "x"): 0.6 + 0.2, (1, "y"): 0.2 + 0.5, (1, "z"): 0.2 + 0.3 + 1}
    assert posterior(db, "majority, probability=p") == pytest.approx(
        {key: total / 3 for key, total in expected.items()}
    )


def test_a_low_score_for_one_class_is_a_vote_for_the_other(db):
    votes = [(item, who, "spam", 0.1 + 0.8 * (item % 2)) for item in range(30) for who in "ab"]
    make_table(db, "labels", COLUMNS, votes)
    query = "SELECT label FROM crowd_truth('labels', 'probability=p, classes=[ham, spam]')"
    assert rows(db, query) == [("ham",), ("spam",)] * 15


def test_constant_probabilities_change_nothing(db):
    simulate(db, Design(speech="constant", items=200), 1)
    assert posterior(db, "probability=p") == pytest.approx(posterior(db, ""))
    assert "do not vary" in value(db, "SELECT notes FROM crowd_summary('labels', 'probability=p')")


def test_row_order_and_threads_do_not_matter(db):
    simulate(db, Design(classes=3, whole=True, items=200), 1)
    expected = posterior(db, "probability=p, threads=1")
    db.execute("UPDATE labels SET rowid = -rowid")
    assert posterior(db, "probability=p, threads=3") == expected


def test_a_stored_model_follows_the_probabilities(db):
    simulate(db, Design(items=300), 1)
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=labels, probability=p)")
    stored = rows(db, "SELECT * FROM m")
    assert stored == rows(db, "SELECT * FROM crowd_truth('labels', 'probability=p')")
    assert stored == rows(db, "SELECT * FROM crowd_truth('labels', 'model=m')")
    db.execute("UPDATE labels SET p = 0.51 WHERE item = 1")
    assert value(db, "SELECT crowd_stale('m')") == 1
    follow(db)
    db.execute("UPDATE labels SET p = iif(label = 1, 0.99, 0.51) WHERE item = 1")
    one = "SELECT label, round(confidence, 6) FROM {} WHERE item = 1"
    assert rows(db, one.format("m")) == rows(db, one.format("crowd_truth('labels', 'model=m')"))


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        (85, "", "/ 100"),
        ("85%", "", "rtrim"),
        ("0,85", "", "decimal commas"),
        (-0.3, "", "log-probabilities"),
        ("high", "", "turns such text into a number"),
        (0.8, "method=dawid_skene", "cannot use probability; these can: auto, majority"),
    ],
)
def test_bad_input_names_its_cure(db, cell, options, message):
    make_table(db, "labels", COLUMNS, [(1, "a", "x", cell), (1, "b", "y", cell)])
    with pytest.raises(sqlite3.Error, match=message):
        posterior(db, f"probability=p, {options}")


@pytest.mark.release_build
@pytest.mark.parametrize(
    "panel",
    [Design(), Design(workers=2, votes=2), Design(classes=5, workers=4, votes=4, skill=1.5)],
)
def test_they_help_where_they_are_informative_and_never_hurt(db, panel):
    for speech in "calibrated", "overconfident", "rounded":
        before, _, after, _ = compare(db, replace(panel, speech=speech), range(3))
        assert after < before - 0.5, speech
    for speech in "useless", "contrary", "by topic":
        before, _, after, _ = compare(db, replace(panel, speech=speech), range(3))
        assert after < before + 0.5, speech


@pytest.mark.parametrize("name", PUBLIC_SETS)
def test_public_sets(db, name):
    load_stated(db, name)
    (before, _), (after, _) = scores(db, ""), scores(db, "probability=p")
    assert after <= before + 0.5
    assert after < before or name == "truthful3"  # Its voters are people.


def test_scores_for_one_class_need_the_other_named(db):
    make_table(db, "labels", COLUMNS, [(1, "a", "spam", 0.1), (2, "a", "spam", 0.9)])
    with pytest.raises(sqlite3.Error, match="name both with classes="):
        posterior(db, "probability=p")


def test_a_lone_voters_doubt_does_not_overrule_their_vote(db):
    simulate(db, Design(items=400), 1)
    voter = value(db, "SELECT min(worker) FROM labels")
    lone = [
        (-1 - at, voter, label, 0.51)
        for at, (label,) in enumerate(rows(db, "SELECT DISTINCT label FROM labels"))
    ]
    db.executemany("INSERT INTO labels VALUES (?, ?, ?, ?)", lone)
    query = "SELECT item, label FROM crowd_truth('labels', 'probability=p') WHERE item < 0"
    assert dict(rows(db, query)) == {item: label for item, _, label, _ in lone}
