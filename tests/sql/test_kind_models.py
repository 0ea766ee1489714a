"""Stored models of the kinds of answer other than classes."""

import shutil
import sqlite3

import pytest
from harness import ROOT, connect, rows, value
from kinds import RELATIONS, columns_of, with_crowds

pytestmark = pytest.mark.parametrize("kind", RELATIONS)


def stored_relations(kind):
    return RELATIONS[kind], "crowd_workers", "crowd_measures", "crowd_summary"


def create(db, kind, options=""):
    db.execute(f"CREATE VIRTUAL TABLE m USING crowd_model(source={kind}, kind={kind}{options})")


def is_current(db, kind):
    return rows(db, "SELECT * FROM m") == rows(db, f"SELECT * FROM {RELATIONS[kind]}(?)", kind)


@pytest.mark.parametrize("options", ["", ", by=part, gold={}_gold"])
def test_a_model_gives_the_fit_and_outlives_its_source(kind, options, tmp_path):
    db = with_crowds(tmp_path / "m.db")
    options = options.format(kind)
    create(db, kind, options)
    expected = {}
    for name in *stored_relations(kind), "crowd_agreement":
        expected[name] = rows(db, f"SELECT * FROM {name}(?, ?)", kind, f"kind={kind}{options}")
        assert rows(db, f"SELECT * FROM {name}('m')") == expected[name]
    assert value(db, "SELECT crowd_report('m', 'title=T')") == value(
        db, "SELECT crowd_report(?, ?)", kind, f"title=T, kind={kind}{options}"
    )
    db.executescript(f"DROP TABLE {kind}; ALTER TABLE m RENAME TO n; VACUUM")
    db.close()

    db = connect(tmp_path / "m.db")
    assert columns_of(db, "n") == columns_of(db, RELATIONS[kind])
    assert rows(db, "SELECT * FROM n") == expected[RELATIONS[kind]]
    for name in stored_relations(kind):
        assert rows(db, f"SELECT * FROM {name}('n')") == expected[name]
    key = columns_of(db, "n")[1 if kind == "comparisons" else 0]
    wanted = "c1" if kind == "comparisons" else 3
    found = rows(db, f"SELECT * FROM n WHERE {key} = ?", wanted)
    assert found and found == rows(db, f"SELECT * FROM n WHERE +{key} = ?", wanted)
    assert value(db, "PRAGMA integrity_check") == "ok"
    db.execute("DROP TABLE n")
    assert value(db, "SELECT count(*) FROM sqlite_master WHERE name GLOB 'n*'") == 0


def test_a_stale_model_says_so_until_it_is_updated(kind):
    db = with_crowds()
    create(db, kind)
    db.execute(f"UPDATE {kind} SET rowid = -rowid, part = 7")
    assert value(db, "SELECT crowd_stale('m')") == 0
    for command in "(command) VALUES ('update')", "(command) VALUES ('refresh')":
        db.execute(f"DELETE FROM {kind} WHERE item = (SELECT min(item) FROM {kind})")
        assert value(db, "SELECT crowd_stale('m')") == 1 and not is_current(db, kind)
        assert ("stale_model",) in rows(db, "SELECT problem FROM crowd_check('m')")
        with pytest.raises(sqlite3.Error, match="is stale"):
            rows(db, "SELECT * FROM crowd_agreement('m')")
        db.executescript(f"BEGIN; INSERT INTO m{command}; ROLLBACK")
        assert not is_current(db, kind)
        db.execute(f"INSERT INTO m{command}")
        assert value(db, "SELECT crowd_stale('m')") == 0 and is_current(db, kind)


def test_a_model_refuses_other_uses(kind):
    db = with_crowds()
    create(db, kind)
    for query, message in (
        (f"{RELATIONS[kind]}('m', 'by=part')", "would change the fit"),
        ("crowd_truth('m')", f"use {RELATIONS[kind]}"),
        ("crowd_workers('m', 'kind=classes')", f"holds {kind}"),
        ("crowd_truth('tags', 'model=m')", "only a model of classes"),
    ):
        with pytest.raises(sqlite3.Error, match=message):
            rows(db, f"SELECT * FROM {query}")
    assert rows(db, "SELECT * FROM crowd_evaluate('m', ?)", f"gold={kind}_gold")


@pytest.mark.parametrize("table", ["items", "workers", "parameters", "fits"])
def test_lost_rows_are_damage_that_a_refresh_mends(kind, table):
    db = with_crowds()
    create(db, kind)
    db.execute(f"DELETE FROM m_{table}")
    with pytest.raises(sqlite3.Error, match=f"damaged: its table 'm_{table}'"):
        for name in stored_relations(kind):
            rows(db, f"SELECT * FROM {name}('m')")
    db.execute("INSERT INTO m(command) VALUES ('refresh')")
    assert is_current(db, kind)


def test_a_model_of_format_2_opens(kind, tmp_path):
    """The file holds each kind's model, its source, and plain copies of the model's relations."""
    db = connect(shutil.copy(ROOT / "tests/sql/kinds_format_2.db", tmp_path))
    for name in stored_relations(kind):
        assert rows(db, f"SELECT * FROM {name}('{kind}_model')") == rows(
            db, f"SELECT * FROM {kind}_{name}"
        )
    assert value(db, f"SELECT crowd_stale('{kind}_model')") == 0
