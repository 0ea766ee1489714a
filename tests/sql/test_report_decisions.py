"""The report shows what crowd_share and crowd_accept give."""

import html
import re

import pytest
from checked_items import check, judged_items, sampled
from harness import rows, value


def sections(db, options, source="labels"):
    page = value(db, "SELECT crowd_report(?, ?)", source, options)
    return dict(re.findall(r"<h2>(.*?)</h2>(.*?)</section>", page, re.DOTALL))


def cells(section):
    found = (re.findall(r"<td.*?>(.*?)</td>", row) for row in section.split("<tr>"))
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in found if row]


@pytest.mark.parametrize(
    ("source", "gold"),
    [
        ("labels", "gold=gold"),
        ("labels", "gold=gold, gold_use=score"),
        ("labels", "gold=gold, model=unseen"),
        ("with_checker", "reference=[checker]"),
        ("seen", "threads=1"),
    ],
)
def test_the_figures_are_those_of_the_relations(db, source, gold):
    truth = judged_items(db, {"<b>x": 0.3, "y": 0.4}, misses=0.1)
    check(db, truth, sampled(db, "size=200, per=system"))
    db.executescript("""
        CREATE VIRTUAL TABLE unseen USING crowd_model(source=labels);
        CREATE VIRTUAL TABLE seen USING crowd_model(source=labels, gold=gold);
        CREATE VIEW with_checker AS SELECT * FROM labels
        UNION ALL SELECT item, 'checker', label, NULL, NULL FROM gold""")
    options = f"{gold}, per=system"
    page = sections(db, f"{options}, max_error=0.12", source)
    query = (
        "SELECT label, part, share, low, high, judged_share FROM crowd_share(?, ?) ORDER BY 1, 2"
    )
    assert cells(page["True shares"]) == [
        [label, part, f"{share:.1%}", f"{100 * low:.1f}–{high:.1%}", "", f"{judged:.1%}", "200"]
        for label, part, share, low, high, judged in rows(db, query, source, options)
    ]
    assert page["True shares"].count("<svg") == 4 and "<b>x" not in "".join(page.values())
    listed = [int(row[1]) for row in cells(page["Labels that need no review"])]
    query = "SELECT sum(accepted) FROM crowd_accept(?, ?) GROUP BY item > 600"
    assert [(count,) for count in listed] == rows(db, query, source, f"{options}, max_error=0.12")
    assert sum(listed) > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "crowd_sample lists with size=50"),
        ("gold=gold, gold_sample=picked", "was picked"),
        ("model=seen", "may have seen the gold"),
        ("gold=gold, method=gold_majority", "a fit without gold"),
    ],
)
def test_without_random_gold_the_page_says_why(db, options, cause):
    check(db, judged_items(db, {"x": 0.3}), sampled(db))
    db.execute("CREATE VIRTUAL TABLE seen USING crowd_model(source=labels, gold=gold)")
    page = sections(db, options)
    assert cause in page["True shares"] and "<table" not in page["True shares"]
    assert "Labels that need no review" not in page
