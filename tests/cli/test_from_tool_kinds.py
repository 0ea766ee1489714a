"""--from TOOL with the other kinds of answer, on real installs' files."""

import json
from pathlib import Path

import pytest
import recipe_answers as given
from command import run_command
from recipe_project import INSTALLS

DATABASE = INSTALLS / "label_studio_kinds/label_studio.sqlite3"
SPANS = ("start end label", [span for spans in given.SPANS for span in spans])
BOXES = ("x y width height label", [box for boxes in given.BOXES for box in boxes])
TEXTS = ("text", list(zip(given.TEXTS)))
RANKING = ("contender", list(zip(given.BEST_FIRST)))


def fit(file, tool, *arguments):
    outcome = run_command(file, *arguments, "--from", tool, "--out", "out.json")
    assert outcome.status == 0, outcome.err
    return json.loads(Path("out.json").read_text()), outcome.out


@pytest.mark.parametrize(
    ("file", "options", "right"),
    [
        ("label_studio_kinds/aspects.csv", [], SPANS),
        ("label_studio_kinds/photos.csv", [], BOXES),
        ("label_studio_kinds/speech.csv", ["kind=text"], TEXTS),
        ("label_studio_kinds/battles.csv", ["kind=comparisons"], RANKING),
        ("doccano_kinds/aspects_approved.zip", [], SPANS),
        ("doccano_kinds/db.sqlite3", ["kind=boxes"], BOXES),
        ("doccano_kinds/speech_csv.zip", ["kind=text"], TEXTS),
    ],
)
def test_from_a_real_file_to_the_consensus(file, options, right):
    found, _ = fit(INSTALLS / file, file.split("_kinds")[0], *options)
    columns, answers = right
    cells = [tuple(row[column] for column in columns.split()) for row in found]
    assert [row for row in cells if row[0] is not None] == answers


def test_what_one_kind_leaves_out_is_said():
    found, summary = fit(DATABASE, "label_studio", "kind=spans", "--report", "report.html")
    for what in ["drafts (1)", "answers in Speech/heard, which kind=text reads (18)"]:
        assert f"Warning: left out: {what}" in summary
    assert "known answers" in summary
    assert "Tester 2" in Path("report.html").read_text()
    assert "pass kind=boxes or kind=comparisons or" in fit(DATABASE, "label_studio")[1]


def test_predictions_from_the_database_and_from_an_export():
    fit(DATABASE, "label_studio", "kind=boxes", "--predictions", "all.json")
    assert sorted(path.name for path in Path().glob("all*")) == ["all-2.json", "all-3.json"]
    fit(DATABASE.with_name("photos.json"), "label_studio", "--predictions", "one.json")
    sent = json.loads(Path("one.json").read_text())
    assert sent == json.loads(Path("all-2.json").read_text())
    assert [len(task["result"]) for task in sent] == [2 * len(boxes) for boxes in given.BOXES]


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ("battles.json kind=comparisons --from label_studio --predictions p.json", "use --out"),
        ("aspects.csv --from label_studio --predictions p.json", "full JSON export"),
        ("aspects.json kind=boxes --from label_studio", "which kind=spans reads"),
        ("../argilla/argilla.db kind=boxes --from argilla", "reads no boxes"),
    ],
)
def test_what_cannot_be_done_names_the_cure(arguments, cure):
    file, *rest = arguments.split()
    outcome = run_command(DATABASE.parent / file, *rest)
    assert outcome.status and cure in outcome.err


def test_arena_and_judges():
    battles = "model_a,model_b,winner,anony\nx,y,model_b,True\nx,y,model_a,False\n"
    Path("b.csv").write_text(battles)
    found, summary = fit("b.csv", "chatbot_arena")
    assert [(row["contender"], row["wins"]) for row in found] == [("y", 1), ("x", 0)]
    assert "left out: battles in which the judge saw the names (1)" in summary
    Path("j.csv").write_text("item,model,response,swapped\n1,m,[[A]],0\n1,m,[[A]],1\n2,m,[[B]],0\n")
    found, summary = fit("j.csv", "llm_judges", "kind=comparisons")
    assert [(row["contender"], row["wins"]) for row in found] == [("b", 2), ("a", 1)]
    assert "flip_rate" in summary and "left out" not in summary
