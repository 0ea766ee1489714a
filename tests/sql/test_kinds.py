"""What every kind of answer promises, whichever its method."""

import json
import sqlite3

import pytest
from harness import make_table, records, rows, value
from kinds import RELATIONS, columns_of, methods_of, with_crowds

each_kind = pytest.mark.parametrize("kind", RELATIONS)
ABOUT_WORKERS = ["crowd_workers", "crowd_measures", "crowd_agreement"]


@pytest.fixture
def db():
    connection = with_crowds()
    yield connection
    connection.close()


def call(db, relation, source, kind, options=""):
    return rows(
        db, f"SELECT * FROM {relation}(?, ?)", source, f"kind={kind}, {options}".strip(", ")
    )


def everything(db, source, kind, options=""):
    return [call(db, name, source, kind, options) for name in (RELATIONS[kind], *ABOUT_WORKERS)]


def problems(db, source, kind, options=""):
    return {row[0]: row for row in call(db, "crowd_check", source, kind, options)}


def test_every_kind_is_tested(db):
    allowed = value(db, "SELECT allowed FROM crowd_options WHERE option = 'kind'")
    assert allowed.split("|") == ["classes", *RELATIONS]


@each_kind
def test_row_order_and_threads_do_not_matter(db, kind):
    db.execute(f"CREATE TABLE shuffled AS SELECT * FROM {kind} ORDER BY rowid * 7919 % 101")
    for method in methods_of(db, kind):
        options = f"method={method}, gold={kind}_gold"
        expected = everything(db, kind, kind, options + ", threads=1")
        assert all(expected)
        assert everything(db, "shuffled", kind, options + ", threads=3") == expected


@each_kind
def test_an_imported_file_gives_the_same_result(db, kind):
    """All is text, a blank is empty, and a second file has left its header."""
    columns = columns_of(db, kind)
    content = [
        ["" if cell is None else str(cell) for cell in row]
        for row in rows(db, f"SELECT * FROM {kind}")
    ]
    content.insert(30, columns)
    make_table(db, "imported", ", ".join(f'"{name}" TEXT' for name in columns), content)
    found = call(db, RELATIONS[kind], "imported", kind)
    expected = call(db, RELATIONS[kind], kind, kind)
    assert [(int(row[0]), *row[1:]) for row in found] == expected
    assert "header_row" in problems(db, "imported", kind)


@each_kind
def test_columns_can_be_named_or_come_from_a_query(db, kind):
    roles = columns_of(db, kind)[:-1]
    renamed = ", ".join(f'"{role}" AS c{at}' for at, role in enumerate(roles))
    db.execute(f"CREATE VIEW renamed AS SELECT {renamed} FROM {kind}")
    named = ", ".join(f"{role}=c{at}" for at, role in enumerate(roles))
    expected = everything(db, kind, kind)
    assert everything(db, "renamed", kind, named) == expected
    query = f"SELECT * FROM {RELATIONS[kind]}(crowd_sql('SELECT * FROM {kind} WHERE 1'))"
    assert rows(db, query) == expected[0]
    with pytest.raises(sqlite3.Error, match="cannot find the .*its columns are 'c0'.*=COLUMN"):
        call(db, RELATIONS[kind], "renamed", kind)
    assert problems(db, "renamed", kind)["missing_column"][1] == "error"


@each_kind
def test_groups_are_fitted_on_their_own(db, kind):
    apart = [[] for _ in range(4)]
    for part in 0, 1:
        db.execute(f"CREATE VIEW part{part} AS SELECT * FROM {kind} WHERE part = {part}")
        for found, own in zip(
            apart, everything(db, f"part{part}", kind, f"gold={kind}_gold"), strict=True
        ):
            found += [(*row[:-1], part) for row in own]
    assert everything(db, kind, kind, f"by=part, gold={kind}_gold") == apart


@each_kind
def test_gold_that_only_scores_changes_no_answer(db, kind):
    def answers(options):
        found = records(db, f"SELECT * FROM {RELATIONS[kind]}(?, ?)", kind, options)
        return [{**row, "is_gold": 0} for row in found]

    assert answers(f"gold={kind}_gold, gold_use=score") == answers("seed=0")
    options = f"kind={kind}, gold={kind}_gold"
    scores = records(db, "SELECT * FROM crowd_evaluate(?, ?)", kind, options)
    assert [row["method"] for row in scores] == methods_of(db, kind)
    assert all(row["gold_items"] > 0 and row["notes"] for row in scores)
    with pytest.raises(sqlite3.Error, match="pass gold="):
        call(db, "crowd_evaluate", kind, kind)


@each_kind
def test_the_summary_gives_options_that_repeat_the_fit(db, kind):
    (summary,) = records(db, "SELECT * FROM crowd_summary(?, ?)", kind, f"kind={kind}")
    assert (summary["method"], summary["workers"]) == ("auto", 5)
    assert json.loads(summary["options"])["kind"] == kind
    again = rows(db, f"SELECT * FROM {RELATIONS[kind]}(?, ?)", kind, summary["options"])
    assert again == rows(db, f"SELECT * FROM {RELATIONS[kind]}(?)", kind)


@each_kind
@pytest.mark.parametrize("kept", ["0", "rowid = 1", "worker = 'w1'", "item = 1"])
def test_tiny_sources(db, kind, kept):
    db.execute(f"CREATE TABLE tiny AS SELECT * FROM {kind} WHERE {kept}")
    for method in methods_of(db, kind):
        consensus, workers, *_ = everything(db, "tiny", kind, f"method={method}")
        assert len(workers) == value(db, "SELECT count(DISTINCT worker) FROM tiny")
        assert kept == "item = 1" or bool(consensus) == (kept != "0")
        report = value(db, "SELECT crowd_report('tiny', ?)", f"kind={kind}, method={method}")
        assert ("There are no votes" in report) == (kept == "0")


@each_kind
def test_anonymous_votes(db, kind):
    assert call(db, RELATIONS[kind], kind, kind, "worker=none")
    assert [row[0] for row in call(db, "crowd_workers", kind, kind, "worker=none")] == [None]


@each_kind
def test_workers_can_be_skipped_and_folded(db, kind):
    db.execute(f"CREATE VIEW without AS SELECT * FROM {kind} WHERE worker <> 'w2'")
    assert everything(db, kind, kind, "skip_workers=[w2]") == everything(db, "without", kind)
    expected = call(db, RELATIONS[kind], kind, kind)
    db.execute(f"UPDATE {kind} SET worker = upper(worker) WHERE item = 2")
    with pytest.raises(sqlite3.Error, match="worker_case=fold"):
        call(db, RELATIONS[kind], kind, kind)
    assert call(db, RELATIONS[kind], kind, kind, "worker_case=fold") == expected


@each_kind
def test_the_report_keeps_text_as_text(db, kind):
    db.execute(f"UPDATE {kind} SET worker = '<script>' || worker, part = '<script>' || part")
    for column in {"label", "text", "left", "right"} & set(columns_of(db, kind)):
        db.execute(f"""UPDATE {kind} SET "{column}" = '<script>' || "{column}" """)
    db.execute(f"CREATE TABLE shown AS SELECT DISTINCT item, '<script>' AS text FROM {kind}")
    make_table(db, "people", "worker, name", [("<script>w1", "Name <b>one")])
    options = f"kind={kind}, by=part, names=people, items=shown, title=<script>"
    report = value(db, "SELECT crowd_report(?, ?)", kind, options)
    assert "<script" not in report and "Name &lt;b&gt;one" in report
    assert report.count("<article>") == 2 and "nan" not in report.split("</style>")[1].split()


@each_kind
def test_limits_and_interrupts(db, kind):
    db.execute(
        f"CREATE TABLE large AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n "
        f"LIMIT 40) SELECT {kind}.*, item + 100 * i AS task FROM {kind}, n"
    )
    with pytest.raises(sqlite3.Error, match="max_memory"):
        call(db, RELATIONS[kind], "large", kind, "item=task, max_memory=1KB")
    db.set_progress_handler(lambda: 1, 1000)
    with pytest.raises(sqlite3.Error, match="interrupt"):
        call(db, RELATIONS[kind], "large", kind, "item=task")
    db.set_progress_handler(None, 0)
    assert call(db, RELATIONS[kind], kind, kind)


@each_kind
def test_the_wrong_relation_or_method_names_the_right_one(db, kind):
    for relation in "crowd_truth", "crowd_review":
        with pytest.raises(sqlite3.Error, match=f"use {RELATIONS[kind]}"):
            call(db, relation, kind, kind)
    with pytest.raises(sqlite3.Error, match="use crowd_truth"):
        call(db, RELATIONS[kind], kind, "classes")
    with pytest.raises(sqlite3.Error, match="choose from auto"):
        call(db, RELATIONS[kind], kind, kind, "method=nothing")


@each_kind
def test_measures_tell_the_kind_from_its_own_columns(db, kind):
    if kind == "tags":
        with pytest.raises(sqlite3.Error, match="pass kind="):
            rows(db, "SELECT * FROM crowd_measures('tags')")
    else:
        found = rows(db, "SELECT * FROM crowd_measures(?)", kind)
        assert found == call(db, "crowd_measures", kind, kind)


def test_classes_may_be_named(db):
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=tags, kind=classes)")
    expected = rows(db, "SELECT * FROM crowd_truth('tags')")
    assert call(db, "crowd_truth", "tags", "Classes") == expected == rows(db, "SELECT * FROM m")
    with pytest.raises(sqlite3.Error, match="classes, ratings.* not 'numbers'"):
        call(db, "crowd_check", "tags", "numbers")
