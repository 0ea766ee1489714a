"""The command as a process: signals, pipes, terminals, a missing extra and the demo."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from command import package_folder, run_command
from harness import ROOT
from saved_table import save, save_as

ENDLESS = [ROOT / "sql/example.csv", "method=dawid_skene", "tol=0", "max_iter=2000000000"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, terminals or bash")


def start(*arguments, python=(), environment=(), **streams):
    run_command("--version")  # Skips the test without the extra.
    return subprocess.Popen(
        [sys.executable, *python, "-m", "sqlite_crowd.cli", *arguments],
        env={**os.environ, "PYTHONPATH": str(package_folder()), **dict(environment)},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
    )


@posix_only
def test_a_long_fit_shows_progress_and_stops_at_ctrl_c():
    screen, terminal = os.openpty()
    # A job in the background inherits an ignored SIGINT, but not a handled one.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with start(*ENDLESS, "--out", "out.csv", stderr=terminal) as process:
        signal.signal(signal.SIGINT, earlier)
        os.close(terminal)
        try:
            assert b"%" in os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            said = os.read(screen, 2**16)
        finally:
            process.kill()
            os.close(screen)
    assert b"interrupted" in said and b"Traceback" not in said and not os.listdir()


@posix_only
def test_a_closed_pipe_loses_no_file():
    reader, writer = os.pipe()
    os.close(reader)
    process = start(save_as("votes.csv"), "--out", "out.csv", stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 141)
    assert Path("out.csv").exists()


def test_a_terminal_without_unicode():
    process = start(save_as("votes.csv"), environment={"PYTHONIOENCODING": "ascii"})
    assert rb"n\xe9gatif" in process.communicate()[0] and process.returncode == 0


def test_without_the_extra():
    process = start(save_as("votes.csv"), python=["-S"])
    assert b'pip install ".[cli]"' in process.communicate()[1] and process.returncode == 2


@posix_only
@pytest.mark.release_build
def test_the_demo():
    def demo(*arguments):
        return subprocess.run([ROOT / "run", "demo", *arguments], capture_output=True, text=True)

    save("csv.py", "raise SystemExit('a file of the user was imported')")
    assert re.search("guesser.*random", demo().stdout)
    assert "<svg" in Path("report.html").read_text()

    save("my 'votes'.csv", "task;rater;answer\n1;a;Yes\n1;b;yes\n2;a;no\n")
    refused = demo("my 'votes'.csv")
    assert refused.returncode != 0 and "case=fold" in refused.stderr
    assert re.search(r"1 +yes", demo("my 'votes'.csv", "case=fold, method=majority").stdout)
