"""Labels that are no classes: placeholders, ticks, measurements and text."""

import json
import random
import re

import pytest
from harness import (
    make_labels,
    make_table,
    records,
    rows,
    value,
)
from misread import agreement, cure, doubts, named, numbered, raters, truth


@pytest.mark.parametrize(
    "gap", ["None", "#DIV/0!", "#REF!", "#NAME?", "#WERT!", "Err:502", "n.a.", "--", "nil", -99]
)
@pytest.mark.parametrize("classes", [("cat", "dog"), ("Cat", "Dog"), (0, 1)])
def test_placeholders(db, gap, classes):
    sheet = [[gap if at == row % 3 else classes[row % 2] for at in range(3)] for row in range(6)]
    make_table(db, "t", "id, ann, ben, cy", numbered([*sheet, (classes[0], classes[0], "NA")]))
    assert agreement(db, "layout=wide") < 0.5
    options = "layout=wide, " + cure(named(db, "missing_lookalike", "layout=wide, missing=[NA]"))
    assert agreement(db, options) == 1 and doubts(db, options) == {}


@pytest.mark.parametrize("classes", [["None", "Mild", "Severe"], ["+", "-"], ["#tag", "C#", "C"]])
def test_real_classes_are_no_placeholders_or_ticks(db, classes):
    make_table(db, "t", "id, ann, ben, cy", numbered(raters(0, 20, 3, classes)))
    assert doubts(db, "layout=wide") == {}


def test_placeholders_for_names(db):
    make_labels(db, "1: a=x b=x; 2: a=y #N/A=x; 3: a=y NA=y; #REF!: a=x b=y; n/a: b=x", "t")
    found = rows(db, "SELECT advice FROM crowd_check('t') WHERE problem = 'missing_name'")
    options = ", ".join(cure(advice) for (advice,) in found)
    assert truth(db, options, columns="item, votes") == [(1, 2), (2, 1), (3, 2)]


def test_a_workers_own_votes_are_never_paired(db):
    make_labels(db, "1: p=a p=b q=a q=b; 2: p=c p=d q=c q=d; 3: p=a p=c q=a q=c", "t")
    # Six raters' worth of votes, shared as a 2, b 1, c 2, d 1. Half of the pairs disagree.
    assert agreement(db) == pytest.approx(1 - 0.5 / (26 / 30))
    assert agreement(db, metric="raw") == 0.5
    advice = named(db, "tags")
    assert "these look like tags" in advice
    db.execute(advice[advice.index("CREATE") :])
    assert {v for (v,) in rows(db, "SELECT value FROM crowd_agreement('tag_votes', 'by=tag')")} == {
        1
    }
    db.execute("DELETE FROM t WHERE worker = 'q'")
    assert agreement(db) is None and agreement(db, "repeats=all") is None
    assert value(db, "SELECT crowd_agreement(item, worker, label) FROM t") is None


def test_sampling_a_judge_again_adds_no_agreement(db):
    votes = [
        (i, w, x) for i, row in enumerate(raters(1, 30, 3, [1, 2, 3])) for w, x in enumerate(row)
    ]
    for scale in "nominal", "ordinal", "interval":
        make_labels(db, votes, "t")
        once = agreement(db, f"scale={scale}")
        make_labels(db, votes + 4 * [vote for vote in votes if vote[1] == 0], "t")
        assert agreement(db, f"scale={scale}, repeats=all") == pytest.approx(once)
    assert "tags" not in doubts(db)


@pytest.mark.parametrize(
    "join",
    [
        *(mark.join for mark in ("\n", "\r\n", "#", ";", "; ", "|", ", ", "+", "/", " & ", " ")),
        lambda ticks: str(list(ticks)),
        lambda ticks: str(tuple(ticks)),
        lambda ticks: "{" + ",".join(ticks) + "}",
        lambda ticks: json.dumps({"choices": list(ticks)}),
        lambda ticks: str(list(ticks)).replace("'", '"'),
    ],
)
def test_several_ticks_in_one_cell(db, join):
    sheet = [(join("xy"), join("yx")), (join("x"), join("x")), (join("y"), join("y"))]
    make_table(db, "sheet", "id, a, b", numbered(sheet))
    make_labels(
        db, [(i, *vote) for i, *row in numbered(sheet) for vote in zip("ab", row, strict=True)], "t"
    )
    for source, options in ("t", ""), ("sheet", "layout=wide"):
        advice = named(db, "several_ticks", options, source)
        db.execute(advice[advice.index("CREATE") :])
        query = "SELECT item, group_key FROM crowd_truth('tag_votes', 'by=tag') WHERE label"
        assert sorted(rows(db, query)) == [(1, "x"), (1, "y"), (2, "x"), (3, "y")]
        db.execute("DROP VIEW tag_votes")


@pytest.mark.parametrize(
    "classes",
    [
        ["Yes, definitely", "Yes", "No, never", "No"],
        ["[0, 10)", "[10, 20)", "[20, 30]"],
        ["Sci/Tech", "World", "Q&A"],
        ["animal|cat", "animal|dog", "plant|oak"],
        ["good", "very good", "not good", "bad"],
        [0, 0.5, 1],
        list(range(11)),
        list(range(100, 140)),
    ],
)
def test_ordinary_class_names(db, classes):
    make_table(db, "t", "id, ann, ben, cy", numbered(raters(4, 200, 3, classes)))
    assert doubts(db, "layout=wide") == {}


@pytest.mark.parametrize(
    "spell", [float, str, lambda x: str(x).replace(".", ","), lambda x: int(20 * x)]
)
def test_numbers_as_classes(db, spell):
    sheet = [(4.5, 4.0, 3.5), (1.2, 2, 1.5)]
    make_labels(
        db, [(i, w, spell(x)) for i, *row in numbered(sheet) for w, x in enumerate(row)], "t"
    )
    assert "use crowd_ratings" in named(db, "numbers_as_classes")


@pytest.mark.parametrize(("top", "severity"), [(5, "note"), (10, "warning")])
def test_ratings_as_classes(db, top, severity):
    rng = random.Random(1)
    votes = [
        (item, worker, min(top, max(1, round(rng.gauss(1 + item % top, top / 9)))))
        for item in range(100)
        for worker in "abc"
    ]
    make_labels(db, votes, "t")
    check = "SELECT severity, advice FROM crowd_check('t', ?) WHERE problem = 'ratings_as_classes'"
    ((found, advice),) = rows(db, check, "")
    assert found == severity and "use crowd_ratings" in advice
    assert advice in value(db, "SELECT notes FROM crowd_summary('t')")
    assert not rows(db, check, f"classes={list(range(1, top + 1))}")


@pytest.mark.parametrize(
    ("columns", "relation"),
    [
        ("worker, left, right, label", "crowd_ranking"),
        ("model_a, model_b, winner", "crowd_ranking"),
        ("item, worker, model_a, model_b, label", "crowd_ranking"),
        ("item, worker, start, end, label", "crowd_spans"),
        ("item, worker, x, y, width, height, label", "crowd_boxes"),
        ("item, worker, score", "crowd_ratings"),
        ("item, worker, text", "crowd_text"),
        ("item, worker, tags", "crowd_tags"),
    ],
)
def test_the_columns_of_another_kind_name_its_relation(db, columns, relation):
    width = len(columns.split(","))
    make_table(db, "t", columns, [[at // 4, *[at % 2] * (width - 1)] for at in range(8)])
    assert f"use {relation}" in value(db, "SELECT group_concat(advice) FROM crowd_check('t')")
    if columns.startswith("item") and columns.endswith("label"):
        assert "other_kind" not in doubts(db, "label=label")


def test_free_text_as_classes(db):
    make_labels(db, [(n // 3, n % 3, f"remark {n}") for n in range(6000)], "t")
    assert "6000 different labels" in named(db, "free_text", "majority")


def test_numbers_stored_as_text_get_a_note(db):
    make_table(
        db,
        "t",
        "item TEXT, worker TEXT, label TEXT",
        [(i, w, i % 2) for i in range(5) for w in "ab"],
    )
    (note,) = records(db, "SELECT * FROM crowd_check('t')")
    assert (note["problem"], note["severity"]) == ("numbers_as_text", "note")
    assert note["advice"] in value(db, "SELECT notes FROM crowd_summary('t')")
    failing, working = re.findall(r"sum\(.*?\)", note["advice"])
    assert rows(db, f"SELECT {failing}, {working} FROM crowd_truth('t')") == [(0, 2)]
