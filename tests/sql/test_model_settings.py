"""Pragmas that change how statements behave, PRAGMA integrity_check, and cures for a model."""

import re
import sqlite3

import pytest
from harness import connect, make_labels, rows, value
from stored import (
    METHODS,
    NEW_VOTES,
    SHADOWS,
    command,
    create,
    everything,
    refused,
    simulate,
    simulate_for,
)


def results_under(pragmas):
    db = connect()
    simulate(db)
    db.execute('CREATE VIEW dotted AS SELECT item, worker, label AS "Form.label" FROM labels')
    for pragma in pragmas:
        rows(db, f"PRAGMA {pragma}")
    create(db, "gold=checked")
    rows(db, NEW_VOTES)
    for word in "update", "refresh":
        rows(db, "INSERT INTO m(command) VALUES (?)", word)
    rows(db, "INSERT INTO labels VALUES (7, 'new', 1)")
    rows(db, "INSERT INTO m(command, item) VALUES ('update', 7)")
    db.execute("ALTER TABLE m RENAME TO n")
    found = everything(db, "n") + [rows(db, "SELECT * FROM crowd_next('n', 'settle=1')")]
    found += [
        rows(db, f"SELECT * FROM crowd_truth({arguments})")
        for arguments in [
            "'labels', 'model=n'",
            "'dotted', 'label=Form.label'",
            "crowd_sql('SELECT * FROM labels')",
            "crowd_sql('SELECT l.*, 1 AS one FROM labels l WHERE item > ?', 5)",
            """crowd_sql('SELECT item, worker, "Form.label" FROM dotted'), 'label=Form.label'""",
        ]
    ]
    assert rows(db, "PRAGMA integrity_check") == [("ok",)]
    db.execute("DROP TABLE n")
    return [sorted(table, key=repr) for table in found]


@pytest.mark.parametrize(
    "pragmas",
    [
        "count_changes=1",
        "count_changes=1 foreign_keys=1 recursive_triggers=1",
        "full_column_names=1 short_column_names=0",
        "full_column_names=1",
        "short_column_names=0",
        "reverse_unordered_selects=1",
        "case_sensitive_like=1 automatic_index=0 empty_result_callbacks=1",
        "legacy_alter_table=1 trusted_schema=0",
    ],
)
def test_pragmas_change_no_result(pragmas):
    assert results_under(pragmas.split()) == results_under([])


@pytest.fixture
def checks_models(db):
    if tuple(map(int, value(db, "SELECT sqlite_version()").split("."))) < (3, 44):
        pytest.skip("SQLite checks virtual tables from 3.44 on")


@pytest.mark.parametrize(
    "damage",
    [f"DELETE FROM m_{table}" for table in SHADOWS]
    + [f"DROP TABLE m_{table}" for table in SHADOWS]
    + [f"DELETE FROM m_{table} WHERE position = 1" for table in [*SHADOWS[3:7], "workerids"]]
    + [
        "DELETE FROM m_items WHERE item = 3",
        "UPDATE m_items SET label = (label + 1) % 3 WHERE item = 3",
        "UPDATE m_items SET confidence = confidence / 2 WHERE item = 3",
        "UPDATE m_items SET votes = 9 WHERE item = 3",
        "UPDATE m_items SET item = 4, lookup = 4 WHERE item = 3",
        "UPDATE m_items SET lookup = 'lost' WHERE item = 3",
        "UPDATE m_items SET posterior = '[[' WHERE item = 3",
        "UPDATE m_items SET fit = 9 WHERE item = 3",
        "UPDATE m_workers SET accuracy = 7",
        "UPDATE m_classes SET label = 1",
        "UPDATE m_parameters SET numbers = '[0.5]'",
        "INSERT INTO m_parameters VALUES (9, 0, 'weight', 'shared', NULL, '[1]')",
        "UPDATE m_fits SET options = 'none'",
        "UPDATE m_info SET complete = 0",
        "UPDATE m_sureness SET confidence = confidence / 2 WHERE id = 3",
        "UPDATE m_sureness SET voters = '[0,0,0,0,0]' WHERE id = 3",
        "UPDATE m_workerids SET lookup = 'lost' WHERE position = 1",
        "UPDATE m_fitstate SET items_hash = 0",
    ],
)
def test_integrity_check_finds_damage(db, checks_models, damage):
    simulate(db, "items=30")
    create(db)
    db.execute(damage)
    for pragma in "integrity_check", "quick_check":
        assert re.search("the model 'm' is (damaged|incomplete)", value(db, f"PRAGMA {pragma}"))


@pytest.mark.parametrize("method", METHODS)
def test_integrity_check_passes_a_sound_model(db, checks_models, method):
    create(db, simulate_for(db, method, items=40))
    db.execute(NEW_VOTES)
    assert value(db, "PRAGMA integrity_check") == "ok"  # Stale is not damaged.
    command(db, "update")
    db.execute("DROP TABLE labels")
    assert value(db, "PRAGMA integrity_check") == "ok"


@pytest.mark.parametrize(
    "votes, option",
    [("2: W1=x", "worker_case=fold"), ("2: w1=X", "case=fold")],
)
@pytest.mark.parametrize("word", ["update", "refresh", None])
def test_the_cure_for_a_model_works(db, votes, option, word):
    make_labels(db, "1: w1=x w2=x w3=n/a")
    create(db, "method=majority, options='missing=[n/a, \"don''t know\"], max_memory=1GB'")
    make_labels(db, f"1: w1=x w2=x w3=n/a; {votes}")
    if word:
        with pytest.raises(sqlite3.OperationalError) as error:
            command(db, word)
        advice = str(error.value)
    else:
        advice = value(db, "SELECT advice FROM crowd_check('m') WHERE severity = 'error'")
    assert f"pass {option}" in advice
    db.executescript(f"{advice[advice.index('DROP TABLE') : -1]}, {option})")
    assert rows(db, "SELECT item, votes FROM m") == [(1, 2), (2, 1)]
    assert value(db, "SELECT method FROM crowd_summary('m')") == "majority"


def test_a_model_over_a_temporary_view(tmp_path):
    recipe = "CREATE TEMP VIEW votes AS SELECT * FROM labels"
    db = connect(tmp_path / "labels.db")
    make_labels(db, "1: a=x b=x")
    db.execute(recipe)
    refused(db, "CREATE VIRTUAL TABLE m USING crowd_model(source=votes)", "name temp.votes")
    create(db, source="temp.votes")
    db.close()
    db = connect(tmp_path / "labels.db")
    for sql in "INSERT INTO m(command) VALUES ('update')", "SELECT crowd_stale('m')":
        refused(db, sql, "^(?!.*WITH).*read the recipe first")
    db.execute(recipe)
    assert value(db, "SELECT crowd_stale('m')") == 0
    db.close()
