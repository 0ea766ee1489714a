"""Label Studio's recipes, on what a real install wrote and on tables made to its schema."""

import json
import re

import pytest
from harness import records, rows, shell, value
from recipe_answers import MOOD, TEXTS
from recipe_project import (
    MANUAL,
    RECIPES,
    assert_rows,
    assert_topics,
    consensus,
    labels_of,
    left_out,
    table,
    votes,
)

BY_PROBLEM = "by=problem, gold_column=gold"
DATABASE = "label_studio/label_studio.sqlite3"


def choice(name, *classes, **region):
    return {"from_name": name, "type": "choices", "value": {"choices": classes, **region}}


STARS = {"from_name": "stars", "type": "rating", "value": {"rating": 4}}
NOTE = {"from_name": "note", "type": "textarea", "value": {"text": ["hm"]}}
# task, project, user, result, cancelled, ground truth, parent prediction
ANNOTATIONS = [
    (1, 7, 10, [choice("mood", "good"), STARS, NOTE], False, False, None),
    (1, 7, 11, [choice("mood", "good"), choice("span", "x", start=0, end=3)], False, False, 5),
    (1, 7, 12, [choice("mood", "bad")], True, False, None),
    (2, 7, None, [choice("mood", "good")], False, False, None),
    (2, 7, 12, [choice("mood", "bad")], False, True, None),
    (3, 8, 10, [choice("mood", "calm")], False, False, None),
    (3, 8, 11, [], False, False, None),
]


def check_label_studio(project, recipe):
    project.read(recipe)
    result = records(project.db, f"SELECT * FROM crowd_truth('{recipe}_votes', '{BY_PROBLEM}')")
    assert_rows(
        project.db,
        f"SELECT problem, item, worker, label, gold, prelabelled, answered FROM {recipe}_votes",
        ("7/mood", 1, 10, "good", None, 0, "2024-05-01"),
        ("7/stars", 1, 10, 4, None, 0, "2024-05-01"),
        ("7/mood", 1, 11, "good", None, 1, "2024-05-01"),
        ("7/mood", 2, None, "good", None, 0, "2024-05-01"),
        ("7/mood", 2, 12, None, "bad", 0, "2024-05-01"),
        ("8/mood", 3, 10, "calm", None, 0, "2024-05-01"),
        ("8/mood", 3, 11, None, None, 0, "2024-05-01"),
    )
    assert votes(result) == {
        ("7/mood", 1): 2,
        ("7/mood", 2): 1,
        ("7/stars", 1): 1,
        ("8/mood", 3): 1,
    }
    assert [(row["item"], row["label"]) for row in result if row["is_gold"]] == [(2, "bad")]
    latest = "by=problem, repeats=latest, time=answered"
    assert value(project.db, f"SELECT count(*) FROM crowd_truth('{recipe}_votes', '{latest}')") == 4


def test_label_studio_database(project):
    table(
        project.db,
        "task_completion",
        "id, task_id, project_id, completed_by_id, result, was_cancelled, ground_truth,"
        "parent_prediction_id, updated_at",
        *[(n, *row, "2024-05-01") for n, row in enumerate(ANNOTATIONS)],
    )
    table(
        project.db,
        "prediction",
        "id, task_id, project_id, model_version, score, result",
        (5, 1, 7, "v2", 0.9, [choice("mood", "good"), NOTE]),
    )
    check_label_studio(project, "label_studio")
    assert_rows(
        project.db, "SELECT * FROM label_studio_predictions", (1, "model v2", "good", "7/mood")
    )
    (example,) = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    script = f".read sql/recipes/label_studio.sql\n{example}"
    workers = shell(script, f"file:{project.folder}/tool.db?mode=ro").splitlines()
    assert {line.split("|")[0] for line in workers} >= {"10", "model v2"}


def test_label_studio_export(project):
    tasks = {9: {"id": 9, "project": 7, "annotations": []}}
    for task, project_id, user, result, cancelled, truth, parent in ANNOTATIONS:
        tasks.setdefault(task, {"id": task, "project": project_id, "annotations": []})
        tasks[task]["annotations"].append(
            {
                "completed_by": {"id": 11, "email": "w11@example.org"} if user == 11 else user,
                "result": result,
                "was_cancelled": cancelled,
                "ground_truth": truth,
                "parent_prediction": parent,
                "updated_at": "2024-05-01",
            }
        )
    table(project.db, "label_studio_export", "content", [json.dumps([*tasks.values()], indent=1)])
    check_label_studio(project, "label_studio_export")
    assert_rows(project.db, "SELECT * FROM label_studio_export_names", (11, "w11@example.org"))


@pytest.fixture
def installed(project):
    project.copy(DATABASE)
    project.read("label_studio")
    return project.db


def fit(db, view="label_studio_labels"):
    return records(db, "SELECT * FROM crowd_truth(?, ?)", view, BY_PROBLEM)


def test_every_project_of_a_real_database(project):
    project.copy(DATABASE)
    result, dropped = project.follow("label_studio")
    assert labels_of(result, "Reviews/mood") == MOOD
    assert labels_of(result, "Reviews/stars") == [5, 1] * 3
    assert_topics(result, "Topics/topics/")
    assert labels_of(result, "Spam/flag/spam") == ["no", "yes"]
    assert labels_of(result, "Pages/kind") == ["cover", "table"]
    assert labels_of(result, "Pets/species") == labels_of(result, "Pets/nested") == ["animal > cat"]
    assert set(votes(result).values()) == {3}
    assert {(row["group_key"], row["label"]) for row in result if row["is_gold"]} == {
        ("Reviews/mood", "bad"),
        ("Topics/topics/price", "yes"),
        ("Topics/topics/quality", "yes"),
        ("Topics/topics/delivery", "no"),
    }
    assert left_out(dropped) == {
        "drafts": 1,
        "skipped tasks": 1,
        "textarea answers in Reviews/note": 6,
        "labels answers in Pets/names": 3,
        "number answers in Pets/age": 3,
        "pairwise answers in Pets/better": 3,
        "per-region choices answers in Pets/sure": 3,
    }


def test_names_and_items(installed):
    names = [(1, "Tester 1"), (2, "Tester 2"), (3, "tester3@example.org")]
    assert_rows(installed, "SELECT * FROM label_studio_names", *names)
    shown = {
        item: (text, link)
        for item, text, link in rows(installed, "SELECT * FROM label_studio_items")
    }
    assert [shown[task] for task in range(1, 7)] == [(text, None) for text in TEXTS]
    assert shown["15#1"][1] == "https://example.org/2.png"
    assert {row["item"] for row in fit(installed)} <= set(shown)


@pytest.mark.parametrize("columns", ["item, worker, label", "*"])
def test_the_ticks_pass_through_multi_label(project, installed, columns):
    assert labels_of(fit(installed, "label_studio_votes"), "1/mood") == MOOD
    ticks = f"SELECT {columns} FROM label_studio_votes WHERE problem = '2/topics'"
    installed.execute(f"CREATE TEMP VIEW tags AS {ticks}")
    project.read("multi_label")
    assert_rows(
        installed,
        "SELECT item, worker, label, 'Topics/topics/' || problem FROM tag_votes",
        *rows(
            installed,
            """SELECT item, worker, label, problem FROM label_studio_labels
               WHERE problem LIKE 'Topics/%'""",
        ),
    )


@pytest.mark.parametrize("attribute", ['choice="multiple"', "choice='multiple'"])
def test_the_form_tells_checkboxes_though_nobody_ticked_two(installed, attribute):
    installed.execute("DELETE FROM task_completion WHERE project_id = 2 AND task_id <> 11")
    installed.execute(
        "UPDATE project SET label_config = replace(label_config, 'choice=\"multiple\"', ?)",
        [attribute],
    )
    assert labels_of(fit(installed), "Topics/topics/price") == ["no"]


def test_a_blank_single_choice_is_no_vote_and_is_counted(installed):
    installed.execute("UPDATE task_completion SET result = '[]' WHERE id IN (1, 2)")
    assert votes(fit(installed))["Reviews/mood", 1] == 1
    assert ("blank answers in Reviews/mood", 2) in rows(
        installed, "SELECT * FROM label_studio_left_out"
    )


def test_two_ground_truths_and_two_projects_of_one_title(installed):
    installed.execute("UPDATE task_completion SET ground_truth = 1 WHERE task_id = 2")
    installed.execute("UPDATE project SET title = 'Reviews' WHERE id = 2")
    result = fit(installed)
    assert labels_of(result, "Reviews #1/mood") == MOOD
    assert_topics(result, "Reviews #2/topics/")
    replaced = ("ground-truth annotations that a later one replaces", 3)
    assert replaced in rows(installed, "SELECT * FROM label_studio_left_out")


def follow_export(project, name):
    project.copy(f"label_studio/{name}.json", "export.json")
    result, dropped = project.follow("label_studio_export")
    return result, left_out(dropped)


@pytest.mark.parametrize("name", ["reviews", "topics", "pages", "pets"])
def test_the_export_gives_the_votes_of_the_database(project, name):
    follow_export(project, name)
    query = "SELECT item, worker, label, gold, substr(problem, instr(problem, '/')) FROM {}"
    exported = rows(project.db, query.format("label_studio_export_labels"))
    project.copy(DATABASE)
    project.read("label_studio")
    assert exported
    assert_rows(
        project.db, query.format(f"label_studio_labels WHERE problem LIKE '{name}/%'"), *exported
    )


def test_json_min(project):
    result, dropped = follow_export(project, "reviews_min")
    assert {row["group_key"] for row in result} == {"mood", "stars"}
    assert labels_of(result, "mood") == MOOD
    assert labels_of(result, "stars") == [5, 1] * 3
    assert dropped == {"free text answers in note": 6, "blank answers in stars": 1}
    assert_rows(
        project.db, "SELECT item, text FROM label_studio_export_items", *enumerate(TEXTS, 1)
    )


def test_json_min_with_several_ticks(project):
    result, dropped = follow_export(project, "topics_min")
    assert_topics(result, "topics/")
    assert not dropped


def test_json_min_cannot_place_pages(project):
    assert follow_export(project, "pages_min") == ([], {"other answers in kind": 3})


def test_json_min_with_other_kinds(project):
    result, dropped = follow_export(project, "pets_min")
    assert labels_of(result, "species") == ["animal > cat"]
    assert dropped == {
        f"other answers in {name}": 3 for name in ["age", "better", "names", "nested"]
    }


def test_the_two_recipes_share_their_second_half():
    database, export = (
        (RECIPES / f"{name}.sql").read_text().split("prefix.")[1].replace(f"{name}_", "")
        for name in ["label_studio", "label_studio_export"]
    )
    assert database == export


def test_the_predictions_have_the_form_of_the_annotations(project):
    project.copy(DATABASE)
    commands = re.findall(r"^--   (.*)", (RECIPES / "label_studio_import.sql").read_text(), re.M)
    reads = [f".read '{RECIPES / name}.sql'" for name in ["label_studio", "label_studio_import"]]
    shell("\n".join(reads + commands), "tool.db", project.folder)

    def classes(result):
        kept = ("mood", "stars", "topics", "flag", "kind", "species", "nested")
        return sorted(
            (e["from_name"], e["to_name"], e["type"], e.get("item_index"), key)
            + (sorted(ticks) if isinstance(ticks, list) else ticks,)
            for e in result
            if e["from_name"] in kept
            for key, ticks in e["value"].items()
        )

    sent = [
        p for file in project.folder.glob("predictions-*") for p in json.loads(file.read_text())
    ]
    assert sorted(p["task"] for p in sent) == list(range(1, 17))
    for prediction in sent:
        # The second account is always with the majority.
        query = """SELECT result FROM task_completion
                   WHERE task_id = ? AND completed_by_id = 2 AND NOT was_cancelled"""
        given = json.loads(value(project.db, query, prediction["task"]))
        for entry in given:
            if entry["from_name"] == "nested":
                entry["value"]["choices"] = ["cat"]  # Its import takes no path here.
        assert classes(prediction["result"]) == classes(given)
        assert 0 < prediction["score"] <= 1


@pytest.mark.parametrize("label", ["007", "1", 'a "b", c', "[x]", "é#1/2", "null"])
def test_a_class_goes_back_as_it_came(project, installed, label):
    installed.execute(
        "UPDATE task_completion SET result = replace(result, '\"good\"', ?)", [json.dumps(label)]
    )
    truth = f"SELECT * FROM crowd_truth('label_studio_labels', '{BY_PROBLEM}')"
    installed.execute(f"CREATE TEMP TABLE label_studio_truth AS {truth}")
    project.read("label_studio_import")
    sent = value(installed, "SELECT predictions FROM label_studio_import WHERE project = 1")
    assert json.loads(sent)[0]["result"][0]["value"] == {"choices": [label]}


def test_ground_truth_without_votes_keeps_its_item(installed):
    installed.execute("DELETE FROM task_completion WHERE task_id = 2 AND NOT ground_truth")
    result = fit(installed)
    assert (consensus(result)["Reviews/mood", 2], votes(result)["Reviews/mood", 2]) == ("bad", 0)


MADE_FROM_CONSENSUS = ("annotations made from the imported consensus", 1)


@pytest.mark.parametrize("deleted", [False, True])
def test_the_imported_consensus_does_not_vote(project, installed, deleted):
    before = rows(installed, "SELECT * FROM label_studio_labels")
    project.copy("label_studio/after_import.sqlite3")
    project.read("label_studio")
    db = project.db
    assert value(db, "SELECT count(*) FROM prediction WHERE model_version = 'sqlite-crowd'") == 16
    if deleted:
        db.execute("DELETE FROM prediction WHERE model_version = 'sqlite-crowd'")
        db.execute("UPDATE task_completion SET parent_prediction_id = NULL")
    assert_rows(db, "SELECT * FROM label_studio_labels", *before)
    assert_rows(db, "SELECT worker FROM label_studio_predictions", ("model v2",))
    marked = "SELECT item, label FROM label_studio_votes WHERE prelabelled"
    assert_rows(db, marked, (1, "good"), (1, 5))
    assert MADE_FROM_CONSENSUS in rows(db, "SELECT * FROM label_studio_left_out")


def test_nor_does_it_vote_in_an_export(project):
    result, dropped = follow_export(project, "reviews_after_import")
    assert set(votes(result).values()) == {3}
    assert MADE_FROM_CONSENSUS in dropped.items()
