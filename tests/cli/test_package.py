"""sqlite_crowd.connect and loadable_path. tests/packaging/check tries the installed plugins."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from command import module
from saved_table import ANSWERS, by_sql, consensus, library, save_as

COUNT = "SELECT count(*) FROM crowd_truth('rows')"


@pytest.fixture(params=["no extensions", "old SQLite"])
def unfit_python(request, monkeypatch):
    if request.param == "old SQLite":
        monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    else:
        monkeypatch.setattr(sqlite3, "Connection", type("Connection", (), {}))


def test_connect_prefers_the_stock_module():
    with closing(module().connect(Path(save_as("votes.db")))) as db:
        assert isinstance(db, sqlite3.Connection)
        assert db.execute(COUNT).fetchall() == [(len(ANSWERS),)]


def test_connect_turns_to_apsw(unfit_python):
    apsw = library("apsw")
    with closing(module().connect(Path(save_as("votes.db")))) as db:
        assert isinstance(db, apsw.Connection)
        assert db.execute(COUNT).fetchall() == [(len(ANSWERS),)]


def test_connect_asks_for_apsw(unfit_python, monkeypatch):
    monkeypatch.setitem(sys.modules, "apsw", None)
    with pytest.raises(sqlite3.NotSupportedError, match="pip install apsw"):
        module().connect()


def test_the_command_does_not_use_the_stock_module(monkeypatch):
    items = [row["item"] for row in by_sql()]
    monkeypatch.delattr(sqlite3, "connect")
    assert [row["item"] for row in consensus(save_as("votes.csv"))] == items


@pytest.mark.parametrize(
    ("platform", "name"), [("linux", "crowd.so"), ("darwin", "crowd.dylib"), ("win32", "crowd.dll")]
)
def test_the_loadable_file_of_each_platform(platform, name, monkeypatch):
    package = module()
    monkeypatch.setattr(sys, "platform", platform)
    assert package.loadable_path().endswith(name)


def test_a_plugin_that_cannot_load_leaves_its_host_working():
    with pytest.warns(UserWarning, match="sqlite-crowd is not loaded"):
        module("sqlite_crowd.plugins").prepare_connection(object())
