"""Places where SQLite's interface allows more than its usual behaviour suggests."""

import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from harness import EXTENSION, connect, make_labels, rows

VOTES = "1: a=0 b=0 c=1; 2: a=1 b=1; 3: a=0"


@pytest.mark.parametrize(
    "arguments", ["crowd_sql('SELECT * FROM labels')", "'labels', NULL", "'labels', nullif(1, 1)"]
)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT item, label FROM {} WHERE item = 1 OR label = 1",
        "SELECT item, label FROM {} WHERE item = 1 AND label = 0 OR item = 2 AND label = 1",
        "SELECT k, item, label FROM (SELECT 1 k UNION SELECT 2) JOIN {} ON item = k OR label = k",
    ],
)
def test_or_keeps_its_rows_when_an_argument_looks_null(db, arguments, query):
    make_labels(db, VOTES)
    db.execute("CREATE TABLE plain AS SELECT * FROM crowd_posterior('labels')")
    expected = sorted(rows(db, query.format("plain")))
    assert expected and sorted(rows(db, query.format(f"crowd_posterior({arguments})"))) == expected


@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN", "CROSS JOIN"])
def test_a_join_with_a_query_as_its_source_is_linear(db, join):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=2000')")
    thousands_of_steps = []
    db.set_progress_handler(lambda: thousands_of_steps.append(1), 1000)
    truth = "crowd_truth(crowd_sql('SELECT * FROM labels'), 'majority')"
    assert rows(db, f"SELECT count(*) FROM labels {join} {truth} USING (item)") == [(10000,)]
    assert len(thousands_of_steps) < 2000  # A scan per row would take 80,000.


@pytest.mark.parametrize(
    "disguise", ["rootpage = 2", "rootpage = 2, sql = replace(sql, 'CREATE ', 'CREATE/**/')"]
)
def test_a_file_cannot_pass_a_virtual_table_off_as_a_table(tmp_path, disguise):
    db = connect(tmp_path / "file.db")
    db.executescript(
        f"""CREATE VIRTUAL TABLE search USING fts5(item, worker, label);
            PRAGMA writable_schema = on;
            UPDATE sqlite_master SET {disguise} WHERE name = 'search'"""
    )
    db.close()
    with pytest.raises(sqlite3.OperationalError, match="is a virtual table"):
        rows(connect(tmp_path / "file.db"), "SELECT * FROM crowd_truth('search')")


@pytest.mark.skipif(sys.version_info < (3, 11), reason="setlimit needs Python 3.11")
def test_a_low_variable_limit_is_not_called_damage(db):
    make_labels(db, VOTES)
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=labels)")
    db.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 10)
    with pytest.raises(sqlite3.OperationalError, match="raise SQLITE_LIMIT_VARIABLE_NUMBER to 32"):
        db.execute("INSERT INTO m(command) VALUES ('refresh')")
    db.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32)
    db.execute("INSERT INTO m(command) VALUES ('refresh')")
    assert rows(db, "SELECT count(*) FROM m") == [(3,)]


TWO_COPIES = """
import ctypes, sqlite3, sys
extension, library = sys.argv[1:]
other = ctypes.CDLL(library)

def load_into_other():
    db, error = ctypes.c_void_p(), ctypes.c_char_p()
    other.sqlite3_open(b":memory:", ctypes.byref(db))
    other.sqlite3_enable_load_extension(db, 1)
    other.sqlite3_load_extension(db, extension.encode(), None, ctypes.byref(error))
    print(error.value, other.sqlite3_exec(db, b"SELECT * FROM crowd_simulate", None, None, None))
    other.sqlite3_close(db)

first = sqlite3.connect(":memory:")
first.enable_load_extension(True)
first.load_extension(extension)
load_into_other()
print(first.execute("SELECT count(*) FROM crowd_simulate").fetchone())
first.close()
load_into_other()
"""


@pytest.mark.release_build
def test_a_second_copy_of_sqlite_waits_its_turn(tmp_path):
    maps = Path("/proc/self/maps").read_text().split()
    library = next((word for word in maps if "libsqlite3.so" in word), None)
    if library is None:
        pytest.skip("this Python has SQLite built in")
    copy = shutil.copy(library, tmp_path / "other.so")
    shown = subprocess.check_output([sys.executable, "-c", TWO_COPIES, EXTENSION, copy], text=True)
    refused, still_works, accepted = shown.splitlines()
    assert "another copy of SQLite" in refused
    assert (still_works, accepted) == ("(500,)", "None 0")
