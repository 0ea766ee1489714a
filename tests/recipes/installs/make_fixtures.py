"""make_fixtures.py INSTALLS FIXTURES: copies what the installs wrote, cut down to what is read."""

import shutil
import sqlite3
import sys
from pathlib import Path

TABLES = {
    "label_studio": "project task task_completion prediction tasks_annotationdraft htx_user",
    "doccano": """projects_project examples_example examples_examplestate label_types_categorytype
        labels_category labels_span labels_relation labels_textlabel labels_boundingbox
        labels_segmentation label_types_spantype auth_user""",
    "argilla": "workspaces datasets questions records responses suggestions users",
}
SECRET_COLUMNS = {"password", "password_hash", "api_key", "token"}
DATABASES = {".sqlite3", ".db"}
EXPORTS = {".json", ".jsonl", ".csv", ".zip", ".parquet"}


def cut_down(source, target, tables):
    """The tables keep their definitions and rows, but not their indexes or secrets."""
    db = sqlite3.connect(target, isolation_level=None)
    db.execute("PRAGMA page_size = 512")
    db.execute("ATTACH ? AS whole", [str(source)])
    for table in tables:
        query = "SELECT sql FROM whole.sqlite_master WHERE name = ?"
        db.execute(db.execute(query, [table]).fetchone()[0])
        columns = [
            "''" if name in SECRET_COLUMNS else f'"{name}"'
            for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])
        ]
        db.execute(f"INSERT INTO main.{table} SELECT {', '.join(columns)} FROM whole.{table}")
    db.execute("VACUUM")
    db.close()


installs, fixtures = map(Path, sys.argv[1:])
for tool in [*TABLES, "label_studio_kinds", "doccano_kinds"]:
    tables = TABLES[tool.removesuffix("_kinds")]
    shutil.rmtree(fixtures / tool, ignore_errors=True)
    (fixtures / tool).mkdir(parents=True)
    for file in (installs / tool).iterdir():
        if file.suffix in DATABASES:
            cut_down(file, fixtures / tool / file.name, tables.split())
        elif file.suffix in EXPORTS:
            shutil.copyfile(file, fixtures / tool / file.name)
