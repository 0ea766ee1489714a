"""Tables in another layout than they are read in."""

import pytest
from harness import (
    make_labels,
    make_table,
    rows,
    value,
)
from misread import agreement, cure, doubts, named, numbered, raters, refusal, truth

COUNTS = [(5, 0, 0), (0, 5, 0), (0, 0, 5), (5, 0, 0), (0, 5, 0), (4, 1, 0)]


@pytest.mark.parametrize("spell", [int, str, lambda count: count or None])
def test_counts_per_class(db, spell):
    make_table(db, "t", "id, cat, dog, bird", numbered(map(spell, row) for row in COUNTS))
    assert (
        cure(refusal(db)) == cure(named(db, "counts_as_labels", "layout=wide")) == "layout=counts"
    )
    assert agreement(db, "layout=counts", "fleiss") == pytest.approx(0.892, abs=5e-4)
    assert truth(db, "layout=counts", columns="label, confidence, votes")[4:] == [
        ("dog", 1, 5),
        ("cat", 0.8, 5),
    ]
    assert rows(db, "SELECT * FROM crowd_check('t', 'layout=counts')") == []


def test_counts_of_unequal_panels_with_totals_and_notes(db):
    counts = [(7, 0, 1), (0, 3, 0), (1, 0, 4), (2, 0, 0), (0, 6, 1), (0, 1, 5), (4, 0, 0)]
    make_table(db, "t", "id, cat, dog, bird, n", numbered((*row, sum(row)) for row in counts))
    options = cure(doubts(db, "layout=wide")["counts_as_labels"])
    assert options == "layout=counts, " + cure(named(db, "derived_column", "layout=counts"))
    assert truth(db, options, columns="votes") == [(sum(row),) for row in counts]
    db.execute("INSERT INTO t SELECT 'Zusammen', sum(cat), sum(dog), sum(bird), sum(n) FROM t")
    assert len(truth(db, f"{options}, {cure(named(db, 'total_row', options))}")) == len(counts)
    for bad in "hard", -1, 0.5:
        db.execute("UPDATE t SET n = ?", (bad,))
        assert "layout=counts, " + cure(refusal(db, "layout=counts")) == options


@pytest.mark.parametrize(
    "count, limit",
    [(10**12, "limit of"), (1e300, "limit of"), (10**9, "max_memory"), (10**6, "max_memory")],
)
def test_huge_counts_are_refused_before_any_vote_is_made(db, count, limit):
    make_table(db, "t", "id, cat, dog", numbered([(count, 1)] * 1000))
    assert limit in refusal(db, "layout=counts")


def test_raters_as_rows(db):
    make_table(db, "t", "id, q1, q2, q3, q4", numbered([("yes", "no", "yes", "no")] * 3))
    assert agreement(db, "layout=wide") < 0
    assert agreement(db, cure(named(db, "workers_as_rows", "layout=wide"))) == 1
    assert truth(db, "layout=transposed") == [
        ("q1", "yes"),
        ("q2", "no"),
        ("q3", "yes"),
        ("q4", "no"),
    ]


@pytest.mark.parametrize("first", ["id", "rater", "person"])
def test_a_noisy_sheet_with_raters_as_rows(db, first):
    sheet = list(zip(*raters(3, 20, 5, "xyz", 0.85), strict=True))
    names = [f"f{item:02}" for item in range(20)]
    make_table(db, "t", ", ".join([first, *names]), numbered(sheet))
    options = cure(refusal(db))
    make_labels(
        db, [(i, w, x) for w, *row in numbered(sheet) for i, x in zip(names, row, strict=True)]
    )
    assert truth(db, options, columns="*") == truth(db, source="labels", columns="*")
    assert doubts(db, options) == {}
    db.execute("ALTER TABLE t ADD COLUMN sent")
    db.execute("UPDATE t SET sent = '09:0' || rowid")
    assert len(truth(db, f"{options}, {cure(named(db, 'odd_column', options))}")) == 20


@pytest.mark.parametrize("layout", ["counts", "transposed"])
def test_a_layout_equals_its_long_table_everywhere(db, layout):
    sheets = {part: raters(part, 12, 4, "xyz") for part in (1, 2)}
    votes = [
        (part, f"i{item:02}", worker, label)
        for part, sheet in sheets.items()
        for item, row in enumerate(sheet)
        for worker, label in enumerate(row)
    ]
    make_table(db, "long", "part, item, worker, label", votes)
    make_table(
        db, "known", "item, label", [(f"i{i:02}", row[0]) for i, row in enumerate(sheets[1][:6])]
    )
    shared, long = "by=part, gold=known", "by=part, gold=known"
    if layout == "counts":
        long += ", worker=none"
        cells = ", ".join(f"sum(label = '{label}') AS {label}" for label in "xyz")
        db.execute(f"CREATE TABLE t AS SELECT part, item, {cells} FROM long GROUP BY 1, 2")
    else:
        cells = ", ".join(f"max(iif(item = 'i{i:02}', label, '')) AS i{i:02}" for i in range(12))
        db.execute(f"CREATE TABLE t AS SELECT part, worker, {cells} FROM long GROUP BY 1, 2")
    options = f"layout={layout}, {shared}"
    db.execute(f"CREATE VIRTUAL TABLE m USING crowd_model(source=t, {options})")
    names = "truth posterior workers classes votes review agreement worker_pairs calibration check"
    for name in [*(f"crowd_{name}" for name in names.split()), "worker_confusion"]:
        expected = rows(db, f"SELECT * FROM {name}('long', ?)", long)
        assert rows(db, f"SELECT * FROM {name}('t', ?)", options) == expected, name
        assert len(rows(db, f"SELECT * FROM {name}('m')")) == len(expected), name
    scores = "SELECT method, accuracy FROM crowd_evaluate(?, ?)"
    few = ", methods=[majority, dawid_skene]"
    assert rows(db, scores, "t", options + few) == rows(db, scores, "long", long + few)
    assert "<svg" in value(db, "SELECT crowd_report('m')")
    assert rows(db, "SELECT item, label FROM m") == truth(db, options) == truth(db, "model=m")
    db.execute("DELETE FROM t WHERE part = 2")
    db.execute("INSERT INTO m(command) VALUES ('update')")
    assert rows(db, "SELECT item, label FROM m") == truth(db, options)


def test_rows_as_items(db):
    make_table(db, "t", "ann, ben", [("x", "x"), ("y", None), ("y", "y"), ("x", "x")])
    db.execute("DELETE FROM t WHERE rowid = 2")
    db.execute("CREATE VIEW v AS SELECT * FROM t")
    options = cure(refusal(db))
    assert (
        options == 'layout=wide, item="rowid"' and cure(refusal(db, "layout=wide")) == "item=rowid"
    )
    assert truth(db, options) == [(1, "x"), (3, "y"), (4, "x")]
    assert truth(db, options, "v") == [(1, "x"), (2, "y"), (3, "x")]
    assert truth(db, "layout=wide, workers=[ann, ben]") == truth(db, options)
    db.execute(f"CREATE VIRTUAL TABLE m USING crowd_model(source=t, {options})")
    assert rows(db, "SELECT item, label FROM m") == truth(db, options) == truth(db, "model=m")
    assert doubts(db, options) == {}


def test_no_worker_column(db):
    make_table(db, "t", "item, label", [(1, "x"), (1, "x"), (1, "y"), (1, "x"), (2, "y"), (2, "y")])
    options = cure(refusal(db))
    assert truth(db, options, columns="label, confidence, votes") == [("x", 0.75, 4), ("y", 1, 2)]
    assert agreement(db, options, "raw") == 0.75
    assert rows(db, "SELECT method, notes FROM crowd_summary('t', ?)", options) == [
        ("majority", None)
    ]


@pytest.mark.parametrize("ask", ["How is review {}?", "Review {}"])
@pytest.mark.parametrize(
    "own, fill",
    [
        (["Timestamp"], lambda n: [f"3/{n}/2024 10:00"]),
        (["Timestamp", "Email Address", "Score"], lambda n: [f"3/{n}/24", f"{n}@x.org", "0 / 0"]),
        (
            ["ID", "Start time", "Completion time", "Email", "Name"],
            lambda n: [n, f"3/{n}/2024", f"3/{n}/2024", "anonymous", None],
        ),
    ],
)
def test_a_forms_responses(db, ask, own, fill):
    sheet = raters(7, 8, 5, "xyz", 0.6)
    questions = [ask.format(item) for item in range(8)]
    content = [(*fill(n), *row) for n, row in enumerate(zip(*sheet, strict=True), 1)]
    make_table(db, "t", ", ".join(f'"{name}"' for name in own + questions), content)
    options = cure(refusal(db))
    if len(own) > 1:
        options += ", " + cure(named(db, "odd_column", options))
    assert truth(db, options, columns="item, votes") == [(question, 5) for question in questions]
    assert doubts(db, options) == {}


def test_items_as_rows(db):
    make_table(db, "t", "id, ann, ben, cy", numbered(raters(8, 30, 3, "xyz", 0.85)))
    options = cure(named(db, "items_as_rows", "layout=transposed"))
    assert truth(db, options) == truth(db, "layout=wide")


@pytest.mark.parametrize("layout", ["wide", "transposed"])
def test_a_long_table_read_as_a_sheet(db, layout):
    make_labels(db, "1: a=x b=x; 2: a=y b=y", "t")
    assert truth(db, cure(named(db, "votes_as_rows", f"layout={layout}"))) == numbered("xy")


@pytest.mark.parametrize("count", ["count", "n", "Freq", "num_votes"])
@pytest.mark.parametrize("classes", ["xyz", [1, 2, 3]])
def test_a_tally_with_a_row_per_item_and_label(db, count, classes):
    make_table(db, "sheet", "item, " + ", ".join(f'"{c}"' for c in classes), numbered(COUNTS))
    tally = [(i, *cell) for i, *row in numbered(COUNTS) for cell in zip(classes, row, strict=True)]
    make_table(db, "t", f"item, label, {count}", tally)
    expected = truth(db, "layout=counts", "sheet", "*")
    options = cure(refusal(db))
    assert options == cure(named(db, "counts_ignored", "worker=none"))
    assert truth(db, options, columns="*") == truth(db, "layout=counts", columns="*") == expected
    assert rows(db, "SELECT * FROM crowd_check('t', ?)", options) == []
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=t, layout=counts)")
    db.execute("INSERT INTO m(command) VALUES ('update')")
    assert rows(db, "SELECT item, label FROM m") == truth(db, options) == truth(db, "model=m")
    db.execute("ALTER TABLE t ADD COLUMN share")
    assert truth(db, options, columns="*") == expected
    db.execute(f"ALTER TABLE t RENAME {count} TO people")
    assert "one column of counts" in refusal(db, options)
