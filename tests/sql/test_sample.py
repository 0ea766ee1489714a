"""crowd_sample, the columns of per= and pair=, and which gold counts as random."""

import random
import sqlite3
from collections import Counter

import pytest
from checked_items import check, judged_items, sampled, true_share
from harness import make_labels, make_table, records, rows, value


def shares(db, options="gold=gold", source="labels"):
    return records(db, "SELECT * FROM crowd_share(?, ?) WHERE label = 'fail'", source, options)


def promises(db, options):
    """What the three relations that need random gold make of it, and their notes."""
    options += ", per=system"
    lenient = f"{options}, max_error=0.4"
    queries = {
        "SELECT share, notes FROM crowd_share('labels', ?)": options,
        "SELECT difference, notes FROM crowd_compare('labels', ?)": options,
        "SELECT nullif(accepted, 0), notes FROM crowd_accept('labels', ?)": lenient,
    }
    found = [rows(db, query, given) for query, given in queries.items()]
    return [(any(row[0] is not None for row in table), table[0][1]) for table in found]


def test_a_larger_sample_extends_a_smaller_one_and_skips_what_is_checked(db):
    truth = judged_items(db, {"x": 0.3})
    first, larger = sampled(db), sampled(db, "size=80")
    assert len(set(first)) == 50 and larger[:50] == first
    check(db, truth, first)
    rest = rows(db, "SELECT rank, item, part FROM crowd_sample('labels', 'size=80, gold=gold')")
    assert rest == [(rank, larger[rank - 1], None) for rank in range(51, 81)]
    assert sorted(sampled(db, "size=9999")) == sorted(truth)


def test_a_sample_depends_on_the_items_and_the_seed_alone(db):
    judged_items(db, {"x": 0.3})
    first = sampled(db)
    assert sampled(db, "seed=1") != first
    votes = rows(db, "SELECT item, worker, 'same' FROM labels ORDER BY worker, item DESC")
    make_table(db, "labels", "item TEXT, worker, label", votes)
    assert [int(item) for item in sampled(db)] == first
    db.execute("INSERT INTO labels SELECT item + 1000, worker, label FROM labels")
    kept = [int(item) for item in sampled(db) if int(item) < 1000]
    assert 10 < len(kept) < 40 and kept == first[: len(kept)]


def test_every_item_is_as_likely_as_another(db):
    make_labels(db, [(item, "a", item % 2 if item > 3 else None) for item in range(20)])
    counts = Counter(item for seed in range(400) for item in sampled(db, f"size=5, seed={seed}"))
    chi_square = sum((counts[item] - 100) ** 2 / 75 for item in range(20))
    assert chi_square < 43.8  # The 99.9% point for 19 degrees of freedom.


def test_each_part_gets_its_own_sample_and_pairs_share_their_tasks(db):
    judged_items(db, {"x": 0.3, "y": 0.3})
    query = """SELECT part, count(*), group_concat(task) FROM (
                 SELECT DISTINCT part, rank, task FROM crowd_sample('labels', ?)
                 JOIN labels USING (item) WHERE part = system ORDER BY rank) GROUP BY part"""
    (x, y), (paired_x, paired_y) = (
        rows(db, query, f"size=30, per=system{more}") for more in ("", ", pair=task")
    )
    assert (x[:2], y[:2]) == (("x", 30), ("y", 30)) and x[2] != y[2]
    assert paired_x[1:] == paired_y[1:] and paired_x[1] == 30


def test_parts_follow_the_rules_of_keys(db):
    votes = [(1, "a", 0, "2"), (1, "b", 0, 2), (1, "c", 0, ""), (2, "a", 1, 10), (3, "a", 1, None)]
    make_table(db, "labels", "item, worker, label, system", votes)
    found = rows(db, "SELECT item, part FROM crowd_sample('labels', 'per=system')")
    assert found == [(3, None), (1, 2), (2, 10)]


def test_the_part_of_a_wide_sheet_is_no_worker(db):
    sheet = [(item, "xy"[item % 2], "pass", "pass") for item in range(6)] + [
        (6, "x", "fail", "fail")
    ]
    make_table(db, "labels", "id, system, ann, ben", sheet)
    found = shares(db, "layout=wide, per=system, method=majority")
    assert [(row["part"], row["items"], row["judged_share"]) for row in found] == [
        ("x", 4, 0.25),
        ("y", 3, 0),
    ]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("crowd_share('labels', 'per=sistem')", "no column.*'system'"),
        ("crowd_share('labels', 'per=worker')", "one value for each item.*item 1 has"),
        ("crowd_share('labels', 'item=task, per=system')", "view whose item joins both"),
        ("crowd_sample('labels', 'pair=task')", "per=COLUMN"),
        ("crowd_sample('labels', 'per=task, pair=nothing')", "no column"),
        ("crowd_sample('labels', 'per=system, pair=system')", "one item for each task"),
        ("crowd_sample('labels', 'size=0')", "size"),
        ("crowd_compare('labels')", "per=COLUMN"),
        ("crowd_compare('labels', 'per=item')", "1,000 parts"),
        ("crowd_compare('labels', 'per=task, max_memory=1MB')", "max_memory"),
        ("crowd_share('labels', 'level=95')", "level.*0.5 to 0.9999"),
        ("crowd_accept('labels', 'max_error=5')", "max_error.*0.5"),
    ],
)
def test_bad_input_is_named(db, query, message):
    judged_items(db, {"x": 0.3, "y": 0.3})
    with pytest.raises(sqlite3.OperationalError, match=message):
        rows(db, f"SELECT * FROM {query}")


@pytest.mark.parametrize("relation", ["sample", "share", "compare", "accept"])
def test_an_empty_source_gives_no_rows(db, relation):
    make_table(db, "labels", "item, worker, label, system", [])
    assert rows(db, f"SELECT * FROM crowd_{relation}('labels', 'per=system')") == []


def picked_items(db, truth, how):
    fit = records(db, "SELECT * FROM crowd_truth('labels')")
    if how == "the review queue":
        return [item for (item,) in rows(db, "SELECT item FROM crowd_review('labels') LIMIT 120")]
    if how == "corrections":
        return [row["item"] for row in fit if row["label"] != truth[row["item"]][1]]
    if how == "the surest":
        ordered = sorted(fit, key=lambda row: -row["confidence"])
        return [row["item"] for row in ordered if row["agreeing"] == 3][:600:3]
    return [row["item"] for row in fit if row["label"] == "fail"][::2]


@pytest.mark.parametrize("how", ["the review queue", "corrections", "the surest", "one class"])
def test_picked_gold_gives_no_promise_and_the_cure_works(db, how):
    truth = judged_items(db, {"x": 0.3, "y": 0.35})
    picked = picked_items(db, truth, how)
    check(db, truth, picked)
    for promised, note in promises(db, "gold=gold"):
        assert not promised and "looks picked" in note and "crowd_sample" in note

    drawn = sampled(db, "size=50, per=system")
    check(db, truth, {*picked, *sampled(db, "size=50, per=system, gold=gold")})
    beside_picked = shares(db, "gold=gold, per=system")
    check(db, truth, drawn)
    for row, alone in zip(beside_picked, shares(db, "gold=gold, per=system"), strict=True):
        assert 50 <= row["gold_items"] <= 53 and "outside the sample" in row["notes"]
        assert row["share"] == pytest.approx(alone["share"], abs=0.03)


def test_random_gold_without_a_rare_class_is_not_taken_for_picked(db):
    """The judges see failures where there are none."""
    truth = judged_items(db, {"x": 0}, noise=0.25)
    check(db, truth, range(3, 600, 6))
    (row,) = shares(db, "gold=gold, method=majority")
    assert row["low"] == 0 and row["high"] < 0.05 < row["judged_share"]


def test_gold_that_a_fit_may_have_seen_gives_no_promise(db):
    truth = judged_items(db, {"x": 0.3, "y": 0.35})
    check(db, truth, sampled(db, "size=60, per=system"))
    db.execute("CREATE VIRTUAL TABLE seen USING crowd_model(source=labels, gold=gold)")
    db.execute("CREATE VIRTUAL TABLE unseen USING crowd_model(source=labels)")
    db.execute("CREATE TABLE counts AS SELECT * FROM worker_confusion('seen')")
    for options in (
        "gold=gold",
        "gold=gold, model=unseen",
        "gold=gold, method=dawid_skene, history=unseen",
    ):
        assert all(promised for promised, _ in promises(db, options))
    for options, cause in {
        "gold=gold, gold_sample=picked": "was picked",
        "model=seen, gold_sample=random": "model= names may have seen",
        "gold=gold, method=dawid_skene, history=seen": "history= names may have seen",
        "gold=gold, method=dawid_skene, history=counts": "history= names may have seen",
    }.items():
        for promised, note in promises(db, options):
            assert not promised and cause in note

    # A model as the source only stands for its votes and gold.
    plain = shares(db, "gold=gold, per=system")
    assert (
        shares(db, "per=system", "seen") == plain == shares(db, "gold=gold, per=system", "unseen")
    )

    db.execute("INSERT INTO labels(item, worker, label) SELECT item, 'checker', label FROM gold")
    for promised, note in promises(db, "gold=gold, gold_sample=random"):
        assert not promised and "reference=['checker']" in note
    assert [
        row["share"] for row in shares(db, "reference=['checker'], per=system")
    ] == pytest.approx([row["share"] for row in plain], abs=1e-3)


@pytest.mark.parametrize("blanks", [1, 3, 8, 15, 40])
def test_skipped_answers_are_named_and_every_other_one_counts(db, blanks):
    truth = judged_items(db, {"x": 0.3})
    drawn = sampled(db, "size=100")
    for seed in range(5):
        check(db, truth, [*random.Random(seed).sample(drawn[:-1], 99 - blanks), drawn[-1]])
        (row,) = shares(db)
        assert row["gold_items"] == 100 - blanks and f"for {blanks} of its 100" in row["notes"]


def test_skipping_the_judges_mistakes_buys_no_false_promise(db):
    truth = judged_items(db, {"x": 0.4, "y": 0.4}, misses=0.4, noise=0)
    labels = dict(rows(db, "SELECT item, label FROM crowd_truth('labels')"))
    drawn = sampled(db, "size=300, per=system")
    check(db, truth, [item for item in drawn if item > 600 or labels[item] == truth[item][1]])
    options = "gold=gold, per=system"
    x, y = (true_share(truth, system) for system in "xy")
    row = shares(db, options)[0]
    assert row["share"] < x - 0.08 and row["low"] < x < row["high"]
    low, high = rows(db, "SELECT low, high FROM crowd_compare('labels', ?)", options)[0]
    assert low < x - y < high
    assert value(db, "SELECT sum(accepted) FROM crowd_accept('labels', ?)", options) == 0


def test_a_paired_sample_is_told_from_corrections(db):
    truth = judged_items(db, {"x": 0.3, "y": 0.35})
    drawn = sampled(db, "size=100, per=system, pair=task")
    check(db, truth, {*drawn, *picked_items(db, truth, "corrections")[::4]})
    for row in shares(db, "gold=gold, per=system, pair=task"):
        assert 100 <= row["gold_items"] <= 101 and "outside the sample" in row["notes"]


def test_the_first_rows_as_gold_are_noted(db):
    truth = judged_items(db, {"x": 0.3})
    check(db, truth, range(1, 81))
    (row,) = shares(db)
    assert row["gold_items"] == 80 and "random order" in row["notes"]


def test_samples_of_unequal_parts_do_not_skew_the_whole(db):
    truth = judged_items(db, {"small": 0.9, "large": 0.1})
    db.execute("DELETE FROM labels WHERE system = 'small' AND task >= 100")
    check(db, truth, sampled(db, "size=60, per=system"))
    items = [item for (item,) in rows(db, "SELECT DISTINCT item FROM labels")]
    whole = sum(truth[item][1] == "fail" for item in items) / len(items)
    (row,) = shares(db)
    assert row["low"] < whole < row["high"] and row["gold_items"] < 80
    assert value(db, "SELECT avg(label = 'fail') FROM gold") > row["high"]
