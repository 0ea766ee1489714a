"""Loads sqlite-crowd into a connection of sqlite3, apsw or pysqlite3.

db = sqlite3.connect("labels.db")
sqlite_crowd.load(db)
db.execute("SELECT item, label, confidence FROM crowd_truth('labels')")
"""

from __future__ import annotations

import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Protocol

    class Connection(Protocol):
        def enable_load_extension(self, __enable: bool) -> object: ...

        def load_extension(self, __path: str) -> object: ...


__all__ = ["load", "loadable_path", "recipe"]

_FOLDER = Path(__file__).resolve().parent


def loadable_path() -> str:
    """The path of crowd.so, for anything that loads SQLite extensions."""
    return str(_FOLDER / "crowd.so")


def load(conn: Connection) -> None:
    """Loads the extension, and leaves the connection's permission to load others as it was."""
    if not hasattr(conn, "load_extension"):
        raise _refusal(conn)
    try:
        conn.load_extension(loadable_path())
        return
    except Exception as error:  # Each driver has its own class, and none tells if loading is on.
        if "not authorized" not in str(error):
            raise
    conn.enable_load_extension(True)
    try:
        conn.load_extension(loadable_path())
    finally:
        conn.enable_load_extension(False)


def recipe(name: str) -> str:
    """The SQL of a recipe such as "label_studio", to run with `executescript`."""
    recipes = {path.stem: path for path in (_FOLDER / "recipes").glob("*.sql")}
    if name not in recipes:
        raise ValueError(f"no recipe {name!r}; the recipes are {', '.join(sorted(recipes))}")
    return recipes[name].read_text(encoding="utf-8")


def _refusal(conn: object) -> Exception:
    if isinstance(conn, sqlite3.Connection):
        return sqlite3.NotSupportedError(
            "this Python's sqlite3 module was built without loadable extensions. Run "
            "`pip install apsw` and pass an apsw.Connection, or use a Python that was configured "
            "with --enable-loadable-sqlite-extensions, such as Debian's"
        )
    return TypeError(
        f"expected a connection of sqlite3, apsw or pysqlite3, not {type(conn).__name__}; "
        "if it wraps one, pass the driver's own connection"
    )
