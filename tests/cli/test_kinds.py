"""kind=: every kind of answer, from a file to the summary and the outputs."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import recipe_answers as given
from command import run_command
from harness import connect, make_table, records


def votes(answers):
    return [
        (item, given.ACCOUNTS[account], *answer)
        for item, account in given.EVERY_ANSWER
        for answer in answers(item, account)
    ]


def marks(of, width):
    return votes(lambda *vote: of(*vote) or [(None,) * width])


def truth(marks):
    return [(item, *mark) for item, of_item in enumerate(marks) for mark in of_item]


# The relation, the answer's columns, the votes, and the gold's header and rows.
KINDS = {
    "ratings": (
        "crowd_ratings",
        "value",
        votes(lambda item, account: [(item + account / 2,)]),
        [("item", "value"), (0, 0.5), (3, 3.5)],
    ),
    "comparisons": (
        "crowd_ranking",
        "left right winner",
        votes(lambda item, account: [(*given.BATTLES[item], given.winner(item, account))]),
        [("contender", "score"), *zip(given.BEST_FIRST, (3, 2, 1), strict=True)],
    ),
    "tags": (
        "crowd_tags",
        "label",
        marks(lambda *vote: list(zip(given.topics(*vote))), 1),
        [("item", "label"), (1, "quality"), (2, "delivery")],
    ),
    "spans": (
        "crowd_spans",
        "start end label",
        marks(given.spans, 3),
        [("item", "start", "end", "label"), *truth(given.SPANS[:2])],
    ),
    "boxes": (
        "crowd_boxes",
        "x y width height label",
        marks(given.boxes, 5),
        [("item", "x", "y", "width", "height", "label"), *truth(given.BOXES[:2])],
    ),
    "text": (
        "crowd_text",
        "text",
        votes(lambda *vote: [(given.transcript(*vote),)]),
        [("item", "text"), *enumerate(given.TEXTS[:2])],
    ),
}


def write(name, header, *rows):
    if name.endswith(".csv"):
        with open(name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
    elif name.endswith(".jsonl"):
        Path(name).write_text(
            "\n".join(json.dumps(dict(zip(header, r, strict=True))) for r in rows)
        )
    else:
        with closing(sqlite3.connect(name)) as db, db:
            make_table(db, "answers", ", ".join(f'"{column}"' for column in header), rows)
            make_table(db, "other", "key, note", [])
    return name


def file_of(kind, name="votes.csv"):
    _, columns, rows, _ = KINDS[kind]
    return write(name, ["item", "worker", *columns.split()], *rows)


def run(*arguments):
    outcome = run_command(*arguments, "--out", "out.json")
    assert outcome.status == 0, outcome.err
    return json.loads(Path("out.json").read_text()), outcome.out


@pytest.mark.parametrize("kind", KINDS)
def test_the_outputs_are_the_extensions_relations(kind):
    relation, _, _, gold = KINDS[kind]
    outputs = ["--out", "out.db", "--report", "report.html"]
    found, summary = run(file_of(kind), f"kind={kind}", "--gold", write("g.csv", *gold), *outputs)
    with closing(connect(file_of(kind, "votes.db"))) as db, closing(connect("out.db")) as out:
        make_table(db, "gold", ", ".join(f'"{column}"' for column in gold[0]), gold[1:])
        call = f"SELECT * FROM {{}}('answers', 'kind={kind}, gold=gold')"
        assert found == records(db, call.format(relation))
        sheets = {"consensus": relation, "workers": "crowd_workers", "measures": "crowd_measures"}
        for sheet, source in sheets.items():
            assert records(out, f"SELECT * FROM {sheet}") == records(db, call.format(source))
        measures = {
            row["measure"] for row in records(out, "SELECT * FROM measures WHERE value NOT NULL")
        }
    for shown in [f"3 workers; kind {kind}", "Weakest workers", "known answers", *measures]:
        assert shown in summary
    assert "tester3" in Path("report.html").read_text()


def test_a_workbook_and_a_second_run():
    outputs = ["--out", "out.xlsx", "--out", "out.db"]
    run(file_of("tags"), *outputs)
    found, summary = run(file_of("spans"), *outputs)
    assert "the workers and their measures to out.xlsx" in summary
    run(file_of("boxes"), *outputs[2:])
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_path("out.xlsx")
    assert book.sheet_names == ["consensus", "workers", "measures"]
    assert book.get_sheet_by_index(0).to_python()[0] == list(found[0])


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("comparisons", "v.jsonl"),
        ("spans", "v.csv"),
        ("boxes", "v.db"),
        ("text", "v.db"),
        ("ratings", "v.csv"),
    ],
)
def test_columns_that_show_a_kind_need_no_option(kind, name):
    assert run(file_of(kind, name))[0] == run(file_of(kind, "named.csv"), f"kind={kind}")[0]


def test_an_option_may_tell_the_kind():
    file = write(
        "v.csv", ["item", "worker", "label"], (1, "u", "a,b"), (1, "v", "b"), (1, "w", "b")
    )
    found, _ = run(file, "separator=comma")
    assert [(row["label"], row["present"]) for row in found] == [("a", 0), ("b", 1)]
    found, _ = run(file, "tags=comma")
    assert [(row["group_key"], row["label"]) for row in found] == [("a", "no"), ("b", "yes")]


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("start end", lambda item, account: (10 * item, 10 * item + 8)),
        ("start end", lambda item, account: (50 * item + 7 * account, 50 * item + 9 * account + 5)),
        ("start end", lambda item, account: (1.7e9 + account // 2, 1.7e9 + 60)),
        ("start end", lambda item, account: (f"09:0{account // 2}", "09:30")),
        ("x y width height", lambda item, account: (item, 2, 30, 40)),
        ("left right", lambda item, account: given.BATTLES[item]),
    ],
)
def test_classes_beside_such_columns_stay_classes(columns, cells):
    header = ["item", "worker", "label"]
    plain = votes(lambda *vote: [(given.mood(*vote),)])
    rows = votes(lambda *vote: [(given.mood(*vote), *cells(*vote))])
    found, summary = run(write("more.csv", header + columns.split(), *rows), "--strict")
    assert found == run(write("plain.csv", header, *plain))[0]
    assert "Note: Read as classes" in summary


def test_a_ranking_without_items_or_workers():
    rows = [("x", "y", "model_a"), ("y", "x", "model_b"), ("x", "y", "tie")]
    found, summary = run(write("v.csv", ["model_a", "model_b", "winner"], *rows))
    assert [row["contender"] for row in found] == ["x", "y"]
    assert "v.csv: 3 votes; kind comparisons" in summary and "Weakest" not in summary
    assert summary.split("Ranking\n")[1].splitlines()[1].split()[:2] == ["1", "x"]


def test_a_wide_sheet_of_ratings_in_groups():
    rows = [(group, item, item, item + 1) for group in "pq" for item in range(4)]
    file = write("v.csv", ["part", "item", "ann", "bo"], *rows)
    found, summary = run(file, "kind=ratings", "layout=wide", "by=part", "method=mean")
    assert [row["value"] for row in found] == [0.5, 1.5, 2.5, 3.5] * 2
    assert "2 groups by part" in summary


@pytest.mark.parametrize(
    ("kind", "arguments", "status", "cure"),
    [
        ("spans", ["kind=span"], 2, "choose from classes, ratings"),
        ("spans", ["kind=spans", "winner=label"], 2, "kind=comparisons, not of spans"),
        ("tags", ["kind=tags", "tags=rows"], 2, "tags= is an option of kind=classes"),
        ("text", ["kind=text", "--sample", "s.csv"], 2, "leave out --sample"),
        ("text", ["kind=boxes"], 1, "a box needs x, y, width and height"),
        ("tags", ["kind=ratings"], 1, "number"),
    ],
)
def test_a_mistake_gets_its_cure(kind, arguments, status, cure):
    outcome = run_command(file_of(kind), *arguments)
    assert outcome.status == status and cure in outcome.err


def test_a_sample_of_ratings_gives_their_true_means():
    rows = [(i, w, i % 7 + 2 * (i % 2) + 1 + w, "ab"[i % 2]) for i in range(200) for w in range(2)]
    file = write("v.csv", ["item", "worker", "value", "system"], *rows)
    run(file, "kind=ratings", "per=system", "size=30", "--sample", "sample.csv")
    with open("sample.csv", encoding="utf-8-sig") as sheet:
        drawn = [int(row["item"]) for row in csv.DictReader(sheet)]
    gold = write("g.csv", ["item", "value"], *((i, i % 7 + 2 * (i % 2)) for i in drawn))
    summary = run(file, "kind=ratings", "per=system", "--gold", gold)[1].split("True means")[1]
    means = dict(re.findall(r"^  ([ab]) +([\d.]+) ", summary, re.MULTILINE))
    assert {name: float(mean) for name, mean in means.items()} == pytest.approx(
        {"a": 3, "b": 5}, abs=0.2
    )
    assert re.search(r"a +b +-[12]\..* b$", summary, re.MULTILINE)
