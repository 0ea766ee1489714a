"""A call's options as the extension reads them, and the frames that it returns."""

from __future__ import annotations

import copy
import json
import re
from typing import Any

import pandas as pd

from .databases import opened

_COLUMN_OPTIONS = ("item", "worker", "label", "time", "gold_column", "probability")
_READING_OPTIONS = (
    *_COLUMN_OPTIONS[:-1],
    *"classes missing skip_items skip_workers case worker_case repeats date_order".split(),
    "max_memory",
)
_ONE_MACHINE_OPTIONS = {
    "by": "filter the frame, and make a call for each group",
    "gold": "merge the known answers into the frame, and name their column in gold_column",
    "history": "leave it out",
    "model": "leave it out",
    "totals": "leave it out",
}
_TYPES = {
    "Int64": "votes agreeing tied is_gold gold_votes",
    "float64": "confidence entropy label_number accuracy accuracy_low accuracy_high weight "
    "gold_accuracy",
}


class Request:
    def __init__(self, meta: Any, options: str) -> None:
        """`meta` is an empty frame with the votes' columns."""
        _refuse_one_machine_options(options)
        names = [name for name in meta.columns if isinstance(name, str)]
        with opened() as db:
            db.add_rows("votes", names or ["no column with a name"], [])
            ((resolved,),) = db.rows("SELECT options FROM crowd_summary('votes', ?)", options)
            columns = "SELECT name FROM pragma_table_info(?)"
            self._columns_of = {
                relation: [name for (name,) in db.rows(columns, relation)]
                for relation in ("crowd_truth", "crowd_workers")
            }
        self.options: dict[str, Any] = json.loads(resolved)
        if self.options["layout"] != "long" or self.options["item"] not in names:
            raise ValueError("the frame needs a row per vote and a column of items; see melt()")
        self.options["threads"] = self.options["threads"] or 1  # Dask runs a task on each core.
        used = {self.options.get(option) for option in _COLUMN_OPTIONS}
        self.columns = [name for name in names if name in used]
        self._types = {name: dtype for dtype, own in _TYPES.items() for name in own.split()}
        for name in "item", "worker", "label":
            if self.options[name] in names:
                self._types[name] = _nullable(meta[self.options[name]].dtype)
        self._types["runner_up"] = self._types["label"]
        if self._types["label"] == "boolean" and "classes" in self.options:
            stored = {"false": 0, "true": 1}  # As SQLite holds them.
            self.options["classes"] = [
                stored.get(str(label).lower(), label) for label in self.options["classes"]
            ]

    @property
    def is_split_exactly(self) -> bool:
        options = self.options
        is_plain_em = options["method"] == "dawid_skene" and options["init"] == "vote"
        return is_plain_em and "reference" not in options and "classes" in options

    def to_json(self, **more: str) -> str:
        return json.dumps({**self.options, **more})

    def for_voting(self) -> str:
        """The options that read the same votes, and fit nothing."""
        kept = {name: self.options[name] for name in _READING_OPTIONS if name in self.options}
        return json.dumps({**kept, "method": "majority", "threads": 1})

    def with_classes(self, labels: list[Any]) -> Request:
        """The extension merges the parts' spellings of the labels, and puts them in order."""
        if "classes" in self.options or not labels:
            return self
        case = f", case={self.options['case']}" if "case" in self.options else ""
        with opened() as db:
            db.add_rows("votes", ["label"], [(label,) for label in labels])
            found = db.rows(
                "SELECT label FROM crowd_classes('votes', ?)",
                f"majority, item=rowid, worker=none{case}",
            )
        widened = copy.deepcopy(self)
        widened.options["classes"] = [label for (label,) in found]
        return widened

    def frame(self, relation: str, rows: list[Any]) -> Any:
        columns = self._columns_of[relation]
        types = {name: self._types[name] for name in columns if name in self._types}
        return pd.DataFrame(rows, columns=columns, dtype=object).astype(types)


def _nullable(dtype: Any) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    return {"i": "Int64", "u": "Int64", "b": "boolean"}.get(dtype.kind, dtype)


def _refuse_one_machine_options(options: str) -> None:
    for name, cure in _ONE_MACHINE_OPTIONS.items():
        if re.search(rf'(^|[\s,{{"]){name}["\s]*[=:]', options):
            raise ValueError(f"the option {name} does not work on a Dask DataFrame; {cure}")
