"""doccano's other kinds of answer, on what a real install wrote."""

import zipfile

import pytest
import recipe_answers as given
from harness import rows
from recipe_project import INSTALLS, assert_rows, table

NO_LABEL = "examples with no label, which only the database tells from unseen ones"
NOT_CONFIRMED = (5, 2)
# Each kind's columns and answers.
KINDS = {
    "tags": ("label", lambda *a: [(topic,) for topic in given.topics(*a)] or [(None,)]),
    "spans": ('start, "end", label', lambda *a: given.spans(*a) or [(None,) * 3]),
    "boxes": ("x, y, width, height, label", lambda *a: given.boxes(*a) or [(None,) * 5]),
    "text": ("text", lambda *a: [(given.transcript(*a),)]),
}


def assert_answers(db, view, kind, without=()):
    columns, answers = KINDS[kind]
    right = [
        (item, given.ACCOUNTS[account], *answer)
        for item, account in given.EVERY_ANSWER
        if (item, account) not in without
        for answer in answers(item, account)
    ]
    assert_rows(db, f"SELECT (item - 1) % 6, worker, {columns} FROM {view}", *right)


def test_the_database(project):
    project.copy("doccano_kinds/db.sqlite3")
    project.read("doccano")
    for kind in ("tags", "boxes", "text"):
        assert_answers(project.db, f"doccano_{kind}", kind)
    for name in ("Aspects", "Linked"):
        assert_answers(project.db, f"doccano_spans WHERE problem = '{name}'", "spans")
    dropped = "SELECT what, count FROM doccano_kinds_left_out"
    assert_rows(project.db, dropped, ("relations in Linked", 5))
    project.db.execute("UPDATE projects_project SET collaborative_annotation = name = 'Photos'")
    assert not rows(project.db, "SELECT * FROM doccano_boxes")
    assert ("shared annotations in Photos", 18) in rows(project.db, dropped)


@pytest.mark.parametrize(
    ("name", "kind", "without", "dropped"),
    [
        ("aspects", "spans", [(4, 0), (4, 1)], [(NO_LABEL, 2)]),
        ("aspects_approved", "spans", [NOT_CONFIRMED], []),
        ("linked", "spans", [NOT_CONFIRMED], [("relations", 5)]),
        ("photos", "boxes", [NOT_CONFIRMED], []),
        ("speech", "text", [], []),
    ],
)
def test_an_export(project, name, kind, without, dropped):
    with zipfile.ZipFile(INSTALLS / "doccano_kinds" / f"{name}.zip") as archive:
        files = [(file, archive.read(file)) for file in archive.namelist()]
    table(project.db, "doccano_export", "name, content", *files)
    project.read("doccano_export")
    assert_answers(project.db, f"doccano_export_{kind}", kind, without)
    assert_rows(project.db, "SELECT what, count FROM doccano_export_kinds_left_out", *dropped)
