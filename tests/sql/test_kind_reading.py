"""Reading answers of one cell: sheets, repeats, gold, and cells that are no numbers."""

import random
import re
import sqlite3
from collections import defaultdict
from statistics import fmean

import pytest
from harness import make_table, rows, value


def means(db, options="seed=0", source="t"):
    return dict(rows(db, "SELECT item, mean FROM crowd_ratings(?, ?)", source, options))


def advice(db, problem, options="seed=0"):
    found = "SELECT advice FROM crowd_check('t', 'kind=ratings, ' || ?) WHERE problem = ?"
    return value(db, found, options, problem)


def test_many_groups_and_spellings_against_a_plain_mean(db):
    draw = random.Random(1)
    content, expected = [], defaultdict(list)
    for worker in range(3000):
        group, item, score = draw.randrange(70), draw.randrange(300), draw.randrange(9) / 2
        spell = draw.choice([int, str, float])
        content.append((spell(item), worker, draw.choice([score, f" {score} "]), spell(group)))
        expected[group, item].append(score)
    make_table(db, "t", "item, worker, score, batch", content)
    found = rows(
        db, "SELECT group_key + 0, item + 0, mean FROM crowd_ratings('t', 'mean, by=batch')"
    )
    assert [row[:2] for row in found] == sorted(expected)
    assert [row[2] for row in found] == pytest.approx([fmean(expected[row[:2]]) for row in found])


def test_sheets(db):
    make_table(db, "t", "id, ann, bo, Mean", [(1, 2, 4, 3), (2, 5, "", 5), ("Average", 9, 9, 9)])
    with pytest.raises(sqlite3.Error, match="layout=wide"):
        means(db)
    cures = [
        advice(db, name, "layout=wide").split("pass ")[1]
        for name in ("derived_column", "total_row")
    ]
    assert means(db, ", ".join(["layout=wide", *cures])) == {1: 3, 2: 5}
    assert means(db, "layout=wide, workers=[ann], item=rowid") == {1: 2, 2: 5, 3: 9}
    make_table(db, "t", "rater, q1, q2", [("ann", 1, 7), ("bo", 2, None)])
    assert means(db, "layout=transposed") == {"q1": 1.5, "q2": 7}


def test_repeats(db):
    content = [(1, "a", 1, "2024-01-01"), (1, "a", 7, "2024-03-01"), (1, "a", 1, "2024-02-01")]
    make_table(db, "t", "item, worker, value, at", [*content, (1, "b", 5, None)])
    assert means(db) == {1: 4} and "2 repeats" in advice(db, "repeated_vote")
    assert means(db, "repeats=most_frequent") == {1: 3}
    assert means(db, "repeats=all") == {1: 3.5}
    assert means(db, "repeats=latest, time=at") == {1: 6}
    with pytest.raises(sqlite3.Error, match="several rows from worker 'a' on item 1"):
        means(db, "repeats=error")


@pytest.mark.parametrize("cell", ["4,5", "4.5%"])
def test_the_cure_for_a_number_in_another_form_works(db, cell):
    make_table(db, "t", "item, worker, value", [(1, "a", cell), (1, "b", "3.5")])
    with pytest.raises(sqlite3.Error, match=f"'{cell}' is no number") as error:
        means(db)
    cure = re.search(r"replace\(.*'\)", str(error.value))[0]
    db.execute(f"CREATE VIEW v AS SELECT item, worker, {cure} AS value FROM t")
    assert means(db, source="v") == {1: 4}


def test_words_among_numbers(db):
    content = [(1, "a", 2), (1, "b", "N/A"), (1, "c", -1), (2, "a", "skip it"), (2, "b", "unsure")]
    make_table(db, "t", "item, worker, value", content)
    assert "'N/A'" in advice(db, "placeholder")
    cure = re.search(r"missing=\[.*\]", advice(db, "not_a_number", "missing=[-1]"))[0]
    assert means(db, cure) == {1: 2, 2: None}
    assert value(db, "SELECT skipped FROM crowd_summary('t', ?)", f"kind=ratings, {cure}") == 4
    make_table(db, "t", "item, worker, value", [(1, "a", 9e999)])
    assert "between" in advice(db, "not_a_number")


def test_gold(db):
    content = [
        (1, "a", 1, 9, "x"),
        (1, "b", 2, None, "x"),
        (1, "a", 3, None, "y"),
        (2, "a", 4, "", "y"),
    ]
    make_table(db, "t", "item, worker, value, known, batch", content)
    pinned = "SELECT group_key, item, value FROM crowd_ratings('t', ?) WHERE is_gold"
    assert rows(db, pinned, "by=batch, gold_column=known") == [("x", 1, 9)]
    make_table(db, "g", "id, truth", [("1", "8"), (7, 1)])
    assert rows(db, pinned, "by=batch, gold=g") == [("x", 1, 8), ("y", 1, 8)]
    assert "not used" in advice(db, "gold_unmatched", "gold=g")
    make_table(db, "g", "item, value, batch", [(1, 6, "y"), (1, 5, "z")])
    assert rows(db, pinned, "by=batch, gold=g") == [("y", 1, 6)]
    with pytest.raises(sqlite3.Error, match="two answers, 5 and 6"):
        means(db, "gold=g")
    make_table(db, "g", "item, value", [(7, 1)])
    with pytest.raises(sqlite3.Error, match="no row of the gold 'g' matches"):
        means(db, "gold=g")


def test_one_very_long_item_is_sorted_like_a_short_one(db):
    """A worker's repeats are found only if the sort has made them neighbours."""
    db.execute(
        """CREATE TABLE t AS
           WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 20000)
           SELECT 1 AS item, i * 7919 % 10000 AS worker, i % 5 AS value FROM n"""
    )
    assert rows(db, "SELECT votes, mean FROM crowd_ratings('t', 'mean')") == [(10000, 2)]
