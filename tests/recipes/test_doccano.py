"""doccano's recipes, on what a real install wrote and on tables made to its schema."""

import json
import zipfile

import pytest
from harness import records, rows
from recipe_answers import ACCOUNTS, MOOD, TEXTS
from recipe_project import (
    INSTALLS,
    assert_rows,
    assert_topics,
    consensus,
    labels_of,
    left_out,
    table,
    votes,
)

NO_LABEL = "examples with no label, which only the database tells from unseen ones"


def test_doccano_database(project):
    db = project.db
    table(db, "auth_user", "id, username", (1, "w1"), (2, "w2"))
    table(db, "examples_example", "id, project_id", (1, 4), (2, 4))
    table(db, "label_types_categorytype", "id, text, project_id", (8, "cat", 4), (9, "dog", 4))
    table(db, "labels_category", "example_id, user_id, label_id", (1, 1, 8), (1, 2, 8), (2, 1, 9))
    table(db, "examples_examplestate", "example_id, confirmed_by_id", (1, 1), (2, 2))
    project.read("doccano")
    result = records(db, "SELECT * FROM crowd_truth('doccano_votes', 'by=problem')")
    assert_rows(
        db,
        "SELECT * FROM doccano_votes",
        (1, "w1", "cat", 4),
        (1, "w2", "cat", 4),
        (2, "w1", "dog", 4),
        (2, "w2", None, 4),
    )
    assert votes(result) == {(4, 1): 2, (4, 2): 1}


def test_doccano_export(project):
    def lines(end, *labels):
        examples = ({"id": n, "text": "a\nb", "label": label} for n, label in enumerate(labels))
        return "".join(json.dumps(example) + end for example in examples)

    project.write("export/w1.jsonl", lines("\n", ["cat"], ["dog"]))
    project.write("export/w.2.jsonl", lines("\r\n", ["cat"], []))
    project.write("export/idle.jsonl", "")
    project.write("export/notes.txt", "not JSON")
    result, dropped = project.follow("doccano_export")
    assert_rows(
        project.db,
        "SELECT * FROM doccano_export_votes",
        (0, "w1", "cat"),
        (1, "w1", "dog"),
        (0, "w.2", "cat"),
    )
    assert votes(result) == {("label", 0): 2, ("label", 1): 1}
    assert left_out(dropped) == {NO_LABEL: 1}


def test_a_real_database(project):
    project.copy("doccano/db.sqlite3")
    result, dropped = project.follow("doccano")
    assert labels_of(result, "Reviews") == labels_of(result, "Intents") == MOOD
    assert_topics(result, "Topics/")
    assert len(result) == 30 and set(votes(result).values()) == {3}
    assert left_out(dropped) == {"spans in Intents": 3, "spans in Spans": 3, "texts in Texts": 6}
    assert_rows(
        project.db, "SELECT item, text FROM doccano_items WHERE item <= 6", *enumerate(TEXTS, 1)
    )
    assert_rows(project.db, "SELECT name FROM doccano_names", *zip(ACCOUNTS))


def test_ticking_nothing_counts_where_the_project_allows_several(project):
    project.copy("doccano/db.sqlite3")
    project.db.execute("DELETE FROM labels_category WHERE example_id IN (1, 13) AND user_id > 1")
    result, dropped = project.follow("doccano")
    assert consensus(result)["Intents/good", 13] == "no"
    assert votes(result)["Reviews", 1] == 1
    assert left_out(dropped)["examples confirmed with no category in Reviews"] == 2


def test_shared_annotations_are_no_votes(project):
    project.copy("doccano/db.sqlite3")
    project.db.execute("UPDATE projects_project SET collaborative_annotation = name = 'Reviews'")
    result, dropped = project.follow("doccano")
    assert not labels_of(result, "Reviews")
    assert left_out(dropped)["shared annotations in Reviews"] == 18


def follow_export(project, name):
    with zipfile.ZipFile(INSTALLS / "doccano" / f"{name}.zip") as archive:
        archive.extractall(project.folder / "export")
    result, dropped = project.follow("doccano_export")
    return result, left_out(dropped)


@pytest.mark.parametrize(
    ("name", "labels", "dropped"),
    [
        ("reviews", MOOD, {}),
        ("reviews_json", MOOD, {}),
        ("intents", MOOD, {"entities": 3}),
        ("spans", [], {"spans": 3, NO_LABEL: 15}),
        ("texts", [], {"texts": 6, NO_LABEL: 12}),
    ],
)
def test_a_real_export(project, name, labels, dropped):
    result, found = follow_export(project, name)
    assert ([row["label"] for row in result], found) == (labels, dropped)
    workers = rows(project.db, "SELECT DISTINCT worker FROM doccano_export_examples")
    assert sorted(workers) == list(zip(ACCOUNTS))


def test_a_real_export_with_several_ticks(project):
    result, dropped = follow_export(project, "topics")
    assert_topics([row for row in result if row["votes"] == 3], "", items=[0, 1, 2, 3, 5])
    assert dropped == {NO_LABEL: 2}
