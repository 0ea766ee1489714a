"""Worker flags, crowd_worker_pairs, crowd_votes, crowd_review and crowd_report."""

import math
import sqlite3

import pytest
from harness import load_public, make_labels, make_table, records, rows, value

RELATIONS = ["crowd_votes", "crowd_review", "crowd_worker_pairs"]


def simulate(db, design):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate(?)", (design,))


def test_one_right_vote_ranks_below_ninety_of_a_hundred(db):
    votes = [(item, worker, item % 2) for item in range(100) for worker in "ab"]
    votes += [(item, "steady", (item + (item < 10)) % 2) for item in range(100)]
    make_labels(db, [*votes, (50, "lucky", 0)])
    found = {row["worker"]: row for row in records(db, "SELECT * FROM crowd_workers('labels')")}
    assert found["steady"]["accuracy"] == pytest.approx(0.9, abs=0.02)
    assert found["steady"]["accuracy_low"] > found["lucky"]["accuracy_low"]
    assert (found["steady"]["flag"], found["lucky"]["flag"]) == ("ok", "new")


def test_gold_exposes_a_majority_that_is_always_wrong(db):
    make_labels(db, [(i, w, (i + (w != "a")) % 2) for i in range(60) for w in "abc"])
    make_table(db, "gold", "item, label", [(i, i % 2) for i in range(40)])
    assert rows(db, "SELECT flag FROM crowd_workers('labels', 'dawid_skene')")[0] == ("inverted",)
    assert rows(
        db, "SELECT flag FROM crowd_workers('labels', 'method=dawid_skene, gold=gold')"
    ) == [
        ("ok",),
        ("inverted",),
        ("inverted",),
    ]


def test_two_raters(db):
    make_labels(db, "1: a=x b=x; 2: a=x b=y; 3: a=y b=y; 4: a=y b=y; 5: c=x")
    assert rows(db, "SELECT * FROM crowd_worker_pairs('labels')") == [
        ("a", "b", 4, 0.75, 0.5, None, "ok", None)
    ]
    assert rows(db, "SELECT * FROM crowd_worker_pairs('labels', 'min_shared=5')") == []


def test_a_repeated_answer_counts_once_in_a_pair(db):
    make_labels(db, "1: a=x a=x a=y b=x; 2: a=x b=x")
    sql = "SELECT shared, agreement, kappa FROM crowd_worker_pairs('labels', 'repeats=all')"
    assert rows(db, sql) == [(2, 1.0, None)]


def test_too_many_pairs_are_refused(db):
    make_labels(db, [(1, worker, worker % 2) for worker in range(2000)])
    with pytest.raises(sqlite3.Error, match="min_shared.*max_memory"):
        rows(db, "SELECT * FROM crowd_worker_pairs('labels', 'method=majority, max_memory=10MB')")


def clones(db):
    return rows(
        db, "SELECT worker_a, worker_b FROM crowd_worker_pairs('labels') WHERE flag = 'clone'"
    )


def test_simulated_clones(db):
    simulate(db, "items=400, workers=8, votes_per_item=8, clones=3")
    last = value(db, "SELECT max(worker) FROM labels")
    assert clones(db) == [(last - 2, last - 1), (last - 2, last), (last - 1, last)]


def test_the_two_trios_of_llm_judges_are_the_clones(db):
    load_public(db, "llmjudge")
    assert clones(db) == [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)]


def test_evidence_adds_up_to_the_log_odds(db):
    simulate(db, "items=60")
    options = "dawid_skene_prior"  # Its classes are equally likely beforehand.
    found = rows(
        db,
        """SELECT sum(evidence), t.confidence / p.probability, min(v.consensus = t.label)
           FROM crowd_votes('labels', ?1) v JOIN crowd_truth('labels', ?1) t USING (item)
           JOIN crowd_posterior('labels', ?1) p ON p.item = t.item AND p.label = t.runner_up
           GROUP BY t.item""",
        options,
    )
    assert len(found) == 60
    for evidence, odds, same_label in found:
        assert same_label and evidence == pytest.approx(math.log(odds), abs=1e-6)


def test_evidence_explains_an_overruled_majority(db):
    simulate(db, "items=600, workers=6, votes_per_item=6, spammers=3")
    found = rows(
        db,
        """SELECT sum(evidence) FROM crowd_review('labels') JOIN crowd_votes('labels') USING (item)
           WHERE reason = 'overruled_majority' AND confidence > 0.7 GROUP BY item""",
    )
    assert len(found) > 10 and all(total > 0 for (total,) in found)


def test_every_method_fills_every_relation(db):
    simulate(db, "items=40, workers=5, classes=2, votes_per_item=4")
    make_table(
        db, "gold", "item, label", rows(db, "SELECT DISTINCT item, truth FROM labels LIMIT 9")
    )
    votes = sorted(rows(db, "SELECT item, worker, label FROM labels"))
    for (method,) in rows(db, "SELECT method FROM crowd_methods"):
        options = f"method={method}, gold=gold, max_iter=10"
        found = rows(db, "SELECT * FROM crowd_votes('labels', ?)", options)
        assert [row[:3] for row in found] == votes
        assert all(math.isfinite(row[4]) for row in found), method
        assert value(db, "SELECT count(reason) FROM crowd_review('labels', ?)", options) == 31
        assert value(db, "SELECT count(*) FROM crowd_worker_pairs('labels', ?)", options) == 10
        assert "<h2>Calibration" in value(db, "SELECT crowd_report('labels', ?)", options), method


def test_review_reasons(db):
    votes = [(i, w, i % 2) for i in range(100) for w in ("a", "b", "c")]
    votes += [(i, f"poor{k}", (i // 2 + i // 4 * k) % 2) for i in range(100) for k in range(3)]
    votes += [("overruled", "a", 1), ("overruled", "poor0", 0), ("overruled", "poor1", 0)]
    votes += [("lone", "a", 1), ("blank", "a", None)]
    votes += [("weak", worker, 1) for worker in ("poor0", "poor1", "poor2", "stranger")]
    make_labels(db, votes)
    queue = records(db, "SELECT * FROM crowd_review('labels', 'dawid_skene')")
    assert [row["rank"] for row in queue] == list(range(1, 105))
    assert (queue[0]["item"], queue[0]["label"], queue[0]["confidence"]) == ("blank", None, None)
    assert {row["item"]: row["reason"] for row in queue if isinstance(row["item"], str)} == {
        "blank": "few_votes",
        "weak": "weak_voters",
        "overruled": "overruled_majority",
        "lone": "few_votes",
    }
    asked = {row["item"]: row["ask_worker"] for row in queue}
    assert asked["lone"] in ("b", "c")
    assert asked[0] is None


def test_the_queue_of_auto_follows_its_confidence(db):
    simulate(db, "items=300")
    queue = [
        confidence for (confidence,) in rows(db, "SELECT confidence FROM crowd_review('labels')")
    ]
    assert queue == pytest.approx(sorted(queue), abs=1e-8)


def test_the_queue_finds_more_errors_than_vote_shares_do(db):
    simulate(db, "items=3000, spammers=4")
    wrong = """SELECT sum(label <> truth) FROM (
                 SELECT * FROM crowd_review('labels', 'majority') ORDER BY {} LIMIT 300)
               JOIN (SELECT DISTINCT item, truth FROM labels) USING (item)"""
    assert value(db, wrong.format("rank")) > 1.3 * value(db, wrong.format("confidence, item"))


def test_a_tie_comes_first(db):
    make_labels(db, "1: a=x b=x; 2: a=x b=y; 3: a=y b=y")
    assert rows(db, "SELECT item, reason FROM crowd_review('labels', 'majority')")[0] == (2, "tie")


def test_votes_without_a_worker_are_never_asked_for(db):
    votes = [(i, w, (i + (w == "a" and i < 9)) % 2) for i in range(60) for w in (None, "a", "b")]
    make_labels(db, [*votes, (99, "b", 0)])
    assert value(db, "SELECT ask_worker FROM crowd_review('labels') WHERE item = 99") == "a"


@pytest.mark.parametrize(
    ("votes", "counts"),
    [
        ([], [0, 0, 0]),
        ("1: a=NULL", [0, 1, 0]),
        ("1: a=x", [1, 1, 0]),
        ("1: a=x b=x; 2: a=x b=x", [4, 2, 1]),
        ("1: a=x; 2: a=y", [2, 2, 0]),
        ("1: NULL=x NULL=y NULL=x", [3, 1, 0]),
    ],
)
def test_degenerate_sources(db, votes, counts):
    make_labels(db, votes)
    assert [len(rows(db, f"SELECT * FROM {name}('labels')")) for name in RELATIONS] == counts
    page = value(db, "SELECT crowd_report('labels')")
    assert page.endswith("</html>\n") and "nan" not in page


def test_the_report_scores_gold_that_the_fit_did_not_see(db):
    make_labels(db, [(i, w, i % 2) for i in range(40) for w in "abc"])
    make_table(db, "gold", "item, label", [(i, (i + (i < 10)) % 2) for i in range(40)])
    page = value(db, "SELECT crowd_report('labels', 'method=majority, gold=gold')")
    assert "<dt>Right on gold</dt><dd>75.0%" in page


def test_a_report_on_many_groups_stays_under_two_megabytes(db):
    simulate(db, "items=6000")
    sql = "SELECT crowd_report(crowd_sql('SELECT *, item % 300 AS part FROM labels'), ?)"
    page = value(db, sql, "method=majority, by=part")
    assert len(page.encode()) < 2_000_000
    assert f"no room for {300 - page.count('<article>')} more groups" in page
