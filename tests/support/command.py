"""Runs the command sqlite-crowd from the checkout. As a script, it is that command."""

import atexit
import contextlib
import functools
import importlib
import io
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from harness import EXTENSION, ROOT, unavailable


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@functools.cache
def package_folder():
    """A folder to import sqlite_crowd from, with the extension and the recipes in their places."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    package = folder / "sqlite_crowd"
    shutil.copytree(ROOT / "extension/packaging/python/sqlite_crowd", package)
    shutil.copytree(ROOT / "sql/recipes", package / "recipes")
    for suffix in (".so", ".dylib", ".dll"):
        with contextlib.suppress(FileNotFoundError):
            shutil.copy(EXTENSION.removesuffix(suffix) + suffix, package / f"crowd{suffix}")
    return folder


def module(name="sqlite_crowd"):
    """One of the package's modules."""
    if str(package_folder()) not in sys.path:
        sys.path.insert(0, str(package_folder()))
    return importlib.import_module(name)


def run_command(*arguments):
    """Calls main() in this process."""
    try:
        module("sqlite_crowd.cli.command")
    except ModuleNotFoundError as error:
        unavailable(f"the command needs {error.name}; ./run test installs it")
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = module("sqlite_crowd.cli").main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
    return Outcome(status, out.getvalue(), err.getvalue())


if __name__ == "__main__":
    sys.exit(module("sqlite_crowd.cli").main())
