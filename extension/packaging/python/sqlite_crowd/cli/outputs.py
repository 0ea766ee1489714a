"""Where results go: never over an input, and in full or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Callable, List, NamedTuple

import apsw

from .errors import CommandError, UsageError
from .results import Results

# Writes a new file, and returns what the user should know about it.
Writer = Callable[[Results, Path], List[str]]


class Output(NamedTuple):
    path: Path
    content: str  # For "Wrote the report to ...". {last} is what the kind adds to its workers.
    write: Writer


def check_paths(outputs: Sequence[Output], inputs: Sequence[Path]) -> None:
    """Refuses, before the work starts, what could not or must not be written."""
    for at, (path, _, _) in enumerate(outputs):
        for source in inputs:
            if _is_same_file(path, source) or any(
                _is_same_file(path, member)
                for member in (source.glob("*") if source.is_dir() else [])
            ):
                raise UsageError(
                    f"{path} is the input {source}; choose another name for the output"
                )
        if any(_is_same_file(path, other.path) for other in outputs[:at]):
            raise UsageError(f"{path} is named for two outputs; give each its own name")
        if not _target(path).parent.is_dir():
            raise CommandError(
                f"cannot write {path}, as its folder does not exist; create it first"
            )
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise CommandError(
                f"cannot write {path}, which is read-only or no file; choose another name"
            )


def write_all(outputs: Sequence[Output], results: Results) -> list[str]:
    """Each file is made beside its place, and moved there once all are complete."""
    lines = []
    drafts = []
    with ExitStack() as cleanup:
        try:
            for path, content, write in outputs:
                folder = tempfile.TemporaryDirectory(
                    prefix=".sqlite-crowd-", dir=_target(path).parent
                )
                drafts.append(Path(cleanup.enter_context(folder), "draft"))
                remarks = write(results, drafts[-1])
                last = "the review queue" if results.has_classes else "their measures"
                lines.append("; ".join([f"Wrote {content.format(last=last)} to {path}", *remarks]))
            for (path, _, _), draft in zip(outputs, drafts):
                if path.exists():
                    shutil.copymode(path, draft)
                os.replace(draft, _target(path))
        except (OSError, apsw.FullError, apsw.IOError) as error:
            raise CommandError(
                f"cannot write {path}: {getattr(error, 'strerror', None) or error}; close it if "
                "another program has it open, or choose another place"
            ) from None
    return lines


def _target(path: Path) -> Path:
    """A link stays, and the file that it names is replaced."""
    return Path(os.path.realpath(path))


def _is_same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else _target(a) == _target(b)
