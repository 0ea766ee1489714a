"""--out and --report: what they hold, and what they never touch."""

import csv
import errno
import os
import sqlite3
import stat
from contextlib import closing, suppress
from pathlib import Path

import pytest
from command import module, run_command
from harness import records, unavailable
from saved_table import (
    ANSWERS,
    HEADER,
    WORKERS,
    assert_same,
    by_sql,
    consensus,
    library,
    refusal,
    save,
    save_as,
)

TRICKY = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x", "<r><t>x</t></r>", "http://example.com", "a\x01b"]


def symlink(target, name):
    with suppress(OSError):
        os.symlink(target, name)
    if not os.path.islink(name):
        unavailable("this system makes no symbolic links")


def one_vote_each(labels):
    return save_as("votes.json", [HEADER, *([at, "a", label] for at, label in enumerate(labels))])


def write(*arguments):
    done = run_command(*arguments)
    assert (done.status, done.err) == (0, "")
    return done.out


def sheets_of(name):
    def objects(header, *rows):
        return [dict(zip(header, row, strict=True)) for row in rows]

    return {s.title: objects(*s.values) for s in library("openpyxl").load_workbook(name)}


def tables_of(name):
    with closing(sqlite3.connect(name)) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
        return {table: records(db, f"SELECT * FROM {table}") for table in names}


def csv_rows(name, **dialect):
    with open(name, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))


@pytest.mark.parametrize(("name", "read"), [("out.xlsx", sheets_of), ("out.db", tables_of)])
def test_the_consensus_with_the_workers_and_the_review_queue(name, read):
    save_as("people.csv", [["worker", "name"], ["ann", "Ann Lee"]])
    for _ in range(2):
        write(save_as("votes.csv"), "--out", name, "names=people.csv")
    parts = read(name)
    assert list(parts) == ["consensus", "workers", "review"]
    assert_same(parts["consensus"], by_sql())
    names = {row["worker"]: row["name"] for row in parts["workers"]}
    assert names == dict.fromkeys(WORKERS) | {"ann": "Ann Lee"}
    assert [row["rank"] for row in parts["review"]] == list(range(1, len(ANSWERS) + 1))


def test_csv_and_tsv():
    write(save_as("votes.csv"), "--out", "out.csv", "--out", "out.tsv")
    expected = [{k: "" if v is None else str(v) for k, v in row.items()} for row in by_sql()]
    assert csv_rows("out.csv") == csv_rows("out.tsv", delimiter="\t") == expected


def test_text_stays_text_in_a_workbook():
    labels = [*TRICKY, 2**53 + 1]
    write(one_vote_each(labels), "--out", "out.xlsx")
    cells = library("openpyxl").load_workbook("out.xlsx")["consensus"]["B"][1:]
    unescape = library("openpyxl.utils.escape").unescape
    assert [unescape(cell.value) for cell in cells] == list(map(str, labels))
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_a_formula_in_a_csv_file_gets_an_apostrophe():
    harmless = [-1, "+1", "-", "a=b"]
    said = write(one_vote_each(TRICKY[:4] + harmless), "--out", "out.csv")
    labels = [row["label"] for row in csv_rows("out.csv")]
    assert labels == ["'" + label for label in TRICKY[:4]] + list(map(str, harmless))
    assert "apostrophe" in said
    assert [row["label"] for row in consensus(one_vote_each(TRICKY))] == TRICKY


def test_what_excel_cannot_hold(monkeypatch):
    write(save_as("votes.csv"))
    monkeypatch.setattr(module("sqlite_crowd.cli.writers"), "EXCEL_ROWS", 4)
    assert "the sheet 'consensus 2'" in write("votes.csv", "--out", "out.xlsx")
    sheets = sheets_of("out.xlsx")
    assert list(sheets) == ["consensus", "consensus 2", "workers", "review", "review 2"]
    assert_same(sheets["consensus"] + sheets["consensus 2"], by_sql())
    assert "too long for an Excel cell" in refusal(one_vote_each(["x" * 40_000]), "--out", "o.xlsx")


@pytest.mark.parametrize("link", [None, os.link, symlink])
@pytest.mark.parametrize("victim", ["votes.csv", "gold.csv", "people.csv"])
def test_no_input_is_overwritten(victim, link):
    save_as("votes.csv")
    save("gold.csv", "item,label\n1,cat\n")
    save("people.csv", "worker,name\nann,Ann\n")
    before = Path(victim).read_bytes()
    outputs = [["--out", Path.cwd() / victim]]
    if link:
        link(victim, "link.csv")
        link(victim, "link.html")
        outputs = [["--out", "link.csv"], ["--report", "link.html"]]
    for output in outputs:
        message = refusal("votes.csv", "--gold", "gold.csv", "names=people.csv", *output, status=2)
        assert f"is the input {victim}" in message
    assert Path(victim).read_bytes() == before


def test_a_database_of_other_data_is_not_replaced():
    before = Path(save_as("precious.db")).read_bytes()
    assert "holds other data" in refusal(save_as("votes.csv"), "--out", "precious.db")
    assert Path("precious.db").read_bytes() == before


def test_a_place_that_cannot_be_written():
    Path("folder.csv").mkdir()
    assert "no file" in refusal(save_as("votes.csv"), "--out", "folder.csv")
    assert "folder does not exist" in refusal("votes.csv", "--out", "nowhere/out.csv")
    assert "two outputs" in refusal("votes.csv", "--out", "a.csv", "--out", "./a.csv", status=2)


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(errno.ENOSPC, "No space left"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_failure_leaves_the_earlier_files_and_no_others(failure, status, monkeypatch):
    def fail(results, path):
        path.write_text("half")
        raise failure

    write(save_as("votes.csv"))
    monkeypatch.setattr(module("sqlite_crowd.cli.writers"), "write_report", fail)
    save("out.csv", "earlier")
    refusal("votes.csv", "--out", "out.csv", "--report", "r.html", status=status)
    assert sorted(os.listdir()) == ["out.csv", "votes.csv"]
    assert Path("out.csv").read_text() == "earlier"


def test_a_replaced_file_keeps_its_permissions_and_links():
    os.chmod(save("private.csv", "earlier"), 0o600)
    symlink("private.csv", "out.csv")
    write(save_as("votes.csv"), "--out", "out.csv")
    assert Path("out.csv").is_symlink() and len(csv_rows("private.csv")) == len(ANSWERS)
    assert stat.S_IMODE(os.stat("private.csv").st_mode) == 0o600
