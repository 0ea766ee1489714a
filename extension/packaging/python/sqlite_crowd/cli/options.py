"""key=value options: reading them as a shell leaves them, and giving each to what takes it."""

from __future__ import annotations

import copy
import difflib
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Dict, List, Union

from .database import Database, Record
from .errors import UsageError
from .kinds import KINDS

Values = Dict[str, Union[str, List[str]]]

# These say how to read FILE. With a prefix, as in gold_sheet=, they serve another file.
READING = {
    "format": "csv, tsv, xlsx, json, jsonl, parquet or sqlite, if the file's name does not say",
    "sheet": "The sheet of a workbook",
    "table": "The table or view of a database, or the array of a JSON object",
    "encoding": "Of a text file, such as cp1252 or utf-16; UTF-8 by default",
    "sep": "comma, semicolon, tab, bar, space or one character; by default it is detected",
    "quotes": "off reads a CSV file's quotation marks as ordinary text",
    "header": "The number of the row that names the columns, or 0 if none does",
}
# These name a file, or another table or sheet of FILE.
SIDE_TABLES = ("gold", "history", "names", "items")
# For tags=. They have names, as a shell would take most of them for its own.
TAG_SEPARATORS = {
    "newline": "\n",
    "tab": "\t",
    "hash": "#",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "ampersand": "&",
    "and": " and ",
    "space": " ",
}
_TAGS = "Several ticks per answer: rows, list, or what separates them, such as comma or newline"
# The relations that the command runs and that have options of their own.
_RELATIONS = (
    "crowd_agreement",
    "crowd_evaluate",
    "crowd_report",
    "crowd_sample",
    "crowd_share",
    "crowd_alt_test",
    *(kind.relation for kind in KINDS.values()),
)

_KEY = re.compile(r"[\s,]*(\w+)\s*= *")
_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`"""
_END = r"(?=\s*,\s*\w+\s*=|[\s,]*\Z)"
_VALUE = re.compile(rf"({_QUOTED}|,\Z|\t\Z|.*?){_END}", re.DOTALL)
_LIST = re.compile(rf"\[((?:{_QUOTED}|.)*?)\]{_END}", re.DOTALL)
_ELEMENT = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|\Z)")


class Options:
    """The options of one run. A later value replaces an earlier one, and an empty one clears it."""

    def __init__(self, db: Database, words: Sequence[str]) -> None:
        self._lists: set[str] = set()
        self._of_methods: set[str] = set()
        # By kind and option, the relations that take it. None stands for all.
        self._takers: dict[str, dict[str, set[str | None]]] = {kind: {} for kind in KINDS}
        for kind, spec in _specs(db):
            key = spec["option"]
            if spec["method"]:
                self._of_methods.add(key)
            self._takers[kind].setdefault(key, set()).add(spec["relation"])
            if spec["type"] == "list":
                self._lists.add(key)
        self._values: Values = dict(self._parse(words))
        for key in self._values:
            self._check(key)
        if self.kind not in KINDS:
            raise UsageError(f"unknown kind={self.text('kind')}; choose from {', '.join(KINDS)}")
        # An option such as winner= or separator= tells the kind.
        possible = [kind for kind in KINDS if not self.foreign_to(kind)]
        if not self.given("kind") and len(possible) == 1 and possible != ["classes"]:
            self.set("kind", possible[0])

    @property
    def kind(self) -> str:
        return self.text("kind").lower() or "classes"

    def for_kind(self, kind: str) -> Options:
        other = copy.copy(self)
        other._values = {**self._values, "kind": kind}
        return other

    def foreign_to(self, kind: str) -> list[str]:
        """The options in use that only other kinds take."""
        return [key for key in self._values if self.text(key) and kind not in self._kinds_of(key)]

    def check_kind(self) -> None:
        """Refuses what the kind, once it is known, does not take."""
        for key in self.foreign_to(self.kind):
            raise UsageError(
                f"{key}= is an option of kind={' or '.join(self._kinds_of(key))}, not of "
                f"{self.kind}; leave it out, or pass that kind"
            )

    def _kinds_of(self, key: str) -> list[str]:
        takers = [kind for kind in KINDS if key in self._takers[kind]]
        return ["classes"] if key == "tags" else takers or list(KINDS)

    def text(self, key: str) -> str:
        value = self._values.get(key, "")
        return value if isinstance(value, str) else ",".join(value)

    def given(self, key: str) -> bool:
        """Whether the option was set or cleared."""
        return key in self._values

    def set(self, key: str, value: str | list[str]) -> None:
        self._values[key] = value

    def set_defaults(self, defaults: Mapping[str, str | list[str]]) -> None:
        self._values = {**defaults, **self._values}

    def without_method(self) -> Options:
        other = copy.copy(self)
        dropped = {*self._of_methods, "method"}
        other._values = {key: value for key, value in self._values.items() if key not in dropped}
        return other

    def with_plain_voting(self) -> Options:
        """A copy that reads the votes in the same way, but keeps every row and learns nothing."""
        plain = self.without_method()
        for key in "gold", "history", "model", "reference":
            plain._values.pop(key, None)
        plain._values.update(method="majority", repeats="all")
        return plain

    def taken_by(self, relation: str, **changes: str | list[str]) -> str:
        """The JSON of the options that a relation takes."""
        values = {
            key: value
            for key, value in self._values.items()
            if self._takers[self.kind].get(key, set()) & {None, relation}
        }
        return json.dumps({key: value for key, value in {**values, **changes}.items() if value})

    def _check(self, key: str) -> None:
        takers = {name for of_kind in self._takers.values() for name in of_kind.get(key, ())}
        if takers and takers.isdisjoint([None, *_RELATIONS]):
            raise UsageError(
                f"{key}= is an option of {min(map(str, takers))}, which only SQL has; leave it out"
            )
        known = [*itertools.chain(*self._takers.values()), *READING, "tags"]
        known += [f"{side}_{reading}" for side in SIDE_TABLES for reading in READING]
        if key not in known:
            guess = "".join(
                f"did you mean {k}=? " for k in difflib.get_close_matches(key, known, 1)
            )
            raise UsageError(f"unknown option {key}=; {guess}sqlite-crowd --options lists them all")

    def _parse(self, words: Sequence[str]) -> Iterator[tuple[str, str | list[str]]]:
        for at, word in enumerate(self._rejoin_lists(words)):
            if word.lstrip().startswith("{"):
                yield from _from_json(word)
                continue
            if at == 0 and re.match(r"\s*\w+\s*(,|$)", word):
                word = "method=" + word
            while word.strip(" ,"):
                named = _KEY.match(word)
                if not named:
                    raise UsageError(
                        f"'{word}' is not an option; write key=value, and put quotes around a name "
                        'or a value with spaces, as in "label=Final answer". One FILE is read at '
                        "a time"
                    )
                key = named[1].lower()
                value, word = self._read_value(key, word[named.end() :])
                yield key, value

    def _read_value(self, key: str, text: str) -> tuple[str | list[str], str]:
        """The value at the start of the text, and what follows it."""
        bracketed = key in self._lists and text.startswith("[")
        found = (_LIST if bracketed else _VALUE).match(text)
        if not found:
            raise UsageError(f'the list {key}= lacks its closing ]; write "{key}=[a, b]"')
        rest = text[found.end() :]
        if key not in self._lists:
            return _unquote(found[1]), rest
        return [_unquote(element) for element in _ELEMENT.findall(found[1]) if element], rest

    def _rejoin_lists(self, words: Iterable[str]) -> Iterator[str]:
        """A shell splits workers=[a, b] at its spaces."""
        pending = ""
        for word in words:
            pending = f"{pending} {word}" if pending else word
            opened = re.search(r"(\w+)=\[(?:[^\[\]]|\[[^\[\]]*\])*(\[[^\]]*)?\Z", pending)
            if not (opened and opened[1].lower() in self._lists):
                yield pending
                pending = ""
        if pending:
            yield pending


def describe_options(db: Database) -> list[tuple[str, str]]:
    """Every option that the command takes, with its meaning for the first kind that has it."""
    meanings = {**READING, "tags": _TAGS}
    for kind, spec in _specs(db):
        if spec["relation"] in (None, *_RELATIONS) and spec["option"] not in meanings:
            choices = f" ({spec['allowed']})" if spec["type"] == "choice" else ""
            owner = spec["method"] if kind == "classes" else kind
            lead = f"For {owner}: " if owner else ""
            meanings[spec["option"]] = lead + spec["description"] + choices
    return list(meanings.items())


def _specs(db: Database) -> Iterator[tuple[str, Record]]:
    for kind in KINDS:
        listing = "SELECT * FROM crowd_options(?) ORDER BY method IS NOT NULL, option"
        yield from ((kind, spec) for spec in db.records(listing, f"kind={kind}"))


def _unquote(value: str) -> str:
    if re.fullmatch(_QUOTED, value):
        return value[1:-1].replace(value[0] * 2, value[0])
    return value


def _from_json(text: str) -> Iterator[tuple[str, str | list[str]]]:
    def word(value: object) -> str:
        return value if isinstance(value, str) else "" if value is None else json.dumps(value)

    try:
        members = json.loads(text)
    except ValueError as error:
        raise UsageError(f"the options are not valid JSON ({error}); write key=value") from None
    for key, value in members.items():
        yield key.lower(), list(map(word, value)) if isinstance(value, list) else word(value)
