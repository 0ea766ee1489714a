"""Argilla's recipes, on what a real install wrote and on tables made to its schema."""

import json

from harness import records, rows, value
from recipe_answers import ACCOUNTS, MOOD, TEXTS
from recipe_project import (
    assert_rows,
    assert_topics,
    consensus,
    labels_of,
    left_out,
    table,
    votes,
)


def test_argilla(project):
    db = project.db
    kinds = {"mood": "label_selection", "tags": "multi_label_selection", "stars": "rating"}
    questions = [(name, name, "d", {"type": kind}) for name, kind in kinds.items()]
    questions += [("note", "note", "d", {"type": "text"}), ("q", "mood", "e", {"type": "rating"})]
    table(db, "questions", "id, name, dataset_id, settings JSON", *questions)
    table(db, "datasets", "id, name", ("d", "reviews"), ("e", "other"))
    table(db, "users", "id, username", ("u1", "w1"), ("u2", "w2"))
    table(db, "records", "id, external_id, dataset_id", ("r1", "first", "d"), ("r2", None, "d"))

    def given(**answers):
        return {question: {"value": answer} for question, answer in answers.items()}

    table(
        db,
        "responses",
        "record_id, user_id, status, [values] JSON",
        ("r1", "u1", "submitted", given(mood="good", tags=["a", "b"], stars=4, note="hm")),
        ("r1", "u2", "draft", given(mood="bad")),
        ("r2", "u1", "discarded", None),
        ("r2", "u2", "submitted", given(mood="bad", tags=[])),
    )
    table(
        db,
        "suggestions",
        "record_id, question_id, value JSON, agent",
        ("r1", "mood", '"good"', "v2"),
        ("r1", "stars", "3", "v2"),
        ("r1", "note", '"hm"', "v2"),
    )
    project.read("argilla")
    result = records(db, "SELECT * FROM crowd_truth('argilla_votes', 'by=problem')")
    assert_rows(
        db,
        "SELECT * FROM argilla_votes",
        ("first", "w1", "good", "reviews/mood"),
        ("first", "w1", "a", "reviews/tags"),
        ("first", "w1", "b", "reviews/tags"),
        ("first", "w1", 4, "reviews/stars"),
        ("r2", "w2", "bad", "reviews/mood"),
        ("r2", "w2", None, "reviews/tags"),
    )
    assert_rows(
        db,
        "SELECT * FROM argilla_suggestions",
        ("first", "model v2", "good", "reviews/mood"),
        ("first", "model v2", 3, "reviews/stars"),
    )
    assert consensus(result)["reviews/mood", "r2"] == "bad"


def test_a_real_database(project):
    project.copy("argilla/argilla.db")
    result, dropped = project.follow("argilla")
    named = dict(rows(project.db, "SELECT item, text FROM argilla_items"))
    for row in result:
        row["item"] = (TEXTS + ["Too long."]).index(named[row["item"]])
    assert labels_of(result, "shop/reviews/mood") == MOOD
    assert labels_of(result, "shop/reviews/stars") == [5, 1] * 3
    assert labels_of(result, "cinema/reviews/mood") == ["bad"]
    assert_topics(result, "shop/reviews/topics/")
    assert left_out(dropped) == {
        "draft responses": 1,
        "discarded responses": 1,
        "text answers in shop/reviews/note": 6,
        "blank answers in cinema/reviews/stars": 3,
    }
    assert_rows(
        project.db, "SELECT * FROM argilla_names", *[(a, f"Tester {a[-1]}") for a in ACCOUNTS]
    )


def test_namesakes_in_two_workspaces_stay_apart(project):
    project.copy("argilla/argilla.db")
    project.read("argilla")
    first = """SELECT label, votes FROM crowd_truth('argilla_votes', 'by=problem')
               WHERE item = '0' AND group_key LIKE '%/mood'"""
    assert_rows(project.db, first, ("good", 3), ("bad", 3))
    joined = (
        "SELECT count(*) FROM argilla_suggestions JOIN argilla_votes USING (item, label, problem)"
    )
    assert value(project.db, joined) == 3


def test_a_real_export(project):
    project.copy("argilla/reviews.jsonl", "export.jsonl")
    result, dropped = project.follow("argilla_export")
    assert labels_of(result, "mood") == MOOD
    assert labels_of(result, "stars") == [5, 1] * 3
    assert_topics(result, "topics/")
    assert set(votes(result).values()) == {3}
    assert left_out(dropped) == {
        "draft responses": 1,
        "discarded responses": 1,
        "free text answers in note": 6,
    }
    assert value(project.db, "SELECT text FROM argilla_export_items WHERE item = '3'") == TEXTS[3]


def test_an_export_with_rankings(project):
    ranking = [{"value": "a", "rank": 1}]
    project.write(
        "export.jsonl",
        json.dumps([{"id": 1, "q.responses": [ranking], "q.responses.users": ["u"]}]),
    )
    result, dropped = project.follow("argilla_export")
    assert (result, left_out(dropped)) == ([], {"ranking or span answers in q": 1})
