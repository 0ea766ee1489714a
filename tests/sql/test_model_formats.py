"""Files that earlier releases wrote. None of them is ever made again.

In model_format_N.db the tables saved_* hold what that release read from the model consensus. The
file of format 2 has triggers, and item updates have changed it since its fit.
"""

import shutil
import sqlite3

import pytest
from harness import ROOT, connect, rows, shell, value
from live import assert_counts_are_current, follow, shadow_rows, update_item
from stored import STORED, command, everything, labels_of, refused, relation

OPTIONS = "by=project, gold=checked"
VOTE = "INSERT INTO labels VALUES ('pets', 7, 'new', 'cat')"


def copy_of(name, folder):
    return shutil.copy(ROOT / "tests" / "sql" / f"{name}.db", folder)


def format_of(db, model="consensus"):
    return value(db, f"SELECT format FROM {model}_info")


def assert_reads_as_saved(db):
    saved_tables = "SELECT name FROM sqlite_master WHERE name GLOB 'saved_*'"
    names = {name.removeprefix("saved_") for (name,) in rows(db, saved_tables)}
    assert names >= {"model", *STORED}
    for name in names:
        source = "consensus" if name == "model" else f"{name}('consensus')"
        columns = value(db, "SELECT group_concat(name) FROM pragma_table_info(?)", f"saved_{name}")
        saved = rows(db, f"SELECT * FROM saved_{name}")
        if name == "crowd_next":  # It is computed, so its last bits may differ between platforms.
            saved = [pytest.approx(row) for row in saved]
        assert saved and rows(db, f"SELECT {columns} FROM {source}") == saved, name


@pytest.mark.parametrize("mode", ["ro", "rw"])
@pytest.mark.parametrize("version", [1, 2])
def test_it_opens_whole_and_reading_changes_nothing(tmp_path, version, mode):
    db = connect(f"file:{copy_of(f'model_format_{version}', tmp_path)}?mode={mode}", uri=True)
    assert_reads_as_saved(db)
    lookup = "SELECT label FROM {} WHERE item = 7 AND group_key = 'pets'"
    assert value(db, lookup.format("consensus")) == value(db, lookup.format("saved_model"))
    assert value(db, "SELECT crowd_stale('consensus')") == version - 1
    labelled = "SELECT group_key, item, label FROM {} ORDER BY 1, 2"
    assert rows(db, labelled.format("crowd_truth('labels', 'model=consensus')")) == rows(
        db, labelled.format("saved_model")
    )
    assert relation(db, "crowd_votes", "consensus")
    assert relation(db, "crowd_next", "consensus", "settle=1, for=new")
    assert value(db, "PRAGMA integrity_check") == "ok"
    if mode == "ro":
        refused(db, "INSERT INTO consensus(command, item) VALUES ('update', 7)", "readonly")
    assert format_of(db) == version and value(db, "SELECT total_changes()") == 0


def test_format_2_goes_on_following_its_source(tmp_path):
    db = connect(copy_of("model_format_2", tmp_path))
    db.executescript(f"{VOTE}; DELETE FROM labels WHERE worker = 'ann' OR item = 15")
    assert_counts_are_current(db, OPTIONS, "consensus")
    command(db, "update", "consensus")
    assert labels_of(db, "consensus") == labels_of(
        db, "crowd_truth('labels', ?)", f"dawid_skene, {OPTIONS}"
    )


def test_the_upgrade_from_format_1_changes_no_result(tmp_path):
    db = connect(copy_of("model_format_1", tmp_path))
    command(db, "update", "consensus")
    assert format_of(db) == 1  # It had nothing to do.
    queue = relation(db, "crowd_next", "consensus", "settle=1")
    update_item(db, 7, "consensus")
    assert format_of(db) == 2 and value(db, "SELECT crowd_stale('consensus')") == 0
    assert_reads_as_saved(db)
    assert relation(db, "crowd_next", "consensus", "settle=1") == [
        pytest.approx(row) for row in queue
    ]
    assert_counts_are_current(db, OPTIONS, "consensus")


@pytest.mark.parametrize("way", ["trigger", "two items", "update", "refresh"])
def test_every_command_upgrades_format_1(tmp_path, way):
    db = connect(copy_of("model_format_1", tmp_path))
    if way == "trigger":
        follow(db, "consensus")
    before = shadow_rows(db, "consensus")
    for ending in "ROLLBACK", "COMMIT":
        db.executescript(f"BEGIN; {VOTE}")
        if way == "two items":
            db.execute("INSERT INTO labels VALUES ('pets', 999, 'w1', 'cat')")
            db.execute("DELETE FROM labels WHERE item = 6 AND project = 'pets'")
            for item in 7, 6, 999:
                update_item(db, item, "consensus")
        elif way != "trigger":
            command(db, way, "consensus")
        db.execute(ending)
        assert (shadow_rows(db, "consensus") == before) == (ending == "ROLLBACK")
    assert format_of(db) == 2
    assert_counts_are_current(db, OPTIONS, "consensus")
    others = "SELECT group_key, item, label FROM {} WHERE item NOT IN (6, 7, 999) ORDER BY 1, 2"
    assert rows(db, others.format("consensus")) == rows(db, others.format("saved_model"))


def test_the_upgrade_works_in_defensive_mode(tmp_path):
    path = copy_of("model_format_1", tmp_path)
    follow(connect(path), "consensus")
    script = f""".dbconfig defensive on
                 PRAGMA trusted_schema = off; {VOTE}; SELECT format FROM consensus_info;"""
    assert shell(script, path).endswith("\n2")


@pytest.mark.parametrize("kind", ["plain", "gold", "clones", "classes"])
def test_an_item_update_of_an_old_auto(tmp_path, kind):
    db = connect(copy_of("model_auto_1", tmp_path))
    model, source = f"{kind}_model", f"{kind}_votes"
    follow(db, model, source)
    db.execute(f"INSERT INTO {source} SELECT * FROM {kind}_batch WHERE item < 1004")
    assert format_of(db, model) == 2
    assert_counts_are_current(db, "gold=checked" if kind == "gold" else "", model, source)
    assert labels_of(db, f"{model} WHERE item < 1000") == labels_of(db, f"{kind}_saved")
    assert labels_of(db, f"{model} WHERE item > 1000") == labels_of(
        db, f"{kind}_lent WHERE item < 1004"
    )


def test_a_table_of_yours_with_a_name_of_format_2_is_left_alone(tmp_path):
    db = connect(copy_of("model_format_1", tmp_path))
    db.executescript(f"CREATE TABLE consensus_sureness AS SELECT 'mine'; {VOTE}")
    before = everything(db, "consensus")
    with pytest.raises(sqlite3.OperationalError, match="give the model another name"):
        command(db, "update", "consensus")
    assert everything(db, "consensus") == before
    db.execute("ALTER TABLE consensus RENAME TO other")
    command(db, "update", "other")
    db.execute("DROP TABLE other")
    assert value(db, "SELECT * FROM consensus_sureness") == "mine"
