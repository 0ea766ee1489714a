"""--from TOOL and --predictions, on real installs' files and on files made to the tools' docs."""

import html
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from command import run_command
from recipe_answers import MOOD, TEXTS
from recipe_project import INSTALLS, assert_topics, consensus, labels_of, votes

LABEL_STUDIO = INSTALLS / "label_studio"


def fit(file, tool, *arguments):
    """The consensus and the warnings."""
    outcome = run_command(file, *arguments, "--from", tool, "--out", "out.json")
    assert outcome.status == 0, outcome.err
    warnings = [line[9:] for line in outcome.out.splitlines() if line.startswith("Warning: ")]
    return json.loads(Path("out.json").read_text()), warnings


def write(name, *lines):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(line + "\n" for line in lines))
    return name


@pytest.mark.parametrize(
    ("file", "problem", "warning"),
    [
        ("label_studio/label_studio.sqlite3", "Reviews/mood", "skipped tasks (1)"),
        ("label_studio/reviews.json", "1/mood", "textarea answers in 1/note (6)"),
        ("label_studio/reviews_min.json", "mood", "free text answers in note (6)"),
        ("label_studio/reviews.csv", "mood", "free text answers in note (6)"),
        ("argilla/argilla.db", "shop/reviews/mood", "draft responses (1)"),
        ("argilla/reviews.jsonl", "mood", "draft responses (1)"),
        ("argilla/reviews.parquet", "mood", "draft responses (1)"),
        ("doccano/db.sqlite3", "Reviews", "spans in Spans (3)"),
        ("doccano/intents.zip", "label", "entities (3)"),
    ],
)
def test_from_a_real_file_to_the_report(file, problem, warning):
    result, warnings = fit(INSTALLS / file, file.split("/")[0], "--report", "report.html")
    result.sort(key=lambda row: str(row["item"]).split("/")[-1].zfill(2))
    assert [row["label"] for row in result if row["group_key"] == problem] == MOOD
    assert f"left out: {warning}" in warnings
    page = html.unescape(Path("report.html").read_text())
    assert TEXTS[1] in page
    assert ("Tester 2" in page) == file.endswith(("studio.sqlite3", "argilla.db"))


@pytest.mark.parametrize("name", ["topics.json", "topics_min.json", "topics.csv"])
def test_several_ticks_raise_no_false_alarm(name):
    result, warnings = fit(LABEL_STUDIO / name, "label-studio")
    assert_topics(result, "2/topics/" if name == "topics.json" else "topics/")
    # A flat export does not mark the ground truth, which so is its author's second answer.
    assert ["repeated_vote" in w for w in warnings] == ([] if name == "topics.json" else [True])


def test_a_csv_export_keeps_ratings_apart_from_the_tasks_data():
    result, _ = fit(LABEL_STUDIO / "reviews.csv", "label_studio")
    assert {row["group_key"] for row in result} == {"mood", "stars"}
    assert labels_of(result, "stars") == [5, 1] * 3


def test_a_csv_export_without_any_disagreement_names_the_cure():
    rows = [f"{n},{n % 2},{n // 2},good,text {n // 2}" for n in range(6)]
    file = write("export.csv", "annotation_id,annotator,id,mood,text", *rows)
    outcome = run_command(file, "--from", "label_studio")
    assert (
        outcome.status == 1
        and "(the JSON export tells which) unanimous answers in mood" in outcome.err
    )


def test_a_gold_file_replaces_the_ground_truth():
    gold = write("gold.csv", "item,label,problem", "1,bad,1/mood")
    result, warnings = fit(LABEL_STUDIO / "reviews.json", "label_studio", "--gold", gold)
    assert [(row["item"], row["label"]) for row in result if row["is_gold"]] == [(1, "bad")]
    assert "left out: the tool's known answers, which your gold replaces (1)" in warnings


def test_doccano_as_zip_folder_and_csv():
    with zipfile.ZipFile(INSTALLS / "doccano/topics.zip") as archive:
        archive.extractall("export")
    write("export/._tester1.jsonl", "\0")
    zipped = fit(INSTALLS / "doccano/topics.zip", "doccano")
    assert labels_of(zipped[0], "quality") == ["no", "yes", "no", "yes", "no", "no"]
    assert fit("export", "doccano") == fit(INSTALLS / "doccano/topics_csv.zip", "doccano") == zipped


def test_argillas_nested_export():
    given = [{"value": mood, "user_id": f"u{n}"} for n, mood in enumerate(["good", "good", "bad"])]
    record = {"id": "r", "fields": {"text": "Fine."}, "responses": {"mood": given}}
    result, _ = fit(write("records.json", json.dumps([record])), "argilla")
    assert (consensus(result), votes(result)) == ({("mood", "r"): "good"}, {("mood", "r"): 3})


def test_prodigys_files():
    for day, (name, pet) in enumerate([("a", "cat"), ("b", "cat"), ("c", "dog")], 1):
        task = {"_input_hash": -7, "_annotator_id": f"2024-05-0{day}_09-30-00", "accept": [pet]}
        lines = (json.dumps({**task, "answer": answer}) for answer in ("accept", "ignore"))
        write(f"datasets/{name}.jsonl", *lines)
    result, warnings = fit("datasets", "prodigy")
    assert (consensus(result), votes(result)) == ({("a+b+c", -7): "cat"}, {("a+b+c", -7): 3})
    assert "left out: ignored tasks in b (1)" in warnings
    assert consensus(fit("datasets/c.jsonl", "prodigy")[0]) == {("c", -7): "dog"}


def test_mturks_columns():
    batch = write(
        "batch.csv",
        "HITId,WorkerId,AssignmentStatus,Input.text,"
        "Answer.mood.label,Answer.b1.yes,Answer.b2.no,Answer.pets,Answer.blurred",
        "H1,W1,Approved,So so.,good,true,false,cat|dog,on",
        "H1,W2,Approved,So so.,good,true,false,cat|dog,",
        "H1,W3,Submitted,So so.,bad,false,true,cat,",
        "H1,W4,Rejected,So so.,bad,false,true,cat,",
    )
    result, warnings = fit(batch, "mturk", "majority", "--report", "report.html")
    right = {"mood": "good", "b1+b2": "yes", "pets/cat": "yes", "pets/dog": "yes", "blurred": "no"}
    assert {row["group_key"]: row["label"] for row in result} == right
    assert "left out: rejected assignments (1)" in warnings
    assert "So so." in Path("report.html").read_text()
    assert consensus(fit(batch, "mturk", "label=Answer.mood.label")[0]) == {(None, "H1"): "good"}


@pytest.mark.parametrize("options", [[], ["label=OUTPUT:pet"]])
def test_tolokas_default_export(options):
    lines = [
        "INPUT:image,OUTPUT:pet,OUTPUT:why,GOLDEN:pet,ASSIGNMENT:worker_id,ASSIGNMENT:status",
        "1.png,cat,it purrs,,w1,APPROVED",
        ",,,,,",
        "1.png,cat,small ears,,w2,APPROVED",
        "2.png,cat,a guess,dog,w1,APPROVED",
        "3.png,dog,it barks,,w1,APPROVED",
        "3.png,dog,long ears,,w2,APPROVED",
        "2.png,cat,,dog,w2,EXPIRED",
    ]
    file = write("assignments.tsv", *(line.replace(",", "\t") for line in lines))
    result, warnings = fit(file, "toloka", *options)
    found = [(row["item"], row["label"], row["votes"], row["is_gold"]) for row in result]
    assert found == [("1.png", "cat", 2, 0), ("2.png", "dog", 1, 1), ("3.png", "dog", 2, 0)]
    assert "left out: answers in expired assignments (1)" in warnings
    assert ("left out: free text answers in why (5)" in warnings) == (not options)


def test_judges_with_and_without_swapped():
    asked = [("m1", "[[A>B]]", False), ("m2", "[[B>A]]", True), ("m3", "No idea.", False)]
    rows = [{"item": 1, "model": m, "response": r, "swapped": s} for m, r, s in asked]
    result, warnings = fit(write("judged.jsonl", *map(json.dumps, rows)), "llm_judges")
    assert [(row["label"], row["votes"]) for row in result] == [("a", 2)]
    assert "left out: responses with no readable verdict, by m3 (1)" in warnings
    result, _ = fit(write("plain.csv", "item,model,response", "1,m1,[[B]]"), "llm_judges")
    assert consensus(result) == {(None, 1): "b"}


def test_snorkel_and_tags():
    result, _ = fit(write("matrix.json", "[[1, -1, 1], [0, 0, 1]]"), "snorkel")
    assert consensus(result) == {(None, 0): 1, (None, 1): 0}
    result, _ = fit(write("t.csv", "item,worker,label", "1,u,x", "1,v,", "1,w,"), "multi_label")
    assert consensus(result) == {("x", 1): "no"}


@pytest.mark.parametrize(
    "tool", ["label_studio", "argilla", "doccano", "prodigy", "mturk", "toloka"]
)
@pytest.mark.parametrize("file", ["votes.csv", "votes.json", "other.db"])
def test_the_wrong_file_is_refused_by_name(tool, file):
    write("votes.csv", "item,worker,label", "1,u,x")
    write("votes.json", '[{"item": 1, "worker": "u", "label": "x"}]')
    other = "doccano/db.sqlite3" if tool == "argilla" else "argilla/argilla.db"
    shutil.copy(INSTALLS / other, "other.db")
    outcome = run_command(file, "--from", tool)
    assert outcome.status == 1 and file in outcome.err


def test_predictions_from_the_database_and_from_an_export():
    database = LABEL_STUDIO / "label_studio.sqlite3"
    before = database.read_bytes()
    fit(database, "label_studio", "--predictions", "all.json")
    assert sorted(path.name for path in Path().glob("all*")) == [
        f"all-{n}.json" for n in range(1, 6)
    ]
    assert database.read_bytes() == before
    fit(LABEL_STUDIO / "reviews.json", "label_studio", "--predictions", "one.json")
    assert Path("one.json").read_text() == Path("all-1.json").read_text()
    moods = [p["result"][0]["value"]["choices"] for p in json.loads(Path("one.json").read_text())]
    assert moods == [[mood] for mood in MOOD]


def test_predictions_follow_the_options():
    fit(LABEL_STUDIO / "reviews.json", "label_studio", "reference=[3]", "--predictions", "p.json")
    assert json.loads(Path("p.json").read_text())[4]["result"][0]["value"] == {"choices": ["bad"]}


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ("reviews.json --predictions p.json", "pass --from label_studio"),
        ("reviews.json --from label_studio --predictions p.csv", "in .json"),
        ("reviews.json by= --from label_studio --predictions p.json", "leave out by="),
        ("reviews.json --from label_studio --predictions reviews.json", "is the input"),
        ("reviews.csv --from label_studio --predictions p.json", "full JSON export"),
    ],
)
def test_predictions_that_cannot_be_made(arguments, cure):
    file = Path(shutil.copy(LABEL_STUDIO / arguments.split()[0], "."))
    outcome = run_command(*arguments.split())
    assert outcome.status and cure in outcome.err
    assert list(Path().iterdir()) == [file]
    assert file.read_bytes() == (LABEL_STUDIO / file.name).read_bytes()
