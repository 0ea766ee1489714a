"""How rows become votes: values, case, repeats, gold, groups and wide sheets."""

import random
import sqlite3
from collections import Counter

import pytest
from harness import make_labels, make_table, records, rows, value


def truth(db, options="", columns="item, label", source="labels"):
    return rows(db, f"SELECT {columns} FROM crowd_truth(?, ?)", source, f"majority, {options}")


def problems(db, options="", source="labels"):
    query = "SELECT problem, severity, count FROM crowd_check(?, ?)"
    return rows(db, query, source, options)


def test_spellings_of_a_number_are_one_value(db):
    ones = [1, 1.0, "1", "1.0", " 1\r", "\u00a01", "\ufeff1", "1"]
    make_labels(db, [(one, worker, one) for worker, one in enumerate(ones)])
    assert truth(db, columns="item, label, votes, label_number") == [("1", "1", 8, 1)]
    listed = rows(db, "SELECT example FROM crowd_check('labels') WHERE problem = 'item_spelling'")
    assert len(listed) == 6 and ("1.0",) in listed and ("'1'",) not in listed


@pytest.mark.parametrize(
    "first, second", [("007", 7), ("1.10", "1.1"), ("a", b"a"), (2**53, 2**53 + 1), ("1e3", 1000)]
)
def test_lookalikes_stay_apart(db, first, second):
    make_labels(db, [(first, "a", first), (second, "a", second)])
    assert set(truth(db)) == {(first, first), (second, second)}


@pytest.mark.parametrize(
    "other, doubted",
    [
        ("yes.", 1),
        ("**Yes**", 1),
        ("<b>yes</b>", 1),
        ("\uff59\uff45\uff53", 1),
        ("\x1b[1myes\x1b[0m", 1),
        ("yes+", 0),
        ("yes?", 0),
        ("no", 0),
    ],
)
def test_a_decorated_label_is_its_own_class_and_is_reported(db, other, doubted):
    make_labels(db, [(1, "a", "yes"), (1, "b", "yes"), (1, "c", other)])
    assert truth(db, columns="label, runner_up") == [("yes", other)]
    assert problems(db) == [("label_lookalike", "warning", 1)] * doubted


def test_fractions_match_their_text(db):
    make_labels(db, [(1, "a", 0.5), (1, "b", "0.5"), (1, "c", 0.5), (1, "d", -2)])
    assert truth(db, columns="label, agreeing") == [(0.5, 3)]


def test_class_order_is_numbers_by_value_then_text(db):
    order = ["-1", 2, "2.50", "10", "apple", "pear", b"\x01"]
    make_labels(db, [(1, worker, label) for worker, label in enumerate(reversed(order))])
    assert rows(db, "SELECT label FROM crowd_classes('labels', 'majority')") == [
        (c,) for c in order
    ]
    assert truth(db, columns="label, tied, runner_up") == [("-1", 1, 2)]


@pytest.mark.parametrize("seed", range(6))
def test_many_mixed_keys_agree_with_sql(db, seed):
    draw = random.Random(seed)
    kinds = [
        lambda: draw.randrange(3000),
        lambda: draw.randrange(-(2**63), 2**63),
        lambda: draw.randrange(1000) + 0.5,
        lambda: (
            f"https://example.org/{draw.randrange(3)}/a/long/shared/path/{draw.randrange(2000)}"
        ),
        lambda: "k" + "\0z" * draw.randrange(12),
        lambda: draw.randbytes(draw.randrange(3)),
    ]
    kinds = kinds if seed < 2 else draw.sample(kinds, seed - 1)
    make_labels(db, [(draw.choice(kinds)(), row, draw.randrange(3)) for row in range(40000)])
    expected = rows(db, "SELECT item, count(*) FROM labels GROUP BY item ORDER BY item")
    assert truth(db, columns="item, votes") == expected


@pytest.mark.parametrize("pair", [("cat", "Cat"), ("é", "É"), ("e\u0301", "É")])
def test_letter_case_is_the_users_choice(db, pair):
    lower, upper = pair
    make_labels(db, [(1, "a", lower), (1, "b", upper), (1, "c", upper)])
    with pytest.raises(sqlite3.OperationalError, match=f"{upper}.*case=fold.*case=keep"):
        truth(db)
    assert problems(db) == [("label_case", "error", 1)]
    assert truth(db, "case=fold", "label, agreeing") == [(upper, 3)]
    assert truth(db, "case=keep", "label, agreeing") == [(upper, 2)]


def test_case_of_workers_and_items(db):
    make_labels(db, "i: w=x; I: W=y")
    with pytest.raises(sqlite3.OperationalError, match="'W' and 'w'.*worker_case=fold"):
        truth(db)
    assert truth(db, "worker_case=keep") == [("I", "y"), ("i", "x")]
    assert value(db, "SELECT workers FROM crowd_summary('labels', 'worker_case=fold')") == 1


def test_an_accent_has_one_encoding(db):
    make_labels(db, [(1, "a", "é"), (1, "b", "e\u0301"), (1, "c", "e\u0301")])
    assert truth(db, columns="label, agreeing") == [("e\u0301", 3)]


def test_blanks_are_skipped_and_counted(db):
    votes = [
        (1, "a", " "),
        (1, "b", None),
        (2, "a", "x"),
        (2, "b", "NA"),
        (None, "a", "x"),
        ("", "a", "y"),
    ]
    make_labels(db, [*votes, (2, None, "y"), (2, "", "y"), (2, None, "y"), (2, "c", -1)])
    options = "missing=[NA, -1]"
    assert truth(db, options, "item, label, confidence, votes") == [
        (2, "y", 0.75, 4),
        (1, None, None, 0),
    ]
    assert value(db, "SELECT skipped FROM crowd_summary('labels', ?)", options) == 6
    assert rows(db, "SELECT worker, votes FROM crowd_workers('labels', ?)", options) == [
        (None, 3),
        ("a", 1),
    ]
    assert {name: count for name, _, count in problems(db, options)} == {
        "missing_item": 2,
        "missing_label": 4,
        "missing_worker": 3,
    }
    assert ("missing_lookalike", "warning", 1) in problems(db)


@pytest.mark.parametrize("rule", ["most_frequent", "all", "latest"])
def test_repeats_against_brute_force(db, rule):
    draw = random.Random(1)
    votes = [
        (draw.randrange(60), draw.randrange(6), draw.randrange(3), draw.randrange(5))
        for _ in range(900)
    ]
    make_table(db, "labels", "item, worker, label, at", votes)
    expected = Counter()
    for pair in {vote[:2] for vote in votes}:
        own = [vote[2:] for vote in votes if vote[:2] == pair]
        counts = Counter(label for label, _ in own)
        kept = {
            "all": counts.elements(),
            "most_frequent": [c for c in counts if counts[c] == max(counts.values())],
            "latest": {label for label, at in own if at == max(at for _, at in own)},
        }
        expected.update((pair[0], label) for label in kept[rule])
    options = f"majority, repeats={rule}" + (", time=at" if rule == "latest" else "")
    found = rows(
        db, "SELECT item, label, votes FROM crowd_posterior('labels', ?) WHERE votes", options
    )
    assert {(item, label): count for item, label, count in found} == expected


@pytest.mark.parametrize(
    "earlier, later",
    [
        ("9", "10"),
        (None, -5),
        ("2024-01-31T09:00:00", "2024-01-31 10:00"),
        ("2024-01-31 12:00:00+03:00", "2024-01-31 10:00:00Z"),
        ("2024-01-31 10:00:00.25", "2024-01-31 10:00:00.5"),
        ("2023-12-31", "2024-01-01"),
    ],
)
def test_latest_reads_times(db, earlier, later):
    make_table(
        db, "labels", "item, worker, label, at", [(1, "a", "new", later), (1, "a", "gone", earlier)]
    )
    assert truth(db, "repeats=latest, time=at", "label, votes") == [("new", 1)]


def test_repeats_that_cannot_be_settled(db):
    make_table(
        db,
        "labels",
        "item, worker, label, at",
        [(1, "a", "x", "01/02/2024"), (1, "a", "y", "02/01/2024")],
    )
    with pytest.raises(sqlite3.OperationalError, match="'01/02/2024'.*ISO 8601"):
        truth(db, "repeats=latest, time=at")
    with pytest.raises(sqlite3.OperationalError, match="worker 'a' on item 1"):
        truth(db, "repeats=error")


def test_gold_is_pinned_or_only_scored(db):
    make_labels(db, "1: a=x b=x; 2: a=x b=y; 3: a=NULL")
    make_table(
        db, "checked", "task_id, truth", [("1", "z"), (2, "y"), (2.0, "y"), (3, "x"), (9, "q")]
    )
    columns = "label, confidence, is_gold"
    assert truth(db, "gold=checked", columns) == [("z", 1, 1), ("y", 1, 1), ("x", 1, 1)]
    options = "gold=checked, gold_use=score"
    assert truth(db, options, columns) == [("x", 1, 0), ("x", 0.5, 0), (None, None, 0)]
    query = "SELECT gold_votes, gold_accuracy FROM crowd_workers('labels', ?)"
    assert rows(db, query, options) == [(2, 0), (2, 0.5)]
    assert {"gold_unmatched", "gold_only_class"} <= {p[0] for p in problems(db, "gold=checked")}


def test_gold_in_a_column(db):
    make_table(
        db,
        "labels",
        "item, worker, label, known",
        [(1, "a", 0, ""), (1, "b", 0, "1"), (2, "a", 1, None)],
    )
    assert truth(db, "gold_column=known", "label, is_gold") == [(1, 1), (1, 0)]


@pytest.mark.parametrize(
    "gold, message",
    [
        ([(8, "x"), (9, "x")], "no row of the gold 'checked' matches"),
        ([(1, "x"), ("1", "y")], "item 1 two answers, 'x' and 'y'"),
        ([(1, "X")], "letter case"),
    ],
)
def test_bad_gold_is_refused(db, gold, message):
    make_labels(db, "1: a=x b=y")
    make_table(db, "checked", "item, label", gold)
    with pytest.raises(sqlite3.OperationalError, match=message):
        truth(db, "gold=checked")
    assert problems(db, "gold=checked")[0][1] == "error"


def test_by_equals_one_fit_per_value(db):
    db.execute(
        "CREATE TABLE labels AS SELECT nullif(item % 12, 0) AS project, "
        "item / 12 AS item, worker, label "
        "FROM crowd_simulate('items=240')"
    )
    together = records(db, "SELECT * FROM crowd_truth('labels', 'by=project, threads=2')")
    apart = [
        row | {"group_key": project}
        for project in [None, *range(1, 12)]
        for row in records(
            db,
            "SELECT * FROM crowd_truth(crowd_sql('SELECT * FROM labels WHERE project IS ?', ?))",
            project,
        )
    ]
    assert together == apart


def test_gold_goes_to_its_group(db):
    make_table(db, "labels", "q, item, worker, label", [(q, 1, "a", "x") for q in ("q1", "q2")])
    make_table(db, "each", "q, item, label", [("q2", 1, "y")])
    make_table(db, "both", "item, label", [(1, "y")])
    assert truth(db, "by=q, gold=each", "group_key, label") == [("q1", "x"), ("q2", "y")]
    assert truth(db, "by=q, gold=both", "group_key, label") == [("q1", "y"), ("q2", "y")]


def test_an_error_names_its_group(db):
    make_table(db, "labels", "q, item, worker, label", [("q1", 1, "a", "x"), ("q1", 1, "b", "X")])
    with pytest.raises(sqlite3.OperationalError, match="where q is 'q1'"):
        truth(db, "by=q")


@pytest.mark.parametrize("workers", [3, 150])
def test_wide_equals_long(db, workers):
    draw = random.Random(workers)
    names = [f"r{worker}" for worker in range(workers)]
    sheet = [[item, *(draw.choice(["x", "y", ""]) for _ in names)] for item in range(30)]
    make_table(db, "sheet", ", ".join(["ID", *names]), [*sheet, ["ID", *names]])
    make_labels(db, [(row[0], *vote) for row in sheet for vote in zip(names, row[1:], strict=True)])
    wide = rows(db, "SELECT * FROM crowd_truth('sheet', 'layout=wide')")
    assert wide == rows(db, "SELECT * FROM crowd_truth('labels')")


def test_a_notes_column_is_no_worker(db):
    make_table(db, "sheet", "item, a, b, notes", [(1, "x", "x", "blurry"), (2, "y", "x", "")])
    with pytest.raises(sqlite3.OperationalError, match=r"'notes'.*workers=\[\"a\", \"b\"\]"):
        truth(db, "layout=wide", source="sheet")
    assert truth(db, 'layout=wide, workers=["a", "b"]', "votes", "sheet") == [(2,), (2,)]


def test_a_second_header_in_another_order_is_refused(db):
    make_labels(db, [(1, "a", "x"), ("worker", "item", "label"), ("a", 2, "x")])
    with pytest.raises(sqlite3.OperationalError, match="another order"):
        truth(db)


def test_free_text_is_refused(db):
    db.execute(
        "CREATE VIEW labels AS SELECT item, worker, 'note ' || item AS label "
        "FROM crowd_simulate('items=65536, workers=1')"
    )
    with pytest.raises(sqlite3.OperationalError, match="65,535 classes.*free text"):
        truth(db)
    assert problems(db) == [("too_many_classes", "error", 65536)]
    assert len(truth(db, "classes=[note 1, note 2]")) == 65536


def test_gold_without_a_header_is_named(db):
    make_labels(db, "1: a=x b=x; 2: a=y b=y")
    query = "SELECT problem FROM crowd_check('labels', 'gold=gold')"
    make_table(db, "gold", '"1", x', [(2, "y")])
    assert rows(db, query) == [("no_header",)]
    make_table(db, "gold", "picture, x", [(2, "y")])
    assert rows(db, query) == []
