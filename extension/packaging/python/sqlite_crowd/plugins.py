"""The plugin for Datasette and sqlite-utils, which find it by the package's entry points."""

from __future__ import annotations

import warnings

import pluggy

import sqlite_crowd

# Both hosts depend on pluggy. Importing either one here would make the other need it.
_datasette_hook = pluggy.HookimplMarker("datasette")
_sqlite_utils_hook = pluggy.HookimplMarker("sqlite_utils")


@_datasette_hook
@_sqlite_utils_hook
def prepare_connection(conn: sqlite_crowd.Connection) -> None:
    """Where the extension cannot be loaded, the host goes on working without it."""
    try:
        sqlite_crowd.load(conn)
    except Exception as error:  # Each driver has its own classes.
        warnings.warn(
            "sqlite-crowd is not loaded; it needs a Python that can load extensions into SQLite "
            f"3.39 or later ({type(error).__name__}: {str(error).split('. ')[0]})",
            stacklevel=1,
        )
