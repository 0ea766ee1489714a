"""The recipes that serve no one tool."""

import json
import random
import re
from collections import Counter

import pytest
from harness import make_labels, rows, value
from recipe_project import (
    MANUAL,
    RECIPES,
    assert_rows,
    consensus,
    table,
)


def test_wide_sheet(project):
    project.write("sheet.csv", "id,rater1,rater2,rater3,notes\n1,a,a,,hm\n2,b,,b,\n3,a,b,b,ok\n")
    wide, long = project.follow("wide_sheet")
    assert wide == long
    assert [row["votes"] for row in wide] == [2, 2, 3]
    assert value(project.db, "SELECT count(*) FROM sheet_votes") == 7


def test_snorkel(project):
    project.write("matrix.json", json.dumps([[1, -1, 1], [-1, 0, 0], [-1, -1, -1]]))
    plain, _ = project.follow("snorkel")
    assert consensus(plain) == {(None, 0): 1, (None, 1): 0, (None, 2): None}
    completed = rows(project.db, "SELECT label FROM snorkel_binary_votes ORDER BY item, worker")
    assert [label for (label,) in completed] == [1, 1, 1, 0, 0, 0, 0, 1, None]


def test_snorkel_functions_of_one_class_gain_from_their_abstentions(project):
    draw = random.Random(1).random
    truth = [int(draw() < 0.5) for _ in range(1000)]
    # The class that a function gives, and how often it fires on that class and on the other.
    functions = [(1, 0.7, 0.05), (1, 0.5, 0.1), (1, 0.5, 0.45), (0, 0.6, 0.05), (0, 0.3, 0.25)]
    matrix = [
        [
            gives if draw() < (hit if gives == true else miss) else -1
            for gives, hit, miss in functions
        ]
        for true in truth
    ]
    project.write("matrix.json", json.dumps(matrix))
    voted, fitted = (
        sum(row["label"] != truth[row["item"]] for row in result if max(matrix[row["item"]]) >= 0)
        for result in project.follow("snorkel")
    )
    assert fitted < 0.8 * voted


def test_multi_label(project):
    make_labels(project.db, "1: u=x u=y v=x v=y w=x w=y; 2: u=y v=y; 3: u=NULL v=NULL", "tags")
    (result,) = project.follow("multi_label")
    assert {(row["item"], row["tag"]) for row in result} == {(1, "x"), (1, "y"), (2, "y")}
    assert_rows(
        project.db,
        "SELECT item, problem, label FROM tag_votes WHERE worker = 'u'",
        *[(1, "x", "yes"), (1, "y", "yes"), (2, "x", "no"), (2, "y", "yes")],
        *[(3, "x", "no"), (3, "y", "no")],
    )
    assert value(project.db, "SELECT count(*) FROM tag_votes WHERE worker = 'w'") == 2


def test_gold_among_the_tags_is_no_vote(project):
    table(project.db, "tags", "item, worker, label, gold", (1, "u", "x", None), (1, "v", None, "x"))
    project.read("multi_label")
    assert_rows(project.db, "SELECT * FROM tag_votes", (1, "u", "yes", "x"))


def test_soft_labels(project):
    make_labels(project.db, "1: a=0 b=0 c=1; 2: a=1 b=1 c=1; 3: a=2 b=2; 4: a=NULL")
    (result,) = project.follow("soft_labels")
    assert consensus(result) == {(None, 1): 0, (None, 2): 1, (None, 3): 2}
    for row in result:
        probabilities = json.loads(row["probabilities"])
        assert sorted(probabilities) == ["0", "1", "2"]
        assert sum(probabilities.values()) == pytest.approx(1)
        assert probabilities[str(row["label"])] == pytest.approx(row["weight"])


def test_per_project(project):
    db = project.db
    db.execute(
        """CREATE TABLE answers AS
           SELECT 'p' AS project, item, worker, label FROM crowd_simulate('items=30, classes=2')
           UNION ALL
           SELECT 'q', item, worker, label FROM crowd_simulate('items=20, classes=4, seed=1')"""
    )
    truth, workers = project.follow("per_project")
    assert Counter(row["project"] for row in truth) == {"p": 30, "q": 20}
    assert {row["project"] for row in workers} == {"p", "q"}
    db.execute("CREATE TABLE alone AS SELECT * FROM answers WHERE project = 'q'")
    assert_rows(
        db,
        "SELECT item, label, confidence FROM project_truth WHERE project = 'q'",
        *rows(db, "SELECT item, label, confidence FROM crowd_truth('alone')"),
    )


def test_the_manual_lists_every_recipe_and_its_views_of_votes():
    manual = MANUAL.read_text()
    for path in RECIPES.glob("*.sql"):
        views = re.findall(r"CREATE TEMP VIEW (?:IF NOT EXISTS )?(\w+)", path.read_text())
        # The manual gives the ending of the views that several tools have, and no recipe's steps.
        listed = [view for view in views if not view.endswith(("_labels", *SHARED, *STEPS))]
        listed = [view for view in listed if not re.search("_kinds_|_source|_gold$", view)]
        for name in [path.name, *listed]:
            assert f"`{name}`" in manual
    for ending in ("_labels", *SHARED):
        assert f"`TOOL{ending}" in manual


SHARED = ("_left_out", "_names", "_items", "_kinds")
STEPS = tuple(
    f"_{step}"
    for step in """annotations answers cells classes datasets drafts entries examples fields
        projects questions records results sides tasks ticks verdicts""".split()
)
