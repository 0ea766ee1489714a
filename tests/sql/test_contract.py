"""What every method promises in SQL. tests/contract holds the promises that need no rows."""

import pytest
from harness import connect, make_labels, make_table, records, rows, value

METHODS = [method for (method,) in rows(connect(), "SELECT method FROM crowd_methods")]
pytestmark = pytest.mark.parametrize("method", METHODS)

# Two classes and some gold suit every method. Some workers answer twice.
VOTES = """SELECT item, worker, label, iif(item <= 15, truth, NULL) AS known
           FROM crowd_simulate('items=60, workers=7, classes=2, votes_per_item=4')
           UNION ALL SELECT item, worker, label, NULL
           FROM crowd_simulate('items=20, workers=7, classes=2, votes_per_item=2, seed=1')"""


@pytest.mark.parametrize("repeats", ["most_frequent", "all"])
def test_row_order_threads_and_types_do_not_matter(method, repeats):
    answers = []
    for threads, order, kind in (1, "item", "INTEGER"), (3, "worker DESC, label", "TEXT"):
        db = connect()
        columns = ", ".join(f"{name} {kind}" for name in ("item", "worker", "label", "known"))
        make_table(db, "labels", columns, rows(db, f"SELECT * FROM ({VOTES}) ORDER BY {order}"))
        options = f"method={method}, gold_column=known, repeats={repeats}, threads={threads}"
        answers.append(
            rows(
                db,
                "SELECT item + 0, label + 0, probability FROM crowd_posterior('labels', ?)",
                options,
            )
        )
    assert len(answers[0]) == 120 and answers[0] == answers[1]


def test_the_relations_agree_with_one_another(db, method):
    db.execute(f"CREATE TABLE labels AS {VOTES}")
    options = f"method={method}, gold_column=known, repeats=all"
    for name in (
        "crowd_truth",
        "crowd_posterior",
        "worker_confusion",
        "crowd_classes",
        "crowd_summary",
    ):
        db.execute(f"CREATE TABLE {name}_rows AS SELECT * FROM {name}('labels', ?)", (options,))

    def worst(query):
        return value(db, f"WITH gaps(gap) AS ({query}) SELECT max(abs(gap)) FROM gaps")

    assert worst("SELECT sum(probability) - 1 FROM crowd_posterior_rows GROUP BY item") < 1e-9
    assert (
        worst("SELECT sum(probability) - 1 FROM worker_confusion_rows GROUP BY worker, true_label")
        < 1e-9
    )
    assert worst("SELECT sum(prior) - 1 FROM crowd_classes_rows") < 1e-9
    assert (
        worst(
            "SELECT confidence - probability "
            "FROM crowd_truth_rows JOIN crowd_posterior_rows USING (item, label)"
        )
        == 0
    )
    assert worst("SELECT t.label <> known FROM crowd_truth_rows t JOIN labels USING (item)") == 0
    expected_counts = """SELECT count - (
        SELECT total(probability) FROM labels l JOIN crowd_posterior_rows p USING (item)
        WHERE (l.worker, p.label, l.label) = (c.worker, c.true_label, c.given_label))
      FROM worker_confusion_rows c"""
    assert worst(expected_counts) < 1e-9

    in_force = value(db, "SELECT options FROM crowd_summary_rows")
    assert rows(db, "SELECT * FROM crowd_truth('labels', ?)", in_force) == rows(
        db, "SELECT * FROM crowd_truth_rows"
    )


def test_empty_and_one_class_sources(db, method):
    make_labels(db, [])
    for name in (
        "crowd_truth",
        "crowd_posterior",
        "worker_confusion",
        "crowd_workers",
        "crowd_classes",
    ):
        assert rows(db, f"SELECT * FROM {name}('labels', ?)", method) == []
    (summary,) = records(db, "SELECT * FROM crowd_summary('labels', ?)", method)
    assert (summary["method"], summary["votes"]) == (method, 0)

    make_table(
        db,
        "labels",
        "item, worker, label, known",
        [(1, "a", 5, 5), (1, "b", 5, None), (2, "a", 5, None)],
    )
    options = f"method={method}, gold_column=known"
    assert (
        rows(db, "SELECT label, confidence FROM crowd_truth('labels', ?)", options) == [(5, 1)] * 2
    )
    assert rows(db, "SELECT probability, count FROM worker_confusion('labels', ?)", options) == [
        (1, 2),
        (1, 1),
    ]
