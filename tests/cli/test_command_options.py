"""key=value options as a shell delivers them, and the exit statuses."""

import json
import os
import shlex
from pathlib import Path

import pytest
from command import run_command
from harness import ROOT
from saved_table import (
    VOTES,
    WIDE,
    assert_same,
    by_sql,
    consensus,
    refusal,
    save,
    save_as,
)


@pytest.mark.parametrize(
    "typed",
    [
        "layout=wide workers=[ann, Bo Li] method=majority",
        """layout=wide workers=["ann", "Bo Li"] method=majority""",
        """layout=wide, 'workers=["ann", "Bo Li"]', method=majority""",
        "'workers=ann,Bo Li' LAYOUT=wide method=glad method=majority",
        "'layout=wide, workers=[ann, Bo Li], method=majority'",
        """"majority, layout = 'wide', workers=['ann', 'Bo Li']" """,
        """'{"layout": "wide", "workers": ["ann", "Bo Li"], "method": "majority", "seed": 1}'""",
        "majority --strict layout=wide 'workers=[ann, Bo Li]' by=x by= ''",
    ],
)
def test_ways_to_type_the_same_options(typed):
    expected = by_sql("majority", [vote for vote in VOTES if vote[1] != "José"])
    assert_same(consensus(save_as("wide.csv", WIDE), *shlex.split(typed)), expected)


@pytest.mark.skipif(os.name == "nt", reason="shlex splits as a POSIX shell does")
def test_a_cure_with_a_list_can_be_pasted_into_a_shell():
    names = ["id", "O'Neil, Ann", "$HOME #2 [b]", 'c="3"', "notes"]
    rows = [names, *([*row, f"note {at}"] for at, row in enumerate(WIDE[1:]))]
    message = refusal(save_as("wide.csv", rows), "layout=wide")
    cure = shlex.split(message[message.index("'workers=[") :])[:1]
    assert_same(consensus("wide.csv", "layout=wide", *cure), by_sql())


def test_each_option_reaches_the_relations_that_take_it():
    rows = [["item", "worker", "label"], *([at // 2, at % 2, at // 3] for at in range(12))]
    title = "[draft] Cats, dogs & a=b"
    options = [
        "scale=interval",
        "metric=alpha",
        f"title={title}",
        "method=dawid_skene",
        "smoothing=2",
    ]
    done = run_command(save_as("votes.csv", rows), *options, "--report", "r.html")
    assert "Krippendorff" in done.out and "raw agreement" not in done.out
    assert "method dawid_skene" in done.out
    page = Path("r.html").read_text(encoding="utf-8")
    assert "[draft] Cats, dogs &amp; a=b" in page and "interval scale" in page
    alphas = {run_command("votes.csv", f"scale={scale}").out for scale in ("nominal", "interval")}
    assert len(alphas) == 2


def test_methods_are_compared_on_the_gold():
    example = [ROOT / "sql/example.csv", "--gold", ROOT / "sql/example_gold.csv"]
    scores = run_command(*example, "methods=[one_coin,", "bwa]", "folds=2").out.split("known")[1]
    assert "one_coin" in scores and "bwa" in scores and "auto" not in scores


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["metod=glad"], "did you mean method=?"),
        (["bins=3"], "crowd_calibration"),
        (["missing=[a,", "b"], "closing ]"),
        (["label=Final", "answer"], "put quotes around"),
        (["more.csv"], "One FILE"),
        (["{nope"], "not valid JSON"),
        (["encoding=klingon"], "cp1252"),
        (["sep=;;"], "semicolon"),
        (["header=99"], "0 if none"),
        (["format=doc"], "parquet"),
        (["--from", "nowhere"], "label_studio"),
        (["--out", "out.doc"], ".xlsx"),
        (["--report", "notes.txt"], ".html"),
        (["--nope"], "usage"),
    ],
)
def test_a_mistake_in_the_command_is_status_2(arguments, cause):
    assert cause in refusal(save_as("votes.csv"), *arguments, status=2)


def test_a_value_that_the_extension_refuses():
    assert "dawid_skene" in refusal(save_as("votes.csv"), "method=dawid")


def test_strict_tells_scripts_about_warnings():
    assert run_command(ROOT / "sql/example.csv", "--strict").status == 0
    save("votes.csv", (ROOT / "sql/example.csv").read_text() + "ticket-001,late,NA\n")
    done = run_command("votes.csv")
    assert done.status == 0 and done.out.startswith("Warning: ")
    assert run_command("votes.csv", "--strict", "--out", "out.json").status == 3
    assert len(json.loads(Path("out.json").read_bytes())) == 300


def test_help_version_and_the_list_of_options():
    assert "name the file" in refusal(status=2)
    assert "exit status" in run_command("--help").out
    assert run_command("--version").out.split()[1] == (ROOT / "VERSION").read_text().strip()
    listed = [line.split()[0] for line in run_command("--options").out.splitlines()]
    assert {"sheet", "layout", "scale", "title", "smoothing"} <= set(
        listed
    ) and "bins" not in listed
