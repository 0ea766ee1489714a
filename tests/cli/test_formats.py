"""One table, however it was saved, gives SQL's result, or a message with a cure that works."""

import csv
import datetime
import decimal
import gzip
import io
import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from command import run_command
from saved_table import (
    ANSWERS,
    HEADER,
    ROWS,
    SAVERS,
    VOTES,
    WIDE,
    as_csv,
    as_objects,
    assert_same,
    by_sql,
    consensus,
    cure_in,
    library,
    refusal,
    save,
    save_as,
    save_database,
    save_parquet,
    save_workbook,
)

CSV = as_csv()
SEMICOLONS = as_csv(delimiter=";")
JSON = json.dumps(as_objects(), ensure_ascii=False)
JSON_LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in as_objects())
GOLD = [["item", "label"], [2, "cat"], ["007", "négatif"]]
PADDED = [[None, *row[:2], None, row[2], None] for row in ROWS]


def with_column(name, cell):
    return [[*HEADER, name], *([*vote, cell] for vote in VOTES)]


@pytest.mark.parametrize("suffix", SAVERS)
def test_a_format_holds_votes_a_wide_sheet_or_gold(suffix):
    votes = save_as(f"votes.{suffix}")
    before = Path(votes).read_bytes()
    assert_same(consensus(votes), by_sql())
    assert_same(consensus(save_as(f"wide.{suffix}", WIDE), "layout=wide"), by_sql())
    gold = save_as(f"gold.{suffix}", GOLD)
    for source in (votes, save_as("other.csv"), save_as("other.db")):
        assert_same(consensus(source, "--gold", gold), by_sql("gold=gold", gold=GOLD[1:]))
    assert Path(votes).read_bytes() == before


READ_AT_ONCE = {
    "semicolons.csv": SEMICOLONS,
    "tabs.txt": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|"),
    "EXCEL.CSV": "\ufeff" + as_csv(lineterminator="\r\n"),
    "all quoted.csv": "\ufeff" + as_csv(quoting=csv.QUOTE_ALL),
    "old mac.csv": as_csv(lineterminator="\r"),
    "doubled CR.csv": as_csv(lineterminator="\r\r\n"),
    "sep line.csv": "\ufeffsep=;\r\n" + SEMICOLONS,
    "quoted sep line.csv": '"sep=|"\n' + as_csv(delimiter="|"),
    "comma in a name.csv": as_csv(with_column("note, if any", ""), delimiter=";"),
    "semicolons in text.csv": as_csv(with_column("note", "a;b;c;d;e")),
    "lines in text.csv": as_csv(with_column("note", 'one;\n"two",\r\nthree')),
    "long text.csv": as_csv(with_column("note", "x" * 140_000)),
    "title.csv": "Round 2\n\n" + CSV,
    "padded title.csv": "Round 2, final;;\n;;\n" + SEMICOLONS,
    "empty rows and columns.csv": as_csv([[], *PADDED[:5], [None] * 6, [], *PADDED[5:], []]),
    "spaces.csv": CSV.replace(",", ", "),
    "padded with zeros.csv": CSV.replace("cat", "cat\0\0", 1),
    "no last newline.csv": CSV.rstrip(),
    "pandas index.csv": as_csv([[at or "", *row] for at, row in enumerate(ROWS)]),
    "pandas floats.csv": CSV.replace(",3\n", ",3.0\n").replace("\n1,", "\n1.0,"),
    "other names.csv": CSV.replace("item,worker,label", " Task ID,Annotator,ANSWER "),
    "joined by cat.csv": as_csv(ROWS[:7]) + "\ufeff" + as_csv([HEADER, *ROWS[7:]]),
    "temp.csv": CSV,
    "main.csv": CSV,
    "[it's] 100% #1 é.csv": CSV,
    "crowd_truth": CSV,
    "bom.json": "\ufeff" + JSON,
    "wrapped.json": f'{{"version": 2, "tags": ["a"], "votes": {JSON}}}',
    "arrays.json": json.dumps(ROWS),
    "numbers.json": JSON.replace(": 3}", ": 3.0}").replace(
        '"12345678901234567890"', "12345678901234567890"
    ),
    "blank lines.ndjson": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "odd text.jsonl": JSON_LINES.replace("}", ', "note": "a\u2028b \\ud83d", "n": NaN, "o": [{}]}'),
}


@pytest.mark.parametrize("name", READ_AT_ONCE)
def test_a_way_of_saving_gives_the_same_result(name):
    assert_same(consensus(save(name, READ_AT_ONCE[name])), by_sql())


READ_WITH_A_CURE = {
    "windows.csv": (CSV.encode("cp1252"), "not UTF-8 text, at line 4"),
    "unicode text.txt": (as_csv(delimiter="\t").encode("utf-16"), "UTF-16"),
    "no mark.csv": (CSV.encode("utf-16-le"), "UTF-16"),
    "big endian.csv": (CSV.encode("utf-16-be"), "UTF-16"),
    "wide characters.csv": (CSV.encode("utf-32"), "UTF-32"),
    "powershell.json": (JSON.encode("utf-16"), "UTF-16"),
    "two-cell title.csv": ("Round 2\nExported,today\n\n" + CSV, "title row"),
    "no header.csv": (as_csv(VOTES), "no header"),
    "stray quote.tsv": (
        as_csv(with_column("note", "x"), delimiter="\t").replace("\tx", '\t"so', 1),
        "quotation mark without its partner in the row at line 2",
    ),
    "lines.json": (JSON_LINES, "not valid JSON at line 2"),
    "array.jsonl": (json.dumps(as_objects(), indent=1), "not valid JSON Lines at line 1"),
    "one-line array.jsonl": (JSON, "array"),
    "json.txt": (JSON, "holds JSON"),
    "json lines.log": (JSON_LINES, "holds JSON"),
    "text.xls": (CSV, "cannot be read as a workbook"),
    "text.parquet": (CSV, "cannot be read as Parquet"),
    "wide.csv": (as_csv(WIDE), "wide sheet"),
    "cases.csv": (CSV.replace("cat", "Cat", 1), "case"),
}


@pytest.mark.parametrize("name", READ_WITH_A_CURE)
def test_a_refusal_names_the_cause_and_a_cure_that_works(name):
    content, cause = READ_WITH_A_CURE[name]
    message = refusal(save(name, content))
    assert cause in message
    assert_same(consensus(name, *cure_in(message)), by_sql())


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_file_under_another_name(suffix):
    os.rename(save_as(f"votes.{suffix}"), "votes.csv")
    assert_same(consensus("votes.csv", *cure_in(refusal("votes.csv"))), by_sql())


def test_the_gold_has_reading_options_of_its_own():
    arguments = [save_as("votes.csv"), "--gold", save("gold.csv", as_csv(GOLD), "cp1252")]
    cure = cure_in(refusal(*arguments))
    assert cure == ["gold_encoding=cp1252"]
    assert_same(consensus(*arguments, *cure), by_sql("gold=gold", gold=GOLD[1:]))


def test_a_wrong_separator_is_named():
    message = refusal(save("votes.csv", SEMICOLONS), "sep=,")
    assert_same(consensus("votes.csv", "sep=,", *cure_in(message)), by_sql())
    assert_same(consensus(save("v.txt", as_csv(delimiter=" ")), "sep=space"), by_sql())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", b"", "is empty"),
        ("blank.csv", "\n,,\n", "is empty"),
        ("header.csv", "item,worker,label\n", "holds no votes"),
        ("unanswered.csv", "item,worker,label\n1,a,\n", "holds no votes"),
        ("mixed.csv", CSV.encode() + CSV.encode("cp1252"), "partly UTF-8 text, but line 23"),
        ("votes.csv.gz", gzip.compress(CSV.encode(), mtime=0), "gzip"),
        ("cut.json", JSON[:-9], "not valid JSON"),
        ("empty.json", "[]", "is empty"),
        ("columns.json", '{"item": {"0": 1}}', 'orient="records"'),
        ("deep.json", "[" * 100_000, "too deeply"),
        ("cut.db", b"SQLite format 3\0" + bytes(30), "damaged"),
        ("broad.csv", as_csv([range(40_000)]), "one row per vote"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_without_votes_is_refused(name, content, cause):
    assert cause in refusal(save(name, content))


def test_a_missing_file_and_a_folder():
    assert "there is no file votes.csv" in refusal("votes.csv")
    assert "there is no file gold.csv" in refusal(save_as("v.csv"), "--gold", "gold.csv")
    assert "is a folder" in refusal(".")


def test_cells_that_are_left_out_are_counted():
    done = run_command(save("votes.csv", CSV + "9,ann,cat,or dog\n"), "--strict")
    assert done.status == 3 and "1 row with cells under no column name, first row 20" in done.out


def test_two_columns_of_one_name_are_not_chosen_between():
    assert "label_3" in refusal(save("votes.csv", as_csv(with_column("Label", "x"))))
    assert_same(consensus("votes.csv", "label=label_3"), by_sql())


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    assert_same(consensus("-"), by_sql())


def test_nested_json_values_are_columns():
    nested = [{"item": i, "by": {"name": w}, "answer": {"class": {"top": c}}} for i, w, c in VOTES]
    assert "'answer.class.top'" in refusal(save("votes.json", json.dumps(nested)))
    assert_same(consensus("votes.json", "worker=by.name", "label=answer.class.top"), by_sql())
    save_parquet("votes.parquet", json.loads(json.dumps(nested), parse_int=str))
    assert_same(consensus("votes.parquet", "worker=by.name", "label=answer.class.top"), by_sql())


def test_the_types_of_parquet():
    noon = datetime.datetime(2024, 3, 1, 12, tzinfo=datetime.UTC)
    row = {"worker": "a", "real": 3.0, "exact": decimal.Decimal("3.00"), "flag": True, "at": noon}
    row |= {"day": noon.date(), "tags": ["x"], "half": 0.5, "nan": float("nan")}
    save_parquet("votes.parquet", [row])
    for column, label in {
        "exact": 3,
        "flag": "true",
        "at": "2024-03-01 12:00:00",
        "day": "2024-03-01",
        "tags": '["x"]',
        "half": 0.5,
    }.items():
        (got,) = consensus("votes.parquet", "item=real", f"label={column}")
        assert repr((got["item"], got["label"])) == repr((3, label))
    assert "holds no votes" in refusal("votes.parquet", "item=real", "label=nan")


def test_a_workbook_as_people_lay_it_out():
    book = library("openpyxl").Workbook()
    sheet = book.active
    for row in [[], [None, "Round 2"], [], *PADDED]:
        sheet.append(row)
    sheet.merge_cells("B2:E2")
    for top in range(5, 5 + 3 * len(ANSWERS), 3):
        sheet.merge_cells(f"B{top}:B{top + 2}")
    book.create_sheet("Sheet2")
    book.save("votes.xlsx")
    assert_same(consensus("votes.xlsx"), by_sql())


def test_a_stray_cell_in_the_far_corner():
    book = library("openpyxl").load_workbook(save_as("votes.xlsx"))
    book.active["XFD1048576"] = "oops"
    book.save("votes.xlsx")
    assert "Ctrl+End" in refusal("votes.xlsx")


def test_dates_in_a_workbook_are_items_and_order_the_votes():
    day = datetime.datetime(2024, 3, 1)
    rows = [[*HEADER, "at"], [day, "a", True, day.replace(hour=9)], [day, "a", False, day]]
    (got,) = consensus(save_as("votes.xlsx", rows), "repeats=latest", "time=at")
    assert (got["item"], got["label"]) == ("2024-03-01", "TRUE")


@pytest.mark.parametrize(
    ("name", "save_parts", "word"),
    [("book.xlsx", save_workbook, "sheet"), ("book.db", save_database, "table")],
)
def test_a_file_of_several_tables(name, save_parts, word):
    save_parts(name, notes=[["read me"], ["hello"]], Round1=ROWS, known=GOLD)
    assert_same(consensus(name), by_sql())
    assert f"{word} Round1" in run_command(name).out
    with_gold = by_sql("gold=gold", gold=GOLD[1:])
    assert_same(consensus(name, "gold=known"), with_gold)
    assert "gold=NAME" in refusal(save_as("votes.csv"), "--gold", name)
    assert_same(consensus("votes.csv", "--gold", name, "gold=known"), with_gold)
    assert "'known'" in refusal(name, "gold=nown")

    save_parts("two" + name, Round1=ROWS, Round2=ROWS[:4])
    assert f"'Round1', 'Round2'; choose one with {word}=NAME" in refusal("two" + name)
    assert_same(consensus("two" + name, f"{word}=round1"), by_sql())
    assert f"no {word} 'Round3'" in refusal("two" + name, f"{word}=Round3")


def test_a_database_in_wal_mode_is_read_whole_and_left_as_it_was():
    def files():
        return {p.name: p.read_bytes() for p in Path().glob("v *") if not p.name.endswith("-shm")}

    with closing(sqlite3.connect("v #1.db", isolation_level=None)) as owner:
        owner.execute("PRAGMA journal_mode=WAL")
        owner.execute("CREATE TABLE labels(item, worker, label)")
        owner.executemany("INSERT INTO labels VALUES (?, ?, ?)", VOTES)
        before = files()
        assert before["v #1.db-wal"]
        assert_same(consensus("v #1.db"), by_sql())
        assert files() == before
    before = files()
    assert_same(consensus("v #1.db"), by_sql())
    assert files() == before and len(list(Path().glob("v *"))) == 1
