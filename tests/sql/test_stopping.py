"""A fit that would run for days ends when it is asked to. A failure shows as a test that hangs."""

import os
import pty
import signal
import sqlite3
import subprocess
import threading

import pytest
from harness import EXTENSION, SHELL, value

SETUP = "CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=30000')"
ENDLESS = "method=dawid_skene, max_iter=2000000000, tol=0"
QUERIES = [
    f"SELECT count(*) FROM crowd_truth('labels', '{ENDLESS}, threads=1')",
    f"SELECT count(*) FROM crowd_truth('labels', '{ENDLESS}, threads=3')",
    f"SELECT crowd_truth(item, worker, label, '{ENDLESS}') FROM labels",
]


@pytest.mark.parametrize("query", QUERIES)
def test_interrupt(db, query):
    db.execute(SETUP)
    # The extension asks whether to stop by running a small statement.
    fitting = threading.Event()
    db.set_trace_callback(lambda sql: fitting.set() if "ten(n)" in sql else None)
    stopper = threading.Thread(target=lambda: fitting.wait() and db.interrupt())
    stopper.start()
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        value(db, query)
    stopper.join()
    assert value(db, "SELECT count(*) FROM crowd_truth('labels', 'majority')") == 30000


def test_a_progress_handler_can_stop_a_fit(db):
    db.execute("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=10')")
    calls = []
    db.set_progress_handler(lambda: calls.append(1) or len(calls) > 10, 1000)
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        value(db, QUERIES[0])


def test_ctrl_c_in_the_shell_after_the_progress_bar_appears():
    screen, terminal = pty.openpty()
    query = f"SELECT * FROM crowd_truth('labels', '{ENDLESS}, progress=on')"
    command = [SHELL, ":memory:", f".load '{EXTENSION}'", SETUP, query]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=terminal) as shell:
        os.close(terminal)
        assert b"crowd [" in os.read(screen, 100)
        shell.send_signal(signal.SIGINT)
        shown = b""
        while b"interrupted" not in shown:
            shown += os.read(screen, 1000)
        assert shell.wait(60) > 0
    os.close(screen)
