"""Label Studio's other kinds of answer, on what a real install wrote."""

import json
import math
import re

import pytest
import recipe_answers as given
from harness import records, rows, shell, value
from recipe_project import INSTALLS, RECIPES, assert_rows, table

DATABASE = "label_studio_kinds/label_studio.sqlite3"
KINDS = ["ratings", "comparisons", "tags", "spans", "boxes", "text"]


def or_nothing(marks, width):
    return marks or [(None,) * width]


def expected(first_task, answers):
    return [
        (first_task + item, account + 1, *answer)
        for item, account in given.EVERY_ANSWER
        for answer in answers(item, account)
    ]


# By project: its first task, and each question's view, columns and answers.
PROJECTS = {
    "aspects": (
        1,
        ("aspect", "spans", 'start, "end", label', lambda *a: or_nothing(given.spans(*a), 3)),
    ),
    "photos": (
        7,
        ("pet", "boxes", "x, y, width, height, label", lambda *a: or_nothing(given.boxes(*a), 5)),
    ),
    "speech": (14, ("heard", "text", "text", lambda *a: [(given.transcript(*a),)])),
    "battles": (
        20,
        (
            "better",
            "comparisons",
            '"left", "right", winner',
            lambda i, a: [(*given.BATTLES[i], given.winner(i, a))],
        ),
        ("stars", "ratings", "value", lambda item, _: [(5 - 2 * (item // 2),)]),
        ("seconds", "ratings", "value", lambda item, _: [(item + 1.5,)]),
    ),
    "subjects": (
        26,
        ("topics", "tags", "label", lambda *a: or_nothing([(t,) for t in given.topics(*a)], 1)),
        (
            "tree",
            "tags",
            "label",
            lambda *a: or_nothing([(f"shop > {t}",) for t in given.topics(*a)], 1),
        ),
    ),
}


def assert_project(db, name):
    first_task, *questions = PROJECTS[name]
    for question, kind, columns, answers in questions:
        query = f"SELECT item, worker, {columns} FROM label_studio_{kind}"
        assert_rows(db, f"{query} WHERE problem LIKE '%{question}'", *expected(first_task, answers))


def read(project, file=DATABASE):
    project.copy(file)
    project.read("label_studio")
    project.read("label_studio_kinds")
    return project.db


def read_export(project, name):
    content = (INSTALLS / "label_studio_kinds" / name).read_text()
    table(project.db, "label_studio_export", "content", [content])
    project.read("label_studio_export")
    project.read("label_studio_kinds")
    return project.db


@pytest.fixture
def db(project):
    return read(project)


def left_out(db):
    return dict(rows(db, "SELECT what, count FROM label_studio_kinds_left_out"))


def test_the_database_gives_each_answer_as_it_was_given(db):
    for name in PROJECTS:
        assert_project(db, name)
    gold = [(4, *span, "Aspects/aspect") for span in given.SPANS[3]]
    assert_rows(db, "SELECT * FROM label_studio_spans_gold", *gold)
    assert_rows(
        db,
        "SELECT item, worker, label FROM label_studio_boxes WHERE problem = 'Scans/part'",
        *[("13#0", 1, None), ("13#0", 2, None), ("13#0", 3, "table")],
        *[("13#1", worker, "table") for worker in (1, 2, 3)],
    )


@pytest.mark.parametrize("ending", [".json", "_min.json"])
@pytest.mark.parametrize("name", PROJECTS)
def test_so_does_an_export(project, name, ending):
    assert_project(read_export(project, name + ending), name)


def test_every_entry_is_listed_or_left_out(db):
    assert left_out(db) == {
        "drafts": 1,
        "skipped tasks": 1,
        "per-region textarea answers in Photos/called": 3,
        "polygonlabels answers in Photos/outline": 3,
        "the turn of rectangles in Photos/pet, each read as the box around it": 1,
        "the turn of rectangles in Photos/pose, each read as the box around it": 1,
    }
    entries = """SELECT count(*) FROM task_completion, json_each(result)
                 WHERE value ->> 'type' <> 'rectangle'"""
    assert value(db, "SELECT sum(answers) FROM label_studio_kinds") + 6 == value(db, entries)
    assert ("classes", "Subjects/mood", 18) in rows(db, "SELECT * FROM label_studio_kinds")


def set_result(db, task, *result):
    query = "UPDATE task_completion SET result = ? WHERE task_id = ? AND completed_by_id = 1"
    db.execute(query, [json.dumps(result), task])


@pytest.mark.parametrize("degrees", [3, 45, 135, 180, 200, 359.5, -30])
def test_a_turned_rectangle_is_the_box_around_its_corners(db, degrees):
    box = {"x": 40, "y": 30, "width": 10, "height": 25, "rotation": degrees}
    picture = {"original_width": 800, "original_height": 400}
    region = {"from_name": "pet", "to_name": "photo", "type": "rectanglelabels", **picture}
    set_result(db, 7, {**region, "value": {**box, "rectanglelabels": ["dog", "cat"]}})
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    corners = [320 + 120j + corner * turn for corner in (0, 80, 100j, 80 + 100j)]
    xs, ys = [c.real / 8 for c in corners], [c.imag / 4 for c in corners]
    query = """SELECT x, y, x + width, y + height, label FROM label_studio_boxes
               WHERE item = 7 AND worker = 1 AND problem = 'Photos/pet'"""
    ((*edges, label),) = rows(db, query)
    assert edges == pytest.approx([min(xs), min(ys), max(xs), max(ys)], abs=1e-3)
    assert label == "cat + dog"


def test_what_has_no_view_is_counted(db):
    path = {"start": "/p[1]", "end": "/p[1]", "startOffset": 0, "endOffset": 3, "labels": ["price"]}
    link = {"type": "relation", "from_id": "a", "to_id": "b"}
    set_result(db, 1, {"from_name": "aspect", "type": "labels", "value": path}, link)
    set_result(db, 14)
    set_result(db, 20, {"from_name": "better", "type": "pairwise", "value": {"selected": "none"}})
    db.execute("UPDATE task_completion SET completed_by_id = 1 WHERE task_id = 2")
    assert left_out(db).items() >= {
        ("labels answers in Aspects/aspect", 1),
        ("relation answers in Aspects/", 1),
        ("blank answers in Speech/heard", 1),
        ("blank answers in Battles/better", 1),
        ("annotations that a later one by the same worker replaces", 2),
    }
    assert_rows(db, 'SELECT start, "end" FROM label_studio_spans WHERE item = 2', (0, 8))


def test_deleted_users_stay_apart(db):
    db.execute("UPDATE task_completion SET completed_by_id = NULL WHERE task_id = 1")
    assert value(db, "SELECT count(DISTINCT worker) FROM label_studio_spans WHERE item = 1") == 3


def test_without_models_the_things_shown_are_the_contenders(db):
    db.execute("UPDATE task SET data = json_remove(data, '$.model_a', '$.model_b')")
    query = 'SELECT DISTINCT "left", "right" FROM label_studio_comparisons WHERE item = 20'
    assert_rows(db, query, ("Reply 0a", "Reply 0b"))


def test_which_an_export_cannot_tell(project):
    db = read_export(project, "battles.json")
    db.execute("UPDATE label_studio_export SET content = replace(content, 'model_', 'system_')")
    assert not rows(db, "SELECT * FROM label_studio_comparisons")
    assert [count for what, count in left_out(db).items() if "no model_a" in what] == [18]


def test_the_ranking_finds_the_order_and_the_judge_who_picks_left(db):
    source = "('label_studio_comparisons', 'by=problem')"
    assert rows(db, f"SELECT contender FROM crowd_ranking{source}") == list(zip(given.BEST_FIRST))
    biases = f"SELECT worker FROM crowd_measures{source} WHERE measure = 'left_bias'"
    assert value(db, biases + " ORDER BY value DESC LIMIT 1") == 3


def essence(result):
    """The entries of each region, and of the task, without their ids and their order."""
    regions = {}
    for entry in result:
        if entry["from_name"] in ("better", "called", "outline"):
            continue
        answer = {k: sorted(v) if isinstance(v, list) else v for k, v in entry["value"].items()}
        answer.update({k: round(v) for k, v in answer.items() if k == "number"})
        answer.update(
            {k: float(v) for k, v in answer.items() if k in ("x", "y", "width", "height")}
        )
        about = [entry.get(key) for key in ("from_name", "to_name", "type", "item_index")]
        region = regions.setdefault(entry["id"] if len(answer) > 1 else None, [])
        region.append(json.dumps([about, answer], sort_keys=True))
    return sorted(map(sorted, regions.values()))


def test_the_predictions_of_all_kinds_have_the_form_of_the_annotations(project):
    project.copy(DATABASE)
    names = ["label_studio" + end for end in ("", "_kinds", "_import", "_kinds_import")]
    script = [f".read '{RECIPES / name}.sql'" for name in names]
    fill = (
        "INSERT INTO label_studio_truth{} SELECT * FROM crowd_{}('label_studio_{}', 'by=problem');"
    )
    script += [fill.format("_" + kind, kind, kind) for kind in ("ratings", "tags", "text")]
    script += [fill.format("", "truth", "labels")]
    script += re.findall(r"^--   (.*)", (RECIPES / f"{names[-1]}.sql").read_text(), re.M)
    shell("\n".join(script), "tool.db", project.folder)
    files = project.folder.glob("predictions-*")
    sent = [prediction for file in files for prediction in json.loads(file.read_text())]
    assert sorted(prediction["task"] for prediction in sent) == list(range(1, 32))
    for prediction in sent:
        query = """SELECT result FROM task_completion
                   WHERE task_id = ? AND completed_by_id = 2 AND NOT was_cancelled"""
        right = json.loads(value(project.db, query, prediction["task"]))
        assert essence(prediction["result"]) == essence(right)


def test_the_imported_consensus_does_not_vote(project, db):
    before = {kind: rows(db, f"SELECT * FROM label_studio_{kind}") for kind in KINDS}
    db = read(project, "label_studio_kinds/after_import.sqlite3")
    imported = "SELECT count(DISTINCT task_id) FROM prediction WHERE model_version = 'sqlite-crowd'"
    assert value(db, imported) == 31
    for kind in KINDS:
        assert_rows(db, f"SELECT * FROM label_studio_{kind}", *before[kind])
    assert left_out(db)["annotations made from the imported consensus"] == 1


def test_nor_does_it_vote_in_an_export(project):
    db = read_export(project, "aspects_after_import.json")
    assert_project(db, "aspects")
    query = "SELECT * FROM crowd_spans('label_studio_spans', 'gold=label_studio_spans_gold')"
    found = [(r["item"] - 1, r["start"], r["end"], r["label"]) for r in records(db, query)]
    right = [(item, *span) for item, spans in enumerate(given.SPANS) for span in spans]
    assert [span for span in found if span[1] is not None] == right
