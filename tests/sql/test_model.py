"""crowd_model: its definition, what it stores and how it is read."""

import json

import pytest
from harness import make_labels, make_table, records, rows, value
from kinds import RELATIONS
from stored import (
    METHODS,
    NEED_VOTES,
    NEW_VOTES,
    STORED,
    assert_equals_a_fit,
    command,
    create,
    everything,
    labels_of,
    refused,
    relation,
    simulate,
    simulate_for,
)


@pytest.mark.parametrize("method", METHODS)
def test_a_model_equals_a_fit_of_its_source(db, method):
    options = simulate_for(db, method, items=100)
    create(db, options)
    assert_equals_a_fit(db, options, [*STORED, "crowd_votes"])
    db.execute(NEW_VOTES)
    db.execute("DELETE FROM labels WHERE worker = 3 OR item = 50")
    assert value(db, "SELECT crowd_stale('m')") == 1
    command(db, "refresh")
    assert value(db, "SELECT crowd_stale('m')") == 0
    assert_equals_a_fit(db, options, [*STORED, "crowd_votes"])


@pytest.mark.parametrize(
    "options",
    [
        "gold=checked",
        "gold=checked, gold_use=score, method=dawid_skene",
        "gold=checked, by=project, method=crowdsvm, tune=likelihood",
    ],
)
def test_every_relation_takes_a_model(db, options):
    simulate(db)
    db.execute("ALTER TABLE labels ADD project AS (iif(item % 2, 'odd', 'even'))")
    db.execute("ALTER TABLE labels ADD system AS (item % 3)")
    db.execute("INSERT INTO labels VALUES (900, 1, NULL), (905, 1, NULL), (NULL, 1, 1)")
    db.execute("INSERT INTO checked VALUES (905, 1)")
    create(db, options)
    with_source = {
        name
        for (name,) in rows(db, "SELECT name FROM pragma_module_list")
        if name.startswith(("crowd_", "worker_"))
        and name not in {"crowd_model", "crowd_measures", "crowd_counts", *RELATIONS.values()}
        and rows(db, "SELECT 1 FROM pragma_table_xinfo(?) WHERE name = 'crowd_source'", name)
    }
    assert with_source >= {*STORED, *NEED_VOTES, "crowd_check"}
    required = {"crowd_compare": "per=system", "crowd_alt_test": "reference=[1, 2], epsilon=0.1"}
    assert_equals_a_fit(db, options, sorted(with_source - set(required)))
    for name, own in required.items():
        found = relation(db, name, "m", own)
        assert found and found == relation(db, name, "labels", f"{options}, {own}")
    page = value(db, "SELECT crowd_report('m')")
    direct = value(db, "SELECT crowd_report('labels', ?)", options)
    assert "<svg" in page and page.count("<tr") == direct.count("<tr")
    assert page[page.index("<svg") :] == direct[direct.index("<svg") :]


def test_a_stale_model_keeps_its_results_and_refuses_what_needs_votes(db):
    simulate(db)
    create(db, "gold=checked")
    before = everything(db)
    db.execute(NEW_VOTES)
    assert everything(db) == before
    for name in NEED_VOTES:
        refused(db, f"SELECT * FROM {name}('m')", "'m' is stale.*VALUES \\('update'\\)")
    refused(db, "SELECT crowd_report('m')", "is stale")
    assert ("stale_model",) in rows(db, "SELECT problem FROM crowd_check('m')")
    db.execute("DROP TABLE labels")
    assert everything(db) == before
    refused(db, "SELECT crowd_stale('m')", "no such table or view: 'labels'")
    refused(db, "INSERT INTO m(command) VALUES ('refresh')", "no such table or view: 'labels'")
    assert everything(db) == before
    db.execute("DROP TABLE m")
    assert rows(db, "SELECT name FROM sqlite_master ORDER BY 1") == [("checked",), ("truth",)]


@pytest.mark.parametrize(
    "change",
    [
        "INSERT INTO labels VALUES (1, 'c', 'x')",
        "INSERT INTO labels VALUES (1, 'a', 'x')",
        "INSERT INTO labels VALUES (1, 'c', NULL)",
        "INSERT INTO labels VALUES (1, 'c', 'X')",
        "DELETE FROM labels WHERE item = 2 AND worker = 'a'",
        "UPDATE labels SET label = iif(label = 'x', 'y', 'x') WHERE item = 1",
        "UPDATE labels SET item = 3 - item",
        "UPDATE labels SET item = CAST(item AS TEXT)",
        "UPDATE labels SET worker = 'z' WHERE worker = 'b'",
        "UPDATE checked SET label = 'y'",
        "INSERT INTO checked VALUES (9, 'y')",
        "DELETE FROM checked",
    ],
)
@pytest.mark.parametrize("use", ["pin", "score"])
def test_stale_sees_each_kind_of_change(db, change, use):
    make_labels(db, "1: a=x b=y; 2: a=y b=y")
    make_table(db, "checked", "item, label", [(1, "x")])
    create(db, f"gold=checked, gold_use={use}")
    db.execute("BEGIN")
    db.execute(change)
    assert value(db, "SELECT crowd_stale('m')") == 1
    db.execute("ROLLBACK")
    make_labels(db, rows(db, "SELECT * FROM labels")[::-1])
    assert value(db, "SELECT crowd_stale('m')") == 0


def test_options_that_would_change_the_fit_are_refused(db):
    simulate(db)
    create(db, "method=dawid_skene, smoothing=0.5")
    for name in [*STORED, *NEED_VOTES, "crowd_check"]:
        for option in "method=majority", "smoothing=2", "classes=[1, 2]", "by=worker":
            refused(db, f"SELECT * FROM {name}('m', '{option}')", "would change the fit")
        refused(db, f"SELECT * FROM {name}('m', 'colour=red')", "unknown option 'colour'")
    refused(db, "SELECT * FROM crowd_truth('m', 'gold=checked')", "would change the fit")
    in_force = value(db, "SELECT options FROM crowd_summary('m')")
    for same in in_force, "smoothing=.50, threads=2, method=Dawid_Skene":
        assert relation(db, "crowd_truth", "m", same) == rows(db, "SELECT * FROM m")
    for name, own in ("crowd_evaluate", "gold=checked, folds=2"), ("crowd_agreement", "metric=raw"):
        direct = relation(db, name, "labels", f"method=dawid_skene, smoothing=0.5, {own}")
        assert relation(db, name, "m", own) == direct
    for name in "crowd_posterior", "worker_confusion":
        direct = relation(db, name, "labels", "method=dawid_skene, smoothing=0.5, sparse=on")
        assert relation(db, name, "m", "sparse=on") == direct


@pytest.mark.parametrize("method", ["majority", "auto"])
def test_thousands_of_classes_take_room_by_the_votes(db, method):
    make_labels(db, [(i, w, f"word{i + (w == i % 5)}") for i in range(2000) for w in range(3)])
    create(db, f"method={method}")
    assert value(db, "SELECT count(*) FROM m_confusion") < 20000
    assert value(db, "SELECT max(length(posterior)) FROM m_items") < 100
    for name in "crowd_posterior", "worker_confusion":
        direct = relation(db, name, "labels", f"method={method}, sparse=on")
        assert relation(db, name, "m", "sparse=on") == direct
    for part in (
        "SELECT * FROM worker_confusion({}) WHERE worker = 1 AND true_label = 'word7'",
        "SELECT * FROM crowd_posterior({}) WHERE item = 7",
    ):
        direct = rows(db, part.format(f"'labels', '{method}'"))
        assert rows(db, part.format("'m'")) == direct and len(direct) > 1999


@pytest.mark.parametrize(
    "options", ["", "by=worker, worker=worker", "classes=[x, y]", "method=online_crowdsvm"]
)
def test_a_model_can_start_and_end_empty(db, options):
    make_labels(db, [])
    create(db, options)
    assert_equals_a_fit(db, options)
    for vote in (1, "a", None), (2, "a", "x"), (2, "b", "y"), (3, "b", "y"):
        db.execute("INSERT INTO labels VALUES (?, ?, ?)", vote)
        command(db, "update")
        assert labels_of(db, "m").keys() == labels_of(db, "labels").keys()
        assert value(db, "SELECT count(*) FROM crowd_votes('m')") == value(
            db, "SELECT count(label) FROM labels"
        )
    db.execute("DELETE FROM labels")
    command(db, "update")
    assert_equals_a_fit(db, options)


KEYS = [7, "007", 7.5, "7.50", "seven", "Seven", b"7", 2**53, 2**53 + 1, 8.0, "9"]


@pytest.mark.parametrize("declared", ["", "TEXT", "INTEGER", "REAL", "VARCHAR(9)"])
def test_lookups_and_joins_find_what_a_plain_table_would(db, declared):
    make_table(
        db, "labels", f"item {declared}, worker, label {declared}", [(k, 1, 1) for k in KEYS]
    )
    create(db, "method=majority")
    affinity = declared.replace("VARCHAR(9)", "TEXT")
    types = dict(rows(db, "SELECT name, type FROM pragma_table_info('m')"))
    assert types["item"] == types["label"] == types["runner_up"] == affinity
    make_table(db, "plain", f"item {declared}", rows(db, "SELECT item FROM m"))
    for other in "", "TEXT", "INTEGER":
        make_table(db, "probes", f"probe {other}", [(k,) for k in [*KEYS, "7", 9, 8, None]])
        for query in (
            "SELECT probe, item FROM probes LEFT JOIN {} ON item = probe",
            "SELECT probe, item FROM probes FULL JOIN {} ON item = probe",
            "SELECT probe, (SELECT count(*) FROM {} WHERE item = probe) FROM probes",
            "SELECT item FROM {} WHERE item IN (SELECT probe FROM probes)",
            "SELECT item FROM {} WHERE item IN ('seven', 7.5, '7.50', 404) OR item = x'37'",
            "SELECT item FROM {} WHERE item = 'SEVEN' COLLATE NOCASE",
        ):
            found, wanted = (sorted(rows(db, query.format(t)), key=repr) for t in ("m", "plain"))
            assert found == wanted, query


def test_literals_follow_the_rules_of_equality(db):
    make_labels(db, [("1", "a", "Yes"), ("01", "a", "yes"), ("2", "a", "3")])
    create(db, "case=fold")
    for condition in (
        "item = 1",
        "item <> 1",
        "label = 'YES'",
        "label = 3.0",
        "item = 1 AND label = 3",
    ):
        direct = rows(db, f"SELECT * FROM crowd_truth('labels', 'case=fold') WHERE {condition}")
        assert rows(db, f"SELECT * FROM m WHERE {condition}") == direct
    assert rows(db, "SELECT item FROM m WHERE item = 1") == [("1",)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT label FROM m WHERE item = 77",
        "SELECT label FROM m WHERE item IN (77, 78, 79)",
        "SELECT m.label FROM (SELECT * FROM truth LIMIT 3) JOIN m USING (item, label)",
    ],
)
def test_a_lookup_scans_neither_the_model_nor_its_source(db, query):
    simulate(db, "items=5000, seed=1")
    create(db, "method=majority")
    db.execute("DROP TABLE labels")
    steps = []
    db.set_progress_handler(lambda: steps.append(1), 1)
    assert rows(db, query)
    assert len(steps) < 1000


def test_the_definition_takes_every_form_of_option(db):
    make_table(
        db, '"my votes"', "task, ann, bob, cy", [(1, "lo", "lo", "NA"), (2, "hi", "lo", "hi")]
    )
    create(
        db,
        """layout = wide, classes=[lo, mid, hi], missing='NA', options='{"max_memory": "1GB"}'""",
        name='"my ""model"""',
        source='"my votes"',
    )
    assert labels_of(db, '"my ""model"""') == {1: "lo", 2: "hi"}
    (summary,) = records(db, """SELECT * FROM crowd_summary('my "model"')""")
    assert json.loads(summary["options"])["max_memory"] == "1GB" and summary["classes"] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name the table of votes"),
        ("(labels)", "source=labels"),
        ("(method=auto)", "option source is missing"),
        ("(source=nowhere)", "no such table or view: 'nowhere'"),
        ("(source='SELECT * FROM labels')", "make it a view"),
        ("(source=crowd_sql('SELECT 1'))", "make it a view"),
        ("(source=m)", "names the model itself"),
        ("(source=labels, history=m)", "names the model itself"),
        ("(source=labels, colour=red)", "unknown option 'colour'"),
        ("(source=labels, seed=1, options='seed=2')", "given twice"),
        ("(source=labels, method=kos)", "needs exactly two classes"),
    ],
)
@pytest.mark.parametrize("begin", ["", "BEGIN"])
def test_a_bad_definition_leaves_nothing_behind(db, arguments, message, begin):
    make_labels(db, "1: a=x b=y c=z")
    db.execute(begin)
    refused(db, f"CREATE VIRTUAL TABLE m USING crowd_model{arguments}", message)
    assert rows(db, "SELECT name FROM sqlite_master") == [("labels",)]


def test_a_name_in_use_is_refused_and_its_table_kept(db):
    make_labels(db, "1: a=x", name="m_items")
    refused(db, "CREATE VIRTUAL TABLE m USING crowd_model(source=m_items)", "another name")
    assert rows(db, "SELECT name FROM sqlite_master") == [("m_items",)]


def test_only_commands_change_a_model(db):
    make_labels(db, "1: a=x b=x; 2: a=y")
    db.execute("INSERT INTO labels(rowid, item) VALUES (777, 3)")
    create(db)
    command(db, " Refresh ")
    assert rows(db, "SELECT last_insert_rowid(), changes()") == [(777, 1)]
    for sql in "DELETE FROM m", "UPDATE m SET label = 1", "INSERT INTO m(item) VALUES (4)":
        refused(db, sql, "cannot be changed; change its source")
    refused(db, "INSERT INTO m(command) VALUES ('rebuild')", "unknown command 'rebuild'.*'refresh'")
    refused(db, "SELECT crowd_stale('labels')", "must name a stored model")
    assert len(rows(db, "SELECT * FROM m")) == 3


def test_stale_scans_once_for_a_whole_query(db):
    simulate(db)
    create(db, "method=majority")
    statements = []
    db.set_trace_callback(statements.append)
    assert value(db, "SELECT sum(1 - crowd_stale('m')) FROM m") == 200
    assert sum("crowd_internal_scan" in sql for sql in statements) == 1


def test_a_trigger_can_keep_a_model_current(db):
    make_labels(db, "1: a=x b=x; 2: a=y")
    create(db)
    db.execute(
        """CREATE TRIGGER current AFTER INSERT ON labels
           BEGIN INSERT INTO m(command) VALUES ('update'); END"""
    )
    db.execute("INSERT INTO labels VALUES (3, 'a', 'y'), (4, 'b', 'x')")
    assert labels_of(db, "m") == {1: "x", 2: "y", 3: "y", 4: "x"}
