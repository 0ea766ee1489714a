"""The options model and history, which carry what one fit has learned to other votes."""

import sqlite3

import pytest
from harness import make_labels, make_table, rows, value
from stored import METHODS, agreement, command, create, labels_of, relation, simulate, simulate_for

# The share of its own items that a model may label otherwise than its fit did.
TOLERANCE = {"gibbs_crowdsvm": 0.05, "minimax_entropy": 0.02, "ordinal_minimax_entropy": 0.02}
WITH_HISTORY = {
    "auto",
    "dawid_skene",
    "dawid_skene_prior",
    "crowdsvm",
    "gibbs_crowdsvm",
    "online_crowdsvm",
    "spectral",
    "spectral_em",
    "mlmm",
}
HISTORY_COLUMNS = "worker, true_label, given_label, count"


def labelled(db, source, options):
    return labels_of(db, "crowd_truth(?, ?)", source, options)


def refused(db, source, options, message):
    with pytest.raises(sqlite3.OperationalError, match=message):
        labelled(db, source, options)


def record(worker, right, wrong, classes="xy"):
    return [(worker, t, g, right if t == g else wrong) for t in classes for g in classes]


@pytest.mark.parametrize("method", METHODS)
def test_a_model_labels_its_own_source_and_each_part_of_it_as_its_fit_did(db, method):
    create(db, simulate_for(db, method))
    again = labelled(db, "labels", "model=m")
    assert agreement(again, labels_of(db, "m")) >= 1 - TOLERANCE.get(method, 0)

    # One item has only some of the workers and classes, and here other types.
    db.execute("CREATE TABLE one(task TEXT, rater TEXT, answer TEXT)")
    for item in 1, 2, 3, 4, 6, 7, 8, 9:
        db.execute("DELETE FROM one")
        db.execute("INSERT INTO one SELECT * FROM labels WHERE item = ?", [item])
        whole = "SELECT label, probability FROM crowd_posterior('labels', 'model=m') WHERE item = ?"
        assert dict(
            rows(db, "SELECT label, probability FROM crowd_posterior('one', 'model=m')")
        ) == pytest.approx({str(label): p for label, p in rows(db, whole, item)}, abs=1e-3)

    db.execute("CREATE VIEW strangers AS SELECT item, -1 - worker AS worker, label FROM labels")
    assert agreement(labelled(db, "strangers", "model=m"), labels_of(db, "truth")) > 0.7


def test_a_model_applies_bayes_rule_with_its_stored_matrices(db):
    simulate(db)
    create(db, "method=dawid_skene_prior")
    make_labels(db, "1: 3=1 4=2 5=1", name="fresh")
    odds = {}
    for truth, probability in rows(
        db,
        """SELECT true_label, probability FROM worker_confusion('m') c
           JOIN fresh f ON c.worker = f.worker AND given_label = f.label""",
    ):
        odds[truth] = odds.get(truth, 1) * probability
    found = dict(rows(db, "SELECT label, probability FROM crowd_posterior('fresh', 'model=m')"))
    assert found == pytest.approx({k: p / sum(odds.values()) for k, p in odds.items()})


def test_a_model_lends_its_ways_of_reading_and_its_gold_only_to_its_own_source(db):
    votes = [("p", 1, "a", "Yes"), ("p", 1, "b", "yes"), ("p", 2, "a", "no"), ("q", 2, "a", "NA")]
    make_table(db, "labels", "project, doc, who, says", [*votes, ("q", 3, "a", "no")])
    make_table(db, "checked", "item, label", [(1, "no")])
    create(
        db,
        "item=doc, worker=who, label=says, by=project, case=fold, missing=NA, "
        "gold=checked, method=majority",
    )
    assert relation(db, "crowd_truth", "labels", "model=m") == rows(db, "SELECT * FROM m")
    in_force = value(db, "SELECT options FROM crowd_summary('labels', 'model=m') LIMIT 1")
    assert relation(db, "crowd_truth", "labels", in_force) == rows(db, "SELECT * FROM m")
    make_table(db, "fresh", "project, item, who, says", votes)
    assert labelled(db, "fresh", "model=m")[1] == "yes"
    db.execute("UPDATE fresh SET project = 'r' WHERE item = 1")
    refused(db, "fresh", "model=m", "where project is 'r', the model 'm' has no fit")
    db.execute("ALTER TABLE fresh DROP project")
    refused(db, "fresh", "model=m", "by=COLUMN")


def test_what_a_model_cannot_label_is_refused_or_reported(db):
    make_labels(db, "1: ann=x bob=x; 2: ann=y bob=y; 3: ann=y bob=x")
    create(db, "method=dawid_skene")
    make_labels(db, "1: ann=x cy=z; 2: cy=y", name="fresh")
    refused(db, "fresh", "model=m", r"has no class 'z'.*missing=\['z'\]")
    assert ("unknown_class",) in rows(db, "SELECT problem FROM crowd_check('fresh', 'model=m')")
    assert labelled(db, "fresh", "model=m, missing=[z]") == {1: "x", 2: "y"}
    notes = value(db, "SELECT notes FROM crowd_summary('fresh', 'model=m, missing=[z]')")
    assert "without a fit" in notes and "unseen_worker (1)" in notes
    make_labels(db, "1: Ann=X", name="fresh")
    refused(db, "fresh", "model=m", "'X' and the model 'm' has 'x'; pass case=fold")
    refused(db, "fresh", "model=m, case=fold", "worker_case=fold")
    assert labelled(db, "fresh", "model=m, case=fold, worker_case=fold") == {1: "X"}
    refused(db, "labels", "model=m, method=glad", "option method would change the fit")
    refused(db, "labels", "model=m, smoothing=9", "option smoothing would change the fit")
    refused(db, "labels", "model=m, history=m", "keep one")
    refused(db, "labels", "model=labels", "must name a stored model")
    with pytest.raises(sqlite3.OperationalError, match="may have seen"):
        relation(db, "crowd_evaluate", "labels", "model=m")


def test_a_model_can_store_what_another_labels(db):
    simulate(db)
    create(db)
    db.execute("CREATE TABLE fresh AS SELECT * FROM labels WHERE item < 20")
    create(db, "model=m", name="applied", source="fresh")
    assert rows(db, "SELECT * FROM applied") == relation(db, "crowd_truth", "fresh", "model=m")
    assert relation(db, "crowd_votes", "applied") == relation(db, "crowd_votes", "fresh", "model=m")
    db.execute("DELETE FROM labels WHERE item > 100")
    assert value(db, "SELECT crowd_stale('applied')") == 0
    command(db, "refresh")
    assert value(db, "SELECT crowd_stale('applied')") == 1
    command(db, "update", "applied")
    assert labels_of(db, "applied") == labelled(db, "fresh", "model=m")
    db.execute("DROP TABLE m")
    assert len(relation(db, "crowd_workers", "applied")) == 12


@pytest.mark.parametrize("method", METHODS)
def test_history_outweighs_a_majority_or_is_refused(db, method):
    make_labels(db, "1: a=x b=x expert=y; 2: a=y b=y expert=x")
    doubtful = record("a", 50, 50) + record("b", 50, 50)
    make_table(db, "past", HISTORY_COLUMNS, doubtful + record("expert", 99, 1))
    make_table(db, "inverted", HISTORY_COLUMNS, doubtful + record("expert", 1, 99))
    if method in WITH_HISTORY:
        assert labelled(db, "labels", f"method={method}, history=past") == {1: "y", 2: "x"}
        assert labelled(db, "labels", f"method={method}, history=inverted") == {1: "x", 2: "y"}
    else:
        refused(db, "labels", f"method={method}, history=past", "cannot use history; these can")


@pytest.mark.parametrize("method", sorted(WITH_HISTORY))
def test_history_from_a_model_helps_small_batches(db, method):
    simulate(db, "items=900, workers=20, classes=3, votes_per_item=4, spammers=8, seed=4")
    db.executescript(
        """CREATE VIEW earlier AS SELECT * FROM labels WHERE item > 300;
           CREATE VIEW batches AS SELECT *, item % 60 AS batch FROM labels WHERE item <= 300"""
    )
    create(db, "method=dawid_skene", source="earlier")
    db.execute("CREATE TABLE past AS SELECT * FROM worker_confusion('m') ORDER BY random()")
    options = f"method={method}, by=batch"
    informed = relation(db, "crowd_truth", "batches", f"{options}, history=m")
    assert informed == relation(db, "crowd_truth", "batches", f"{options}, history=past")
    truth = labels_of(db, "truth WHERE item <= 300")
    with_history = agreement({row[0]: row[1] for row in informed}, truth)
    assert with_history > agreement(labelled(db, "batches", options), truth) + 0.05


def test_history_adds_to_the_counts_of_dawid_skene(db):
    make_labels(db, "1: a=x b=x; 2: a=x b=y; 3: a=y b=y")
    make_table(db, "checked", "item, label", [(1, "x"), (2, "y"), (3, "y")])
    make_table(
        db, "past", HISTORY_COLUMNS, [("a", "y", "y", 2), (" a", "y", "y", "3"), ("z", "x", "w", 9)]
    )
    options = "dawid_skene, smoothing=1, gold=checked, history=past"
    cell = """SELECT probability, count FROM worker_confusion('labels', ?)
              WHERE worker = 'a' AND true_label = 'y' AND given_label = 'y'"""
    assert rows(db, cell, options) == [(pytest.approx((1 + 5 + 1) / (2 + 5 + 2)), 1)]


def test_history_brings_its_classes_and_follows_its_groups(db):
    make_table(
        db, "labels", "item, worker, label, project", [(1, "a", "y", "p"), (2, "a", "y", "q")]
    )
    make_table(
        db,
        "past",
        f"{HISTORY_COLUMNS}, group_key",
        [(*row, "p") for row in record("a", 1, 99)] + [(*row, "q") for row in record("a", 999, 1)],
    )
    options = "method=dawid_skene_prior, history=past"
    assert labelled(db, "labels", f"{options}, by=project") == {1: "x", 2: "y"}
    assert labelled(db, "labels", options) == {1: "y", 2: "y"}
    assert labelled(db, "labels", f"{options}, by=project, classes=[y]") == {1: "y", 2: "y"}

    create(db, f"{options}, by=project")
    assert labels_of(db, "m") == {1: "x", 2: "y"}
    db.execute("UPDATE past SET count = 100 - count WHERE group_key = 'p'")
    assert value(db, "SELECT crowd_stale('m')") == 1
    command(db, "update")
    assert labels_of(db, "m") == {1: "y", 2: "y"}


def test_evaluation_uses_the_history(db):
    make_labels(db, "1: a=x b=x expert=y; 2: a=y b=y expert=x")
    make_table(db, "checked", "item, label", [(1, "y"), (2, "x")])
    make_table(
        db, "past", HISTORY_COLUMNS, record("a", 5, 5) + record("b", 5, 5) + record("expert", 99, 1)
    )
    options = "dawid_skene, gold=checked, gold_use=score, history=past"
    scores = dict(rows(db, "SELECT method, accuracy FROM crowd_evaluate('labels', ?)", options))
    assert (scores["dawid_skene"], scores["majority"]) == (1, 0)
    assert value(db, "SELECT min(accuracy) FROM crowd_calibration('labels', ?)", options) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([("a", "x", "x", -1)], "count of -1"),
        ([("a", "x", "x", "many")], "count of 'many'"),
        ([("a", "x", "x", None)], "count of NULL"),
        ([("a", None, "x", 1)], "lacks its true_label"),
        ([("a", "cat", "dog", 1)], "no class in common"),
        ([("a", "X", "y", 1)], "case=fold"),
    ],
)
def test_a_bad_history_is_refused(db, content, message):
    make_labels(db, "1: a=x b=y")
    make_table(db, "past", HISTORY_COLUMNS, content)
    refused(db, "labels", "history=past", message)
    assert rows(db, "SELECT 1 FROM crowd_check('labels', 'history=past') WHERE severity = 'error'")
    refused(db, "labels", "history=labels", "has no column true_label")


def test_a_history_of_other_workers_is_reported(db):
    make_labels(db, "1: a=x b=y")
    make_table(db, "past", HISTORY_COLUMNS, record("z", 9, 1))
    notes = value(db, "SELECT notes FROM crowd_summary('labels', 'history=past')")
    assert "history_unmatched" in notes
