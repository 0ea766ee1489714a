"""Writes the tables of docs/options.md from crowd_methods and crowd_options."""

from harness import ROOT, connect, rows
from kinds import RELATIONS

PAGE = ROOT / "docs" / "options.md"
MARK = "<!-- tests/support/options_page.py writes the rest of this page. -->\n"


def listed(db, kind):
    return rows(
        db,
        "SELECT method, relation, option, default_value, coalesce(allowed, type), description "
        "FROM crowd_options(?)",
        f"kind={kind}",
    )


def option_table(options, method, relation):
    found = [row[2:] for row in options if row[:2] == (method, relation)]
    lines = ["| Option | Default | Values | Meaning |", "| --- | --- | --- | --- |"]
    for option, default, allowed, meaning in found:
        values = allowed.replace("|", ", ").replace(" to 2147483647", " to 2^31 - 1")
        values = values.replace("1000000000000", "1e12").replace("1000000000", "1e9")
        lines.append(f"| `{option}` | {default or ''} | {values} | {meaning} |")
    return ["\n".join(lines)] if found else []


def sections(db, kind, options):
    """The options of single relations and the methods, as two lists of parts."""
    relations, methods = [], []
    for relation in dict.fromkeys(row[1] for row in options if row[1]):
        relations += [f"### `{relation}`", *option_table(options, None, relation)]
    for method, description, citation in rows(db, "SELECT * FROM crowd_methods(?)", f"kind={kind}"):
        about = ". ".join(filter(None, [description, citation]))
        methods += [f"### `{method}`", f"{about}.", *option_table(options, method, None)]
    return relations, methods


def tables(db):
    of_classes = listed(db, "classes")
    relations, methods = sections(db, "classes", of_classes)
    parts = ["## For every method", *option_table(of_classes, None, None)]
    parts += ["## For one relation", *relations, "## Methods", *methods]
    for kind in RELATIONS:
        options = listed(db, kind)
        shared = [f"`{row[2]}`" for row in options if row in of_classes and row[:2] == (None, None)]
        own = [row for row in options if row not in of_classes or row[0]]
        relations, methods = sections(db, kind, own)
        parts += [f"## `kind={kind}`", f"As for classes: {', '.join(shared)}."]
        parts += [*option_table(own, None, None), *relations, *methods]
    return "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().split(MARK)[0] + MARK + tables(connect()))
