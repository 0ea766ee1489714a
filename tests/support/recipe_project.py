"""What the recipes' tests share."""

import json
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import recipe_answers
from harness import ROOT, connect, make_table, rows, shell

RECIPES = ROOT / "sql" / "recipes"
MANUAL = ROOT / "docs" / "recipes.md"
# What real installs wrote. .ci/real_installs points this at their whole files.
INSTALLS = Path(os.environ.get("CROWD_INSTALLS", ROOT / "tests" / "recipes" / "fixtures"))


def table(db, name, columns, *content):
    """Lists and dictionaries are stored as JSON."""
    stored = [[json.dumps(c) if isinstance(c, list | dict) else c for c in row] for row in content]
    make_table(db, name, columns, stored)


def assert_rows(db, sql, *expected):
    assert Counter(rows(db, sql)) == Counter(expected)


class Project:
    """A folder with a database, in which a recipe is used as its opening comment says."""

    def __init__(self, folder):
        self.folder = folder
        self.db = connect(folder / "tool.db")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def copy(self, installed, name="tool.db"):
        self.db.close()
        shutil.copyfile(INSTALLS / installed, self.folder / name)
        self.db = connect(self.folder / "tool.db")

    def read(self, name):
        self.db.executescript((RECIPES / f"{name}.sql").read_text())

    def follow(self, name):
        """Runs the comments' commands in the shell. Returns the rows that each query gives."""
        path = RECIPES / f"{name}.sql"
        commands = "\n".join(re.findall(r"^--   (.*)", path.read_text(), re.MULTILINE))
        setup, *queries = re.split(r"^(?=SELECT)", commands, flags=re.MULTILINE)
        script = "\n".join([setup, f".read '{path}'", ".mode json", "\n.print ~\n".join(queries)])
        output = shell(script, "tool.db", self.folder)
        self.read(name)
        return [json.loads(part.strip() or "[]") for part in output.split("~")]


def consensus(result):
    return {(row.get("group_key"), row["item"]): row["label"] for row in result}


def votes(result):
    return {(row.get("group_key"), row["item"]): row["votes"] for row in result}


def left_out(result):
    return {row["what"]: row["count"] for row in result}


def labels_of(result, problem):
    """In the items' order."""
    return [label for (key, _), label in sorted(consensus(result).items()) if key == problem]


def assert_topics(result, prefix, items=range(6)):
    for topic in recipe_answers.CLASSES:
        right = ["yes" if topic in recipe_answers.TOPICS[item] else "no" for item in items]
        assert labels_of(result, prefix + topic) == right, topic
