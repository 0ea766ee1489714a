"""The manual against the extension."""

import re

import pytest
from harness import ROOT, rows, run_shell
from options_page import MARK, PAGE, tables

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = (ROOT / "docs" / "reference.md").read_text()
OURS = "(name GLOB 'crowd_*' OR name = 'worker_confusion')"
EXAMPLE = ".import --csv sql/example.csv labels\n.import --csv sql/example_gold.csv checked\n"
# What a page's SQL needs besides. tests/recipes also runs that page on Label Studio's schema.
SETUP = {
    "recipes.md": """
        CREATE TABLE label_studio_votes AS SELECT *, '7/mood' problem, 0 prelabelled FROM labels;
        CREATE TABLE label_studio_predictions AS
        SELECT *, 'v2' worker, '7/mood' problem FROM checked;
    """,
}


def sql_blocks(page):
    return re.findall(r"```sql\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_options_page_is_current(db):
    assert PAGE.read_text().split(MARK)[1] == tables(db), "run tests/support/options_page.py"


def test_the_reference_has_every_relation_and_column(db):
    sections = dict(re.findall(r"### `(\w+)`\n(.*?)(?=\n##)", REFERENCE, re.DOTALL))
    modules = {name for (name,) in rows(db, f"SELECT name FROM pragma_module_list WHERE {OURS}")}
    assert set(sections) == modules - {"crowd_confusion", "crowd_model"}
    for relation, text in sections.items():
        first_cells = "".join(re.findall(r"^\| ?(`.*?)\|", text, re.MULTILINE))
        columns = {name for (name,) in rows(db, "SELECT name FROM pragma_table_info(?)", relation)}
        assert set(re.findall(r"`(\w+)`", first_cells)) == columns - {"group_key"}, relation


def test_the_reference_has_every_function(db):
    registered = {
        name for (name,) in rows(db, f"SELECT name FROM pragma_function_list WHERE {OURS}")
    }
    documented = set(re.findall(r"`(\w+)\(", REFERENCE.split("## Functions")[1]))
    assert documented == registered - {"crowd_internal_scan"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_sql_of_a_page_runs(page, tmp_path):
    """A page's blocks run in order, on the tutorial's tables unless it imports its own."""
    blocks = sql_blocks(page)
    fences = re.findall(r"(?:```|~~~)\s*sql", page.read_text(), re.IGNORECASE)
    assert len(blocks) == len(fences), "open each SQL block with exactly ```sql"
    (tmp_path / "sql").symlink_to(ROOT / "sql")
    script = "".join(blocks).replace(".load build/crowd\n", "")
    if not re.search(r"^\.(import|read sql/judges)", script, re.MULTILINE):
        script = EXAMPLE + SETUP.get(page.name, "") + script
    done = run_shell(script, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_columns_of_the_standard_table_agree():
    """Crowd-Kit's scans over a row's scans are that row's lead, but for rounding."""
    page = (ROOT / "docs" / "performance.md").read_text()
    found = re.findall(r"^\|With \w+ keys\|Bare scans.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)
    assert len(found) == 2
    for table in found:
        cells = [line.split("|")[2:4] for line in table.splitlines()]
        figures = [(float(scans), int(lead)) for scans, lead in cells if scans.strip()]
        peer = figures[-1][0]
        for scans, lead in figures:
            assert int((peer - 0.05) / (scans + 0.05)) <= lead <= (peer + 0.05) / (scans - 0.05)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}
