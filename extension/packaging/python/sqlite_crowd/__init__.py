"""Loads sqlite-crowd into a connection of sqlite3, apsw or pysqlite3.

db = sqlite_crowd.connect("labels.db")
db.execute("SELECT item, label, confidence FROM crowd_truth('labels')")
"""

from __future__ import annotations

import os
import sqlite3
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing import Protocol

    class Connection(Protocol):
        def enable_load_extension(self, __enable: bool) -> object: ...

        def load_extension(self, __path: str) -> object: ...


__all__ = ["connect", "load", "loadable_path", "recipe"]

_FOLDER = Path(__file__).resolve().parent
_SUFFIXES = {"darwin": ".dylib", "win32": ".dll"}


def loadable_path() -> str:
    """The path of crowd.so, crowd.dylib or crowd.dll, for anything that loads SQLite extensions."""
    return str(_FOLDER / ("crowd" + _SUFFIXES.get(sys.platform, ".so")))


def connect(path: str | os.PathLike[str] = ":memory:") -> Any:
    """Opens a database with the extension loaded.

    The result is a sqlite3.Connection, or an apsw.Connection where this Python's sqlite3 cannot
    load extensions or has too old a SQLite. Both have execute, executemany, cursor and close, and
    commit at the end of `with db:`.
    """
    db: Any
    if hasattr(sqlite3.Connection, "load_extension") and sqlite3.sqlite_version_info >= (3, 39):
        db = sqlite3.connect(path)
    else:
        try:
            import apsw
        except ImportError:
            raise sqlite3.NotSupportedError(
                "this Python's sqlite3 module cannot load extensions, or its SQLite is older than "
                "3.39. Run `pip install apsw`, which sqlite_crowd.connect will then use"
            ) from None
        db = apsw.Connection(os.fspath(path))
        db.set_busy_timeout(5000)  # As sqlite3 does.
    try:
        load(db)
    except BaseException:
        db.close()
        raise
    return db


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
            "`pip install apsw` and open the database with sqlite_crowd.connect(path), or use a "
            "Python that was configured with --enable-loadable-sqlite-extensions, such as Debian's"
        )
    return TypeError(
        f"expected a connection of sqlite3, apsw or pysqlite3, not {type(conn).__name__}; "
        "if it wraps one, pass the driver's own connection"
    )
