"""The kinds of answer: all that the command needs to know of each."""

from __future__ import annotations

from typing import NamedTuple


class Kind(NamedTuple):
    relation: str  # Of the consensus.
    vote: str  # What a row of the source needs.
    title: str = ""  # Of the consensus' rows that the summary shows,
    first: str = ""  # and the clauses that bring them first.
    sampled: str = ""  # The answer that a sample is checked for, if the kind has samples.


_MARKS = "WHERE confidence IS NOT NULL ORDER BY confidence"
KINDS = {
    "classes": Kind("crowd_truth", "an item, a worker and a label", sampled="label"),
    "ratings": Kind(
        "crowd_ratings",
        "an item, a worker and a value",
        "Least certain ratings",
        "WHERE NOT is_gold ORDER BY high - low DESC",
        sampled="value",
    ),
    "comparisons": Kind(
        "crowd_ranking", "left, right and a winner", "Ranking", "ORDER BY group_key, pool, rank"
    ),
    "tags": Kind(
        "crowd_tags",
        "an item, a worker and a label",
        "Least certain tags",
        "WHERE probability IS NOT NULL ORDER BY abs(probability - 0.5)",
    ),
    "spans": Kind(
        "crowd_spans", "an item, a worker, a start and an end", "Least certain spans", _MARKS
    ),
    "boxes": Kind(
        "crowd_boxes", "an item, a worker, x, y, width and height", "Least certain boxes", _MARKS
    ),
    "text": Kind(
        "crowd_text",
        "an item, a worker and a text",
        "Least supported texts",
        "WHERE support IS NOT NULL ORDER BY support",
    ),
}
