"""Every method and relation on votes with next to no information, and at each option's bounds."""

import math
import random
import re
import sqlite3

import pytest
from harness import connect, make_table, records, rows

METHODS = [method for (method,) in rows(connect(), "SELECT method FROM crowd_methods")]
pytestmark = pytest.mark.parametrize("method", METHODS)


def grid(items, workers, label):
    return [(i, w, label(i, w)) for i in range(items) for w in range(workers)]


SHAPES = {
    "one vote": grid(1, 1, lambda i, w: 0),
    "one item, tied": grid(1, 4, lambda i, w: w % 2),
    "one worker": grid(6, 1, lambda i, w: i % 2),
    "one class": grid(4, 3, lambda i, w: 0),
    "unanimous": grid(8, 4, lambda i, w: i % 2),
    "constant workers": grid(8, 4, lambda i, w: w % 2),
    "two opposed workers": grid(8, 2, lambda i, w: (i + w) % 2),
    "no overlap": [(i, i, i % 2) for i in range(6)],
    "two islands": [(i, w + 3 * (i % 2), (i // 2 + w // 2) % 2) for i, w, _ in grid(8, 3, max)],
    "every vote its own class": grid(3, 3, lambda i, w: 3 * i + w),
    "no worker": [(i, None, (i + w // 2) % 2) for i, w, _ in grid(4, 3, max)],
    "one worker, repeating": [(i, 0, (i + w // 2) % 2) for i, w, _ in grid(4, 3, max)],
}

# SQLite turns NaN into NULL, so these columns must hold a number; others must not be infinite.
NUMBERS = {
    "crowd_truth": ["confidence", "entropy"],
    "crowd_posterior": ["probability"],
    "worker_confusion": ["probability", "count"],
    "crowd_classes": ["prior"],
    "crowd_votes": [],
    "crowd_workers": [],
    "crowd_review": ["confidence"],
    "crowd_worker_pairs": ["agreement"],
    "crowd_summary": [],
    "crowd_calibration": ["confidence", "accuracy"],
}


def fill(db, votes):
    make_table(db, "labels", "item, worker, label", votes)
    make_table(db, "gold", "item, label", [(votes[0][0], votes[-1][2])])


def expected_refusal(db, options, relation):
    """The only two reasons for which a method may refuse these votes."""
    method = options.split(",")[0]
    classes = len(rows(db, "SELECT DISTINCT label FROM labels"))
    if method == "kos" and (classes > 2 or "classes=" in options):
        return "kos needs exactly two classes"
    # crowd_calibration holds the one answer out.
    if method == "gold_majority" and ("gold=" not in options or relation == "crowd_calibration"):
        return "gold_majority needs known answers"
    return None


def check_sound(db, options, case, relations=NUMBERS):
    for relation in relations:
        if relation == "crowd_calibration" and "gold=" not in options:
            continue
        query = f"SELECT * FROM {relation}('labels', ?)"
        if refusal := expected_refusal(db, options, relation):
            with pytest.raises(sqlite3.OperationalError, match=refusal):
                rows(db, query, options)
            continue
        found = records(db, query, options)
        for row in found:
            where = (case, options, relation, row)
            assert all(math.isfinite(x) for x in row.values() if isinstance(x, float)), where
            assert all(row[name] is not None and row[name] >= 0 for name in NUMBERS[relation]), (
                where
            )
            assert row.get("confidence", row.get("probability", 0)) <= 1, where
            if relation == "crowd_workers" and row["accuracy"] is not None:  # NULL: none to judge.
                assert 0 <= row["accuracy_low"] <= row["accuracy_high"] <= 1, where
        if relation == "crowd_posterior":
            items = len({row["item"] for row in found})
            assert sum(row["probability"] for row in found) == pytest.approx(items), (case, options)


def test_named_shapes(db, method):
    for name, votes in SHAPES.items():
        fill(db, votes)
        check_sound(db, method, name)
        check_sound(db, f"{method}, gold=gold, repeats=all", name)


def test_random_tiny_tables(db, method):
    for seed in range(10):
        draw = random.Random(seed).randint
        items, workers, classes = draw(0, 5), draw(0, 4), draw(1, 3)
        fill(db, [(draw(0, items), draw(0, workers), draw(0, classes)) for _ in range(draw(1, 14))])
        check_sound(db, f"{method}, classes=[0, 1, 2, 3]" + ", gold=gold" * (seed % 2), seed)


def test_each_real_option_at_its_bounds(db, method):
    """The bounds are read from the error that a value out of range gets."""
    sql = "SELECT option FROM crowd_options WHERE coalesce(method, ?1) = ?1 AND type = 'real'"
    tried = 0
    for (option,) in rows(db, sql, method):
        fill(db, SHAPES["one vote"])
        with pytest.raises(sqlite3.OperationalError) as refusal:
            rows(db, "SELECT * FROM crowd_truth('labels', ?)", f"{method}, {option}=-1e308")
        bounds = re.search(r"from (\S+) to (\S+),", str(refusal.value))
        for bound in bounds.groups() if bounds else ():
            for name in "unanimous", "two islands", "no overlap":
                fill(db, SHAPES[name])
                options = f"{method}, gold=gold, max_iter=20, {option}={bound}"
                check_sound(db, options, name, ["crowd_posterior", "crowd_workers", "crowd_votes"])
                tried += 1
    assert tried > 0
