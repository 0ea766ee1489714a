"""Prodigy's recipe, on tables made to its documentation."""

import json

import pytest
from recipe_project import (
    assert_rows,
    consensus,
    labels_of,
    left_out,
    table,
    votes,
)


def fill(db, datasets, answers):
    """An answer is a dataset's number, from 1, an input hash and a task."""
    named = [(n, name, 0) for n, name in enumerate(datasets, 1)]
    table(db, "dataset", "id, name, session", *named, (0, "2024-05-01", 1))
    examples = [
        (n, item, n, json.dumps(task).encode()) for n, (_, item, task) in enumerate(answers)
    ]
    table(db, "example", "id, input_hash, task_hash, content", *examples)
    links = [(n, dataset) for n, answer in enumerate(answers) for dataset in (answer[0], 0)]
    table(db, "link", "example_id, dataset_id", *links)


def chosen(annotator, *accept, options=("cat", "dog")):
    options = [{"id": option} for option in options]
    return {"_annotator_id": annotator, "answer": "accept", "accept": accept, "options": options}


def test_prodigy(project):
    answers = [
        (1, -5, {"_annotator_id": "w1", "answer": "accept", "accept": ["cat"]}),
        (1, -5, {"_annotator_id": None, "_session_id": "s", "answer": "accept", "accept": ["cat"]}),
        (1, -5, {"_annotator_id": "w3", "answer": "ignore", "accept": ["dog"]}),
        (1, -5, {"_annotator_id": "w4", "answer": "reject", "accept": ["dog"], "label": "x"}),
        (1, 6, {"_annotator_id": "w1", "answer": "accept", "accept": []}),
        (2, 6, {"_annotator_id": "w1", "answer": "reject", "label": "SPAM"}),
        (2, 6, {"_annotator_id": "w2", "answer": "ignore", "label": "SPAM"}),
        (2, 7, {"_annotator_id": "w1", "answer": "accept", "spans": []}),
    ]
    db = project.db
    fill(db, ["pets", "mail"], answers)
    result, dropped = project.follow("prodigy")
    assert_rows(
        db,
        "SELECT problem, item, worker, label FROM prodigy_votes",
        ("pets", -5, "w1", "cat"),
        ("pets", -5, "s", "cat"),
        ("pets", 6, "w1", None),
        ("mail/SPAM", 6, "w1", "reject"),
    )
    assert consensus(result) == {("pets", -5): "cat", ("mail/SPAM", 6): "reject"}
    assert left_out(dropped) == {
        "ignored tasks in pets": 1,
        "ignored tasks in mail": 1,
        "rejected multiple-choice tasks in pets": 1,
        "tasks with neither options nor a label in mail": 1,
        "blank answers in pets": 1,
    }


@pytest.mark.parametrize("run", ["2024-05-0{}_09-30-00", "pets-2024-05-0{}_09-30-00"])
def test_a_restart_makes_no_second_person(project, run):
    fill(project.db, ["pets"], [(1, 5, chosen(run.format(day), "cat")) for day in (1, 2)])
    result, _ = project.follow("prodigy")
    assert votes(result) == {("pets", 5): 1}
    assert_rows(project.db, "SELECT DISTINCT worker FROM prodigy_votes", ("pets",))


@pytest.mark.parametrize("annotator", ["2024-05-0{n}_09-30-00", "{dataset}-w{n}", None])
def test_a_dataset_per_annotator_is_one_problem(project, annotator):
    datasets = ["a", "b", "c", "sizes"]

    def answer(n, item, label, **more):
        return (
            n,
            item,
            chosen(annotator and annotator.format(n=n, dataset=datasets[n - 1]), label, **more),
        )

    answers = [answer(1, 5, "cat"), answer(2, 5, "cat"), answer(2, 6, "dog"), answer(3, 6, "dog")]
    fill(project.db, datasets, [*answers, answer(4, 5, "big", options=["big", "small"])])
    result, _ = project.follow("prodigy")
    assert votes(result) == {("a+b+c", 5): 2, ("a+b+c", 6): 2, ("sizes", 5): 1}


def test_merged_datasets_keep_their_people(project):
    first, second = (chosen(f"2024-05-0{day}_09-30-00", "cat") for day in (1, 2))
    fill(
        project.db,
        ["a", "b", "all"],
        [(1, 5, first), (2, 5, second), (3, 5, first), (3, 5, second)],
    )
    result, _ = project.follow("prodigy")
    assert votes(result) == {("a+b", 5): 2, ("all", 5): 2}


def test_several_ticks(project):
    ticks = {5: [["cat", "dog"], ["cat", "dog"], ["cat"]], 6: [[], [], ["dog"]]}
    answers = [
        (1, item, chosen(f"w{n}", *given)) for item in ticks for n, given in enumerate(ticks[item])
    ]
    fill(project.db, ["pets"], answers)
    result, dropped = project.follow("prodigy")
    assert labels_of(result, "pets/cat") == labels_of(result, "pets/dog") == ["yes", "no"]
    assert not dropped
