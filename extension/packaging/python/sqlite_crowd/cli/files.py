"""A file that the user named, with the options that say how to read it."""

from __future__ import annotations

import codecs
import re
import sys
from pathlib import Path

from .errors import CommandError, UsageError
from .options import Options

_FORMATS = {
    "csv": "csv",
    "tsv": "tsv",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
    "xlsb": "xlsx",
    "xls": "xlsx",
    "ods": "xlsx",
    "json": "json",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "parquet": "parquet",
    "pq": "parquet",
    "sqlite": "sqlite",
}
_SQLITE_START = b"SQLite format 3\0"
_EVERY_OTHER_BYTE_ZERO = re.compile(rb"(\0[^\0]){3}")
# What to tell the owner of a file that should have been text.
_OTHER_STARTS = {
    b"PK\3\4": "is a workbook or a zip archive; pass {0}format=xlsx, or unpack it",
    b"\xd0\xcf\x11\xe0": "is an Excel workbook; pass {0}format=xlsx",
    b"PAR1": "is a Parquet file; pass {0}format=parquet",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    _SQLITE_START: "is an SQLite database; pass it as a file, with {0}format=sqlite",
    codecs.BOM_UTF32_LE: "is UTF-32 text; pass {0}encoding=utf-32",
    codecs.BOM_UTF32_BE: "is UTF-32 text; pass {0}encoding=utf-32",
    codecs.BOM_UTF16_LE: "is UTF-16 text; pass {0}encoding=utf-16",
    codecs.BOM_UTF16_BE: "is UTF-16 text; pass {0}encoding=utf-16",
}


class InputFile:
    """`prefix` goes before this file's options: gold_sheet= is the sheet of the gold."""

    def __init__(self, path: str, options: Options, prefix: str = "") -> None:
        self.path = Path(path)
        self.prefix = prefix
        self._options = options
        self._is_stdin = path == "-"
        self._data: bytes | None = None
        shown = "standard input" if self._is_stdin else self.path.name or path
        self.name = shown.encode(errors="replace").decode()
        if not self._is_stdin and not self.path.exists():
            raise CommandError(f"there is no file {path}; check its name and its folder")

    def option(self, key: str) -> str:
        return self._options.text(self.prefix + key)

    def error(self, message: str) -> CommandError:
        return CommandError(f"{self.name} {message}")

    @property
    def format(self) -> str:
        """By format=, or else by the name. A database may have any name."""
        named = self.option("format").lower()
        if named and named not in _FORMATS:
            raise UsageError(
                f"unknown {self.prefix}format={named}; "
                "choose csv, tsv, xlsx, json, jsonl, parquet or sqlite"
            )
        if not named and self.path.is_file():
            with self.path.open("rb") as file:
                if file.read(len(_SQLITE_START)) == _SQLITE_START:
                    return "sqlite"
        return _FORMATS.get(named or self.path.suffix.lower()[1:], "csv")

    def data(self) -> bytes:
        """Read once, since the file may be a pipe."""
        if self.path.is_dir():
            raise self.error("is a folder; name a file in it")
        if self._data is None:
            self._data = sys.stdin.buffer.read() if self._is_stdin else self.path.read_bytes()
        if not self._data:
            raise self.error("is empty; it needs a header row and rows below it")
        return self._data

    def text(self) -> str:
        """Decoded as encoding= says, without a byte order mark. No encoding is guessed."""
        encoding = self.option("encoding") or "utf-8"
        try:
            text = self.data().decode(encoding)
        except LookupError:
            raise UsageError(
                f"unknown {self.prefix}encoding={encoding}; "
                "choose one such as utf-8, cp1252, utf-16 or mac-roman"
            ) from None
        except UnicodeDecodeError as error:
            raise self.error(self._why_not_text(error)) from None
        if _EVERY_OTHER_BYTE_ZERO.search(text[:100].encode()) or text.startswith(
            _SQLITE_START.decode()
        ):
            raise self.error(self._why_not_text(None))
        return text.lstrip("\ufeff")

    def _why_not_text(self, error: UnicodeDecodeError | None) -> str:
        data, prefix = self.data(), self.prefix
        for start, cause in _OTHER_STARTS.items():
            if data.startswith(start):
                return cause.format(prefix)
        if error is None or _EVERY_OTHER_BYTE_ZERO.search(data[:100]):
            order = "be" if data.startswith(b"\0") else "le"
            return f"holds zero bytes; if it is UTF-16 text, pass {prefix}encoding=utf-16-{order}"
        line = data.count(b"\n", 0, error.start) + 1
        if self.option("encoding"):
            return (
                f"is not {self.option('encoding')} text, at line {line}; "
                f"pass another {prefix}encoding=, or save it as UTF-8"
            )
        if data.decode(errors="ignore").isascii():
            return (
                f"is not UTF-8 text, at line {line}; if Excel on Windows saved it, pass "
                f"{prefix}encoding=cp1252, or else name its encoding or save it as CSV UTF-8"
            )
        return (
            f"is partly UTF-8 text, but line {line} is not; if it was joined from several files, "
            f"save each as UTF-8 first, or else name its encoding, as in {prefix}encoding=shift-jis"
        )
