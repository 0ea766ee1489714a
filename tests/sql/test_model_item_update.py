"""'update' for one item, mostly from triggers on the source."""

import random
import sqlite3

import pytest
from harness import connect, make_labels, rows, value
from live import assert_counts_are_current, follow, shadow_rows, update_item
from stored import (
    LARGE,
    METHODS,
    NEED_VOTES,
    agreement,
    assert_equals_a_fit,
    command,
    create,
    everything,
    labels_of,
    last_update,
    refused,
    relation,
    simulate,
    simulate_for,
)

CHANGES = """
    INSERT INTO labels VALUES (1000, 1, 0), (1000, 2, 1), (1001, 'new', 1), (3, 'new', 0);
    UPDATE labels SET label = label = 0 WHERE item IN (4, 5);
    UPDATE labels SET item = 1002 WHERE rowid = (SELECT min(rowid) FROM labels WHERE item = 6);
    DELETE FROM labels WHERE rowid = (SELECT min(rowid) FROM labels WHERE item = 7);
    DELETE FROM labels WHERE item = 8"""
CHANGED = {3, 4, 5, 6, 7, 1000, 1001, 1002}


def by_item(db, source):
    return {row[0]: row for row in rows(db, f"SELECT * FROM {source}")}


def assert_follows_changes(db, options):
    """Against model=, which labels the whole source with a copy of the parameters. The minimax
    methods iterate for that, so they agree only to their tolerance."""
    create(db, options)
    create(db, options, name="frozen")
    follow(db)
    db.executescript(CHANGES)
    found, before = by_item(db, "m"), by_item(db, "frozen")
    wanted = by_item(db, "crowd_truth('labels', 'model=frozen')")
    assert found.keys() == wanted.keys() >= CHANGED
    for item, row in found.items():
        assert row == (pytest.approx(wanted[item], abs=1e-4) if item in CHANGED else before[item])
    assert rows(db, "SELECT * FROM m_parameters") == rows(db, "SELECT * FROM frozen_parameters")


@pytest.mark.parametrize("method", METHODS)
def test_it_applies_the_stored_parameters_to_that_item_alone(db, method):
    options = simulate_for(db, method, items=60)
    assert_follows_changes(db, f"{options}, max_iter=5")
    assert_counts_are_current(db, "gold=checked" if "gold" in options else "")


@pytest.mark.parametrize(
    ("design", "options"),
    [
        ("clones=3", ""),
        ("classes=40", ""),
        ("classes=3", "sparse=on"),
        ("classes=3", "gold=checked"),
        ("classes=3", "gold=checked, gold_use=score"),
        ("classes=3", "reference=[1, 2]"),
        ("classes=3", "classes=[2, 1, 0, 9]"),
        ("classes=3", "skip_workers=[2], missing=[2]"),
    ],
)
def test_it_keeps_the_options(db, design, options):
    simulate(db, f"items=200, workers=8, {design}, seed=1")
    assert_follows_changes(db, options)
    assert_counts_are_current(db, options)


def test_it_serves_models_with_history_or_the_parameters_of_another(db):
    simulate(db)
    create(db, name="earlier")
    create(db, "model=earlier", name="applied")
    assert_follows_changes(db, "history=earlier")
    for item in {8, *CHANGED}:
        update_item(db, item, "applied")
    wanted = by_item(db, "crowd_truth('labels', 'model=earlier')")
    assert by_item(db, "applied") == {item: pytest.approx(row) for item, row in wanted.items()}


@pytest.mark.parametrize("options", ["", "by=part", "gold=checked", "repeats=all"])
def test_random_changes_from_an_empty_table_keep_every_count(db, options):
    db.execute("CREATE TABLE labels(item TEXT, worker TEXT, label TEXT, part TEXT)")
    db.execute("CREATE TABLE checked AS SELECT 'i0' AS item, 'a' AS label")
    create(db, options)
    follow(db)
    db.execute("INSERT INTO labels VALUES ('i0', 'w0', 'a', 'p')")
    rng = random.Random(1)
    cells = {
        "item": [f"i{at}" for at in range(8)],
        "worker": ["w0", "w1", "w2", "w3", "w4", None],
        "label": ["a", "a", "b", "b", "c", None],
        "part": ["p", "p", "q", None],
    }
    for step in range(120):
        some = rng.choice([1, *(row for (row,) in rows(db, "SELECT rowid FROM labels"))])
        column = rng.choice(list(cells))
        draw = rng.random()
        if draw < 0.5 or some == 1:
            vote = [rng.choice(values) for values in cells.values()]
            db.execute("INSERT INTO labels VALUES (?, ?, ?, ?)", vote)
        elif draw < 0.75:
            change = f"UPDATE labels SET {column} = ? WHERE rowid = ?"
            db.execute(change, [rng.choice(cells[column]), some])
        else:
            db.execute("DELETE FROM labels WHERE rowid = ?", [some])
        if step % 4 == 0:
            assert_counts_are_current(db, options)
            assert relation(db, "crowd_votes", "m")
        if step % 50 == 49:
            command(db, "update")
            assert value(db, "SELECT crowd_stale('m')") == 0
    db.execute("DELETE FROM labels")
    assert not rows(db, "SELECT * FROM m") and not rows(db, "SELECT * FROM crowd_next('m')")


def test_a_new_class_refits_the_model(db):
    simulate(db)
    create(db)
    follow(db)
    db.execute("INSERT INTO labels VALUES (1000, 1, 'other')")
    assert_equals_a_fit(db, "")
    assert value(db, "SELECT crowd_stale('m')") == 0


def test_a_class_that_loses_its_last_vote_stays_until_a_full_update(db):
    make_labels(db, "1: a=x b=x; 2: a=y b=y; 3: a=z b=x")
    create(db)
    follow(db)
    db.execute("DELETE FROM labels WHERE label = 'z'")
    classes = "SELECT label, votes FROM crowd_classes('m')"
    assert rows(db, classes) == [("x", 3), ("y", 2), ("z", 0)]
    assert len(relation(db, "crowd_votes", "m")) == 5
    command(db, "update")
    assert rows(db, classes) == [("x", 3), ("y", 2)]


def test_a_new_worker_counts_as_typical_and_is_listed(db):
    simulate(db)
    create(db)
    follow(db)
    db.execute("INSERT INTO labels VALUES (1000, 0, 2), (1, 0, 2)")
    assert value(db, "SELECT label FROM m WHERE item = 1000") == 2
    listed = "SELECT worker, votes, accuracy, flag FROM crowd_workers('m')"
    assert rows(db, listed)[0] == (0, 2, None, "new")
    command(db, "update")
    assert rows(db, listed) == rows(db, listed.replace("'m'", "'labels'"))


def test_a_change_of_the_gold(db):
    simulate(db)
    create(db, "gold=checked")
    before = rows(db, "SELECT * FROM m WHERE item = 1")
    other = (before[0][1] + 1) % 3
    db.execute("INSERT INTO checked VALUES (1, ?)", [other])
    update_item(db, 1)
    assert rows(db, "SELECT label, confidence, is_gold FROM m WHERE item = 1") == [(other, 1, 1)]
    db.execute("DELETE FROM checked WHERE item = 1")
    update_item(db, 1)
    assert rows(db, "SELECT * FROM m WHERE item = 1") == [pytest.approx(before[0], abs=1e-6)]


def test_groups(db):
    simulate(db, "items=40, workers=6, seed=1")
    db.executescript(
        """ALTER TABLE labels ADD part DEFAULT 'a';
           INSERT INTO labels SELECT item, worker, label, 'b' FROM labels"""
    )
    create(db, "by=part")
    db.execute("INSERT INTO labels VALUES (1, 9, 0, 'a'), (1, 9, 0, 'b'), (1, 9, 0, 'c')")
    votes = "SELECT group_key, votes FROM m WHERE item = 1 ORDER BY 1"
    db.execute("INSERT INTO m(command, item, group_key) VALUES ('update', 1, 'b')")
    assert rows(db, votes) == [("a", 5), ("b", 6)]
    update_item(db, 1)
    assert rows(db, votes) == [("a", 6), ("b", 6), ("c", 1)]

    follow(db)
    of_a = "SELECT * FROM m WHERE group_key = 'a'"
    before = rows(db, of_a)
    db.execute("INSERT INTO labels VALUES (2, 9, 'a new class', 'b')")
    db.execute("DELETE FROM labels WHERE part = 'c'")
    assert rows(db, of_a) == before
    assert_counts_are_current(db, "by=part")


def test_the_model_says_how_old_its_parameters_are(db):
    simulate(db)
    create(db, "gold=checked")
    follow(db)
    db.execute("UPDATE m_info SET fitted_at = 'earlier'")
    db.execute("INSERT INTO labels VALUES (1, 'new', 0), (2, 'new', 0)")
    assert value(db, "SELECT crowd_stale('m')") == 1
    assert rows(db, "SELECT command, fitted_at FROM m_info") == [("create", "earlier")]
    ((votes, likelihood, notes),) = rows(
        db, "SELECT votes, log_likelihood, notes FROM crowd_summary('m')"
    )
    assert (votes, likelihood) == (1002, None)
    assert notes.endswith(
        "2 item updates used the stored parameters, which were fitted on 1000 votes"
    )
    advice = "SELECT advice FROM crowd_check('m') WHERE problem = 'stale_model'"
    assert "parameters are older" in value(db, advice)
    for name in NEED_VOTES:
        assert relation(db, name, "m"), name
    assert "<svg" in value(db, "SELECT crowd_report('m')")

    db.executescript("DROP TRIGGER vote_added; INSERT INTO labels VALUES (3, 'new', 0)")
    assert "is stale" in value(db, advice)
    refused(db, "SELECT * FROM crowd_review('m')", "is stale")
    command(db, "update")
    assert value(db, "SELECT crowd_stale('m')") == 0 and not rows(db, advice)
    assert "item update" not in value(db, "SELECT notes FROM crowd_summary('m')")


@pytest.mark.parametrize("row", ["1, 'c', NULL", "1, 'a', 'x'"])
def test_a_skipped_or_repeated_vote_leaves_the_model_readable(db, row):
    make_labels(db, "1: a=x b=x; 2: b=y")
    create(db)
    follow(db)
    before = relation(db, "crowd_votes", "m")
    db.execute(f"INSERT INTO labels VALUES ({row})")
    assert relation(db, "crowd_votes", "m") == before
    assert value(db, "SELECT crowd_stale('m')") == 1


def test_gold_that_no_vote_has_reached_yet(db):
    make_labels(db, [])
    db.execute("CREATE TABLE checked AS SELECT 9 AS item, 'x' AS label")
    create(db, "gold=checked")
    follow(db)
    for item in 1, 2, 3, 9:
        db.execute("INSERT INTO labels VALUES (?1, 'a', 'x'), (?1, 'b', 'y')", [item])
        assert relation(db, "crowd_votes", "m")
        command(db, "update")
        assert value(db, "SELECT crowd_stale('m')") == 0
        notes = value(db, "SELECT notes FROM crowd_summary('m')")
        assert ("gold_unmatched" in notes) == (item != 9)
    assert_equals_a_fit(db, "gold=checked")
    db.execute("UPDATE checked SET item = 'other ids'")
    refused(db, "INSERT INTO m(command) VALUES ('update')", "no row of the gold")


@pytest.mark.parametrize("item", [1, "1", 1.0, 9999, " "])
def test_an_item_that_has_not_changed_writes_nothing(db, item):
    simulate(db, "items=20")
    create(db)
    changes = db.total_changes
    update_item(db, item)
    assert db.total_changes - changes == 1  # The command itself.
    assert value(db, "SELECT crowd_stale('m')") == 0


@pytest.mark.parametrize("declared", ["", "TEXT", "INTEGER", "REAL", "TEXT COLLATE NOCASE"])
def test_keys_of_every_type(db, declared):
    db.execute(f"CREATE TABLE labels(item {declared}, worker, label)")
    db.execute("INSERT INTO labels VALUES ('a', 'ann', 'x'), ('b', 'bo', 'y')")
    create(db)
    follow(db)
    keys = [7, "7", 7.0, "007", 1.5, "A", "it's", "é", b"\x00", 2**53, 2**53 + 1, None, ""]
    for worker in "ann", "bo":
        for at, key in enumerate(keys):
            db.execute("INSERT INTO labels VALUES (?, ?, 'x')", [key, f"{worker}{at}"])
            assert value(db, "SELECT sum(votes) FROM m") == value(
                db, "SELECT sum(votes) FROM crowd_truth('labels', 'majority')"
            ), key
    assert_counts_are_current(db)


@pytest.mark.parametrize(
    ("layout", "table", "change"),
    [
        ("wide", "1 AS item, 'x' AS a, 'y' AS b UNION SELECT 2, 'y', 'y'", "b = 'x' WHERE a = 'x'"),
        ("counts", "1 AS item, 2 AS x, 1 AS y UNION SELECT 2, 0, 3", "x = 7 WHERE y = 1"),
        ("transposed", "'a' AS worker, 'x' AS '1', 'y' AS '2'", "\"1\" = 'y'"),
    ],
)
def test_sheets(db, layout, table, change):
    db.execute(f"CREATE TABLE labels AS SELECT {table}")
    create(db, f"layout={layout}, method=majority")
    before = rows(db, "SELECT * FROM m")
    db.execute(f"UPDATE labels SET {change}")
    update_item(db, 1)
    wanted = rows(db, "SELECT * FROM crowd_truth('labels', ?)", f"majority, layout={layout}")
    assert before != rows(db, "SELECT * FROM m ORDER BY item") == wanted


def test_a_view_with_other_names(db):
    db.executescript(
        """CREATE TABLE answers(task_id, user_id, choice, withdrawn DEFAULT 0);
           CREATE VIEW labels AS SELECT task_id, user_id, choice FROM answers WHERE NOT withdrawn;
           INSERT INTO answers VALUES (1, 1, 'x', 0), (1, 2, 'y', 0), (2, 1, 'y', 0)"""
    )
    create(db, "item=task_id, worker=user_id, label=choice")
    db.execute("UPDATE answers SET withdrawn = 1 WHERE task_id = 1 AND user_id = 2")
    update_item(db, 1)
    assert rows(db, "SELECT label, votes FROM m WHERE item = 1") == [("x", 1)]


@pytest.mark.parametrize("begin", ["", "BEGIN"])
@pytest.mark.parametrize(
    ("vote", "message"),
    [("2, 'A', 'x'", "worker_case"), ("2, 'c', 'X'", "case="), ("1, 'a', 'y'", "repeats")],
)
def test_a_vote_that_no_fit_would_take_is_refused(db, begin, vote, message):
    make_labels(db, "1: a=x b=x; 2: b=y")
    create(db, "repeats=error")
    follow(db)
    db.execute(begin)
    before = shadow_rows(db)
    refused(db, f"INSERT INTO labels VALUES (3, 'b', 'x'), ({vote})", message)
    assert shadow_rows(db) == before and value(db, "SELECT count(*) FROM labels") == 3


@pytest.mark.parametrize("begin", ["", "BEGIN"])
@pytest.mark.parametrize(
    "event",
    ["INSERT ON m_items", "INSERT ON m_sureness", "INSERT ON m_workers", "UPDATE ON m_fits"],
)
def test_a_failure_while_writing_undoes_the_vote_too(db, begin, event):
    simulate(db, "items=20")
    create(db)
    follow(db)
    before = shadow_rows(db)
    db.execute(f"CREATE TEMP TRIGGER fail AFTER {event} BEGIN SELECT raise(ABORT, 'no more'); END")
    db.execute(begin)
    with pytest.raises(sqlite3.IntegrityError, match="no more"):
        db.execute("INSERT INTO labels VALUES (1000, 'new', 1)")
    assert shadow_rows(db) == before and value(db, "SELECT crowd_stale('m')") == 0


def test_an_interrupt_at_any_step_and_a_rollback(db):
    simulate(db, "items=20")
    create(db)
    follow(db)
    before = everything(db)
    vote = "INSERT INTO labels VALUES (1, 'new', 1)"
    db.executescript(f"BEGIN; SAVEPOINT s; {vote}; ROLLBACK TO s; COMMIT")
    stored = shadow_rows(db)
    assert everything(db) == before
    for stop_at in range(1, 10_000, 13):
        steps = iter(range(stop_at, -(10**6), -1))
        db.set_progress_handler(lambda steps=steps: next(steps) <= 0, 1)
        try:
            db.execute(vote)
            break
        except sqlite3.OperationalError as error:
            assert "interrupted" in str(error)
        finally:
            db.set_progress_handler(None, 0)
        if value(db, "SELECT count(*) FROM labels") > 100:
            break  # SQLite asks the handler once more after its commit.
        assert shadow_rows(db) == stored
    assert stop_at > 300 and value(db, "SELECT votes FROM m WHERE item = 1") == 6


def test_wrong_commands(db):
    simulate(db, "items=20")
    create(db)
    for columns, values, message in (
        ("item", "'refresh', 1", "for one item, use 'update'"),
        ("item, label", "'update', 1, 2", "cannot be changed"),
        ("item, group_key", "'update', 1, 2", "has no groups"),
    ):
        refused(db, f"INSERT INTO m(command, {columns}) VALUES ({values})", message)


@pytest.mark.release_build
def test_its_work_does_not_grow_with_the_model():
    """In steps of SQLite's virtual machine, which a scan of any table would multiply. Checks for
    an interrupt add steps as time passes, so the least of several turns counts."""

    def steps(items, workers):
        db = connect()
        simulate(db, f"items={items}, workers={workers}, votes_per_item=3, seed=1")
        create(db, "gold=checked, max_iter=2")
        db.execute("CREATE INDEX checked_item ON checked(item)")
        follow(db)
        turns = []
        db.set_progress_handler(lambda: turns[-1].append(0), 1)
        for turn in range(10):
            turns.append([])
            db.execute("INSERT INTO labels VALUES (?, ?, 1)", [7 + turn, f"new {turn}"])
            for worker in 1, "newer":
                assert rows(db, "SELECT * FROM crowd_next('m', ?)", f"for={worker}, budget=1")
        return min(map(len, turns))

    assert steps(3000, 300) < 2 * steps(100, 10)


@pytest.mark.release_build
@pytest.mark.parametrize("item_update", [False, True])
def test_a_full_update_after_one_vote_writes_a_few_rows(db, item_update):
    simulate(db, f"items={LARGE}, workers=100, seed=1")
    create(db)
    before = shadow_rows(db)
    db.execute("INSERT INTO labels VALUES (7, 0, 1)")  # A worker who sorts before all others.
    if item_update:
        update_item(db, 7)
    changes = db.total_changes
    command(db, "update")
    assert last_update(db) == "kept" and value(db, "SELECT crowd_stale('m')") == 0
    assert db.total_changes - changes < 0.01 * sum(map(len, before.values()))
    assert [row[0] for row in shadow_rows(db)["items"] - before["items"]] == [7]


@pytest.mark.release_build
def test_many_item_updates_and_a_full_one_agree_with_a_fresh_fit(db):
    """Few enough for the fit to resume. tests/bench/labelling.py makes 10,000."""
    simulate(db, f"items={LARGE + 500}, workers=40, spammers=8, seed=2")
    db.executescript(
        """CREATE TABLE later AS SELECT * FROM labels WHERE rowid % 101 = 0 OR item % 150 = 0;
           DELETE FROM labels WHERE rowid % 101 = 0 OR item % 150 = 0"""
    )
    create(db)
    follow(db)
    db.execute("INSERT INTO labels SELECT * FROM later")
    command(db, "update")
    assert last_update(db) == "resumed"
    assert agreement(labels_of(db, "m"), labels_of(db, "crowd_truth('labels')")) >= 0.995
    assert_counts_are_current(db)


@pytest.mark.parametrize("starts_empty", [False, True])
def test_the_first_votes_for_a_declared_class_are_believed(db, starts_empty):
    db.execute("CREATE TABLE labels(item, worker, label)")
    usual = [(item, who, "xy"[item % 2]) for item in range(50) for who in "abc"]
    db.executemany("INSERT INTO labels VALUES (?, ?, ?)", [] if starts_empty else usual)
    create(db, "classes=[x, y, z]")
    follow(db)
    late = [(item, who, "z") for item in range(50, 55) for who in "abc"]
    db.executemany("INSERT INTO labels VALUES (?, ?, ?)", usual * starts_empty + late)
    assert rows(db, "SELECT label FROM m WHERE item >= 50") == [("z",)] * 5


def test_a_fit_under_another_key_is_named_as_damage(db):
    simulate(db, "items=20")
    create(db)
    db.executescript("UPDATE m_fits SET group_key = 'other'; DELETE FROM labels WHERE rowid = 1")
    refused(db, "INSERT INTO m(command, item) VALUES ('update', 1)", "another's key")
