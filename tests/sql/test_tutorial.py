"""The SQL of the README and the guides gives the results that those pages show."""

import re

from harness import ROOT, shell


def words(table):
    return [word for word in table.split() if word.strip("-")]


def check_page(name, tmp_path):
    (tmp_path / "sql").symlink_to(ROOT / "sql")
    page = (ROOT / name).read_text().replace("```sql\n.load build/crowd\n", "```sql\n")
    steps = re.findall(r"```sql\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL)
    script = ".print ~~~\n".join(sql for sql, _ in steps)
    outputs = shell(script, "tickets.db", tmp_path).split("~~~")
    assert sum(bool(shown) for _, shown in steps) == page.count("```text") > 0
    for (sql, shown), output in zip(steps, outputs, strict=True):
        if shown:
            assert words(output) == words(shown), sql
        elif re.search("^SELECT", sql, re.MULTILINE) and not sql.startswith("CREATE TABLE"):
            assert words(output), sql


def test_the_readme(tmp_path):
    check_page("README.md", tmp_path)


def test_the_tutorial(tmp_path):
    check_page("docs/tutorial.md", tmp_path)
    assert "<h2>Calibration" in (tmp_path / "report.html").read_text()


def test_the_guide_to_llm_judges(tmp_path):
    check_page("docs/llm-judges.md", tmp_path)
    truth = "SELECT round(avg(truth = 'fail'), 3) FROM replies WHERE system = 'old';"
    assert shell(truth, "tickets.db", tmp_path) == "0.261"
