"""crowd_spans and crowd_boxes."""

import sqlite3
from collections import defaultdict
from statistics import fmean

import pytest
from harness import make_table, public_folder, records, rows, value
from mark_crowds import (
    PUBLIC_TARGETS,
    Crowd,
    calibration_error,
    consensus,
    f1,
    load_marks,
    plain_majority,
    read_marks,
)

both_kinds = pytest.mark.parametrize("kind", ["spans", "boxes"])
both_methods = pytest.mark.parametrize("method", ["auto", "majority"])


def result(db, kind, *sheets, options=""):
    """The marks of one item, from a list for each worker."""
    load_marks(db, kind, {1: dict(enumerate(sheets))})
    return list(consensus(db, kind, options)[1])


def problems(db, kind):
    return dict(rows(db, "SELECT problem, advice FROM crowd_check('marks', ?)", f"kind={kind}"))


@both_methods
def test_one_item(db, method):
    name = (0, 5, "PER")
    sheets = [name], [name], [(0, 8, "PER"), (20, 24, "LOC")], []
    assert result(db, "spans", *sheets, options=method) == [name]
    assert rows(db, "SELECT votes, agreeing FROM crowd_spans('marks', ?)", method) == [(4, 2)]
    assert result(db, "spans", sheets[2], options=method) == sheets[2]
    boxes = [(10, 10, 20, 20, "cat")], [(12, 10, 20, 20, "cat")], [(11, 13, 20, 20, "dog")]
    assert result(db, "boxes", *boxes, options=method) == [(11, 10, 20, 20, "cat")]


@both_methods
@pytest.mark.parametrize("workers", [3, 5, 9])
def test_on_one_item_the_majority_decides(db, method, workers):
    for kind, mark in ("spans", (3, 9, "A")), ("boxes", (3, 9, 40, 50, "A")):
        for marking in 1, workers // 2 + 1, workers:
            sheets = [[mark]] * marking + [[]] * (workers - marking)
            assert result(db, kind, *sheets, options=method) == [mark] * (marking > 1)


@both_kinds
@both_methods
def test_unanimous_workers_get_their_marks_back(db, kind, method):
    for seed in range(10):
        truth = Crowd(kind, seed).truth
        sheets = {item: dict.fromkeys(range(1 + seed % 4), marks) for item, marks in truth.items()}
        load_marks(db, kind, sheets)
        found = consensus(db, kind, method)
        assert {item: sorted(found[item]) for item in truth} == {
            item: sorted(marks) for item, marks in truth.items()
        }


def test_nested_spans_are_kept_where_workers_nest_them(db):
    nested = [(0, 22, "ORG"), (14, 22, "LOC")]
    assert result(db, "spans", nested, nested, nested) == nested
    assert len(result(db, "spans", nested, nested, nested, options="nested=off")) == 1


def test_corners_give_the_same_boxes(db):
    load_marks(db, "boxes", Crowd("boxes", 1).sheets)
    corners = """SELECT item, worker, x AS xmin, y AS ymin, x + width AS xmax, y + height AS ymax,
                        label FROM marks"""
    assert rows(db, "SELECT * FROM crowd_boxes(crowd_sql(?))", corners) == rows(
        db, "SELECT * FROM crowd_boxes('marks')"
    )


@both_kinds
@pytest.mark.release_build
def test_the_default_is_never_clearly_behind_and_better_on_average(db, kind):
    """The F1 of n marks has a standard error of up to 50 / sqrt(n) points; three are allowed."""
    gains = defaultdict(list)
    for seed in range(150):
        crowd = Crowd(kind, seed)
        load_marks(db, kind, crowd.sheets)
        own = f1(consensus(db, kind), crowd.truth)
        noise = 150 / sum(map(len, crowd.truth.values())) ** 0.5
        for strictly in False, True:
            gain = own - f1(plain_majority(crowd.sheets, strictly), crowd.truth)
            assert gain > -2 - noise, (seed, crowd.design)
            for trait in "items", "missers", "inventors", "decoys":
                gains[strictly, trait, crowd.design[trait]].append(gain)
    assert min(map(fmean, gains.values())) > 0


@pytest.mark.parametrize("name", PUBLIC_TARGETS)
def test_public_sets(db, name):
    kind = name.split("/")[0]
    sheets, truth = read_marks(public_folder(name))
    load_marks(db, kind, sheets)
    found = consensus(db, kind)
    assert f1(found, truth) >= PUBLIC_TARGETS[name]
    assert calibration_error(found, truth) <= 10


@both_kinds
def test_evaluate_against_a_plain_count(db, kind):
    crowd = Crowd(kind, 3)
    load_marks(db, kind, crowd.sheets, crowd.truth)
    query = "SELECT method, 100 * accuracy FROM crowd_evaluate('marks', ?)"
    assert dict(rows(db, query, f"kind={kind}, gold=truth")) == pytest.approx(
        {method: f1(consensus(db, kind, method), crowd.truth) for method in ("auto", "majority")}
    )
    assert f1(consensus(db, kind, "gold=truth"), crowd.truth) == 100


@both_kinds
def test_workers_are_measured_and_flagged(db, kind):
    crowd = Crowd(kind, 1, items=60, objects=4, room=5, decoys=0, labels=2)
    sheets = {
        item: dict.fromkeys("abc", marks)
        | {"half": marks if item % 2 else [], "idle": [], "wild": [crowd.new_mark()]}
        for item, marks in crowd.truth.items()
    }
    load_marks(db, kind, sheets)
    found = records(db, "SELECT * FROM crowd_measures('marks')")
    found = {(row["worker"], row["measure"]): row["value"] for row in found}
    seen = sum(len(marks) for item, marks in crowd.truth.items() if item % 2)
    assert found["half", "recall"] == pytest.approx(seen / sum(map(len, crowd.truth.values())))
    assert found["half", "precision"] == found["a", "placement"] == 1
    flags = dict(rows(db, "SELECT worker, flag FROM crowd_workers('marks', ?)", f"kind={kind}"))
    assert flags == dict.fromkeys([*"abc", "half"], "ok") | {"idle": "constant", "wild": "random"}


@pytest.mark.parametrize(
    ("kind", "columns", "cells", "message"),
    [
        ("spans", "start, end", (9, 4), "end is before its start.*swap"),
        ("spans", "start, end", (9, None), "partly blank.*fill in"),
        ("boxes", "x, y, width, height", (9, 4, -3, 5), r"negative.*abs\(width\)"),
        ("boxes", "x, y, width, height, rotation", (9, 4, 3, 5, 30), "rotated.*upright box"),
        ("boxes", "x, y, width", (9, 4, 3), "no column for height"),
    ],
)
def test_bad_geometry_names_its_cure(db, kind, columns, cells, message):
    make_table(db, "marks", f"item, worker, {columns}, label", [(1, "a", *cells, "L")])
    with pytest.raises(sqlite3.Error, match=message):
        consensus(db, kind)


def test_percent_among_pixels_is_refused(db):
    truth = Crowd("boxes", 1, room=5, objects=4).truth
    percent = {item: [(*(v / 10 for v in m[:4]), m[4]) for m in truth[item]] for item in truth}
    load_marks(db, "boxes", {i: {"a": truth[i], "b": truth[i], "c": percent[i]} for i in truth})
    with pytest.raises(sqlite3.Error, match=r"worker 'c'.*percent.*one unit"):
        consensus(db, "boxes")


def test_a_source_without_empty_rows_is_told_what_that_costs(db):
    result(db, "spans", [(0, 5, "A")], [(0, 5, "A")])
    assert "misses go unseen" in problems(db, "spans")["no_empty_rows"]
    db.execute("INSERT INTO marks(item, worker) VALUES (1, 'c')")
    assert "no_empty_rows" not in problems(db, "spans")


@pytest.mark.parametrize(
    ("marks", "end", "message"),
    [(50_001, "at + 1", "limit of 50,?000 spans"), (4000, "at + 100000", "pairs of overlapping")],
)
def test_an_item_past_a_limit_is_refused(db, marks, end, message):
    db.execute(
        f"""CREATE TABLE marks AS
            WITH RECURSIVE n(at) AS (SELECT 0 UNION ALL SELECT at + 1 FROM n LIMIT {marks})
            SELECT 1 AS item, at % 500 AS worker, at AS start, {end} AS end FROM n"""
    )
    with pytest.raises(sqlite3.Error, match=message):
        rows(db, "SELECT * FROM crowd_spans('marks')")


@both_kinds
def test_the_report_draws_the_disputed_items(db, kind):
    mark = {"spans": (0, 5, "PER"), "boxes": (0, 5, 20, 20, "PER")}[kind]
    load_marks(db, kind, {"disputed": {"ann": [mark], "bo": [mark], "cy": []}})
    page = value(db, "SELECT crowd_report('marks', ?)", f"kind={kind}")
    figure = page[page.rindex("disputed</") :]
    assert all(word in figure for word in ("<svg", "ann", "bo", "cy", "PER"))


def test_two_workers_are_held_against_each_other(db):
    name, stray = (0, 5, "PER"), (20, 24, "LOC")
    load_marks(db, "spans", {item: {"ann": [name], "bo": [name, stray]} for item in range(30)})
    found = rows(db, "SELECT accuracy FROM crowd_workers('marks', 'kind=spans')")
    assert found == [pytest.approx((2 / 3,))] * 2


@pytest.mark.parametrize("shift", [0, 17])
def test_spans_that_are_never_equal_get_advice(db, shift):
    sheets = {worker: [(1000 + shift * worker, 4000, "talk")] for worker in range(3)}
    load_marks(db, "spans", dict.fromkeys(range(30), sheets))
    assert ("min_iou=0.5" in problems(db, "spans").get("inexact_spans", "")) == (shift > 0)


def test_gold_whose_labels_were_not_found_gets_a_warning(db):
    load_marks(db, "spans", {1: {"ann": [(0, 5, "PER")], "bo": [(0, 5, "PER")]}})
    make_table(db, "gold", "item, start, end, sort", [(1, 0, 5, "PER")])
    found = rows(db, "SELECT problem FROM crowd_check('marks', 'kind=spans, gold=gold')")
    assert ("labels_on_one_side",) in found
