"""With 1 GB of memory and 20 s of CPU, each limit is refused by name and the shell lives on."""

import re
import resource
import sqlite3
import subprocess

import pytest
from harness import EXTENSION, SHELL, TARGET, connect, rows
from platform_skips import ARM, WASM, WINDOWS

pytestmark = pytest.mark.release_build  # A sanitizer reserves terabytes of addresses.

METHODS = [method for (method,) in rows(connect(), "SELECT method FROM crowd_methods")]
ENDLESS = "generate_series(1, 4000000000)"
ALIVE = "SELECT label FROM crowd_truth(crowd_sql('VALUES (1, 1, ''alive'')'))"


def uncapped(script):
    """The same where no cap can be set. WebAssembly has its own, and no shell."""
    series = r"""(WITH s(value) AS (SELECT 1 UNION ALL SELECT value + 1 FROM s LIMIT \1)
                  SELECT * FROM s)"""
    db, found, errors = connect(), [], ""
    for statement in re.sub(r"generate_series\(1, (\d+)\)", series, script).split(";"):
        try:
            found += ["|".join(map(str, row)) for row in rows(db, statement)]
        except (sqlite3.Error, MemoryError) as error:
            errors += str(error)
    assert rows(db, ALIVE) == [("alive",)]
    return found, errors


def capped(script, megabytes=1024):
    """The rows and the errors of a script, after which the connection must still fit."""
    if TARGET in (WINDOWS, ARM, WASM):
        return uncapped(script)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run(
        [SHELL, "-batch", "-cmd", f".load '{EXTENSION}'", ":memory:"],
        input=f"{script};\n{ALIVE};",
        capture_output=True,
        text=True,
        preexec_fn=cap,
        check=False,
    )
    assert done.stdout.endswith("alive\n"), (done.returncode, done.stderr)
    return done.stdout.split()[:-1], done.stderr


def view(item, worker, label, series):
    return f"""CREATE VIEW labels AS
               SELECT {item} AS item, {worker} AS worker, {label} AS label FROM {series};\n"""


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM crowd_truth('labels')",
        "SELECT crowd_truth(item, worker, label) FROM labels",
        "SELECT * FROM crowd_agreement('labels')",
    ],
)
def test_free_text_is_refused_long_before_the_source_ends(query):
    _, error = capped(view("value", "1", "'note ' || value", ENDLESS) + query)
    assert "65,535 classes" in error and "free text" in error


def test_the_class_limit_is_exact():
    query = "SELECT count(*) FROM crowd_truth('labels')"
    assert capped(view("value", "1", "value", "generate_series(1, 65535)") + query) == (
        ["65535"],
        "",
    )
    _, error = capped(view("value", "1", "value", "generate_series(1, 65536)") + query)
    assert "65,535 classes" in error


def test_the_options_limit_is_exact():
    def query(size):
        return f"SELECT count(*) FROM crowd_simulate(printf('%-{size}s', 'items=1'))"

    assert capped(query(65536)) == (["5"], "")
    for size in 65537, 100_000_000:
        assert "64 KiB" in capped(query(size))[1]


def test_the_nesting_limit_is_exact():
    script = "CREATE VIEW v0 AS SELECT 1 AS item, 1 AS worker, 1 AS label;" + "".join(
        f"CREATE VIEW v{n + 1} AS SELECT item, 1 AS worker, label FROM crowd_truth('v{n}');"
        for n in range(9)
    )
    assert capped(script + "SELECT label FROM v8") == (["1"], "")
    assert "8 deep" in capped(script + "SELECT label FROM v9")[1]


@pytest.mark.parametrize(
    "body",
    [
        "item, 1 AS worker, label FROM crowd_truth('loop')",
        "item, 1 AS worker, label FROM crowd_truth('labels', 'gold=loop')",
        "1 AS item, 1 AS worker, crowd_report('loop') AS label",
    ],
)
def test_a_view_over_itself(body):
    script = view("1", "1", "1", "(SELECT 1)") + f"CREATE VIEW loop AS SELECT {body};"
    assert "8 deep" in capped(f"PRAGMA trusted_schema = on; {script} SELECT * FROM loop")[1]


def test_a_simulation_over_the_vote_limit():
    assert "2147483647" in capped("SELECT * FROM crowd_simulate('items=2e9')")[1].replace(",", "")


def test_more_rows_than_32_bits_count_are_given_or_refused():
    """256 workers times 4,096 squared cells would wrap to no row at all."""
    script = view("value", "value % 256", "value", "generate_series(1, 4096)")
    found, error = capped(f"{script} SELECT 1 FROM worker_confusion('labels', 'majority') LIMIT 1")
    assert "sparse=on" in error if TARGET == WASM else found == ["1"]
    sparse = "SELECT count(*) FROM worker_confusion('labels', 'majority, sparse=on')"
    assert capped(script + sparse) == (["4096"], "")


# The shapes that make a dense table of some method or relation huge.
SHAPES = {
    "many classes": ("value / 3", "value % 300", "value / 4", "generate_series(1, 20000)"),
    "many workers": ("value % 2", "value", "value % 3 = 0", "generate_series(1, 20000)"),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("method", METHODS)
def test_a_method_stays_within_max_memory_or_says_so(method, shape):
    found, error = capped(
        view(*SHAPES[shape])
        + "CREATE VIEW gold AS SELECT 1 AS item, 1 AS label;"
        + "SELECT count(*) > 0 FROM crowd_truth('labels', "
        + f"'{method}, gold=gold, max_iter=1, max_memory=300MB, threads=1')"
    )
    assert found == ["1"] or "max_memory" in error or "two classes" in error, error


def test_running_out_of_memory_is_an_error():
    script = view("'item ' || value || zeroblob(1000)", "1", "1", ENDLESS)
    _, error = capped(script + "SELECT * FROM crowd_truth('labels')", megabytes=200)
    assert "out of memory" in error


def test_threads_that_cannot_start_are_done_without():
    script = view("value AS shard, value", "value % 5", "value % 3", "generate_series(1, 5000)")
    query = "SELECT count(*) FROM crowd_truth('labels', 'majority, by=shard, threads=1024')"
    found, error = capped(script + query, megabytes=200)
    assert found == ["5000"] or "out of memory" in error
