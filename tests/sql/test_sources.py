"""Naming a source and its columns, import accidents, and what a database file may do."""

import re
import sqlite3

import pytest
from harness import connect, make_labels, make_table, rows, run_shell, value

ROWS = [(1, "a", "x"), (1, "b", "x"), (2, "a", "y")]
TRUTH = [(1, "x"), (2, "y")]


def truth(db, source, options=None):
    return rows(db, "SELECT item, label FROM crowd_truth(?, ?)", source, options)


@pytest.mark.parametrize(
    "columns",
    [
        "task_id, Annotator, ANSWER",
        '"Question ID", "user id", rating',
        '"\ufeffitem", rater, " class "',
    ],
)
def test_usual_column_names(db, columns):
    make_table(db, "t", columns, ROWS)
    assert truth(db, "t") == TRUTH


def test_options_win_then_the_plain_names(db):
    make_table(db, "t", 'task, item, worker, label, "Answer.a b"', [(9, *row, "z") for row in ROWS])
    assert truth(db, "t") == TRUTH
    assert truth(db, "t", "item=TASK, label=Answer.a b") == [(9, "z")]


def test_a_query_of_three_columns_goes_by_position(db):
    make_table(db, "t", "p, q, r", ROWS)
    query = "SELECT item, label FROM crowd_truth(crowd_sql(?, 5))"
    assert rows(db, query, "WITH u AS (SELECT * FROM t) SELECT * FROM u WHERE p < ?; ") == TRUTH
    with pytest.raises(sqlite3.OperationalError, match="'p', 'q', 'r'.*item=COLUMN"):
        truth(db, "t")


@pytest.mark.parametrize(
    "columns, options, message",
    [
        ("task, example, worker, label", None, "'task', 'example'.*item=\"task\""),
        ("item, worker, label, x", "label=lable", "'lable'.*no column.*'item', 'worker'"),
        ("item, r1, r2, r3", None, "layout=wide"),
    ],
)
def test_unclear_columns(db, columns, options, message):
    make_table(db, "t", columns, [(1, 2, 3, 4)])
    with pytest.raises(sqlite3.OperationalError, match=message):
        truth(db, "t", options)
    assert value(db, "SELECT severity FROM crowd_check('t', ?)", options) == "error"


@pytest.mark.parametrize(
    "content, cause",
    [
        ("item;worker;label\n1;a;x\n1;b;x\n", "semicolons"),
        ("item\tworker\tlabel\n1\ta\tx\n1\tb\tx\n", "tabs"),
        ("item|worker|label\n1|a|x\n1|b|x\n", "bars"),
        ("item,worker,label\r1,a,x\r1,b,x\r", "bare CR"),
        ("Export of March,,\n,,\nitem,worker,label\n1,a,x\n1,b,x\n", "title row"),
        ("Export\nitem,worker,label\n1,a,x\n1,b,x\n", "title row"),
    ],
)
def test_import_accidents_get_a_cure_that_works(tmp_path, content, cause):
    (tmp_path / "l.csv").write_bytes(content.encode())
    query = "\n.mode list\n.separator |\nSELECT item, label, votes FROM crowd_truth('t');"
    refused = run_shell(".import --csv l.csv t" + query, cwd=tmp_path)
    assert refused.returncode != 0 and cause in refused.stderr
    cure = re.search(r"again with (.* TABLE)\.", refused.stderr)[1]
    commands = re.sub(r"(,| and then) \.", "\n.", cure).replace("FILE", "l.csv")
    cured = run_shell(commands.replace("TABLE", "t") + query, cwd=tmp_path)
    assert cured.stdout.strip() == "1|x|2"


def test_a_missing_header_is_named(tmp_path):
    (tmp_path / "l.csv").write_text("1,a,x\n2,a,y\n")
    done = run_shell(".import --csv l.csv t\nSELECT * FROM crowd_truth('t');", cwd=tmp_path)
    assert done.returncode != 0 and "no header row" in done.stderr


def test_names_and_schemas(db):
    db.execute("ATTACH ':memory:' AS aux")
    make_labels(db, ROWS, "aux.votes")
    make_labels(db, ROWS, '"odd ""name"".x"')
    for source in "votes", "aux.votes", 'AUX."Votes"', 'odd "name".x', 'main."odd ""name"".x"':
        assert truth(db, source) == TRUTH
    make_labels(db, ROWS[:1], "temp.votes")
    assert truth(db, "votes") == TRUTH[:1]


@pytest.mark.parametrize(
    "call, message",
    [
        ("crowd_truth('nope')", "no such table or view: 'nope'"),
        ("crowd_truth('SELECT * FROM labels')", r"crowd_sql\('SELECT \* FROM labels'\)"),
        ("crowd_truth('labels.csv')", ".import"),
        ("crowd_truth(NULL)", "source is NULL"),
        ("crowd_truth", "no source"),
        ("crowd_truth('search')", "virtual table"),
        ("crowd_truth(crowd_sql('DELETE FROM labels'))", "syntax error"),
        ("crowd_truth(crowd_sql('SELECT 1, 2, 3); DROP TABLE labels; --'))", "single statement"),
        ("crowd_truth(crowd_sql('SELECT 1, 2, ?'))", "1 parameter but is given 0"),
    ],
)
def test_bad_sources(db, call, message):
    make_labels(db, ROWS)
    db.execute("CREATE VIRTUAL TABLE search USING fts5(item, worker, label)")
    with pytest.raises(sqlite3.OperationalError, match=message):
        rows(db, f"SELECT * FROM {call}")
    assert truth(db, "labels") == TRUTH


def test_stored_views_in_an_untrusted_file(tmp_path):
    db = connect(tmp_path / "file.db")
    make_labels(db, ROWS)
    db.executescript(
        """CREATE VIEW fine AS SELECT item, label FROM crowd_truth('labels');
           CREATE VIEW also_fine AS
             SELECT crowd_truth(item, worker, label), crowd_majority(label) FROM labels;
           CREATE VIEW runs_sql AS SELECT * FROM crowd_truth(crowd_sql('SELECT * FROM labels'));
           CREATE VIEW own_source AS
             SELECT item, 1 AS worker, label FROM crowd_truth('own_source');"""
    )
    db.close()
    for trusted in "OFF", "ON":
        db = connect(tmp_path / "file.db")
        db.execute(f"PRAGMA trusted_schema = {trusted}")
        assert rows(db, "SELECT * FROM fine") == TRUTH
        assert rows(db, "SELECT * FROM also_fine")[0][1] == "x"
        for query in "SELECT * FROM runs_sql", "SELECT * FROM crowd_truth('runs_sql')":
            with pytest.raises(sqlite3.OperationalError, match="unsafe use of crowd_sql"):
                rows(db, query)
        with pytest.raises(sqlite3.OperationalError, match="8 deep.*refer to itself"):
            rows(db, "SELECT * FROM own_source")
        assert rows(db, "SELECT * FROM fine") == TRUTH


def test_the_authorizer_governs_the_scan(db):
    make_labels(db, ROWS)
    db.set_authorizer(
        lambda _, table, *rest: sqlite3.SQLITE_DENY if table == "labels" else sqlite3.SQLITE_OK
    )
    with pytest.raises(sqlite3.DatabaseError, match="prohibited"):
        truth(db, "labels")


def test_every_change_of_the_source_is_seen(db):
    make_labels(db, ROWS)
    assert truth(db, "labels") == TRUTH
    db.execute("BEGIN")
    db.execute("UPDATE labels SET label = iif(label = 'x', 'y', 'x')")
    assert truth(db, "labels") == [(1, "y"), (2, "x")]
    db.execute("ROLLBACK")
    assert truth(db, "labels") == TRUTH


def test_a_utf16_database(db):
    db.execute("PRAGMA encoding = 'UTF-16le'")
    make_labels(db, [("é", "ä", "ñ"), ("é", "ö", "ñ")])
    assert truth(db, "labels") == [("é", "ñ")]
