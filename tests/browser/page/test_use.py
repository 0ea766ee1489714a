"""From the example to the downloads, by mouse and keyboard, and what the page promises."""

import csv
import gzip
from collections import Counter

import pytest
from harness import ROOT, rows
from kinds import RELATIONS, columns_of, with_crowds
from web_page import SITE

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
SLOW_FIT = "method=gibbs_crowdsvm, max_iter=2000000000"


def example(name):
    with (ROOT / "sql" / name).open() as file:
        return list(csv.DictReader(file))


def test_the_example_from_file_to_download(user):
    user.press("Try the example")
    votes = example("example.csv")
    assert f"{len(votes):,} votes on 300 items" in user.text("#outcome")
    consensus = {row["item"]: row for row in user.download_rows()}
    voters = Counter(item for item, _ in {(vote["item"], vote["worker"]) for vote in votes})
    assert consensus.keys() == voters.keys()
    assert all(int(consensus[item]["votes"]) >= count for item, count in voters.items())
    gold = example("example_gold.csv")
    assert sum(consensus[row["item"]]["label"] == row["label"] for row in gold) >= 0.85 * len(gold)

    user.tab("Review queue")
    queue = user.download_rows("#review")
    assert [int(row["rank"]) for row in queue] == list(range(1, 301))
    assert user.shown("#review")[0][1] == queue[0]["item"]
    user.tab("Workers")
    assert {row[0]: row[-1] for row in user.shown("#workers")}["guesser"] == "random"

    user.page.get_by_label("Report options").fill("title=Pilot")
    user.give_options("seed=1")
    user.tab("Report")
    assert user.page.frame_locator("iframe").locator("h1").inner_text() == "Pilot"
    assert user.page.locator("iframe").get_attribute("sandbox") == ""
    user.page.frame_locator("iframe").locator("svg").first.wait_for()
    assert "guesser" in user.download("#report", "Download the report")


def test_sorting_and_paging_cover_all_rows(user):
    user.press("Try the example")
    listed = user.download_rows()
    for sign in (1, -1):
        user.press("confidence", "#consensus")
        order = [row["item"] for row in sorted(listed, key=lambda r: sign * float(r["confidence"]))]
        assert [row[0] for row in user.shown()] == order[:25]
        user.press("Next", "#consensus")
        assert [row[0] for row in user.shown()] == order[25:50]
        assert user.text("#consensus .place") == "26–50 of 300"
    assert [row["item"] for row in user.download_rows()] == order


def test_text_stays_text(user):
    formulas = ["=1+1", "+A1", "-1+2", "@SUM(A1)", "=1\n+2"]
    others = ["<img src=x>", 'a,"b"', "-3", "-0.5"]
    with (user.folder / "odd.csv").open("w", newline="") as file:
        votes = [[item, who, "<b>x"] for item in formulas + others for who in "ab"]
        csv.writer(file).writerows([["item", "worker", "label"], *votes])
    user.choose(user.folder / "odd.csv")
    assert user.labels() == dict.fromkeys(formulas + others, "<b>x")
    saved = {row["item"] for row in user.download_rows()}
    assert saved == {f"'{item}" for item in formulas} | set(others)


def test_a_dropped_file(user):
    files = user.page.evaluate_handle(
        """() => { const transfer = new DataTransfer();
                   transfer.items.add(new File(["item,worker,label\\n1,a,x\\n1,b,x"], "a.csv"));
                   return transfer; }"""
    )
    user.page.locator("h1").dispatch_event("drop", {"dataTransfer": files})
    user.wait()
    assert user.labels() == {"1": "x"}


def test_the_sql_box(user):
    user.press("Try the example")
    user.press("Run SQL")
    assert user.shown("#output")[0][0] == "alpha"
    script = "CREATE TABLE t(a); INSERT INTO t VALUES (x'00ff'); SELECT a, 1 AS a FROM t; -- end"
    assert user.sql(script) == [["x'00ff'", "1"]]
    assert not user.sql("SELECT * FROM nowhere") and "no such table: nowhere" in user.errors
    assert not user.sql("SELECT zeroblob(9e8) || 1, zeroblob(9e8) || 2, zeroblob(9e8) || 3")
    assert "Out of memory" in user.errors
    assert user.sql("SELECT count(*) FROM labels") == [["1510"]]


def test_cancel_loses_nothing(user):
    user.press("Try the example")
    labels = user.labels()
    user.sql("CREATE TABLE mine AS SELECT 42")
    user.start_sql(ENDLESS)
    user.page.get_by_text("Running the SQL…").wait_for()
    user.press("Cancel")
    assert user.text("#output") == "Cancelled."
    assert len(user.download_rows()) == 300

    user.page.get_by_label("Further options").fill(SLOW_FIT)
    user.button("Run").click()
    user.page.locator("progress[value]").wait_for()
    user.page.keyboard.press("Escape")
    user.wait()
    assert "Cancelled" in user.text("#outcome") and not user.shown()
    assert user.sql("SELECT * FROM mine") == [["42"]]

    user.button("Run").click()  # A change of options ends this fit too.
    user.give_options("")
    assert user.labels() == labels


def test_by_keyboard_alone(user):
    keys = user.page.keyboard

    def tab_to(selector):
        for _ in range(40):
            keys.press("Tab")
            if user.page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"Tab never reaches {selector}")

    def press(key):
        keys.press(key)
        user.wait()

    tab_to("#votes .choose")
    with user.page.expect_file_chooser() as chooser:
        keys.press("Enter")
    chooser.value.set_files(ROOT / "sql" / "example.csv")
    user.wait()
    tab_to("#further")
    keys.type("majority")
    press("Enter")
    assert "Method: majority" in user.text("#outcome")
    tab_to("[role=tab]")
    press("ArrowRight")
    tab_to("#review .toolbar button")
    with user.page.expect_download() as download:
        keys.press("Enter")
    assert download.value.suggested_filename == "review.csv"
    tab_to("#review th button")
    press("Enter")
    press("Space")
    assert user.shown("#review")[0][0] == "300"
    tab_to("#script")
    press("Control+Enter")
    assert user.shown("#output")


def test_nothing_sticks_out_at_phone_width(user):
    user.page.set_viewport_size({"width": 340, "height": 700})

    def fits():
        return user.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    assert fits()
    long = "x" * 200
    user.open(f"item,worker,{long}\n{long},a,b\n{long},b,b\n", f"{long}.csv")
    user.page.get_by_text("Reading the file").first.click()
    assert long[:20] in user.errors and fits()
    user.select("label", long)
    user.sql("SELECT * FROM crowd_options")
    for tab in user.page.get_by_role("tab").all():
        tab.click()
        assert fits()


def test_the_first_load_is_small_and_the_only_one(user, site):
    user.press("Try the example")
    loaded = list(site.requests)
    assert "/sqlite3.wasm" in loaded
    files = [SITE / (path.lstrip("/") or "index.html") for path in loaded]
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) <= 2_500_000

    user.choose(ROOT / "sql" / "example.csv")
    user.tab("Report")
    user.download("#report", "Download the report")
    # The policy stops even a request to the page's own server, from the page and from its worker.
    attempt = "url => fetch(url).then(() => 'sent', () => 'refused')"
    assert user.page.evaluate(attempt, site.url) == "refused"
    assert user.page.workers[-1].evaluate(attempt, site.url) == "refused"
    assert site.requests == loaded
    user.faults[:] = [fault for fault in user.faults if "Content Security Policy" not in fault]


@pytest.mark.parametrize("kind", RELATIONS)
def test_each_kind_of_answer_from_file_to_download(user, kind):
    db = with_crowds()
    with (user.folder / "answers.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns_of(db, kind), *rows(db, f"SELECT * FROM {kind}")])
    user.choose(user.folder / "answers.csv")
    if kind == "tags":  # Its columns are those of classes.
        user.tab("Review queue")
        user.select("kind", kind)
    assert not user.errors and user.page.locator("select[name=kind]").input_value() == kind
    expected = rows(db, f"SELECT * FROM {RELATIONS[kind]}(?)", kind)
    for found, wanted in zip(user.download_rows(), expected, strict=True):
        for cell, own in zip(found.values(), wanted, strict=True):
            if isinstance(own, float):
                assert float(cell) == pytest.approx(own, abs=1e-6)
            else:
                assert cell == ("" if own is None else str(own))
    tabs = user.page.get_by_role("tab").all_inner_texts()
    assert tabs == ["Consensus", "Workers", "Measures", "Report"]
    user.tab("Measures")
    assert user.shown("#measures")[0][0] == "w1"
    user.tab("Report")
    assert "w1" in user.download("#report", "Download the report")
