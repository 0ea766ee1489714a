"""Columns and rows that are not what they are taken for."""

import pytest
from harness import (
    make_labels,
    make_table,
)
from misread import agreement, cure, doubts, named, numbered, raters, refusal, truth


def majority(row):
    return max(row, key=row.count)


@pytest.mark.parametrize(
    "name, place, workers, items, derive",
    [
        *(
            (name, 2, 2, 8, majority)
            for name in ("majority", "Final_Label", "consensusVote", "gold")
        ),
        ("x", 3, 3, 60, majority),
        ("x", 0, 3, 300, majority),
        ("x", 3, 3, 40, lambda row: sum(row) / 3),
        ("x", 3, 3, 40, sum),
        ("vote", 0, 3, 15, majority),
        ("x", 2, 2, 40, lambda row: row[0] if row[0] == row[1] else None),
        ("x", 2, 2, 40, lambda row: int(len(set(row)) == 1)),
    ],
)
def test_a_derived_column(db, name, place, workers, items, derive):
    names = ["ann", "ben", "cy"][:workers]
    sheet = raters(2, items, workers, [0, 1], 0.5)
    make_table(db, "t", ", ".join(["id", *names]), numbered(sheet))
    clean = agreement(db, "layout=wide")
    columns = ", ".join(["id", *names[:place], name, *names[place:]])
    content = numbered([*row[:place], derive(row), *row[place:]] for row in sheet)
    make_table(db, "t", columns, content)
    found = doubts(db, "layout=wide")
    advice = found.get("odd_column") or named(db, "derived_column", "layout=wide")
    assert f"'{name}'" in advice
    assert agreement(db, f"layout=wide, {cure(advice)}") == clean
    assert doubts(db, f"layout=wide, {cure(advice)}") == {}
    make_table(db, "t", columns + ", notes", [(*row, f"note {row[0]}") for row in content])
    assert cure(refusal(db, "layout=wide")) == cure(advice)


def test_a_derived_worker(db):
    make_labels(db, "1: a=x b=y majority=x; 2: a=y b=y majority=y", "t")
    assert truth(db, cure(named(db, "derived_worker")), columns="votes") == [(2,), (2,)]


def test_a_synonym_picks_the_wrong_column(db):
    votes = [(s, user, "T0", "xy"[s % 2]) for s in range(101, 107) for user in "abc"]
    expected = [(s, "xy"[s % 2]) for s in range(101, 107)]
    columns = "classification_id, subject_ids, user_name, task, choice"
    given = "worker=user_name, label=choice"
    make_table(db, "t", columns, numbered(votes))
    assert truth(db, f"{given}, {cure(refusal(db, given))}") == expected
    assert len(truth(db, f"{given}, item=task")) == 1
    make_table(db, "t", columns, numbered(votes + [(s, user, "T1", x) for s, user, _, x in votes]))
    assert truth(db, f"{given}, {cure(named(db, 'wrong_column', given))}") == expected * 2
    make_table(
        db, "t", "item, worker, category, choice", [(1, "a", "pets", "x"), (1, "b", "pets", "y")]
    )
    assert truth(db, cure(named(db, "wrong_column"))) == [(1, "x")]


def test_a_synonym_in_a_sheet(db):
    make_table(db, "t", "question, ann, ben", [("Which?", x, x) for x in "xyx"])
    options = "layout=wide, workers=[ann, ben]"
    assert truth(db, f"{options}, {cure(refusal(db, options))}") == numbered("xyx")


def test_one_task_sampled_several_times_is_no_error(db):
    make_table(
        db, "t", "task, judge, run, label", [("q", j, run, "x") for j in "ab" for run in (1, 2)]
    )
    assert truth(db) == [("q", "x")]


@pytest.mark.parametrize("place", [0, 7, 100])
@pytest.mark.parametrize(
    "total",
    [
        ("Total", "", 57),
        ("Grand total:", "", ""),
        ("Insgesamt", None, "57"),
        ("n = 57", "", 57),
        ("SUM", "a", 9),
    ],
)
@pytest.mark.parametrize("classes", ["xy", [1, 2, 3, 4, 5]])
def test_a_total_row(db, place, total, classes):
    sheet = numbered(raters(5, 19, 3, classes))
    votes = [(i, *vote) for i, *row in sheet for vote in zip("abc", row, strict=True)]
    make_labels(db, votes)
    make_labels(db, [*votes[:place], total, *votes[place:]], "t")
    options = cure(named(db, "total_row"))
    assert truth(db, options, columns="*") == truth(db, source="labels", columns="*")
    assert doubts(db, options) == {}


@pytest.mark.parametrize("total", [("Answered", 12, 12, 11), ("Mean", 0.5, 0.4, 0.5)])
@pytest.mark.parametrize("classes", ["xy", [0, 1]])
def test_a_total_row_under_a_sheet_of_words(db, total, classes):
    sheet = [
        (word, *row) for word, row in zip("abcdefghijkl", raters(6, 12, 3, classes), strict=True)
    ]
    make_table(db, "t", "id, ann, ben, cy", [*sheet, total, ("total", *sheet[0][1:])])
    assert cure(named(db, "total_row", "layout=wide")) == f'skip_items=["{total[0]}"]'


def test_a_sheets_doubts_reach_every_group(db):
    make_table(
        db,
        "t",
        "q, id, ann, ben, final",
        [(q, 1, "x", "y", "x") for q in "pq"] + [("p", 2, "y", "x", "y")],
    )
    named(db, "derived_column", "layout=wide, by=q")


def test_a_batch_number_among_ratings(db):
    sheet = [(*row, 1 + at // 10) for at, row in enumerate(raters(9, 20, 3, [1, 2, 3]))]
    make_table(db, "t", "id, ann, ben, cy, batch", numbered(sheet))
    assert cure(named(db, "derived_column", "layout=wide")) == 'workers=["ann", "ben", "cy"]'
