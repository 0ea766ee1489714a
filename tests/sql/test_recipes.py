"""Each recipe, on a small database or file made to its tool's schema."""

import json
import random
import re
from collections import Counter

import pytest
from harness import ROOT, connect, make_labels, make_table, rows, shell, value

RECIPES = ROOT / "sql" / "recipes"
MANUAL = ROOT / "docs" / "recipes.md"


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

    def follow(self, name):
        """Runs the comments' commands in the shell. Returns the rows that each query gives."""
        path = RECIPES / f"{name}.sql"
        commands = "\n".join(re.findall(r"^--   (.*)", path.read_text(), re.MULTILINE))
        setup, *queries = re.split(r"^(?=SELECT)", commands, flags=re.MULTILINE)
        script = "\n".join([setup, f".read '{path}'", ".mode json", "\n.print ~\n".join(queries)])
        output = shell(script, "tool.db", self.folder)
        self.db.executescript(path.read_text())
        return [json.loads(part) for part in output.split("~")]


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.db.close()


def consensus(result):
    return {(row.get("group_key"), row["item"]): row["label"] for row in result}


def votes(result):
    return {(row.get("group_key"), row["item"]): row["votes"] for row in result}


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
    (result,) = project.follow(recipe)
    assert_rows(
        project.db,
        f"SELECT problem, item, worker, label, gold, prelabelled, answered FROM {recipe}_votes",
        ("7/mood", 1, 10, "good", None, 0, "2024-05-01"),
        ("7/stars", 1, 10, 4, None, 0, "2024-05-01"),
        ("7/mood", 1, 11, "good", None, 1, "2024-05-01"),
        ("7/mood", 2, None, "good", None, 0, "2024-05-01"),
        ("7/mood", 2, 12, None, "bad", 0, "2024-05-01"),
        ("8/mood", 3, 10, "calm", None, 0, "2024-05-01"),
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
    project.write("export.json", json.dumps(list(tasks.values()), indent=1))
    check_label_studio(project, "label_studio_export")


def test_prodigy(project):
    answers = [
        (1, -5, {"_annotator_id": "w1", "answer": "accept", "accept": ["cat"]}),
        (1, -5, {"_annotator_id": None, "_session_id": "s", "answer": "accept", "accept": ["cat"]}),
        (1, -5, {"_annotator_id": "w3", "answer": "ignore", "accept": ["dog"]}),
        (1, -5, {"_annotator_id": "w4", "answer": "reject", "accept": ["dog"], "label": "x"}),
        (1, 6, {"_annotator_id": "w1", "answer": "accept", "accept": []}),
        (2, 6, {"_annotator_id": "w1", "answer": "reject", "label": "SPAM"}),
        (2, 6, {"_annotator_id": "w2", "answer": "ignore", "label": "SPAM"}),
        (2, 7, {"_annotator_id": "w1", "answer": "accept", "spans": []}),
    ]
    db = project.db
    table(db, "dataset", "id, name, session", (1, "pets", 0), (2, "mail", 0), (3, "2024-05-01", 1))
    examples = [
        (n, item, n, json.dumps(task).encode()) for n, (_, item, task) in enumerate(answers)
    ]
    table(db, "example", "id, input_hash, task_hash, content", *examples)
    links = [(n, dataset) for n, answer in enumerate(answers) for dataset in (answer[0], 3)]
    table(db, "link", "example_id, dataset_id", *links)
    (result,) = project.follow("prodigy")
    assert_rows(
        db,
        "SELECT problem, item, worker, label FROM prodigy_votes",
        ("pets", -5, "w1", "cat"),
        ("pets", -5, "s", "cat"),
        ("pets", 6, "w1", None),
        ("mail/SPAM", 6, "w1", "reject"),
    )
    assert consensus(result) == {("pets", -5): "cat", ("pets", 6): None, ("mail/SPAM", 6): "reject"}


def test_argilla(project):
    db = project.db
    kinds = {"mood": "label_selection", "tags": "multi_label_selection", "stars": "rating"}
    questions = [(name, name, "d", {"type": kind}) for name, kind in kinds.items()]
    questions += [("note", "note", "d", {"type": "text"}), ("q", "mood", "e", {"type": "rating"})]
    table(db, "questions", "id, name, dataset_id, settings JSON", *questions)
    table(db, "datasets", "id, name", ("d", "reviews"), ("e", "other"))
    table(db, "users", "id, username", ("u1", "w1"), ("u2", "w2"))
    table(db, "records", "id, external_id, dataset_id", ("r1", "first", "d"), ("r2", None, "d"))

    def given(**answers):
        return {question: {"value": answer} for question, answer in answers.items()}

    table(
        db,
        "responses",
        "record_id, user_id, status, [values] JSON",
        ("r1", "u1", "submitted", given(mood="good", tags=["a", "b"], stars=4, note="hm")),
        ("r1", "u2", "draft", given(mood="bad")),
        ("r2", "u1", "discarded", None),
        ("r2", "u2", "submitted", given(mood="bad", tags=[])),
    )
    table(
        db,
        "suggestions",
        "record_id, question_id, value JSON, agent",
        ("r1", "mood", '"good"', "v2"),
        ("r1", "stars", "3", "v2"),
        ("r1", "note", '"hm"', "v2"),
    )
    (result,) = project.follow("argilla")
    assert_rows(
        db,
        "SELECT * FROM argilla_votes",
        ("first", "w1", "good", "reviews/mood"),
        ("first", "w1", "a", "reviews/tags"),
        ("first", "w1", "b", "reviews/tags"),
        ("first", "w1", 4, "reviews/stars"),
        ("r2", "w2", "bad", "reviews/mood"),
        ("r2", "w2", None, "reviews/tags"),
    )
    assert_rows(
        db,
        "SELECT * FROM argilla_suggestions",
        ("first", "model v2", "good", "reviews/mood"),
        ("first", "model v2", 3, "reviews/stars"),
    )
    assert consensus(result)["reviews/mood", "r2"] == "bad"


def test_doccano_database(project):
    db = project.db
    table(db, "auth_user", "id, username", (1, "w1"), (2, "w2"))
    table(db, "examples_example", "id, project_id", (1, 4), (2, 4))
    table(db, "label_types_categorytype", "id, text, project_id", (8, "cat", 4), (9, "dog", 4))
    table(db, "labels_category", "example_id, user_id, label_id", (1, 1, 8), (1, 2, 8), (2, 1, 9))
    table(db, "examples_examplestate", "example_id, confirmed_by_id", (1, 1), (2, 2))
    (result,) = project.follow("doccano")
    assert_rows(
        db,
        "SELECT * FROM doccano_votes",
        (1, "w1", "cat", 4),
        (1, "w2", "cat", 4),
        (2, "w1", "dog", 4),
        (2, "w2", None, 4),
    )
    assert votes(result) == {(4, 1): 2, (4, 2): 1}


def test_doccano_export(project):
    def lines(end, *labels):
        examples = ({"id": n, "text": "a\nb", "label": label} for n, label in enumerate(labels))
        return "".join(json.dumps(example) + end for example in examples)

    project.write("export/w1.jsonl", lines("\n", ["cat"], ["dog"]))
    project.write("export/w.2.jsonl", lines("\r\n", ["cat"], []))
    project.write("export/idle.jsonl", "")
    project.write("export/notes.txt", "not JSON")
    (result,) = project.follow("doccano_export")
    assert_rows(
        project.db,
        "SELECT * FROM doccano_export_votes",
        (0, "w1", "cat"),
        (1, "w1", "dog"),
        (0, "w.2", "cat"),
    )
    assert votes(result) == {(None, 0): 2, (None, 1): 1}


def test_mturk_with_a_column_per_answer(project):
    project.write(
        "Batch_results.csv",
        "HITId,Title,AssignmentId,WorkerId,AssignmentStatus,Input.text,Answer.sentiment.label\r\n"
        'H1,Mood,A1,W1,Approved,"so, so",good\r\n'
        'H1,Mood,A2,W2,Rejected,"so, so",bad\r\n'
        'H1,Mood,A3,W3,Rejected,"so, so",bad\r\n'
        "H2,Mood,A4,W1,Submitted,no,bad\r\n",
    )
    (result,) = project.follow("mturk")
    assert consensus(result) == {(None, "H1"): "good", (None, "H2"): "bad"}


def test_mturk_forms_and_numbered_columns(db):
    form = {
        "select": "cat",
        "slider": 3,
        "classifier": {"label": "dog"},
        "several": {"labels": ["a", "b"]},
        "radio": {"yes": False, "no": True},
    }
    table(
        db,
        "mturk",
        "HITId, WorkerId, AssignmentStatus, [Answer.taskAnswers],"
        "[Input.id1], [Input.id2], [Answer.label1], [Answer.label2]",
        ("H1", "W1", "Approved", [form], "i1", "i2", "x", "y"),
        ("H1", "W2", "Rejected", [form], "i1", "i2", "z", "z"),
    )
    db.executescript((RECIPES / "mturk.sql").read_text())
    assert_rows(
        db,
        "SELECT problem, label FROM mturk_form_votes",
        *[("select", "cat"), ("slider", 3), ("classifier", "dog")],
        *[("several", "a"), ("several", "b"), ("radio", "no")],
    )
    assert_rows(db, "SELECT * FROM mturk_numbered_votes", ("i1", "W1", "x"), ("i2", "W1", "y"))


def test_toloka(project):
    lines = [
        "INPUT:image,OUTPUT:result,GOLDEN:result,HINT:text,"
        "ASSIGNMENT:task_id,ASSIGNMENT:worker_id,ASSIGNMENT:status",
        "1.png,cat,,,t1,w1,APPROVED",
        "2.png,cat,dog,,t2,w2,SUBMITTED",
        ",,,,,,",
        "1.png,dog,,,t1,w3,REJECTED",
        "1.png,dog,,,t1,w4,EXPIRED",
    ]
    project.write("assignments.tsv", "\n".join(lines).replace(",", "\t") + "\n")
    (result,) = project.follow("toloka")
    assert [(r["item"], r["label"], r["votes"], r["is_gold"]) for r in result] == [
        ("t1", "cat", 1, 0),
        ("t2", "dog", 1, 1),
    ]


def test_wide_sheet(project):
    project.write("sheet.csv", "id,rater1,rater2,rater3,notes\n1,a,a,,hm\n2,b,,b,\n3,a,b,b,ok\n")
    wide, long = project.follow("wide_sheet")
    assert wide == long
    assert [row["votes"] for row in wide] == [2, 2, 3]
    assert value(project.db, "SELECT count(*) FROM sheet_votes") == 7


def test_snorkel(project):
    project.write("matrix.json", json.dumps([[1, -1, 1], [-1, 0, 0], [-1, -1, -1]]))
    plain, _ = project.follow("snorkel")
    assert consensus(plain) == {(None, 0): 1, (None, 1): 0, (None, 2): None}
    completed = rows(project.db, "SELECT label FROM snorkel_binary_votes ORDER BY item, worker")
    assert [label for (label,) in completed] == [1, 1, 1, 0, 0, 0, 0, 1, None]


def test_snorkel_functions_of_one_class_gain_from_their_abstentions(project):
    draw = random.Random(1).random
    truth = [int(draw() < 0.5) for _ in range(1000)]
    # The class that a function gives, and how often it fires on that class and on the other.
    functions = [(1, 0.7, 0.05), (1, 0.5, 0.1), (1, 0.5, 0.45), (0, 0.6, 0.05), (0, 0.3, 0.25)]
    matrix = [
        [
            gives if draw() < (hit if gives == true else miss) else -1
            for gives, hit, miss in functions
        ]
        for true in truth
    ]
    project.write("matrix.json", json.dumps(matrix))
    voted, fitted = (
        sum(row["label"] != truth[row["item"]] for row in result if max(matrix[row["item"]]) >= 0)
        for result in project.follow("snorkel")
    )
    assert fitted < 0.8 * voted


def test_llm_judges(project):
    table(
        project.db,
        "judgments",
        "item, model, response, swapped TEXT",
        (1, "m1", '{"verdict": "A"}', 0),
        (1, "m1", 'Sure.\n```json\n{"why": {"x": "é}"}, "verdict": " b"}\n```\nDone.', 1),
        (1, "m2", '{"verdict": "tie"}', 1),
        (1, "m3", '{"verdict": "a"}', 0),
        (2, "m1", '{"verdict": "A"}', 1),
        (2, "m2", "I cannot judge this.", 0),
        (2, "m3", '{"verdict": "A', 0),
        (2, "m4", None, 0),
    )
    (result,) = project.follow("llm_judges")
    labels = [label for (label,) in rows(project.db, "SELECT label FROM judge_votes")]
    assert labels == ["a", "a", "tie", "a", "b", None, None, None]
    assert [row["votes"] for row in result] == [3, 1]


def test_multi_label(project):
    make_labels(project.db, "1: u=x u=y v=x v=y w=x w=y; 2: u=y v=y; 3: u=NULL v=NULL", "tags")
    (result,) = project.follow("multi_label")
    assert {(row["item"], row["tag"]) for row in result} == {(1, "x"), (1, "y"), (2, "y")}
    assert_rows(
        project.db,
        "SELECT item, problem, label FROM tag_votes WHERE worker = 'u'",
        *[(1, "x", "yes"), (1, "y", "yes"), (2, "x", "no"), (2, "y", "yes")],
        *[(3, "x", "no"), (3, "y", "no")],
    )
    assert value(project.db, "SELECT count(*) FROM tag_votes WHERE worker = 'w'") == 2


def test_soft_labels(project):
    make_labels(project.db, "1: a=0 b=0 c=1; 2: a=1 b=1 c=1; 3: a=2 b=2; 4: a=NULL")
    (result,) = project.follow("soft_labels")
    assert consensus(result) == {(None, 1): 0, (None, 2): 1, (None, 3): 2}
    for row in result:
        probabilities = json.loads(row["probabilities"])
        assert sorted(probabilities) == ["0", "1", "2"]
        assert sum(probabilities.values()) == pytest.approx(1)
        assert probabilities[str(row["label"])] == pytest.approx(row["weight"])


def test_per_project(project):
    db = project.db
    db.execute(
        """CREATE TABLE answers AS
           SELECT 'p' AS project, item, worker, label FROM crowd_simulate('items=30, classes=2')
           UNION ALL
           SELECT 'q', item, worker, label FROM crowd_simulate('items=20, classes=4, seed=1')"""
    )
    truth, workers = project.follow("per_project")
    assert Counter(row["project"] for row in truth) == {"p": 30, "q": 20}
    assert {row["project"] for row in workers} == {"p", "q"}
    db.execute("CREATE TABLE alone AS SELECT * FROM answers WHERE project = 'q'")
    assert_rows(
        db,
        "SELECT item, label, confidence FROM project_truth WHERE project = 'q'",
        *rows(db, "SELECT item, label, confidence FROM crowd_truth('alone')"),
    )


def test_the_manual_lists_every_recipe_and_view():
    manual = MANUAL.read_text()
    for path in RECIPES.glob("*.sql"):
        for name in [path.name, *re.findall(r"CREATE TEMP VIEW (\w+)", path.read_text())]:
            assert f"`{name}`" in manual
