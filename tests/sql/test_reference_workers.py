"""The option reference: workers who define the truth."""

import json
import random
import sqlite3

import pytest
from harness import make_labels, make_table, records, rows, value

PEOPLE = "reference=[ann, bo]"
# The models outvote the people on 1, the people tie on 3 and 4, and only ann sees 5.
SMALL = """1: ann=x bo=x m=y n=y o=y; 2: ann=y m=y n=x o=x; 3: ann=x bo=y m=z n=z o=z;
           4: ann=x bo=y m=y n=y o=y; 5: ann=z; 6: m=x n=x o=y"""


def people_and_models(db, labelled=150, items=600):
    """Three related poor models outvote a good one. Returns the true labels."""
    draw = random.Random(1)

    def answer(label, accuracy):
        return label if draw.random() < accuracy else 1 - label

    truth = {item: draw.randrange(2) for item in range(items)}
    votes = []
    for item, label in truth.items():
        shared = answer(label, 0.55)
        votes += [(item, f"poor{k}", answer(shared, 0.9)) for k in range(3)]
        votes.append((item, "good", answer(label, 0.92)))
        if item < labelled:
            votes += [(item, name, answer(label, 0.97)) for name in ("ann", "bo")]
    make_labels(db, votes)
    return truth


def truth_of(db, options, source="labels"):
    sql = "SELECT item, label, confidence, is_gold FROM crowd_truth(?, ?)"
    return {item: tuple(rest) for item, *rest in rows(db, sql, source, options)}


def workers_of(db, options):
    found = records(db, "SELECT * FROM crowd_workers('labels', ?)", options)
    return {row["worker"]: row for row in found}


def test_their_consensus_is_the_gold_and_the_others_only_break_ties(db):
    make_labels(db, SMALL)
    assert truth_of(db, f"method=majority, {PEOPLE}") == {
        1: ("x", 1, 1),
        2: ("y", 1, 1),
        3: ("x", 0.5, 0),
        4: ("y", 0.75, 0),
        5: ("z", 1, 1),
        6: ("x", pytest.approx(2 / 3), 0),
    }
    assert "tie on 2 items" in value(db, "SELECT notes FROM crowd_summary('labels', ?)", PEOPLE)
    sql = "SELECT item FROM crowd_review('labels', ?) WHERE reason = 'tie'"
    assert rows(db, sql, f"method=majority, {PEOPLE}") == [(3,)]


def test_no_method_overrules_them(db):
    people_and_models(db, 60, 120)
    db.execute("INSERT INTO labels VALUES (500, 'ann', 1), (501, 'ann', 0), (501, 'bo', 1)")
    sql = "SELECT item, min(label), max(label) FROM labels WHERE worker IN ('ann', 'bo') GROUP BY 1"
    for (method,) in rows(db, "SELECT method FROM crowd_methods"):
        options = f"method={method}, max_iter=10, {PEOPLE}"
        found = truth_of(db, options)
        for item, low, high in rows(db, sql):
            if low == high:
                assert found[item] == (low, 1, 1), method
            else:
                assert found[item][1] <= 0.75 + 1e-9 and not found[item][2], method
        for name in "workers", "votes", "review", "worker_pairs", "confusion", "posterior":
            assert rows(db, f"SELECT * FROM crowd_{name}('labels', ?)", options), method
        assert "<h2>Calibration" in value(db, "SELECT crowd_report('labels', ?)", options), method


@pytest.mark.parametrize("method", ["auto", "majority", "dawid_skene"])
def test_a_tie_among_many_classes_leaves_nothing_to_a_third(db, method):
    votes = [(item, worker, item) for item in range(40) for worker in ("ann", "m", "n", "o")]
    make_labels(db, [*votes, (7, "bo", 8), (9, "bo", 9)])
    db.execute("UPDATE labels SET label = 3 WHERE item = 7 AND worker IN ('m', 'n', 'o')")
    sql = """SELECT label, probability FROM crowd_posterior('labels', ?)
             WHERE item = 7 AND probability > 0"""
    found = dict(rows(db, sql, f"method={method}, {PEOPLE}"))
    assert set(found) == {7, 8} and sum(found.values()) == pytest.approx(1)


def test_the_other_items_gain_what_the_same_gold_would_give(db):
    truth = people_and_models(db)
    db.execute("CREATE VIEW models AS SELECT * FROM labels WHERE worker NOT IN ('ann', 'bo')")
    db.execute("""CREATE VIEW gold AS SELECT item, min(label) AS label FROM labels
                  WHERE worker IN ('ann', 'bo') GROUP BY item HAVING min(label) = max(label)""")
    found, expected = truth_of(db, PEOPLE), truth_of(db, "gold=gold", "models")
    assert all(found[item] == expected[item] for item in range(150, 600))
    assert sum(found[item][0] == truth[item] for item in range(150, 600)) > 0.85 * 450

    scores = "SELECT method, gold_items, accuracy, log_loss FROM crowd_evaluate(?, ?)"
    assert rows(db, scores, "labels", PEOPLE) == rows(db, scores, "models", "gold=gold")


@pytest.mark.parametrize("use", ["pin", "score"])
def test_no_score_sees_their_votes(db, use):
    # The people are three to one, and nothing but their votes could predict their answer.
    draw = random.Random(2)
    votes = []
    for item in range(300):
        label = draw.randrange(2)
        votes += [(item, name, label) for name in ("ann", "bo", "cy")]
        votes.append((item, "guesser", draw.randrange(2)))
    make_labels(db, [*votes, (999, "ann", 1)])
    options = f"reference=[ann, bo, cy], gold_use={use}"
    scores = rows(db, "SELECT gold_items, accuracy FROM crowd_evaluate('labels', ?)", options)
    assert all(items == 300 and accuracy < 0.62 for items, accuracy in scores)
    sql = "SELECT sum(accuracy * gold_items) / 300 FROM crowd_calibration('labels', ?)"
    assert value(db, sql, options) < 0.62
    page = value(db, "SELECT crowd_report('labels', ?)", options)
    assert float(page.split("<dt>Right on gold</dt><dd>")[1].split("%")[0]) < 62


def test_the_others_are_judged_by_them_and_they_by_one_another(db):
    people_and_models(db)
    found = workers_of(db, PEOPLE)
    assert found["good"]["accuracy"] > 0.85 and found["good"]["flag"] == "ok"
    for name in "poor0", "poor1", "poor2":
        assert found[name]["accuracy"] == pytest.approx(found[name]["gold_accuracy"], abs=0.03)
        assert found[name]["votes"] == 600
    alike = value(
        db,
        """SELECT avg(a.label = b.label) FROM labels a JOIN labels b USING (item)
           WHERE a.worker = 'ann' AND b.worker = 'bo'""",
    )
    ann = found["ann"]
    assert alike < 1 and (ann["gold_votes"], ann["gold_accuracy"]) == (150, pytest.approx(alike))
    assert alike <= ann["accuracy"] < 1 and (ann["flag"], ann["weight"]) == ("ok", None)
    sql = """SELECT sum(count) FROM worker_confusion('labels', ?)
             WHERE worker = 'ann' AND true_label = given_label"""
    assert value(db, sql, PEOPLE) == pytest.approx(150 * alike)


def test_nothing_vouches_for_a_single_reference_worker(db):
    people_and_models(db)
    ann = workers_of(db, "reference=ann")["ann"]
    assert (ann["votes"], ann["accuracy"], ann["gold_votes"], ann["flag"]) == (150, None, 0, "new")
    sql = "SELECT DISTINCT worker FROM crowd_votes('labels', 'reference=ann') WHERE evidence ISNULL"
    assert rows(db, sql) == [("ann",)]


def test_explicit_gold_wins_and_judges_them_too(db):
    make_labels(db, SMALL)
    make_table(db, "gold", "item, label", [(1, "y"), (3, "z"), (5, "z")])
    found = truth_of(db, f"gold=gold, {PEOPLE}")
    assert [found[item] for item in (1, 2, 3)] == [("y", 1, 1), ("y", 1, 1), ("z", 1, 1)]
    ann = workers_of(db, f"gold=gold, {PEOPLE}")["ann"]
    assert (ann["gold_votes"], ann["gold_accuracy"]) == (4, 0.25)


def test_with_gold_use_score_the_others_label_alone(db):
    make_labels(db, SMALL)
    options = f"method=majority, gold_use=score, {PEOPLE}"
    found = truth_of(db, options)
    assert "".join(label for label, _, _ in found.values()) == "yxzyzx"
    assert not any(is_gold for _, _, is_gold in found.values())
    assert workers_of(db, options)["m"]["gold_accuracy"] == 0.5


def test_everyone_may_be_the_reference(db):
    make_labels(db, "1: ann=x bo=x; 2: ann=x bo=y")
    assert truth_of(db, PEOPLE) == {1: ("x", 1, 1), 2: ("x", 0.5, 0)}
    assert workers_of(db, PEOPLE)["bo"]["gold_accuracy"] == 0.5
    assert value(db, "SELECT max(gold_items) FROM crowd_evaluate('labels', ?)", PEOPLE) == 0
    assert value(db, "SELECT crowd_report('labels', ?)", PEOPLE).endswith("</html>\n")


def test_the_cache_tells_references_apart(db):
    make_labels(db, "1: ann=x bo=y cy=z dee=z")
    labels = [
        truth_of(db, f"method=majority, reference=[{pair}]")[1] for pair in ("ann, bo", "bo, cy")
    ]
    assert labels == [("x", 0.5, 0), ("z", 0.625, 0)]


def test_an_unknown_name_is_an_error(db):
    make_labels(db, SMALL)
    message = "names the worker 'bob', who has no vote; correct the name.*'ann', 'bo'"
    for sql in (
        "SELECT * FROM crowd_truth('labels', ?)",
        "SELECT crowd_truth(item, worker, label, ?) FROM labels",
    ):
        with pytest.raises(sqlite3.Error, match=message):
            rows(db, sql, "reference=[ann, bob]")
    sql = "SELECT problem, severity, example FROM crowd_check('labels', 'reference=[ann, bob]')"
    assert rows(db, sql) == [("unknown_reference", "error", "'bob'")]
    with pytest.raises(sqlite3.Error, match="empty list"):
        truth_of(db, "reference=[]")


def test_names_follow_the_rules_for_workers(db):
    make_labels(db, "1: Ann=x m=y n=y; 2: 7=x m=y n=y")
    with pytest.raises(sqlite3.Error, match="worker_case=fold"):
        truth_of(db, "reference=ann")
    assert truth_of(db, "reference=[ann, 7], worker_case=fold") == {1: ("x", 1, 1), 2: ("x", 1, 1)}


def test_groups_wide_sheets_and_aggregates(db):
    content = [("a", 1, "x", "y", "y"), ("b", 1, None, "y", "y")]
    make_table(db, "sheet", "part, item, ann, m, n", content)
    options = "layout=wide, workers=[ann, m, n], by=part, reference=ann"
    sql = "SELECT group_key, label, is_gold FROM crowd_truth('sheet', ?)"
    assert rows(db, sql, options) == [("a", "x", 1), ("b", "y", 0)]
    sql = "SELECT group_key FROM crowd_check('sheet', ?) WHERE problem = 'reference_absent'"
    assert rows(db, sql, options) == [("b",)]

    make_labels(db, SMALL)
    found = json.loads(value(db, "SELECT crowd_truth(item, worker, label, ?) FROM labels", PEOPLE))
    expected = truth_of(db, PEOPLE)
    assert {row["item"]: row["label"] for row in found} == {k: v[0] for k, v in expected.items()}


@pytest.mark.parametrize("method", ["auto", "dawid_skene", "majority"])
def test_a_stored_model_follows_them(db, method):
    make_labels(db, [])
    options = f"method={method}, {PEOPLE}"
    db.execute(f"CREATE VIRTUAL TABLE m USING crowd_model(source=labels, {options})")
    people_and_models(db)
    db.execute("INSERT INTO m(command) VALUES ('update')")
    assert rows(db, "SELECT * FROM crowd_workers('m')") == rows(
        db, "SELECT * FROM crowd_workers('labels', ?)", options
    )
    other = 1 - value(db, "SELECT label FROM m WHERE item = 400")
    db.execute("INSERT INTO labels VALUES (400, 'ann', ?), (-1, 'bo', 1)", (other,))
    assert value(db, "SELECT crowd_stale('m')") == 1
    db.execute("INSERT INTO m(command) VALUES ('update')")
    assert value(db, "SELECT crowd_stale('m')") == 0
    sql = "SELECT label, is_gold FROM m WHERE item IN (-1, 400) ORDER BY item"
    assert rows(db, sql) == [(1, 1), (other, 1)]
    assert value(db, "SELECT count(reason) FROM crowd_review('m')") > 400

    # They also define the truth of another table, in which they need not have voted.
    make_labels(db, "1: good=1 poor0=1 ann=0; 2: good=1 poor0=1", "later")
    found = truth_of(db, "model=m", "later")
    assert found[1] == (0, 1, 1) and (found[2][0], found[2][2]) == (1, 0)
