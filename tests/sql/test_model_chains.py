"""A chain of 'update' commands ends where a fresh fit does."""

import random

import pytest
from harness import load_public, make_table, rows, value
from stored import (
    LARGE,
    METHODS,
    RESTARTS,
    RESUMING,
    command,
    copy_items,
    create,
    labels_of,
    last_update,
    simulate,
    simulate_for,
    stored_block,
)

FRESH = "crowd_truth('labels', ?)"


def update(db, change, *parameters):
    db.execute(change, parameters)
    command(db, "update")
    return last_update(db)


def add_one_by_one(db, votes):
    for vote in votes:
        db.execute("INSERT INTO labels VALUES (?, ?, ?)", vote)
        command(db, "update")


def agreement_where_clear(db, options):
    """With a fresh fit, on the items that it gives a confidence over 0.7."""
    fresh = labels_of(db, f"{FRESH} WHERE confidence > 0.7", options)
    stored = labels_of(db, "m")
    assert len(fresh) > len(stored) / 3
    return sum(stored[item] == label for item, label in fresh.items()) / len(fresh)


@pytest.mark.parametrize("method", METHODS)
def test_200_votes_arrive_one_by_one_in_an_empty_table(db, method):
    options = f"method={method}, classes=[0, 1]"
    if method == "gold_majority":
        options += ", gold=checked"
    for seed in range(3 if method in ("dawid_skene", "ebcc", "auto") else 1):
        draw = random.Random(seed)
        truth = [draw.randrange(2) for _ in range(40)]
        make_table(db, "labels", "item, worker, label", [])
        make_table(db, "checked", "item, label", list(enumerate(truth))[::5])
        create(db, options)
        add_one_by_one(
            db,
            [
                (item, worker, label ^ (draw.random() < 0.1))
                for item, label in enumerate(truth)
                for worker in range(5)
            ],
        )
        stored = labels_of(db, "m")
        assert stored == labels_of(db, FRESH, options)
        assert sum(stored[item] == label for item, label in enumerate(truth)) >= 36
        db.execute("DROP TABLE m")


@pytest.mark.release_build
def test_bluebirds_arrives_vote_by_vote(db):
    load_public(db, "bluebirds")
    votes = rows(db, "SELECT * FROM labels")
    random.Random(0).shuffle(votes)
    db.execute("DELETE FROM labels")
    create(db)
    add_one_by_one(db, votes[:500])
    assert labels_of(db, "m") == labels_of(db, FRESH, "")


@pytest.mark.release_build
@pytest.mark.parametrize("method", RESUMING)
def test_batches_grow_a_large_table_and_then_correct_it(db, method):
    options = f"method={method}"
    simulate(db, "items=13000, workers=20, classes=2, spammers=4, seed=2")
    db.execute("ALTER TABLE labels RENAME TO waiting")
    db.execute("CREATE TABLE labels AS SELECT * FROM waiting WHERE item <= 10200")
    create(db, options)
    grow = "INSERT INTO labels SELECT * FROM waiting WHERE item - ? BETWEEN 1 AND 400"
    made = [update(db, grow, first) for first in range(10200, 13000, 400)]
    assert agreement_where_clear(db, options) >= 0.99
    # The guessers were other workers all along.
    correct = "UPDATE labels SET worker = 21 - worker WHERE item % 12 = ?"
    made += [update(db, correct, part) for part in range(11)]
    assert agreement_where_clear(db, options) >= 0.99
    assert made.count("resumed") > made.count("afresh") > 0


@pytest.mark.release_build
@pytest.mark.parametrize("method", RESUMING)
def test_one_more_of_100000_votes_relabels_no_other_item(db, method):
    simulate(db, "items=20000, workers=100, classes=4, seed=1")
    db.execute("DELETE FROM labels WHERE item <= 3 AND rowid % 5 = 0")
    create(db, f"method={method}")
    others = labels_of(db, "m WHERE item > 3")
    for item in 1, 2, 3:
        add_one_by_one(db, [(item, "late", 1)])
        assert labels_of(db, "m WHERE item > 3") == others
    assert value(db, "SELECT sum(votes) FROM m") == 100_000
    assert value(db, "SELECT crowd_stale('m')") == 0


@pytest.mark.parametrize("method", sorted(RESTARTS))
def test_a_method_that_restarts_gives_a_fresh_fit(db, method):
    options = simulate_for(db, method, items=LARGE)
    create(db, options)
    copy_items(db, 1)
    command(db, "update")
    assert labels_of(db, "m") == labels_of(db, FRESH, options)


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM labels WHERE item % 1000 = ?1",
        "UPDATE labels SET label = 1 + (label = 1) WHERE item % 1000 = ?1",
        "INSERT INTO labels SELECT -item, worker, label FROM labels WHERE item % 1000 = ?1",
    ],
)
def test_small_changes_add_up(db, change):
    create(db, simulate_for(db, "one_coin", items=11_000))
    made = [update(db, change, part) for part in range(1, 7)]
    assert made[:4] == ["kept"] * 4 and made[4:].count("resumed") == 1
    in_bulk = change.replace("1000 = ?1", "100 BETWEEN ?1 AND ?1 + 3")
    assert [update(db, in_bulk, part) for part in (10, 20)] == ["resumed", "resumed"]
    assert update(db, in_bulk, 30) == "afresh"


def test_a_new_worker_is_learned_after_ten_votes(db):
    create(db, simulate_for(db, "one_coin", items=LARGE))
    wrong = """INSERT INTO labels SELECT item, 'new', 1 + (label = 1) FROM truth
               WHERE item - ? BETWEEN 1 AND 5"""
    assert update(db, wrong, 0) == "kept"
    typical = stored_block(db, "weight")["new"]
    assert update(db, wrong, 5) == "resumed"
    assert stored_block(db, "weight")["new"] < typical - 0.3


def test_a_fit_is_resumed_some_twenty_times_at_most(db):
    create(db, simulate_for(db, "one_coin", items=LARGE))
    hire = "INSERT INTO labels SELECT item, 100 + ?1, label FROM truth WHERE item % 1000 = ?1"
    made = [update(db, hire, part) for part in range(1, 23)]
    assert made[:19] == ["resumed"] * 19 and "afresh" in made


def test_other_gold_and_another_history_are_never_passed_over(db):
    simulate_for(db, "dawid_skene", items=LARGE)
    db.execute("DELETE FROM checked WHERE item > 100")
    make_table(db, "record", "worker, true_label, given_label, count", [(1, 1, 1, 5)])
    create(db, "method=dawid_skene, gold=checked, history=record")
    assert update(db, "INSERT INTO labels VALUES (999, 0, 1)") == "kept"
    assert update(db, "DELETE FROM checked WHERE item = 5") == "resumed"
    assert update(db, "INSERT INTO checked SELECT * FROM truth WHERE item IN (1, 2)") == "afresh"
    assert update(db, "UPDATE record SET count = 6") == "afresh"


def test_the_answers_of_reference_workers_count_as_gold(db):
    simulate_for(db, "dawid_skene", items=LARGE)
    answer = """INSERT INTO labels SELECT item, 'expert', label FROM truth
                WHERE item BETWEEN ? AND ?"""
    db.execute(answer, [1, 20])
    create(db, "method=dawid_skene, reference=[expert]")
    assert update(db, "INSERT INTO labels VALUES (999, 0, 1)") == "kept"
    assert update(db, answer, 21, 21) == "resumed"
    assert update(db, answer, 22, 24) == "afresh"


def test_kept_parameters_keep_the_notes_and_choices_of_their_fit(db):
    create(db, simulate_for(db, "mlmm", items=LARGE))
    summary = "SELECT options, iterations, notes FROM crowd_summary('m')"
    ((options, iterations, notes),) = rows(db, summary)
    add_one_by_one(db, [(0, 1, 1), (0, 2, 1)])
    notes += "; made by 'update' with the stored parameters, since few votes changed"
    assert rows(db, summary) == [(options, iterations, notes)]
