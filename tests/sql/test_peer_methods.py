"""The methods that other tools offer are as accurate here as there."""

import sqlite3
from statistics import mean

import pytest
from harness import make_labels, rows
from peer_errors import COLUMNS, paired_errors


@pytest.fixture(scope="module")
def errors():
    return paired_errors()


@pytest.mark.parametrize("method", COLUMNS)
def test_mean_error_is_within_half_a_point_of_the_peer(errors, method):
    assert mean(ours - theirs for ours, theirs in errors[method].values()) <= 0.5


def test_skills_show_as_weights(db):
    make_labels(db, "1: a=x b=x c=y; 2: a=y b=y c=y")
    found = rows(db, "SELECT worker, weight FROM crowd_workers('labels', 'wawa')")
    assert found == [("a", 1), ("b", 1), ("c", 0.5)]


@pytest.mark.parametrize(
    ("method", "message"), [("kos", "exactly two classes"), ("gold_majority", "known answers")]
)
def test_a_method_says_what_it_needs(db, method, message):
    make_labels(db, "1: a=x b=y c=z")
    with pytest.raises(sqlite3.Error, match=message):
        rows(db, "SELECT * FROM crowd_truth('labels', ?)", method)
