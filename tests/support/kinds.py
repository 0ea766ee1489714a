"""The kinds of answer other than classes, and a small crowd of each."""

from harness import ROOT, connect, rows

RELATIONS = {
    "ratings": "crowd_ratings",
    "comparisons": "crowd_ranking",
    "tags": "crowd_tags",
    "spans": "crowd_spans",
    "boxes": "crowd_boxes",
    "text": "crowd_text",
}


def with_crowds(path=":memory:"):
    """A connection with the tables of kinds.sql."""
    db = connect(path)
    db.executescript((ROOT / "tests/support/kinds.sql").read_text())
    return db


def columns_of(db, table):
    return [name for (name,) in rows(db, "SELECT name FROM pragma_table_info(?)", table)]


def methods_of(db, kind):
    return [name for (name,) in rows(db, "SELECT method FROM crowd_methods(?)", f"kind={kind}")]
