"""One small table of simulated votes, and the files that programs make of it."""

import csv
import io
import json
import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from command import run_command
from harness import connect, make_table, records, unavailable

HEADER = ["item", "worker", "label"]
WORKERS = ["ann", "Bo Li", "José"]
LONG_ID = "12345678901234567890"
ANSWERS = {
    1: ["cat", "cat", "cat"],
    2: ["négatif", "négatif", "cat"],
    3: [3, 3, 3],
    7: ["cat", "NA ok", "cat"],
    "007": [3, "négatif", 3],
    LONG_ID: ["négatif", "négatif", "négatif"],
}
VOTES = [
    [item, worker, label]
    for item, labels in ANSWERS.items()
    for worker, label in zip(WORKERS, labels, strict=True)
]
ROWS = [HEADER, *VOTES]
WIDE = [["id", *WORKERS], *([item, *labels] for item, labels in ANSWERS.items())]


def library(name):
    try:
        return pytest.importorskip(name)
    except pytest.skip.Exception:
        return unavailable(f"no {name}; ./run test installs it")


def by_sql(options="", votes=VOTES, gold=()):
    """crowd_truth's rows, without the command."""
    with closing(connect()) as db:
        make_table(db, "labels", "item, worker, label", votes)
        make_table(db, "gold", "item, label", gold)
        return records(db, "SELECT * FROM crowd_truth('labels', ?)", options)


def consensus(*arguments):
    """The rows that the command writes."""
    done = run_command(*arguments, "--out", "consensus.json")
    assert (done.status, done.err) == (0, "")
    return json.loads(Path("consensus.json").read_bytes())


def assert_same(got, expected):
    """Equal in type too, since 3 == 3.0."""
    assert got == [pytest.approx(row) for row in expected]
    keys = [[(repr(row["item"]), repr(row["label"])) for row in rows] for rows in (got, expected)]
    assert keys[0] == keys[1]


def refusal(*arguments, status=1):
    done = run_command(*arguments)
    assert (done.status, done.out) == (status, ""), done
    assert not re.search(r"\.import|\.mode|[Mm]ake a view|drop the table|CREATE ", done.err), (
        done.err
    )
    return done.err


def cure_in(message):
    """The first options that a message offers, as a shell would pass them on."""
    word = r"""(?:\w+="[^"]*"|\w+=[^\s,;]*[^\s,;.]|'\w+=["[].*?["\]]'|"\w+=[^"]*")"""
    return shlex.split(re.search(rf"(?:pass|as in) ({word}(?:,? {word})*)", message)[1])


def as_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_objects(rows=ROWS):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def save(name, content, encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return name


def save_workbook(name, **sheets):
    book = library("openpyxl").Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


def save_database(name, **tables):
    with closing(sqlite3.connect(name, isolation_level=None)) as db:
        for table, rows in tables.items():
            make_table(db, table, ", ".join(f"[{column}]" for column in rows[0]), rows[1:])
    return name


def save_parquet(name, objects):
    library("pyarrow.parquet").write_table(library("pyarrow").Table.from_pylist(objects), name)
    return name


SAVERS = {
    "csv": lambda name, rows: save(name, as_csv(rows)),
    "tsv": lambda name, rows: save(name, as_csv(rows, delimiter="\t")),
    "xlsx": lambda name, rows: save_workbook(name, Sheet1=rows),
    "json": lambda name, rows: save(name, json.dumps(as_objects(rows), indent=1)),
    "jsonl": lambda name, rows: save(name, "\n".join(map(json.dumps, as_objects(rows)))),
    "parquet": lambda name, rows: save_parquet(
        name, as_objects([list(map(str, row)) for row in rows])
    ),
    "db": lambda name, rows: save_database(name, rows=rows),
}


def save_as(name, rows=ROWS):
    return SAVERS[name.rpartition(".")[2]](name, rows)
