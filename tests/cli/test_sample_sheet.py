"""--sample writes a sheet to check, and --gold reads it back."""

import csv
import re
from pathlib import Path

import openpyxl
import pytest
from checked_items import judged_items
from command import run_command
from harness import make_table, rows

PARTS = "per=system", "pair=task"


@pytest.fixture
def truth(db):
    """The ids look like formulas, and the votes' columns have names of their own."""
    answers = judged_items(db, {"old": 0.4, "new": 0.2}, items=300, misses=0)
    db.execute("UPDATE labels SET item = '-v' || item")
    with Path("votes.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["reply", "judge", "verdict", "system", "task", "text"],
                *rows(db, "SELECT *, '=reply ' || item FROM labels"),
            ]
        )
    return {f"-v{item}": answer for item, (_, answer) in answers.items()}


def run(*arguments):
    outcome = run_command("votes.csv", "item=reply", "worker=judge", "label=verdict", *arguments)
    assert outcome.status == 0, outcome.err
    return outcome.out


def read(name):
    if name.endswith(".xlsx"):
        sheet = openpyxl.load_workbook(name).active
        assert all(cell.data_type != "f" for row in sheet for cell in row)
        return [list(row) for row in sheet.values]
    with Path(name).open(newline="") as file:
        return [[cell or None for cell in row] for row in csv.reader(file)]


def fill_in(name, truth):
    header, *lines = read(name)
    lines = [[*line[:-1], line[-1] or truth[line[1].lstrip("'")]] for line in lines]
    if name.endswith(".xlsx"):
        book = openpyxl.load_workbook(name)
        for at, line in enumerate(lines, 2):
            book.active.cell(at, len(header), line[-1])
        book.save(name)
    else:
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows([header, *lines])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_sample_is_drawn_filled_in_extended_and_read_back(db, truth, suffix):
    first, second = f"first{suffix}", f"second{suffix}"
    assert "fill in 'verdict' for 60 items" in run("size=30", *PARTS, "--sample", first)
    header, *lines = read(first)
    assert header == ["sample_rank", "reply", "system", "text", "verdict"]
    assert all(line[3].lstrip("'").startswith("=reply") and line[4] is None for line in lines)
    assert "no interval" in run(*PARTS, "--gold", first)

    fill_in(first, truth)
    assert "for 140 items" in run("size=100", *PARTS, "--gold", first, "--sample", second)
    fill_in(second, truth)
    shown = run(*PARTS, "max_error=0.25", "--gold", second, "--out", "all.xlsx")

    drawn = rows(db, "SELECT item FROM crowd_sample('labels', 'size=100, per=system, pair=task')")
    make_table(db, "gold", "item, label", [(item, truth[item]) for (item,) in drawn])
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    query = (
        "SELECT part, label, share, low, high FROM crowd_share('labels', 'gold=gold, per=system')"
    )
    expected = ["{} {} {:.1%} {:.1%} to {:.1%}".format(*row) for row in rows(db, query)]
    query = """SELECT part_a, part_b, label, difference, low, high, higher
               FROM crowd_compare('labels', 'gold=gold, per=system, pair=task')"""
    expected += ["{} {} {} {:.1%} {:.1%} to {:.1%} {}".format(*row) for row in rows(db, query)]
    assert len(expected) == 6
    for start in expected:
        assert any(line.startswith(start) for line in lines), start
    promised = re.findall(r"'(?:old|new)': at most 25% of the (\d+) accepted", shown)
    listed = [row[3] for row in openpyxl.load_workbook("all.xlsx")["accepted"].values]
    assert len(promised) == 2 and sum(map(int, promised)) == listed.count(1)
    assert "Warning" not in shown

    run("size=5", "--gold", second, "--sample", f"third{suffix}")
    assert sum(line[-1] in ("pass", "fail") for line in read(f"third{suffix}")) == 200


def test_without_gold_the_cure_is_a_flag(truth):
    assert "add --sample FILE.xlsx with size=50, per=system" in run("per=system")
    assert "True shares" not in run()


def test_a_sheet_that_may_hold_answers_is_never_replaced(truth):
    Path("sheet.csv").write_text("answers")
    outcome = run_command("votes.csv", "--sample", "sheet.csv")
    assert outcome.status == 1 and "another name" in outcome.err
    assert Path("sheet.csv").read_text() == "answers"


def test_the_alt_test(truth):
    assert "c 2 of 2" in " ".join(run("reference=[a, b]", "epsilon=0.2").split())
