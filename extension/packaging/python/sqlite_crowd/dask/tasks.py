"""What runs on the cluster. A part is a database whose table votes holds whole items."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterator

import numpy as np
import pandas as pd

from .databases import Database, opened, quoted
from .request import Request

HASH = "crowd item hash"
_HASH_BITS = 20
_ROWS_AT_ONCE = 100_000
_TOTALS = ["round", "scope", "worker", "numbers"]


@dataclass
class Totals:
    database: bytes  # Its table totals has the last two rounds.
    is_last: bool


def with_item_hash(frame: Any, item: str) -> Any:
    """Equal items get the same hash, also with surrounding space."""
    keys = frame[item]
    if keys.dtype.kind in "iufb":
        keys = keys.astype("float64")  # A partition with a missing item may hold floats.
    else:
        keys = keys.astype(str).str.strip()
    hashes = pd.util.hash_pandas_object(keys, index=False).to_numpy() >> (64 - _HASH_BITS)
    return frame.assign(**{HASH: hashes.astype("int32")})


def store(frame: Any) -> bytes:
    with opened() as db:
        db.add_rows("votes", list(frame.columns), _plain_rows(frame))
        return db.to_bytes()


def _plain_rows(frame: Any) -> Iterator[Any]:
    def plain(column: Any) -> Any:
        typed = column.astype(str) if column.dtype.kind == "M" else column
        return typed.astype(object).where(column.notna(), None).tolist()

    for at in range(0, len(frame), _ROWS_AT_ONCE):
        yield from zip(*(plain(frame[name].iloc[at : at + _ROWS_AT_ONCE]) for name in frame))


def survey(request: Request, part: bytes) -> tuple[int, list[Any]]:
    """The part's number of rows, and its classes."""
    with opened(part) as db:
        found = db.rows("SELECT label FROM crowd_classes('votes', ?)", request.for_voting())
        return db.rows("SELECT count(*) FROM votes")[0][0], [label for (label,) in found]


def count(request: Request, part: bytes, totals: Totals | None) -> Any:
    """One round's expected counts, indexed by all that must be equal for rows to add up."""
    with opened(part) as db, db.beside(totals.database if totals else b""):
        options = request.to_json(totals="other.totals") if totals else request.to_json()
        found = db.rows(
            "SELECT round, is_last, scope, worker, numbers FROM crowd_counts('votes', ?)", options
        )
    return {row[:4]: np.frombuffer(row[4], "<f8") for row in found}


def count_votes(request: Request, part: bytes) -> dict[Any, Any]:
    with opened(part) as db:
        query = "SELECT worker, votes FROM crowd_workers('votes', ?)"
        return {row[0]: row[1] for row in db.rows(query, request.for_voting())}


def add_up(parts: list[dict[Any, Any]]) -> dict[Any, Any]:
    sums: dict[Any, Any] = {}
    for part in parts:
        for key, numbers in part.items():
            sums[key] = sums[key] + numbers if key in sums else numbers
    return sums


def next_totals(earlier: Totals | None, sums: dict[Any, Any]) -> Totals:
    with opened(earlier.database if earlier else b"") as db:
        rows = [(key[0], *key[2:], numbers.tobytes()) for key, numbers in sums.items()]
        db.add_rows("totals", _TOTALS, rows)
        db.rows("DELETE FROM totals WHERE round < (SELECT max(round) - 1 FROM totals)")
        return Totals(db.to_bytes(), all(key[1] for key in sums))


def draw_sample(request: Request, part: bytes, share: float) -> bytes:
    """That share of the items, all with a known answer, and one for each label that it misses."""
    item, label = (quoted(request.options[name]) for name in ("item", "label"))
    drawn = f"{quoted(HASH)} < {share * 2**_HASH_BITS}"
    kept = f"""{drawn} OR {item} IN (
        SELECT min({item}) FROM other.votes GROUP BY {label} HAVING NOT max({drawn}))"""
    if "gold_column" in request.options:
        gold = quoted(request.options["gold_column"])
        kept += f" OR {item} IN (SELECT {item} FROM other.votes WHERE trim({gold}) <> '')"
    with opened() as db, db.beside(part):
        db.rows(f"CREATE TABLE votes AS SELECT * FROM other.votes WHERE {kept}")
        return db.to_bytes()


def _join(db: Database, request: Request, samples: list[bytes]) -> None:
    db.add_rows("sample", [*request.columns, HASH], [])
    for sample in samples:
        with db.beside(sample):
            db.rows("INSERT INTO sample SELECT * FROM other.votes")


def fit_sample(request: Request, samples: list[bytes]) -> bytes:
    """A database whose model m holds the parameters, but not the sample's items."""
    with opened() as db:
        _join(db, request, samples)
        options = request.to_json().replace("'", "''")
        db.rows(f"CREATE VIRTUAL TABLE whole USING crowd_model(source=sample, options='{options}')")
        # A model of one vote from each worker takes over all the parameters.
        db.add_rows("few", ["item", "worker", "label", "p"], [])
        db.rows(
            """INSERT INTO few SELECT row_number() OVER (), worker,
                 (SELECT label FROM crowd_classes('whole')), 1 FROM crowd_workers('whole')"""
        )
        stated = ", probability=p" if "probability" in request.options else ""
        db.rows(f"CREATE VIRTUAL TABLE m USING crowd_model(source=few, model=whole{stated})")
        for statement in "DROP TABLE whole", "DROP TABLE sample", "VACUUM":
            db.rows(statement)
        return db.to_bytes()


def label(request: Request, part: bytes, fitted: bytes, option: str) -> Any:
    options = request.to_json(**{option: "other.m" if option == "model" else "other.totals"})
    with opened(part) as db, db.beside(fitted):
        rows = db.rows("SELECT * FROM crowd_truth('votes', ?)", options)
    return request.frame("crowd_truth", rows)


def assess(request: Request, samples: list[bytes], votes: dict[Any, int]) -> Any:
    with opened() as db:
        _join(db, request, samples)
        found = db.rows("SELECT * FROM crowd_workers('sample', ?)", request.to_json())
    assessed = {row[0]: row[2:] for row in found}
    unseen = (None, None, None, None, 0, None, "new", None)
    rows = [(worker, total, *assessed.get(worker, unseen)) for worker, total in votes.items()]
    return request.frame("crowd_workers", rows)
