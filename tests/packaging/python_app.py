"""Uses the installed Python package, and prints the consensus of labels.db."""

import importlib.metadata
import sqlite3
import sys
from collections.abc import Callable

import apsw
import sqlite_crowd


def refusal(call: Callable[[], object]) -> str:
    try:
        call()
    except Exception as error:
        return str(error)
    raise AssertionError("no error")


class WithoutExtensions(sqlite3.Connection):
    """A connection of a Python that was built without loadable extensions."""

    def __getattribute__(self, name: str) -> object:
        if "load_extension" in name:
            raise AttributeError(name)
        return super().__getattribute__(name)


def consensus(db: sqlite3.Connection | apsw.Connection) -> list[str]:
    db.enable_load_extension(False)
    sqlite_crowd.load(db)
    assert "not authorized" in refusal(lambda: db.load_extension(sqlite_crowd.loadable_path()))
    version = importlib.metadata.version("sqlite-crowd")
    assert list(db.execute("SELECT crowd_version()")) == [(version,)]
    db.execute(sqlite_crowd.recipe("soft_labels"))
    assert list(db.execute("SELECT min(weight) > 0 FROM soft_labels")) == [(1,)]
    lines = [f"{row[0]}|{row[1]}" for row in db.execute("SELECT * FROM crowd_truth('labels')")]
    db.close()
    return lines


assert sqlite_crowd.loadable_path().startswith(sys.prefix)
assert "label_studio" in refusal(lambda: sqlite_crowd.recipe("no such tool"))
assert "pip install apsw" in refusal(lambda: sqlite_crowd.load(WithoutExtensions(":memory:")))
lines = consensus(sqlite3.connect("labels.db"))
assert lines == consensus(apsw.Connection("labels.db"))
assert lines == consensus(sqlite_crowd.connect("labels.db"))
print("\n".join(lines))
