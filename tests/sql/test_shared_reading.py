"""Relations that are open at once read their source once, unless it may have changed."""

import pytest
from harness import connect, rows
from kinds import RELATIONS, with_crowds
from stored import simulate

COUNT = "(SELECT sum(votes) FROM {}('{}', '{}'))"


def scans(db, sql):
    statements = []
    db.set_trace_callback(statements.append)
    found = rows(db, sql)
    db.set_trace_callback(None)
    return sum("crowd_internal_scan" in statement for statement in statements), found


def side_by_side(source, options, *relations):
    return "SELECT " + ", ".join(COUNT.format(name, source, options) for name in relations)


def test_one_statement_reads_a_table_and_its_gold_once(db):
    simulate(db, "items=50, seed=1")
    relations = "crowd_truth", "crowd_workers", "crowd_classes", "crowd_summary"
    assert scans(db, side_by_side("labels", "", *relations)) == (1, [(250,) * 4])
    assert scans(db, side_by_side("labels", "gold=checked", *relations))[0] == 2
    other = COUNT.format("crowd_truth", "labels", "skip_items=[1]")
    assert scans(db, f"{side_by_side('labels', '', 'crowd_truth')}, {other}") == (2, [(250, 245)])
    db.execute("CREATE VIEW seen AS SELECT * FROM labels")
    assert scans(db, side_by_side("seen", "", *relations))[0] == 4


@pytest.mark.parametrize("kind", RELATIONS)
def test_other_kinds(kind):
    sql = side_by_side(kind, f"kind={kind}", "crowd_workers", "crowd_measures", "crowd_summary")
    assert scans(with_crowds(), sql)[0] == 1


@pytest.mark.parametrize("on_disk", [False, True])
def test_an_open_cursor_hides_no_change(tmp_path, on_disk):
    db = connect(tmp_path / "votes.db" if on_disk else ":memory:")
    simulate(db, "items=50, seed=1")
    count = side_by_side("labels", "", "crowd_truth")
    cursors = []
    for step, votes in (
        ("SELECT 1", 250),
        ("DELETE FROM labels WHERE item = 1", 245),
        ("BEGIN", 245),
        ("DELETE FROM labels WHERE item = 2", 240),
        ("ROLLBACK", 245),
    ):
        db.execute(step)
        assert rows(db, count) == [(votes,)], step
        cursors.append(db.execute("SELECT * FROM crowd_truth('labels', '')"))
