"""crowd_report in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from harness import (
    ROOT,
    connect,
    load_public,
    make_labels,
    make_table,
    rows,
    shell,
    unavailable,
    value,
)

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# The report runs no script, so a page around it measures it, at a desktop's and a phone's width.
PROBE = """<!DOCTYPE html><meta charset=utf-8><pre id=facts></pre>%s<script>
onload = () => facts.textContent = JSON.stringify(Object.fromEntries(
  [...document.querySelectorAll('iframe')].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    const inside = (part, whole) => part.left >= whole.left - 1 && part.right <= whole.right + 1
                                    && part.top >= whole.top - 1;
    return [frame.id, {
      headings: all('h2').map(node => node.textContent),
      text: page.body.innerText,
      tags: [...new Set(all('*').map(node => node.localName))],
      attributes: [...new Set(all('*').flatMap(node => node.getAttributeNames()))],
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      height: page.documentElement.scrollHeight,
      drawn: all('svg .mark').filter(node => node.getBoundingClientRect().width > 0).length,
      clipped: all('svg text').filter(node => !inside(
        node.getBoundingClientRect(), node.ownerSVGElement.getBoundingClientRect()
      )).map(node => node.textContent),
      links: all('a').map(node => [node.getAttribute('href'), node.protocol, node.rel]),
      targets: all('[id]').map(node => '#' + node.id),
      scrolled: all('.scroll').filter(node => node.scrollWidth > node.clientWidth + 1).length,
      directions: all('.caption div').map(node => getComputedStyle(node).direction),
      styled: getComputedStyle(all('section')[0]).borderRadius != '0px',
    }];
  })));
</script>"""
WIDTHS = (1100, 380)
ODD_NAMES = ["<b>", "a&b", "&lt;", "</svg><img src=x>", "' title='x", '"><script>', "日本語"]


def example_report():
    return shell(
        ".import --csv sql/example.csv labels\n.import --csv sql/example_gold.csv gold\n"
        "SELECT crowd_report('labels', 'gold=gold');",
        cwd=ROOT,
    )


def odd_names_report(db):
    simulated = rows(db, "SELECT item, worker, label FROM crowd_simulate('workers=7, classes=7')")
    votes = [(f"<i>{i}", "w" + ODD_NAMES[w % 7], ODD_NAMES[x % 7]) for i, w, x in simulated]
    make_labels(db, [*votes, ("<i>0", "<u>" * 500, b"\xff\x00")], name='"<h1>"')
    return value(db, "SELECT crowd_report('<h1>')")


def dressed_report(db):
    """Three groups, with names and texts that are long, right-to-left or made of markup."""
    db.execute(
        "CREATE TABLE votes AS SELECT item, worker, label, 'week ' || (item % 3) AS week "
        "FROM crowd_simulate('items=600, workers=9, spammers=2')"
    )
    make_table(db, "people", "id, name", enumerate([*ODD_NAMES, "ليلى", "W" * 300], 1))
    texts = ["مرحبا بالعالم!", "x" * 900, "<script>alert(1)</script>", "https://example.org/a"]
    links = ["javascript:alert(1)", "https://example.org/' onclick='x", None, "//example.org", ""]
    content = [(item, texts[item % 4], links[item % 5]) for item in range(1, 601)]
    make_table(db, "tasks", "id, text, url", content)
    options = "majority, by=week, names=people, items=tasks, title=<i>March"
    return value(db, "SELECT crowd_report('votes', ?)", options)


def simulated_report(db, design):
    sql = (
        "SELECT crowd_report(crowd_sql('SELECT item, worker, label FROM crowd_simulate(?)', ?), ?)"
    )
    return value(db, sql, design, "majority")


def measure(pages, folder):
    """What the browser made of each page, by name and width."""
    browser = shutil.which("chromium") or unavailable("chromium is not on PATH")
    frames = "".join(
        f'<iframe id="{name} {width}" width={width} srcdoc="{html.escape(page)}"></iframe>'
        for name, page in pages.items()
        for width in WIDTHS
    )
    probe = folder / "probe.html"
    probe.write_text(PROBE % frames, encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    profile = f"--user-data-dir={folder / 'profile'}"
    command = [browser, *FLAGS, *as_root, profile, "--dump-dom", probe.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180, check=False)
    facts = re.search(r'<pre id="facts">(.+?)</pre>', done.stdout, re.DOTALL)
    assert facts, done.stderr
    return json.loads(html.unescape(facts[1]))


def assert_well_made(facts):
    assert facts["styled"] and facts["drawn"] > 20
    assert facts["overflow"] <= 0 and facts["clipped"] == []
    assert facts["height"] < 10_000
    assert not {"script", "img", "link", "iframe", "a", "i", "u"} & set(facts["tags"])
    assert not [name for name in facts["attributes"] if re.match("on|src|href|title", name)]


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    db = connect()
    pages = {
        "example": example_report(),
        "odd": odd_names_report(db),
        "dressed": dressed_report(db),
        "workers": simulated_report(db, "items=60000, workers=100000"),
        "classes": simulated_report(db, "items=5000, classes=1000"),
    }
    db.close()
    assert all(len(page.encode()) < 2_000_000 for page in pages.values())
    return measure(pages, tmp_path_factory.mktemp("browser"))


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", ["example", "odd", "workers", "classes"])
def test_the_page_fits_and_holds_nothing_active(seen, name, width):
    assert_well_made(seen[f"{name} {width}"])


@pytest.mark.parametrize("width", WIDTHS)
def test_texts_and_links_fit_and_lead_only_to_the_web_or_the_page(seen, width):
    facts = seen[f"dressed {width}"]
    assert facts["overflow"] <= 0 and facts["scrolled"] == 0
    assert not {"script", "img", "link", "iframe", "i"} & set(facts["tags"])
    assert not [name for name in facts["attributes"] if re.match("on|src|title", name)]
    inner = {href for href, _, _ in facts["links"] if href.startswith("#")}
    assert inner == set(facts["targets"]) and len(inner) == 4
    outer = {(protocol, rel) for href, protocol, rel in facts["links"] if href not in inner}
    assert outer == {("https:", "noopener noreferrer")}
    assert facts["text"].startswith("<i>March") and "<script>alert(1)</script>" in facts["text"]
    assert set(facts["directions"]) == {"ltr", "rtl"}


def test_no_table_of_the_example_needs_scrolling_on_a_phone(seen):
    assert seen["example 380"]["scrolled"] == 0


def test_the_example_has_every_section(seen):
    facts = seen["example 1100"]
    wanted = {"Classes", "Confidence", "Workers", "Confusion", "Clones", "Review queue"}
    assert wanted | {"Calibration", "Agreement"} <= set(facts["headings"])
    assert re.search(r"always_bug\s+constant", facts["text"])


def test_names_stay_text(seen):
    text = seen["odd 1100"]["text"]
    assert text.startswith("<h1>")
    for name in ODD_NAMES:
        assert f"\n{name}\t" in text and f"\nw{name}\t" in text


def test_public_sets(db, tmp_path):
    pages = {}
    for name in "web", "llmjudge":
        load_public(db, name)
        options = "method=dawid_skene, gold=truth, gold_use=score"
        pages[name] = value(db, "SELECT crowd_report('labels', ?)", options)
    facts = measure(pages, tmp_path)
    for page in facts.values():
        assert_well_made(page)
    assert "6 pairs of clones" in facts["llmjudge 1100"]["text"]
