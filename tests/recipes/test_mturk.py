"""Mechanical Turk's recipe, on files made to its documentation."""

import pytest
from harness import records
from recipe_project import RECIPES, assert_rows, consensus, labels_of, table, votes


def test_mturk_with_a_column_per_answer(project):
    project.write(
        "Batch_results.csv",
        "HITId,Title,AssignmentId,WorkerId,AssignmentStatus,Input.text,Answer.sentiment.label\r\n"
        'H1,Mood,A1,W1,Approved,"so, so",good\r\n'
        'H1,Mood,A2,W2,Rejected,"so, so",bad\r\n'
        'H1,Mood,A3,W3,Rejected,"so, so",bad\r\n'
        "H2,Mood,A4,W1,Submitted,no,bad\r\n",
    )
    (result,) = project.follow("mturk")
    assert consensus(result) == {(None, "H1"): "good", (None, "H2"): "bad"}
    assert_rows(project.db, "SELECT * FROM mturk_left_out", ("rejected assignments", 2))


def test_mturk_forms_and_numbered_columns(db):
    form = {
        "select": "cat",
        "slider": 3,
        "classifier": {"label": "dog"},
        "several": {"labels": ["a", "b"]},
        "radio": {"yes": False, "no": True},
    }
    table(
        db,
        "mturk",
        "HITId, WorkerId, AssignmentStatus, [Answer.taskAnswers],"
        "[Input.id1], [Input.id2], [Answer.label1], [Answer.label2]",
        ("H1", "W1", "Approved", [form], "i1", "i2", "x", "y"),
        ("H1", "W2", "Rejected", [form], "i1", "i2", "z", "z"),
    )
    db.executescript((RECIPES / "mturk.sql").read_text())
    assert_rows(
        db,
        "SELECT problem, label FROM mturk_form_votes",
        *[("select", "cat"), ("slider", 3), ("classifier", "dog")],
        *[("several", "a"), ("several", "b"), ("radio", "no")],
    )
    assert_rows(db, "SELECT * FROM mturk_numbered_votes", ("i1", "W1", "x"), ("i2", "W1", "y"))


def fit_forms(project, *hits, view="mturk_labels"):
    """Each HIT is a list of forms, one for each worker."""
    forms = [(h, w, "Approved", [form]) for h, hit in enumerate(hits) for w, form in enumerate(hit)]
    table(project.db, "mturk", "HITId, WorkerId, AssignmentStatus, [Answer.taskAnswers]", *forms)
    project.read("mturk")
    return records(project.db, "SELECT * FROM crowd_truth(?, 'by=problem, method=majority')", view)


@pytest.mark.parametrize("view", ["mturk_labels", "mturk_form_votes"])
def test_a_radio_group_is_one_problem(project, view):
    yes, no = ({"b1": {"yes": first}, "b2": {"no": not first}} for first in (True, False))
    result = fit_forms(project, [yes, yes, no], [no, no, yes], view=view)
    assert consensus(result) == {("b1+b2", 0): "yes", ("b1+b2", 1): "no"}
    assert set(votes(result).values()) == {3}


def test_two_radio_groups_and_a_checkbox(project):
    def form(pet, size, blurred):
        pets = {name: {"on": name == pet} for name in ("cat", "dog", "eel")}
        sizes = {f"s{n}": {name: name == size} for n, name in enumerate(["big", "small"])}
        return {**pets, **sizes, "blurred": blurred}

    pairs = [(pet, size) for pet in ("cat", "dog", "eel") for size in ("big", "small")]
    result = fit_forms(project, *[[form(*pair, w == 0) for w in range(3)] for pair in pairs])
    assert (
        list(zip(labels_of(result, "cat+dog+eel"), labels_of(result, "s0+s1"), strict=True))
        == pairs
    )
    assert labels_of(result, "blurred") == ["no"] * 6


def test_several_ticks_text_and_boxes(project):
    def form(n, *ticks):
        return {
            "pets": {"cat": "cat" in ticks, "dog": "dog" in ticks},
            "why": f"reason {n}",
            "photo": {"boundingBoxes": [{"label": "cat", "top": n}]},
        }

    both = [form(0, "cat", "dog"), form(1, "cat", "dog"), form(2, "cat")]
    result = fit_forms(project, both, [form(3), form(4), form(5, "dog")])
    assert labels_of(result, "pets/cat") == labels_of(result, "pets/dog") == ["yes", "no"]
    assert len(result) == 4
    dropped = [("free text answers in why", 6), ("region or span answers in photo", 6)]
    assert_rows(project.db, "SELECT * FROM mturk_left_out", *dropped)
