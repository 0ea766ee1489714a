"""The manual against the extension."""

import re

import pytest
from harness import ROOT, rows, run_shell
from options_page import MARK, PAGE, tables

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = (ROOT / "docs" / "reference.md").read_text()
OURS = "(name GLOB 'crowd_*' OR name = 'worker_confusion')"


def sql_blocks(page):
    return re.findall(r"```sql\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_options_page_is_current(db):
    assert PAGE.read_text().split(MARK)[1] == tables(db), "run tests/support/options_page.py"


def test_the_reference_has_every_relation_and_column(db):
    sections = dict(re.findall(r"### `(\w+)`\n(.*?)(?=\n##)", REFERENCE, re.DOTALL))
    modules = {name for (name,) in rows(db, f"SELECT name FROM pragma_module_list WHERE {OURS}")}
    assert set(sections) == modules - {"crowd_confusion", "crowd_model"}
    for relation, text in sections.items():
        first_cells = "".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))
        columns = {name for (name,) in rows(db, "SELECT name FROM pragma_table_info(?)", relation)}
        assert set(re.findall(r"`(\w+)`", first_cells)) == columns - {"group_key"}, relation


def test_the_reference_has_every_function(db):
    registered = {
        name for (name,) in rows(db, f"SELECT name FROM pragma_function_list WHERE {OURS}")
    }
    documented = set(re.findall(r"`(\w+)\(", REFERENCE.split("## Functions")[1]))
    assert documented == registered - {"crowd_internal_scan"}


@pytest.mark.parametrize(
    "name", ["README", "docs/reference", "docs/options", "docs/reading-labels"]
)
def test_the_sql_of_a_page_runs(name, tmp_path):
    (tmp_path / "sql").symlink_to(ROOT / "sql")
    script = "".join(sql_blocks(ROOT / f"{name}.md")).replace(".load build/crowd\n", "")
    assert "crowd_" in script
    if ".import" not in script:
        script = ".import --csv sql/example.csv labels\n" + script
    done = run_shell(script, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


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
