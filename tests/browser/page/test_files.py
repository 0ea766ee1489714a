"""Files as people save them give the clean file's labels, or a cause and a cure that works."""

import datetime
import sqlite3

import openpyxl
import pytest

HEADER = ["task", "rater", "answer"]
TRUTH = {"1": "café", "2": "tea", "3": "café", "4": "tea"}
VOTES = [[int(item), who, label] for item, label in TRUTH.items() for who in ("ann", "bo", "cy")]
WIDE = [["id", "ann", "bo", "cy"], *([item, *[label] * 3] for item, label in TRUTH.items())]


def text(rows=(HEADER, *VOTES), separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def workbook(user, name="votes.xlsx", **sheets):
    book = openpyxl.Workbook()  # Its own first sheet stays empty.
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(user.folder / name)
    return user.folder / name


def database(path, journal="delete"):
    db = sqlite3.connect(path, isolation_level=None)
    db.execute(f"PRAGMA journal_mode = {journal}")
    db.execute("CREATE TABLE settings(name, value)")
    db.execute('CREATE TABLE "it\'s ""votes"""(task, rater, answer)')
    db.executemany('INSERT INTO "it\'s ""votes""" VALUES (?, ?, ?)', VOTES)
    return db


def test_usual_text_files(user):
    for name, content in {
        "plain.csv": text(),
        "tabs.tsv": text(separator="\t"),
        "excel.csv": "\ufeff" + text(separator=";", end=";;\r\n") + ";;;;\r\n",
        "titled.csv": "Pilot\n\nMay, 2024;;\n" + text(separator=";"),
        "declared.csv": "sep=:\r\n" + text(separator=":", end="\r\n"),
        "old_mac.csv": text(end="\r"),
        "joined.csv": text([HEADER, *VOTES[:6]], end="\r\n") + text(VOTES[6:]),
        "quoted.txt": "\n" + text([[f'"{cell}"' for cell in row] for row in [HEADER, *VOTES]]),
    }.items():
        user.open(content, name)
        assert user.labels() == TRUTH, name
        assert "12 votes" in user.text("#outcome") and not user.text(".problem"), name
        assert user.selected("worker") == "Automatic: rater"


def test_only_whole_numbers_become_integers(user):
    integers = ["7", "0", "-12", "4294967296", "9007199254740993", "-9223372036854775808"]
    others = ["007", "-0", "+7", "1.10", "1e5", "9223372036854775808", "2024-01-02", "true"]
    user.open(text([HEADER, *([item, "ann", "x"] for item in integers + others)]))
    expected = [[item, "integer"] for item in integers] + [[item, "text"] for item in others]
    assert user.sql("SELECT task, typeof(task) FROM labels") == expected


def test_odd_headers_and_long_rows_lose_nothing(user):
    user.open('item,worker,label,note,Note,,"a ""b"""\n1,a,x,p,q,r,s\n1,b,x,p,q,r,s,extra\n2,a,y\n')
    assert "row 3 of votes.csv" in user.text(".problem.warning")
    assert user.sql('SELECT Note_2, c6, "a ""b""", c8 FROM labels') == [
        ["q", "r", "s", ""],
        ["q", "r", "s", "extra"],
        ["", "", "", ""],
    ]


def test_a_workbook_with_several_sheets(user):
    cells = [["cell"], [7], ["007"], [2.5], [True], [datetime.date(2024, 1, 2)]]
    user.choose(workbook(user, About=cells, Long=[["Pilot"], [], HEADER, *VOTES], Wide=WIDE))
    assert user.selected("source") == "Long" and user.labels() == TRUTH
    assert user.sql("SELECT quote(cell) FROM About") == [
        [cell] for cell in ("7", "'007'", "2.5", "'TRUE'", "'2024-01-02'")
    ]
    user.select("source", "Wide")
    assert "layout=wide" in user.errors
    user.select("layout", "wide")
    assert user.labels() == TRUTH and user.selected("item") == "Automatic: id"


def test_a_large_workbook(user):
    """The library unpacks a large sheet in workers of its own, which the policy must allow."""
    user.choose(workbook(user, Votes=[HEADER, *([i // 3, i % 3, i // 3 % 2] for i in range(9000))]))
    assert "9,000 votes on 3,000 items" in user.text("#outcome")


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_database(user, journal):
    path = user.folder / "votes.data"
    database(path, journal).close()
    before = path.read_bytes()
    user.choose(path)
    assert user.labels() == TRUTH
    assert ("votes.data-wal" in user.text(".problem.note")) == (journal == "wal")
    assert user.sql("INSERT INTO settings VALUES (1, 2) RETURNING value") == [["2"]]
    assert path.read_bytes() == before


def test_a_database_whose_rows_are_still_in_its_log(user):
    path = user.folder / "live.db"
    writer = database(path, "wal")
    user.choose(path)
    assert "choose both files" in user.errors
    user.choose(path, user.folder / "live.db-wal")
    assert user.labels() == TRUTH
    writer.close()


def test_gold_from_each_format(user):
    user.open(text())
    db = sqlite3.connect(user.folder / "gold.db")
    db.executescript("CREATE TABLE known(item, label); INSERT INTO known VALUES (3, 'tea')")
    db.close()
    for item, path in {
        "1": user.write("gold.csv", "item,label\n1,tea\n"),
        "3": user.folder / "gold.db",
    }.items():
        user.choose(path, button="Choose a gold file")
        pinned = [row for row in user.download_rows() if row["is_gold"] == "1"]
        assert [(row["item"], row["label"]) for row in pinned] == [(item, "tea")]
    gold = workbook(user, "gold.xlsx", Known=[["item", "label"], [2, "café"]])
    user.choose(gold, button="Choose a gold file")
    assert user.labels()["2"] == "café"
    user.press("Remove")
    assert user.labels() == TRUTH


def test_files_that_cannot_be_read_are_named_with_the_cause(user):
    whole = workbook(user, Votes=[HEADER, *VOTES]).read_bytes()
    for name, content, cause in [
        ("empty.csv", "", "is empty"),
        ("open.csv", 'item,worker,label\n1,a,x\n1,b,"x\n2,a,y\n', "quoted cell in row 3"),
        ("picture.png", b"\x89PNG\r\n\x1a\n\0\0", "not UTF-8"),
        ("export.jsonl", '{"item": 1, "worker": "a"}', "command sqlite-crowd"),
        ("cut.xlsx", whole[:2000], "no readable .xlsx"),
        ("old.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "as .xlsx"),
        ("text.db", text(), "not a database"),
        ("wide.csv", text([range(2001)] * 2), "limit of 2000 columns"),
    ]:
        user.open(content, name)
        assert f"Cannot read {name}" in user.errors and cause in user.errors
        assert not user.shown()
    with (user.folder / "huge.csv").open("wb") as huge:
        huge.truncate(501_000_000)
    user.choose(user.folder / "huge.csv")
    assert "limit of 500 MB" in user.errors
    user.open(text([HEADER]))
    assert "no votes" in user.errors
    user.open(text())
    assert user.labels() == TRUTH


def test_other_encodings_are_named_and_can_be_chosen(user):
    for codec, choice, cause in [
        ("cp1252", "Windows-1252", "line 2 has bytes that are not UTF-8"),
        ("utf-16", "UTF-16LE", "line 1 has bytes that are not UTF-8"),
    ]:
        user.open(text().encode(codec))
        assert cause in user.errors
        user.select("encoding", choice, "#votes")
        assert user.labels() == TRUTH


def test_cures_for_the_header(user):
    user.open("Exported on Monday, at noon\n\n" + text())
    assert "title rows under “Reading the file”" in user.errors and ".import" not in user.errors
    rows = user.page.locator("#votes").get_by_label("Title rows")
    rows.fill("1")
    rows.press("Enter")
    user.wait()
    assert user.labels() == TRUTH

    user.open(text(VOTES))
    assert "untick “It has a header row”" in user.errors and ".import" not in user.errors
    user.page.locator("#votes").get_by_label("header row").uncheck()
    user.wait()
    for place, role in enumerate(["item", "worker", "label"], 1):
        user.select(role, f"c{place}")
    assert user.labels() == TRUTH and "12 votes" in user.text("#outcome")


def test_a_wrong_separator_is_cured_on_the_page(user):
    user.open(text(separator=";"))
    user.page.get_by_text("Reading the file").first.click()
    user.select("separator", ",", "#votes")
    assert "choose the separator under" in user.errors and ".import" not in user.errors
    assert "in the options" not in user.errors


def test_gold_with_a_title_or_without_a_header(user):
    user.open(text())
    gold = user.write("gold.csv", "Checked\nitem;label\n1;tea\n3;tea\n")
    user.choose(gold, button="Choose a gold file")
    assert set(user.labels().values()) == {"tea"} and "header" not in user.text(".problem")
    user.choose(user.write("bare.csv", "1,tea\n3,tea\n"), button="Choose a gold file")
    assert "answer for the item '1'" in user.text(".problem.warning")


def test_a_row_of_empty_cells_keeps_its_number(user):
    user.open("ann,bo,cy\nx,x,x\n,,\ny,y,y\n")
    user.select("layout", "wide")
    assert "name it in the lists above" in user.errors
    user.select("item", "rowid")
    assert user.labels() == {"1": "x", "3": "y"}
    user.give_options("layout=wide")
    assert "keep one, in the lists above" in user.errors


def test_cures_by_option_and_by_sql(user):
    user.open(text([["task", "rater", "a, 'b'"], *VOTES, [2, "di", "TEA"]], separator="\t"))
    assert "cannot find the label column" in user.errors
    user.select("label", "a, 'b'")
    assert "case=fold" in user.errors and user.selected("item") == "Automatic: task"
    user.give_options("cas=fold")
    assert "'cas'" in user.errors
    for options in ["case=fold", "'case=fold'", "majority, case=fold", '{"case": "fold"}']:
        user.give_options(options)
        assert user.labels() == TRUTH, options

    user.choose(user.write("gold.csv", "p,q,r\n1,tea,x\n"), button="Choose a gold file")
    assert "view" in user.errors
    user.sql("CREATE VIEW known AS SELECT p AS item, q AS label FROM gold")
    user.select("gold", "known")
    assert user.labels()["1"] == "tea"


def test_other_layouts(user):
    user.open(text(zip(["rater", "ann", "bo", "cy"], *WIDE[1:], strict=True)))
    user.select("layout", "transposed")
    assert user.labels() == TRUTH
    counts = [[3, 0] if label == "café" else [0, 3] for label in TRUTH.values()]
    user.open(text([["café", "tea"], *counts]))
    user.select("layout", "counts")
    user.select("item", "rowid")
    assert user.labels() == TRUTH and "from anonymous workers" in user.text("#outcome")
