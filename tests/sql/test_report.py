"""crowd_report's title, names, texts and links, its list of workers and its overview of groups."""

import html
import re
import sqlite3

import pytest
from harness import make_labels, make_table, records, rows, value

VOTES = "1: 1=a 2=b 3=a; 2: 1=a 2=a 3=b; 3: 1=b 2=b 3=a"


def report(db, options="", source="labels"):
    return value(db, "SELECT crowd_report(?, ?)", source, f"method=majority, {options}")


def words(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup)).strip()


def section(page, title):
    return page.split(f"<h2>{title}</h2>")[1].split("</section>")[0]


def table(page, title):
    """The cells of a section's table, as text."""
    body = section(page, title).split("<tbody>")[1].split("</tbody>")[0]
    return [
        [words(cell) for cell in re.findall("<td.*?</td>", row)] for row in body.split("</tr>")[:-1]
    ]


def listed_workers(page):
    return [row[0] for row in table(page, "Workers") if len(row) > 1]


def captions(page):
    """What stands under each item of the review queue."""
    found = table(page, "Review queue")
    return {found[at - 1][0]: row[0] for at, row in enumerate(found) if len(row) == 1}


def links(page):
    return [html.unescape(href) for href in re.findall("href='([^#'][^']*)'", page)]


def simulate(db, design, more="NULL AS part"):
    sql = f"CREATE TABLE labels AS SELECT item, worker, label, {more} FROM crowd_simulate(?)"
    db.execute(sql, (design,))


def test_the_options_are_the_reports_alone(db):
    make_labels(db, VOTES)
    listed = rows(db, "SELECT option FROM crowd_options WHERE relation = 'crowd_report'")
    of_decisions = {"per", "pair", "level", "population", "max_error"}
    assert {option for (option,) in listed} == {"title", "names", "items", "scale", *of_decisions}
    for option in "title", "names", "items":
        for sql in (
            f"SELECT * FROM crowd_truth('labels', '{option}=labels')",
            f"CREATE VIRTUAL TABLE m USING crowd_model(source=labels, {option}=labels)",
        ):
            with pytest.raises(sqlite3.OperationalError, match=f"unknown option '{option}'"):
                db.execute(sql)


def test_the_title_is_the_heading_and_stays_text(db):
    make_labels(db, VOTES)
    title = "</title><b>Q3, a=b & " + "long " * 20 + "end"
    page = report(db, f'title="{title}"')
    for tag in "title", "h1":
        assert words(re.search(f"<{tag}.*?</{tag}>", page)[0]) == title


@pytest.mark.parametrize(
    ("columns", "row"),
    [
        ("worker, name", (1, "Ann Lee")),
        ("name, worker", ("Ann Lee", "1")),
        ("id, username, age", (1.0, "Ann Lee", 2)),
        ("id, user_id, full_name, email", (2, 1, "Ann Lee", "a@example.org")),
        ("id, email, username, first_name, last_name", (1, "a@example.org", "al", "Ann", "Lee")),
        ("id, email, first_name, last_name", (" 1 ", "Ann Lee", "", None)),
        ('"Annotator ID", "Annotator Name", team', (1, "Ann Lee", 2)),
        ("id, worker", (1, "Ann Lee")),
        ("code, person", (1, "Ann Lee")),
        ("name, code", ("Ann Lee", 1)),
    ],
)
def test_the_columns_of_names(db, columns, row):
    make_labels(db, VOTES)
    make_table(db, "people", columns, [row])
    page = report(db, "names=people")
    assert sorted(listed_workers(page)) == ["2", "3", "Ann Lee"]
    assert "Input problems" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("names=odd", "option names: cannot tell .* the worker; its columns are 'a', 'b', 'c'"),
        ("names=labels", "option names: cannot tell .* the name"),
        ("items=labels", "option items: cannot tell .* the text or link"),
        ("names=two", "cannot tell .* the worker"),
        ("items=absent", "option items: no such table or view: 'absent'"),
        ("names='SELECT * FROM odd'", "CREATE TEMP VIEW"),
    ],
)
def test_a_table_that_cannot_be_read_is_named(db, options, message):
    make_labels(db, VOTES)
    make_table(db, "odd", "a, b, c", [])
    make_table(db, "two", "rater_id, user_id, name", [])
    with pytest.raises(sqlite3.OperationalError, match=message):
        report(db, options)


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["Ann", "Ann", "Bo"], ["Ann (1)", "Ann (2)", "Bo"]),
        (["Ann Lee", "ann  lee", " "], ["3", "Ann Lee (1)", "ann  lee (2)"]),
        (["2", None, "Bo"], ["2", "2 (1)", "Bo"]),
        (["x" * 70 + "a", "x" * 70 + "b"], ["3", "x" * 59 + "… (1)", "x" * 59 + "… (2)"]),
    ],
)
def test_people_stay_distinguishable(db, names, shown):
    make_labels(db, VOTES)
    make_table(db, "people", "id, name", [*enumerate(names, 1), (99, "Bo")])
    assert sorted(listed_workers(report(db, "names=people"))) == shown


def test_workers_match_as_in_the_votes(db):
    make_labels(db, [(1, "Zoe\u0308", "a"), (1, "007", "a"), (1, "BO", "b")])
    make_table(db, "people", "id, name", [("Zo\xeb", "first"), (7, "second"), ("bo", "third")])
    assert sorted(listed_workers(report(db, "names=people"))) == ["007", "BO", "first"]
    assert "third" in listed_workers(report(db, "names=people, worker_case=fold"))


def test_names_appear_wherever_a_worker_does(db):
    simulate(db, "items=500, workers=9, spammers=1, clones=2")
    db.execute("UPDATE labels SET worker = 'id''' || worker")
    db.execute("INSERT INTO labels SELECT * FROM labels LIMIT 1")
    db.execute("CREATE VIEW people AS SELECT worker, 'Name' || substr(worker, 4) name FROM labels")
    page = report(db, "names=people")
    for title in "What needs attention", "Workers", "Confusion", "Clones", "Review queue":
        shown = words(section(page, title))
        assert "Name" in shown and "id'" not in shown, title
    assert re.search(r"worker 'id''(\d)' \(Name\1\)", table(page, "Input problems")[0][3])


def test_tables_that_match_nothing_or_disagree_are_reported(db):
    make_labels(db, VOTES)
    make_table(db, "t", "id, name", [("u1", "Ann")])
    found = table(report(db, "names=t, items=t"), "Input problems")
    assert [row[0] for row in found] == ["names_unmatched", "items_unmatched"]
    pages = set()
    for content in [(1, "Ann"), (1, "Bo")], [(1, "Bo"), (1, None), (1, "Ann")]:
        make_table(db, "t", "id, name", content)
        pages.add(report(db, "names=t, items=t"))
    (page,) = pages
    assert [row[0] for row in table(page, "Input problems")] == ["names_differ", "items_differ"]


@pytest.mark.parametrize(
    ("columns", "row", "shown"),
    [
        ("item, text", ("3", "hello"), "hello"),
        ("id, question", (3, "hello"), "hello"),
        ("id, question, href", (3, "hello", "http://example.org"), "hellohttp://example.org"),
        ("id, task_id, title, content", (1, 3.0, "hello", ""), "hello"),
        ("url, id", ("http://example.org", 3), "http://example.org"),
        ("question_id, question_text, n", (3, "hello", 1), "hello"),
        ("id, text, link", (3, "http://example.org", "http://example.org"), "http://example.org"),
    ],
)
def test_the_columns_of_items(db, columns, row, shown):
    make_labels(db, VOTES)
    make_table(db, "tasks", columns, [row])
    assert captions(report(db, "items=tasks")) == {"3": shown}


def test_the_source_may_hold_the_names_and_texts(db):
    make_labels(db, VOTES)
    db.execute(
        "CREATE VIEW v AS SELECT rowid AS id, item AS task, worker AS who, label AS text, "
        "'about ' || item AS title, 'Name' || worker AS username FROM labels"
    )
    page = report(db, "worker=who, label=text, names=v, items=v", "v")
    assert captions(page) == {item: f"about {item}" for item in "123"}
    assert sorted(listed_workers(page)) == ["Name1", "Name2", "Name3"]
    assert "Input problems" not in page


@pytest.mark.parametrize("column", ["text", "link"])
@pytest.mark.parametrize(
    ("address", "is_link"),
    [
        ("https://example.org/?a=1&b='\"><b>", True),
        ("HTTP://example.org/é", True),
        ("https://example.org/" + "x" * 2000, True),
        ("https://example.org/" + "x" * 2100, False),
        ("javascript:alert(1)//https://example.org", False),
        ("data:text/html,x", False),
        ("file:///a", False),
        ("//example.org", False),
        ("/data/upload/1.png", False),
        ("https://", False),
        ("https:///a", False),
        ("https://exa\nmple.org", False),
    ],
    ids=lambda case: str(case)[:30],
)
def test_a_link_is_only_ever_http_or_https(db, column, address, is_link):
    make_labels(db, VOTES)
    make_table(db, "tasks", f"id, {column}", [(1, address)])
    page = report(db, "items=tasks")
    assert links(page) == ([address] if is_link else [])
    assert page.count("rel='noopener noreferrer'") == is_link
    assert captions(page)["1"].startswith(address.replace("\n", " ")[:90])


def test_an_id_may_be_a_link_and_a_sentence_is_none(db):
    make_labels(db, [(item, w, w) for item in ("https://example.org/1", 2) for w in "ab"])
    make_table(db, "tasks", "id, text", [(2, "https://example.org is down")])
    assert links(report(db, "items=tasks")) == ["https://example.org/1"]


@pytest.mark.parametrize("letter", ["x", "語", "e\u0301", "👩\u200d👩\u200d👧", "🇩🇪", "<"])
def test_long_text_is_cut_between_characters(db, letter):
    make_labels(db, VOTES)
    make_table(db, "tasks", "id, text", [(1, letter * 5000)])
    assert captions(report(db, "items=tasks"))["1"] == letter * (299 // len(letter)) + "…"


def test_bytes_that_are_no_text_leave_the_page_valid(db):
    make_labels(db, VOTES)
    db.execute("CREATE VIEW t(id, name) AS SELECT 1, CAST(x'61ff00623c' AS TEXT)")
    page = report(db, "items=t, names=t")
    assert captions(page)["1"] == "a\ufffd b<" and "a\ufffd b<" in listed_workers(page)


@pytest.mark.parametrize("source", ["sheet", "v", "m"])
def test_numbered_rows_get_their_own_text(db, source):
    content = [(9, "gone", "a", "a"), (3, "first", "a", "b"), (2, "second", "b", "b")]
    make_table(db, "sheet", "id, text, ann, bo", content)
    db.execute("DELETE FROM sheet WHERE id = 9")
    db.execute("CREATE VIEW v AS SELECT * FROM sheet")
    reading = "layout=wide, item=rowid, workers=[ann, bo]"
    db.execute(
        f"CREATE VIRTUAL TABLE m USING crowd_model(source=sheet, method=majority, {reading})"
    )
    page = report(db, "items=sheet" if source == "m" else f"{reading}, items={source}", source)
    numbers = "12" if source == "v" else "23"
    assert captions(page) == dict(zip(numbers, ["first", "second"], strict=True))


def test_counts_have_no_workers_to_list(db):
    make_table(db, "labels", "item, cat, dog", [(1, 9, 1), (2, 4, 6), (3, 0, 10)])
    page = report(db, "layout=counts")
    assert "<dt>Workers</dt><dd>–" in page and len(table(page, "Review queue")) == 3
    assert not re.search("<h2>(Workers|Clones)|no worker", page)


def test_a_stored_model_takes_the_options(db):
    simulate(db, "items=200", "item % 2 AS part")
    db.execute(
        "CREATE VIEW t AS SELECT item, worker, 'n' || worker name, 't' || item text FROM labels"
    )
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=labels, method=majority, by=part)")
    options = "title=T, names=t, items=t"
    page = value(db, "SELECT crowd_report('m', ?)", options)
    assert page == report(db, f"by=part, {options}")
    assert "n1" in listed_workers(page) and len(captions(page)) == 15


@pytest.mark.parametrize(
    "design",
    [
        "items=3000, workers=150, spammers=60",
        "items=3000, workers=3000, spammers=300",
        "items=200, workers=41",
    ],
)
def test_the_worst_workers_are_never_cut(db, design):
    simulate(db, design)
    workers = records(db, "SELECT * FROM crowd_workers('labels', 'majority')")
    page = report(db)
    listed = listed_workers(page)
    further = re.findall(r"<li><bdi>(\d+)", section(page, "Workers"))
    flagged = {str(w["worker"]) for w in workers if w["flag"] not in ("ok", "new")}
    assert set(listed[: len(flagged) - len(further)] + further) == flagged
    others = [w for w in workers if str(w["worker"]) not in flagged]
    for measure in "accuracy", "accuracy_high":
        ranked = sorted(others, key=lambda w, m=measure: (w[m], w["accuracy_high"], w["worker"]))
        assert {str(w["worker"]) for w in ranked[:15]} <= set(listed)
    cut = len(workers) - len(listed) - len(further)
    assert cut > 0 and f"{cut:,} more workers left out" in page


def doubtful_shares(db):
    sql = "SELECT group_key, avg(confidence < 0.8 - 1e-9) FROM crowd_truth('labels', ?) GROUP BY 1"
    return dict(rows(db, sql, "majority, by=part"))


def test_the_overview_agrees_with_the_relations(db):
    simulate(db, "items=600, spammers=2", "item % 3 AS part")
    db.execute("INSERT INTO labels VALUES (1, 1, NULL, 1), (1, 1, NULL, 3)")
    page = report(db, "by=part")
    *found, empty = table(page, "Groups")
    assert [row[0] for row in found] == ["0", "1", "2"] and "no votes" in empty[-1]
    assert ["missing label" in row[-1] for row in found] == [False, True, False]
    for part, row in enumerate(found):
        alone = f"crowd_sql('SELECT * FROM labels WHERE part = {part}')"
        alpha = value(db, f"SELECT value FROM crowd_agreement({alone}, 'metric=alpha')")
        sql = f"SELECT sum(flag NOT IN ('ok', 'new')) FROM crowd_workers({alone}, 'majority')"
        share = f"{100 * doubtful_shares(db)[part]:.1f}%"
        assert row[1:6] == ["200", "1,000", "10", f"{alpha:.2f}", share]
        assert row[7].startswith(f"{value(db, sql)} flagged")


@pytest.mark.parametrize("groups", [300, 1200])
def test_of_many_groups_the_worst_come_first_and_the_page_stays_small(db, groups):
    simulate(db, "items=3600", f"item % {groups} AS part")
    page = report(db, "by=part")
    assert len(page.encode()) < 2_000_000
    shares = doubtful_shares(db)
    listed = [int(row[0]) for row in table(page, "Groups")]
    assert [shares[part] for part in listed] == sorted(shares.values(), reverse=True)[:1000]
    assert ("leaves out the 200 least doubtful" in page) == (groups == 1200)
    parts = re.findall(r"id='(group-\d+)'><bdi>part</bdi>: <bdi>(\d+)", page)
    assert re.findall(r"href='#(group-\d+)'><bdi>(\d+)", page) == parts
    assert [int(name) for _, name in parts] == listed[: page.count("<article>")]
    assert f"no room for {groups - len(parts):,} more groups" in page


def test_groups_with_long_names_and_votes_without_a_worker_are_told_apart(db):
    parts = [None, "x" * 100 + "a", "x" * 100 + "b"]
    make_table(
        db,
        "labels",
        "item, worker, label, part",
        [(1, worker, "a", part) for part in parts for worker in (None, "w")],
    )
    page = report(db, "by=part")
    assert [row[0] for row in table(page, "Groups")] == ["(blank)", *parts[1:]]
    assert sorted(listed_workers(page)) == ["(no worker)", "w"]


@pytest.mark.parametrize(
    "design",
    [
        "items=40000, workers=100000",
        "items=5000, workers=40, classes=1000",
        "items=500, workers=40, classes=10, votes_per_item=20, spammers=5, clones=8",
    ],
)
def test_the_page_stays_small_whatever_the_crowd_and_its_names(db, design):
    db.execute(f"""CREATE VIEW labels AS
        SELECT item || tail AS item, worker || tail AS worker, label || tail AS label
        FROM crowd_simulate('{design}'), (SELECT printf('%.100c', '"') AS tail)""")
    assert len(report(db, "").encode()) < 500_000


def test_the_longest_names_texts_and_links_keep_the_page_small(db):
    simulate(db, "items=2200", "printf('%.200c', '\"') || (item % 1100) AS part")
    long = "printf('%.2000c', '\"')"
    db.execute(
        f"CREATE VIEW t AS SELECT item, worker, {long} AS name, 'http://a' || {long} AS text, "
        f"'http://b' || {long} AS link FROM labels"
    )
    page = report(db, "by=part, names=t, items=t")
    assert links(page) and len(page.encode()) < 2_000_000


def test_a_table_with_the_group_column_applies_group_by_group(db):
    votes = [(1, worker, worker, part) for worker in "ab" for part in (1, 2)]
    make_table(db, "labels", "item, worker, label, part", votes)
    make_table(db, "tasks", "part, id, text", [("1", 1, "first"), (2, 1, "second"), (3, 1, "no")])
    page = report(db, "by=part, items=tasks")
    assert [captions(part) for part in page.split("<article>")[1:]] == [
        {"1": "first"},
        {"1": "second"},
    ]
