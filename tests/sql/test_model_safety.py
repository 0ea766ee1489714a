"""A model in its file: copies, failures halfway, other connections and damage."""

import contextlib
import os
import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time

import pytest
from harness import ROOT, SHELL, connect, make_labels, rows, run_shell, shell, value
from stored import SHADOWS, STORED, command, create, everything, labels_of, relation, simulate

CHANGE = """UPDATE labels SET label = (SELECT max(label) FROM labels) WHERE item % 2 = 0;
            INSERT INTO labels SELECT item + 100000, worker, label FROM labels WHERE item % 3 = 0"""
COMMANDS = ["refresh", "update"]


@pytest.fixture
def path(tmp_path):
    """A file with the model m."""
    with contextlib.closing(connect(tmp_path / "model.db")) as db:
        simulate(db)
        create(db, "method=dawid_skene, gold=checked", source="main.labels")
    return tmp_path / "model.db"


def assert_works(db, expected, name="m", schema="main"):
    model = f"{schema}.{name}"
    assert everything(db, model) == expected
    assert value(db, "SELECT crowd_stale(?)", model) == 0
    assert relation(db, "crowd_votes", model)
    db.execute(f"INSERT INTO {schema}.labels VALUES (5000, 1, 1)")
    for word in COMMANDS[::-1]:
        command(db, word, model)
        assert value(db, f"SELECT votes FROM {model} WHERE item = 5000") == 1
    assert value(db, "PRAGMA integrity_check") == "ok"


def test_reopening_and_vacuum(path):
    expected = everything(connect(path))
    db = connect(path)
    db.execute("VACUUM")
    db.execute("VACUUM INTO ?", [str(path.with_name("copy.db"))])
    assert_works(db, expected)
    assert_works(connect(path.with_name("copy.db")), expected)


def test_backup(path, db):
    connect(path).backup(db)
    assert_works(db, everything(connect(path)))


def test_rename(path):
    db = connect(path)
    expected = everything(db)
    db.executescript("BEGIN; ALTER TABLE m RENAME TO gone; SELECT * FROM gone; ROLLBACK")
    db.execute("ALTER TABLE m RENAME TO item")
    create(db, "method=majority")
    assert_works(db, expected, "item")
    assert value(connect(path), "SELECT count(*) FROM item") == len(expected[0]) + 1


def test_dump_and_restore(path):
    db = connect(path)
    create(db, "history=m", name="later")
    dump = subprocess.check_output([SHELL, path, ".dump"], text=True)
    restored = path.with_name("restored.db")
    script = f".output /dev/null\n.dbconfig defensive off\n{dump}"
    subprocess.run([SHELL, "-bail", restored], input=script, text=True, check=True)
    copy = connect(restored)
    found = everything(copy)
    for table, original in zip(found, everything(db), strict=True):
        # The shell's text for a REAL may be off in its last bit.
        assert table == [
            tuple(
                pytest.approx(cell, rel=1e-14) if isinstance(cell, float) else cell for cell in row
            )
            for row in original
        ]
    assert value(copy, "SELECT crowd_stale('later')") == 0
    assert_works(copy, found)


def test_an_attached_model_reads_its_own_file(path, db):
    make_labels(db, "1: a=other")
    db.execute("CREATE TEMP TABLE labels(item, worker, label)")
    db.execute("ATTACH ? AS aux", [str(path)])
    assert_works(db, everything(connect(path)), schema="aux")
    assert labels_of(db, "crowd_truth('aux.labels', 'model=m')") == labels_of(db, "m")
    create(db, name="aux.beside", source="main.labels")
    assert labels_of(db, "beside") == {1: "other"}


def test_a_read_only_file(path):
    expected = everything(connect(path))
    db = connect(f"file:{path}?mode=ro", uri=True)
    assert everything(db) == expected and value(db, "SELECT crowd_stale('m')") == 0
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        command(db, "refresh")
    create(db, "method=dawid_skene, gold=checked", name="temp.mine")
    command(db, "refresh", "mine")
    assert everything(db, "mine") == expected


def test_defensive_mode_and_an_untrusted_schema(path):
    guarded = ".dbconfig defensive on\nPRAGMA trusted_schema = off;\n"
    shown = shell(
        f"""{guarded}
        CREATE VIRTUAL TABLE n USING crowd_model(source=labels);
        CREATE VIEW summary AS SELECT count(*), crowd_stale('m') FROM m;
        INSERT INTO labels VALUES (5000, 1, 1);
        SELECT * FROM summary;
        INSERT INTO m(command) VALUES ('update'), ('refresh');
        SELECT * FROM summary;
        ALTER TABLE n RENAME TO o;
        DROP TABLE o;""",
        path,
    )
    assert shown.split()[-2:] == ["200|1", "201|0"]
    for suffix in SHADOWS:
        assert "may not be modified" in run_shell(f"{guarded}DELETE FROM m_{suffix};", path).stderr


def test_a_writer_without_the_extension(path):
    plain = sqlite3.connect(path, isolation_level=None)
    db = connect(path)
    assert labels_of(plain, "m_items") == labels_of(db, "m")
    assert rows(
        plain,
        """SELECT item, c.label, p.value ->> 2 FROM m_items i, json_each(posterior) p
           JOIN m_classes c ON c.fit = i.fit AND c.position = p.value ->> 0 ORDER BY 1, 2""",
    ) == rows(db, "SELECT item, label, votes FROM crowd_posterior('m')")
    matrices = """SELECT value FROM m_parameters, json_each(numbers)
                  WHERE block = 'confusion' AND scope = 'worker'"""
    assert [p for (p,) in rows(plain, matrices)] == pytest.approx(
        [p for (p,) in rows(db, "SELECT probability FROM worker_confusion('m')")]
    )
    assert not rows(plain, "SELECT 1 FROM sqlite_master WHERE type = 'trigger'")
    plain.executescript(f"{CHANGE}; VACUUM")
    assert value(db, "SELECT crowd_stale('m')") == 1


class Fits:
    """A stale model in a file, with its old fit and the one that a command will give."""

    def __init__(self, folder, mode, word, items):
        self.path = folder / "fits.db"
        self.word = word
        db = self.db = connect(self.path, timeout=60)
        db.executescript(f"PRAGMA journal_mode = {mode}; PRAGMA synchronous = off")
        simulate(db, f"items={items}, workers=8, classes=2, votes_per_item=3, seed=1")
        create(db, "method=dawid_skene_prior, max_iter=2")
        db.executescript(CHANGE)
        self.old = self.read(db)
        db.execute("BEGIN")
        command(db, word)
        self.new = self.read(db)
        db.execute("ROLLBACK")
        assert all(old != new for old, new in zip(self.old, self.new, strict=True))

    @staticmethod
    def read(db):
        """One statement that touches every shadow table, through the model and beside it."""
        return rows(
            db,
            """SELECT (SELECT total(item * confidence) || '/' || count(*) FROM m),
                      (SELECT total(accuracy * votes) FROM crowd_workers('m')),
                      (SELECT total(count * probability) FROM worker_confusion('m')),
                      (SELECT max(items) FROM crowd_classes('m')),
                      (SELECT votes FROM crowd_summary('m')),
                      (SELECT group_concat(numbers) FROM m_parameters)""",
        )[0]

    @contextlib.contextmanager
    def watched(self):
        """Another connection reads throughout, and must see one whole fit each time."""
        seen = []
        stop = threading.Event()

        def watch():
            reader = connect(self.path, timeout=60)
            try:
                while not seen or not stop.wait(0.01):
                    seen.append(self.read(reader))
            except sqlite3.Error as error:
                seen.append(error)
            reader.close()

        thread = threading.Thread(target=watch)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
        assert seen and set(seen) <= {self.old, self.new}


@pytest.fixture(
    params=[(mode, word) for mode in ("delete", "wal") for word in COMMANDS], ids="-".join
)
def fits(request, tmp_path):
    made = Fits(tmp_path, *request.param, items=600)
    with made.watched():
        yield made
    assert value(made.db, "PRAGMA integrity_check") == "ok"


def test_rollback_and_rollback_to(fits):
    db = fits.db
    db.executescript("BEGIN; INSERT INTO truth VALUES (-1, 1); SAVEPOINT before")
    command(db, fits.word)
    assert fits.read(db) == fits.new
    db.execute("ROLLBACK TO before")
    assert fits.read(db) == fits.old
    command(db, fits.word)
    db.execute("ROLLBACK")
    assert fits.read(db) == fits.old
    command(db, fits.word)
    assert fits.read(db) == fits.new


@pytest.mark.parametrize("begin", ["", "BEGIN"])
def test_an_interrupt_at_any_statement(fits, begin):
    db = fits.db
    statements = []
    stop_at = 0

    def count(sql):
        statements.append(sql)
        if len(statements) == stop_at:
            db.interrupt()

    db.execute("BEGIN")
    db.set_trace_callback(count)
    command(db, fits.word)
    db.set_trace_callback(None)
    db.execute("ROLLBACK")
    # How often a fit polls depends on the clock, so those statements make no count.
    total = sum("WITH ten" not in sql for sql in statements)
    assert total > 600
    for stop_at in [*range(2, 30, 3), *range(30, total - 5, total // 8), total - 2]:  # noqa: B007
        db.execute(begin)
        statements.clear()
        db.set_trace_callback(count)
        with pytest.raises(sqlite3.OperationalError, match="interrupted"):
            command(db, fits.word)
        db.set_trace_callback(None)
        assert not db.in_transaction and fits.read(db) == fits.old


@pytest.mark.parametrize("begin", ["", "BEGIN"])
def test_a_full_disk(fits, begin):
    db = fits.db
    failures = 0
    for limit in range(value(db, "PRAGMA page_count"), 10**6):
        db.execute(f"PRAGMA max_page_count = {limit}")
        db.execute(begin)
        try:
            command(db, fits.word)
            break
        except sqlite3.OperationalError as error:
            assert "full" in str(error)
        failures += 1
        if db.in_transaction:
            with pytest.raises(sqlite3.OperationalError, match="is incomplete"):
                fits.read(db)
            db.execute("ROLLBACK")
        assert fits.read(db) == fits.old
    assert failures >= 3 and fits.read(db) == fits.new
    db.commit()


@pytest.mark.parametrize("cure", ["ROLLBACK", "ROLLBACK TO before", *COMMANDS])
def test_a_failure_that_sqlite_cannot_undo_marks_the_model(path, cure):
    db = connect(path)
    db.executescript(CHANGE)
    old = everything(db)
    db.execute(
        """CREATE TEMP TRIGGER fail BEFORE INSERT ON m_workers
           WHEN (SELECT count(*) FROM checked) BEGIN SELECT raise(ABORT, 'no more'); END"""
    )
    with pytest.raises(sqlite3.IntegrityError, match="no more"):
        command(db, "refresh")
    assert everything(db) == old

    db.executescript("BEGIN; SAVEPOINT before")
    with pytest.raises(sqlite3.IntegrityError, match="no more"):
        command(db, "refresh")
    for query in (
        "SELECT * FROM m WHERE item = 1",
        "SELECT crowd_stale('m')",
        "SELECT * FROM crowd_truth('labels', 'model=m')",
        "SELECT * FROM crowd_truth('labels', 'history=m')",
        *(f"SELECT * FROM {name}('m')" for name in [*STORED, "crowd_votes"]),
    ):
        with pytest.raises(sqlite3.OperationalError, match="is incomplete.*roll.*'refresh'"):
            rows(db, query)
    if cure in COMMANDS:
        db.execute("DROP TRIGGER fail")
        db.execute("COMMIT")
        command(db, cure)
        assert everything(db)[1] == relation(
            db, "crowd_truth", "labels", "dawid_skene, gold=checked"
        )
    else:
        db.execute(cure)
        assert everything(db) == old


@pytest.mark.parametrize("event", ["INSERT INTO m(command) VALUES ('refresh')", "ROLLBACK"])
def test_an_open_cursor_never_goes_on_in_another_fit(path, event):
    db = connect(path)
    create(db, name="other")
    db.executescript(f"{CHANGE}; BEGIN; INSERT INTO m(command) VALUES ('update')")
    cursor = db.execute("SELECT * FROM m")
    command(db, "refresh", "other")
    assert len(cursor.fetchmany(10)) == 10
    db.execute(event)
    with pytest.raises(sqlite3.OperationalError, match="another fit while this query was reading"):
        cursor.fetchall()


# Forks a process for each line that it reads. That process reports its id and then refreshes.
WRITERS = """
import os, signal, sys
from harness import connect
for line in sys.stdin:
    if os.fork() == 0:
        db = connect(sys.argv[1], timeout=60)
        db.executescript("PRAGMA cache_size = 5; PRAGMA synchronous = off")
        print(os.getpid(), flush=True)
        db.execute("INSERT INTO m(command) VALUES ('refresh')")
        os.write(1, b"done\\n")
        while True:
            signal.pause()
    os.wait()
    print("ended", flush=True)
"""


@pytest.mark.release_build
@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_process_killed_at_fifty_moments_of_a_refresh(tmp_path, mode):
    fits = Fits(tmp_path, mode, "refresh", items=2000)
    db = fits.db
    for suffix in SHADOWS:
        db.execute(f"CREATE TEMP TABLE old_{suffix} AS SELECT * FROM m_{suffix}")
    restore = "".join(
        f"DELETE FROM m_{s}; INSERT INTO m_{s} SELECT * FROM old_{s};" for s in SHADOWS
    )
    log = fits.path.with_name("fits.db-" + ("wal" if mode == "wal" else "journal"))
    moments = random.Random(1)
    duration = None
    killed = while_writing = 0
    with (
        subprocess.Popen(
            [sys.executable, "-c", WRITERS, fits.path],
            cwd=ROOT / "tests" / "support",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as writers,
        fits.watched(),
    ):
        while killed < 50:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            print(file=writers.stdin, flush=True)
            writer = int(writers.stdout.readline())
            started = time.perf_counter()
            if duration is None:
                assert writers.stdout.readline() == "done\n"
                duration = time.perf_counter() - started
            else:
                time.sleep(moments.uniform(0, duration))
            os.kill(writer, signal.SIGSTOP)  # To see how far it has come.
            was_writing = False
            with contextlib.suppress(FileNotFoundError):
                was_writing = log.stat().st_size > 0
            os.kill(writer, signal.SIGKILL)
            finished = "done\n" in list(iter(writers.stdout.readline, "ended\n"))
            found = fits.read(db)
            assert found == fits.new if finished else found in (fits.old, fits.new)
            if found == fits.new:
                db.executescript(f"BEGIN IMMEDIATE; {restore} COMMIT")
                duration *= 0.97
            else:
                killed += 1
                while_writing += was_writing
                duration *= 1 if was_writing else 1.05
    assert while_writing >= 10
    assert value(db, "PRAGMA integrity_check") == "ok"


def read_in_every_way(db):
    everything(db)
    relation(db, "crowd_votes", "m")
    relation(db, "crowd_truth", "labels", "model=m")
    relation(db, "crowd_next", "m", "settle=1, for=new")
    db.execute("BEGIN")
    try:
        db.execute("INSERT INTO labels VALUES (1, 'new', 1)")
        db.execute("INSERT INTO m(command, item) VALUES ('update', 1)")
    finally:
        db.execute("ROLLBACK")


@pytest.mark.parametrize(
    "damage",
    [
        *(f"DROP TABLE m_{suffix}" for suffix in SHADOWS),
        *(f"DELETE FROM m_{suffix}" for suffix in SHADOWS),
        "INSERT INTO m_info SELECT * FROM m_info",
        "UPDATE m_info SET format = 'one'",
        "UPDATE m_info SET options = '{'",
        "UPDATE m_fits SET classes = 4000000000",
        "UPDATE m_fits SET votes = -1",
        "ALTER TABLE m_items DROP entropy",
        "DELETE FROM m_items WHERE item = 7",
        "UPDATE m_items SET confidence = 'high' WHERE item = 7",
        "UPDATE m_items SET fit = 9 WHERE item = 7",
        "UPDATE m_items SET item = 8 WHERE item = 7",
        "UPDATE m_items SET posterior = '[[0,0.5,2]' WHERE item = 7",
        "UPDATE m_items SET posterior = '[[3,1,5]]' WHERE item = 7",
        "UPDATE m_items SET posterior = '[[0,1,2000000000]]' WHERE item = 7",
        "UPDATE m_items SET posterior = '[[0,7,5]]' WHERE item = 7",
        "UPDATE m_classes SET label = 1",
        "UPDATE m_workers SET accuracy = 7",
        "UPDATE m_confusion SET count = NULL",
        "UPDATE m_parameters SET numbers = replace(numbers, '0.', '9.')",
        "UPDATE m_parameters SET numbers = '[nan]'",
        "DELETE FROM m_parameters WHERE worker = 3",
        "UPDATE m_sureness SET voters = '[0]'",
        "UPDATE m_sureness SET id = id + 1000",
        "UPDATE m_workerids SET parameters_hash = 0",
        "UPDATE m_fitstate SET mean_confusion = '[1]'",
        "UPDATE m_fitstate SET shared_rows = 0",
        """ALTER TABLE m_items RENAME TO real_items;
           CREATE VIEW m_items AS SELECT real_items.* FROM real_items, m""",
    ],
)
def test_damage_is_a_clear_error_and_can_be_cured(path, damage):
    expected = everything(connect(path))
    sqlite3.connect(path).executescript(damage)
    db = connect(path)
    with pytest.raises(sqlite3.OperationalError, match="model 'm' is damaged: its table 'm_"):
        read_in_every_way(db)
    if "m_info" in damage or damage.startswith(("DROP", "ALTER")):
        if "VIEW" in damage:
            db.execute("DROP VIEW m_items")
        db.execute("DROP TABLE m")
        create(db, "method=dawid_skene, gold=checked")
    else:
        command(db, "refresh")
    assert_works(db, expected)


def test_a_newer_format_is_refused_and_left_alone(path):
    sqlite3.connect(path).executescript(
        "UPDATE m_info SET format = 3; ALTER TABLE m_info DROP fits"
    )
    db = connect(path)
    for sql in (
        "SELECT * FROM m",
        "SELECT * FROM crowd_workers('m')",
        "INSERT INTO m(command) VALUES ('refresh')",
        "ALTER TABLE m RENAME TO n",
    ):
        with pytest.raises(sqlite3.OperationalError, match="has format 3.*upgrade sqlite-crowd"):
            rows(db, sql)
    assert value(db, "SELECT count(*) FROM m_items") == 200
