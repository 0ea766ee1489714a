"""Conditions on keys find the same rows whether the numbers are stored as text or as integers."""

from collections import Counter

import pytest
from harness import ROOT, connect, make_labels, make_table, rows, value

SOURCES = {
    "crowd_truth('{}')": ("item", "label"),
    "crowd_posterior('{}')": ("item", "label"),
    "crowd_votes('{}')": ("worker", "consensus"),
    "worker_confusion('{}')": ("worker", "given_label"),
    "crowd_truth('{}', 'by=part')": ("item", "group_key"),
    "crowd_truth('{}_model')": ("item", "runner_up"),
    "{}_model": ("item", "label"),
}
TYPES = {"integers": "INTEGER", "texts": "TEXT", "bare_integers": "", "bare_texts": ""}
# {s} is the source, {a} and {b} are two of its keys, and {k} is a table of wanted pairs.
FILTERS = [
    ("{a} = ?", 3),
    ("{a} = ?", "3"),
    ("{a} IS ?", 3.0),
    ("{a} = ? AND {b} IN (1, 2)", 3),
    ("{b} <> ?", 1),
    ("{b} IS NOT ?", "1"),
    ("{a} IN (3, 4)",),
    ("{a} IN (3, '3', '4', NULL, 99)",),
    ("{a} IN (?, ?)", 3, 10),
    ("{a} = 3 OR {a} = 4",),
    ("{a} = 3 OR {b} = 1",),
    ("{a} < 2 OR {a} > 9",),
    ("{a} < 12 AND ({a} + 0 = 3 OR {b} + 0 = 1)",),
    ("{a} BETWEEN 3 AND 10",),
    ("{a} BETWEEN ? AND ?", 3, 10),
    ("{a} >= 2.5 AND {b} < 2",),
]
JOINS = [
    "{s} t WHERE {a} IN (SELECT x FROM {k})",
    "{s} t WHERE ({a}, {b}) IN (SELECT x, y FROM {k})",
    "{s} t JOIN {k} ON t.{a} = x",
    "{k} JOIN {s} t ON x = t.{a}",
    "{s} t JOIN {k} ON t.{a} = x AND t.{b} = y",
    "{s} t JOIN {k} ON t.{b} = y",
    "{k} LEFT JOIN {s} t ON t.{a} = x",
    "{s} t JOIN {k} ON t.{a} = x WHERE t.{b} = 1",
    "{s} t JOIN {k} ON t.{a} = x WHERE x = '3'",
    "{k} JOIN {s} t ON t.{a} = x WHERE t.{b} IN (0, 1)",
]


@pytest.fixture(scope="module")
def typed():
    db = connect()
    votes = rows(
        db, "SELECT item, worker, label, item % 2 FROM crowd_simulate('items=20, workers=12')"
    )
    for name, declared in TYPES.items():
        cast = str if "text" in name else int
        columns = ", ".join(f"{column} {declared}" for column in "item worker label part".split())
        make_table(db, name, columns, [tuple(map(cast, vote)) for vote in votes])
        db.execute(f"CREATE VIRTUAL TABLE {name}_model USING crowd_model(source={name})")
        pairs = [(cast(x), cast(y)) for x in (3, 4, 10) for y in (0, 1)]
        make_table(db, f"wanted_{name}", f"x {declared}, y {declared}", pairs)
        db.execute(f"CREATE INDEX index_{name} ON wanted_{name}(x)")
    yield db
    db.close()


def compare(db, source, stored, template, wanted="integers", parameters=()):
    """With the same query over a plain table of integers."""
    a, b = SOURCES[source]
    content = rows(db, f"SELECT {a}, {b} FROM {source.format('integers')}")
    make_table(db, "plain", f"{a} INTEGER, {b} INTEGER", content)
    query = "SELECT t.{a} + 0, t.{b} + 0 FROM " + template
    expected = rows(db, query.format(s="plain", a=a, b=b, k="wanted_integers"), *parameters)
    query = query.format(s=source.format(stored), a=a, b=b, k=f"wanted_{wanted}")
    assert expected, query
    assert Counter(rows(db, query, *parameters)) == Counter(expected), query


@pytest.mark.parametrize("stored", TYPES)
@pytest.mark.parametrize("source", SOURCES)
def test_filters(typed, source, stored):
    for condition, *parameters in FILTERS:
        compare(typed, source, stored, "{s} t WHERE " + condition, parameters=parameters)


@pytest.mark.parametrize("stored", TYPES)
@pytest.mark.parametrize("source", SOURCES)
def test_joins_between_text_and_integers(typed, source, stored):
    for wanted in TYPES:
        for join in JOINS:
            if "'3'" not in join or wanted != "bare_integers":
                compare(typed, source, stored, join, wanted)


def version_of(db):
    return tuple(map(int, value(db, "SELECT sqlite_version()").split(".")))


@pytest.mark.parametrize("condition", ["= 3", "= '3'", "IN (3, 99)", "BETWEEN 3 AND 3"])
@pytest.mark.parametrize(
    "join, count",
    [
        ("crowd_truth('texts') JOIN crowd_posterior('texts')", 3),
        ("crowd_truth('texts') JOIN crowd_posterior('integers')", 3),
        ("crowd_truth('integers') LEFT JOIN crowd_posterior('texts')", 3),
        ("crowd_truth('texts') JOIN texts", 5),
        ("texts JOIN crowd_truth('texts')", 5),
        ("crowd_truth('texts') JOIN integers", 5),
        ("texts_model JOIN crowd_posterior('texts_model')", 3),
        ("bare_texts_model JOIN texts", 5),
    ],
)
def test_a_filter_on_the_joined_key(typed, join, count, condition):
    compares_itself = join.endswith("JOIN texts") and condition == "= 3"
    if compares_itself and (3, 47) <= version_of(typed) < (3, 55):
        pytest.skip("a stated limit: this SQLite compares 3 with the table's text itself")
    assert value(typed, f"SELECT count(*) FROM {join} USING (item) WHERE item {condition}") == count


@pytest.mark.parametrize("source", ["crowd_truth('texts')", "bare_texts_model", "texts_model"])
@pytest.mark.parametrize("condition", ["item = 3", "item BETWEEN 3 AND 10 AND item + 0 = 3"])
def test_a_filter_beside_an_or(typed, source, condition):
    label = value(typed, f"SELECT label FROM {source} WHERE item = 3")
    query = f"SELECT item FROM {source} WHERE {condition} AND (label = ?1 OR runner_up = ?1)"
    assert rows(typed, query, label) == [("3",)]


def test_values_keep_their_types(typed):
    for name, expected in ("texts", "3"), ("integers", 3):
        for probe in 3, "3":
            assert (
                value(typed, f"SELECT item FROM crowd_truth('{name}') WHERE item = ?", probe)
                == expected
            )
        typed.execute(f"CREATE TABLE copy_{name} AS SELECT * FROM crowd_truth('{name}')")
        assert value(typed, f"SELECT item FROM copy_{name} WHERE item + 0 = 3") == expected


def test_the_soft_labels_recipe_takes_a_filter(db):
    make_labels(db, [(str(item), worker, "1") for item in range(1, 21) for worker in "ab"])
    db.executescript((ROOT / "sql/recipes/soft_labels.sql").read_text())
    for condition in "item = 3", "item IN (3, 99)":
        found = rows(db, f"SELECT * FROM soft_labels WHERE {condition}")
        assert found == [("3", "1", 1.0, '{"1":1.0}')]


@pytest.mark.parametrize("source", ["crowd_truth('labels')", "m"])
@pytest.mark.parametrize(
    "items, tail, expected",
    [
        ("7 007 8", "WHERE item = ?1", "7"),
        ("7 007 8", "WHERE item IN (?1, 8)", "7 8"),
        ("7 007 8", "JOIN numbers ON item = n", "7"),
        ("7 007 8", "JOIN (SELECT '007' AS n) ON item = n", "007"),
        ("1 2 007", "WHERE item = ?1", ""),
        ("1 2 007", "WHERE item IN (?1, 2)", "2"),
        # As SQLite joins them to an INTEGER column.
        ("007 008 100", "JOIN numbers ON item = n", "007 100"),
        ("007 008 100", "WHERE item IN (SELECT n FROM numbers)", "007 100"),
        ("10 9 a B", "WHERE item > '5'", "9 B a"),
        ("10 9 a B", "WHERE item > 9", "10 B a"),
        ("10 9 ab B", "WHERE item GLOB 'a*' OR item GLOB '1*'", "10 ab"),
    ],
)
def test_text_that_is_not_just_a_number(db, source, items, tail, expected):
    make_labels(db, [(item, "a", "x") for item in items.split()])
    make_table(db, "numbers", "n INTEGER", [(7,), (100,)])
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=labels)")
    found = rows(db, f"SELECT item FROM {source} {tail}", *([7] if "?1" in tail else []))
    assert sorted(item for (item,) in found) == expected.split()


def test_null_and_blank_parameters(db):
    make_labels(db, "1: a=x NULL=x")
    query = "SELECT count(*) FROM crowd_workers('labels') WHERE worker {} ?"
    counts = [
        value(db, query.format(op), probe)
        for op in ("=", "IS", "IS NOT", "<")
        for probe in (None, "")
    ]
    assert counts == [0, 0, 1, 0, 1, 2, 0, 0]


def test_arguments_given_with_is(typed):
    query = "SELECT method FROM crowd_summary WHERE crowd_source IS 'texts' AND crowd_options IS ?"
    assert value(typed, query, "majority") == "majority"
    assert value(typed, query, None) == "auto"
    query = "SELECT count(*) FROM crowd_truth('texts') WHERE crowd_options IS 'majority'"
    assert value(typed, query) == 20


def test_two_joined_tables_are_not_multiplied(db):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=2000, workers=500')")
    db.execute("CREATE TABLE items AS SELECT DISTINCT item FROM labels")
    db.execute("CREATE TABLE people AS SELECT DISTINCT worker FROM labels")
    steps = []
    db.set_progress_handler(lambda: steps.append(1), 10000)
    for join in "JOIN", "LEFT JOIN":
        query = f"""SELECT count(*) FROM crowd_votes('labels', 'majority')
                    {join} items USING (item) {join} people USING (worker)"""
        assert value(db, query) == 10000
    assert len(steps) < 200  # The product has a million rows.


@pytest.mark.parametrize("on", ["i.id = t.item", "t.item = i.id"])
@pytest.mark.parametrize(
    "tail", ["LEFT JOIN items i ON {}", "WHERE NOT EXISTS (SELECT 1 FROM items i WHERE {})"]
)
def test_a_text_index_serves_the_join(db, tail, on):
    if on.startswith("t.") and version_of(db) < (3, 47):
        pytest.skip("the key's collation hides the index from this SQLite")
    make_labels(db, [(f"item {number}", "a", "x") for number in range(1000)])
    make_table(db, "items", "id TEXT PRIMARY KEY, name", [(f"{n}", n) for n in range(1000)])
    steps = []
    db.set_progress_handler(lambda: steps.append(1), 10000)
    assert value(db, f"SELECT count(*) FROM crowd_truth('labels') t {tail.format(on)}") == 1000
    assert len(steps) < 50  # The product has a million rows.
