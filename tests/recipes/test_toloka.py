"""Toloka's recipe, on files made to its documentation."""

import pytest
from harness import rows
from recipe_project import assert_rows, table


def test_toloka(project):
    lines = [
        "INPUT:image,OUTPUT:result,GOLDEN:result,HINT:text,"
        "ASSIGNMENT:task_id,ASSIGNMENT:worker_id,ASSIGNMENT:status",
        "1.png,cat,,,t1,w1,APPROVED",
        "2.png,cat,dog,,t2,w2,SUBMITTED",
        ",,,,,,",
        "1.png,dog,,,t1,w3,REJECTED",
        "1.png,dog,,,t1,w4,EXPIRED",
    ]
    project.write("assignments.tsv", "\n".join(lines).replace(",", "\t") + "\n")
    (result,) = project.follow("toloka")
    assert [(r["item"], r["label"], r["votes"], r["is_gold"]) for r in result] == [
        ("t1", "cat", 1, 0),
        ("t2", "dog", 1, 1),
    ]
    columns = [
        name for (name,) in rows(project.db, "SELECT name FROM pragma_table_info('toloka_votes')")
    ]
    assert columns == ["item", "worker", *lines[0].split(",")]
    dropped = [(f"answers in {status} assignments", 1) for status in ("rejected", "expired")]
    assert_rows(project.db, "SELECT * FROM toloka_left_out", *dropped)


def write_without_task_ids(project, inputs):
    """Two tasks, which differ only in their last input. The file has no status either."""
    header = [
        *(f"INPUT:f{n}" for n in range(inputs)),
        "OUTPUT:result",
        "GOLDEN:result",
        "ASSIGNMENT:worker_id",
    ]
    answers = [("x", "cat", "w1"), ("y", "dog", "w1"), ("x", "cat", "w2"), ("x", "dog", "w3")]
    lines = [["same"] * (inputs - 1) + [last, label, "", who] for last, label, who in answers]
    project.write("assignments.tsv", "".join("\t".join(line) + "\n" for line in [header, *lines]))


@pytest.mark.parametrize("inputs", range(1, 7))
def test_the_inputs_identify_a_task(project, inputs):
    write_without_task_ids(project, inputs)
    (result,) = project.follow("toloka")
    assert [(r["item"], r["label"], r["votes"]) for r in result] == [(1, "cat", 3), (2, "dog", 1)]
    assert_rows(project.db, "SELECT * FROM toloka_left_out")


def test_too_many_inputs_are_reported(project):
    write_without_task_ids(project, 7)
    assert project.follow("toloka") == [[]]
    assert_rows(
        project.db,
        "SELECT * FROM toloka_left_out",
        ("answers with no task: export the task ids too", 4),
    )


def test_the_results_may_be_a_view(project):
    columns = "[INPUT:text], [OUTPUT:result], [ASSIGNMENT:task_id], [ASSIGNMENT:worker_id]"
    table(project.db, "batch", columns, (None, "cat", "t1", "w1"))
    project.db.execute("CREATE VIEW toloka AS SELECT * FROM batch UNION ALL SELECT * FROM batch")
    project.read("toloka")
    assert_rows(project.db, "SELECT item, worker FROM toloka_votes", *[("t1", "w1")] * 2)
