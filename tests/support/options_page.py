"""Writes the tables of docs/options.md from crowd_methods and crowd_options."""

from harness import ROOT, connect, rows

PAGE = ROOT / "docs" / "options.md"
MARK = "<!-- tests/support/options_page.py writes the rest of this page. -->\n"


def option_table(db, method, relation):
    found = rows(
        db,
        "SELECT option, default_value, coalesce(allowed, type), description FROM crowd_options "
        "WHERE method IS ? AND relation IS ?",
        method,
        relation,
    )
    lines = ["| Option | Default | Values | Meaning |", "| --- | --- | --- | --- |"]
    for option, default, allowed, meaning in found:
        values = allowed.replace("|", ", ").replace(" to 2147483647", " to 2^31 - 1")
        values = values.replace("1000000000000", "1e12").replace("1000000000", "1e9")
        lines.append(f"| `{option}` | {default or ''} | {values} | {meaning} |")
    return ["\n".join(lines)] if found else []


def tables(db):
    parts = ["## For every method", *option_table(db, None, None), "## For one relation"]
    for (relation,) in rows(db, "SELECT DISTINCT relation FROM crowd_options WHERE relation > ''"):
        parts += [f"### `{relation}`", *option_table(db, None, relation)]
    parts.append("## Methods")
    for method, description, citation in rows(db, "SELECT * FROM crowd_methods"):
        parts += [f"### `{method}`", f"{description}. {citation}.", *option_table(db, method, None)]
    return "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().split(MARK)[0] + MARK + tables(connect()))
