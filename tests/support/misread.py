"""For tests of misread tables: what the extension doubts, and the cure in its message."""

import html
import random
import re
import sqlite3

import pytest
from harness import (
    rows,
    value,
)

ROUTINE = {"missing_label", "numbers_as_text", "single_class", "near_chance", "related_workers"}
OPTION = r'\w+=(?:\[(?:"[^"]*"|[^\]])*\]|"[^"]*"|\w+)'


def numbered(content):
    return [(number, *row) for number, row in enumerate(content, 1)]


def doubts(db, options="", source="t"):
    found = rows(db, "SELECT problem, advice FROM crowd_check(?, ?)", source, options)
    return {problem: advice for problem, advice in found if problem not in ROUTINE}


def named(db, problem, options="", source="t"):
    """The advice, which the check, the summary and the report must all give."""
    advice = doubts(db, options, source)[problem]
    for (notes,) in rows(db, "SELECT notes FROM crowd_summary(?, ?)", source, options):
        assert advice in notes
    page = value(db, "SELECT crowd_report(?, ?)", source, options)
    assert "".join(advice.split()) in "".join(html.unescape(re.sub("<[^>]*>", "", page)).split())
    return advice


def cure(advice):
    return re.search(f"pass ({OPTION}(?:, {OPTION})*)", advice)[1]


def refusal(db, options="", source="t"):
    with pytest.raises(sqlite3.Error) as refused:
        truth(db, options, source)
    severity, advice = rows(db, "SELECT severity, advice FROM crowd_check(?, ?)", source, options)[
        0
    ]
    assert severity == "error" and advice in str(refused.value)
    return advice


def truth(db, options="", source="t", columns="item, label"):
    return rows(db, f"SELECT {columns} FROM crowd_truth(?, ?)", source, options)


def agreement(db, options="", metric="alpha", source="t"):
    query = "SELECT value FROM crowd_agreement(?, ?) WHERE metric = ?"
    return value(db, query, source, options, metric)


def raters(seed, items, workers, classes, accuracy=0.7):
    draw = random.Random(seed)
    return [
        [right if draw.random() < accuracy else draw.choice(classes) for _ in range(workers)]
        for right in draw.choices(classes, k=items)
    ]
