"""A table that the extension would misread is named, with a cure that works on the command line."""

import re

import pytest
from command import run_command
from saved_table import HEADER, as_csv, consensus, cure_in, refusal, save, save_as

TAGS = {1: ["x", "y"], 2: ["y"], 3: ["y", "x"], 4: ["x"], 5: [], 6: ["x", "z"]}


def advice(*arguments):
    done = run_command(*arguments)
    said = done.err or done.out.split("\n\n")[0]
    assert not re.search(r"\.import|SELECT|\bview\b|crowd_", said), said
    return said


def labels(*arguments):
    return {row["item"]: row["label"] for row in consensus(*arguments)}


@pytest.mark.parametrize(
    ("rows", "options", "cause", "expected"),
    [
        (
            "id,cat,dog,bird 1,5,0,0 2,0,5,0 3,0,0,5 4,5,0,0 5,0,5,0 6,4,1,0",
            "layout=wide",
            "numbers of votes",
            {1: "cat", 2: "dog", 3: "bird", 4: "cat", 5: "dog", 6: "cat"},
        ),
        (
            "id,q1,q2,q3,q4 a,yes,no,yes,no b,yes,no,yes,no c,yes,no,yes,no",
            "layout=wide",
            "each row seems to be a worker",
            {"q1": "yes", "q2": "no", "q3": "yes", "q4": "no"},
        ),
        ("0,,1,0 1,1,,1 ,,, ,2,2,2 ,,,", "layout=wide", "no header", {1: 0, 2: 1, 3: None, 4: 2}),
        ("item,label 1,a 1,a 1,b 2,b", "", "anonymous", {1: "a", 2: "b"}),
        ("item,worker,label 1,a,x 1,b,x 2,a,y 2,b,y Total,,57", "", "total", {1: "x", 2: "y"}),
        ("id,a,b 1,x,x 2,y,#DIV/0! 3,None,y", "layout=wide", "#DIV/0!", {1: "x", 2: "y", 3: "y"}),
    ],
    ids=["counts", "transposed", "bare matrix", "no workers", "total row", "placeholders"],
)
def test_a_misread_table(rows, options, cause, expected):
    arguments = [save("votes.csv", rows.replace(" ", "\n")), *options.split()]
    said = advice(*arguments)
    assert cause in said
    assert labels(*arguments, *cure_in(said)) == expected


def test_a_column_name_in_a_cure_is_safe_to_paste():
    rows = [["id of $(subject)", "worker", "task", "label"]]
    rows += [[item, worker, "T0", item] for item in (1, 2) for worker in "ab"]
    said = refusal(save_as("votes.csv", rows))
    assert """'item="id of $(subject)"'""" in said
    assert labels("votes.csv", *cure_in(said)) == {1: 1, 2: 2}


@pytest.mark.parametrize(
    ("tool", "header", "status"),
    [
        ("mturk", "HITId,WorkerId,Answer.pet,AssignmentStatus", "Approved"),
        ("toloka", "INPUT:id,ASSIGNMENT:worker_id,OUTPUT:pet,ASSIGNMENT:status", "APPROVED"),
    ],
)
def test_a_tools_file_without_its_flag(tool, header, status):
    votes = [[item, worker, "xy"[item], status] for item in (0, 1) for worker in "ab"]
    file = save_as("votes.tsv", [header.split(","), *votes])
    assert refusal(file).rstrip().endswith(f"pass --from {tool}")
    assert sorted(labels(file, "--from", tool).values()) == ["x", "y"]


def test_measurements():
    rows = [HEADER, *([at // 3, at % 3, at // 3 + at % 3 / 7] for at in range(12))]
    cure = cure_in(advice(save_as("votes.csv", rows)))
    assert cure == ["kind=ratings"]
    assert re.search(r"alpha 0\.9", run_command("votes.csv", *cure).out)


@pytest.mark.parametrize("join", ["\n".join, "#".join, ", ".join, ";".join, str, list, None])
def test_several_ticks_become_a_question_per_tag(join):
    cells = {item: [join(ticks)] if join else ticks or [None] for item, ticks in TAGS.items()}
    rows = [[item, worker, cell] for item in TAGS for worker in "pq" for cell in cells[item]]
    name = save_as("votes.json", [["task", "rater", "answer"], *rows])
    (said,) = (line for line in advice(name).splitlines() if "question per tag" in line)
    got = consensus(name, "label=answer", "method=dawid_skene", "smoothing=1", *cure_in(said))
    assert {(row["item"], row["group_key"]): row["label"] for row in got} == {
        (item, tag): "yes" if tag in ticks else "no"
        for item, ticks in TAGS.items()
        for tag in "xyz"
    }


def test_tags_in_a_wide_sheet():
    save("votes.csv", as_csv([["id", "p", "q"], [1, "x|y", "y|x"], [2, "y", None]]))
    got = consensus("votes.csv", "layout=wide", "tags=bar", "method=majority")
    assert [(row["label"], row["votes"]) for row in got] == [
        ("yes", 2),
        ("no", 1),
        ("yes", 2),
        ("yes", 1),
    ]
    assert "by=" in refusal("votes.csv", "tags=bar", "by=p", status=2)


def test_a_title_above_another_separator():
    save("votes.csv", "Round,2\nitem;worker;label\n1;a;x\n")
    assert labels("votes.csv", *cure_in(advice("votes.csv", "sep=comma"))) == {1: "x"}


def test_numbered_rows_show_their_text():
    save("votes.csv", "text,a,b\nfirst words,x,y\nsecond words,y,y\n")
    options = ["layout=wide", "item=rowid", "workers=[a, b]", "--report", "r.html"]
    assert re.search(r"\n  1 .*first words", run_command("votes.csv", *options).out)
    with open("r.html", encoding="utf-8") as page:
        assert "first words" in page.read()
