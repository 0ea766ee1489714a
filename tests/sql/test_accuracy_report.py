"""./run accuracy, on a set small enough to score on paper."""

import os
import subprocess
import sys

import pytest
from harness import ROOT


@pytest.fixture
def tiny(tmp_path):
    """Voting is right at 2/3, wrong at 1, and has a tie at 1/2 that holds the truth."""
    folder = tmp_path / "tiny"
    folder.mkdir()
    votes = ["1,a,x", "1,b,x", "1,c,y", "2,a,z", "2,b,z", "3,a,x", "3,b,y", "4,a,x"]
    (folder / "labels.csv").write_text("\n".join(["item,worker,label", *votes]))
    (folder / "truth.csv").write_text("item,label\n1,x\n2,x\n3,y\n")
    return folder


def report(*arguments):
    return subprocess.run(
        [sys.executable, ROOT / "tests/bench/accuracy.py", "--methods=majority,kos", *arguments],
        env={**os.environ, "PYTHONPATH": str(ROOT / "tests/support")},
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_figures(tiny):
    error, ece, _ = report(tiny.parent).stdout.split("\n### ")[1:]
    assert "| `majority` | 50.00 | 50.00 |" in error
    assert "| `kos` | - | - |" in error
    assert "| `majority` | 44.4 | 44.4 |" in ece


def test_the_manuals_page_keeps_its_text_and_gets_new_tables(tiny):
    page = tiny / "page.md"
    before = (ROOT / "docs/accuracy.md").read_text()
    page.write_text(before)
    printed = report(tiny, "--page", page).stdout
    assert "|method|tiny|mean|mean ECE|" in printed
    assert "|`majority`|50.00|50.00|44.4|\n|`kos`|-|-|-|\n" in printed
    assert page.read_text() == before[: before.index("Each method runs")] + printed


@pytest.mark.parametrize(
    ("truth", "advice"),
    [("item,label\n9,x\n", "no item of truth.csv has a vote"), ("item;label\n1;x\n", "item,label")],
)
def test_a_faulty_set_is_explained(tiny, truth, advice):
    (tiny / "truth.csv").write_text(truth)
    done = report(tiny)
    assert done.returncode == 1 and advice in done.stderr and "Traceback" not in done.stderr
