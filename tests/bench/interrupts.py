"""How long an interrupt can wait, for every method and relation on the standard table.

A progress handler runs wherever an interrupt would be seen, so the longest gap between its calls
bounds the wait at any moment of a query. A second run is interrupted, to time the clean-up.
"""

import argparse
import sqlite3
import time
from functools import partial
from itertools import pairwise

from harness import connect, rows
from kind_tables import comparisons_table, mark_table, rating_table, tag_table, text_table
from kinds import RELATIONS
from measuring import print_table, standard_table, standard_text_table

GOLD = "CREATE TEMP TABLE gold AS SELECT item, min({}) AS label FROM labels WHERE item < 2000 "
GOLD += "GROUP BY item"
NEEDS = {"kos": ", classes=[0, 1]", "gold_majority": ", gold=gold"}
# Two rounds reach every loop of a method.
BRIEF = "max_iter=2, threads=1"
EM = f"method=dawid_skene, {BRIEF}"
clock = time.process_time


def count_of(relation, options):
    return f"SELECT count(*) FROM {relation}('labels', '{options}')"


def methods():
    for (method,) in rows(connect(), "SELECT method FROM crowd_methods"):
        yield f"`{method}`", count_of("crowd_truth", f"{method}, {BRIEF}{NEEDS.get(method, '')}")


def other_work():
    for name in "posterior", "confusion", "workers", "classes", "summary", "check", "votes":
        yield f"`crowd_{name}`", count_of(f"crowd_{name}", EM)
    for name in "review", "worker_pairs", "next":
        yield f"`crowd_{name}`", count_of(f"crowd_{name}", EM)
    yield "`crowd_counts`", count_of("crowd_counts", f"{EM}, classes=[0, 1, 2, 3]")
    yield (
        "`probability=`",
        "SELECT count(*) FROM crowd_truth(crowd_sql('SELECT *, 0.5 + item % 47 / 100.0 AS p "
        f"FROM labels'), '{BRIEF}, probability=p')",
    )
    yield "`crowd_agreement`", count_of("crowd_agreement", "threads=1")
    for name in "evaluate", "calibration":
        yield f"`crowd_{name}`", count_of(f"crowd_{name}", f"{EM}, gold=gold, gold_use=score")
    for name in "sample", "share", "accept":
        yield f"`crowd_{name}`", count_of(f"crowd_{name}", f"{EM}, gold=gold")
    for name, options in (
        ("compare", "gold=gold, pair=task"),
        ("alt_test", "reference=[1, 2, 3], epsilon=0.1"),
    ):
        parts = "crowd_sql('SELECT *, item % 2 AS part, item / 2 AS task FROM labels')"
        yield (
            f"`crowd_{name}`",
            f"SELECT count(*) FROM crowd_{name}({parts}, '{EM}, per=part, {options}')",
        )
    yield "`crowd_report`", f"SELECT length(crowd_report('labels', '{EM}'))"
    yield "the aggregate", f"SELECT crowd_truth(item, worker, label, '{EM}') IS NULL FROM labels"
    yield "`crowd_majority`, 1M labels", "SELECT crowd_majority(item) FROM labels"
    yield (
        "`by=`, 5,000 groups",
        "SELECT count(*) FROM crowd_truth(crowd_sql('SELECT *, worker AS part FROM labels'), "
        f"'{EM}, by=part')",
    )
    yield (
        "a join",
        f"SELECT count(*) FROM gold CROSS JOIN crowd_votes('labels', '{EM}') USING (item)",
    )


def other_kinds():
    """A report also holds the workers, their measures and the agreement."""
    tables = {
        "ratings": partial(rating_table, "ratings", 5_000_000),
        "comparisons": partial(comparisons_table, 1_000_000),
        "tags": partial(tag_table, "tags", 1_000_000),
        "spans": partial(mark_table, "spans", 1_000_000),
        "boxes": partial(mark_table, "boxes", 1_000_000),
        "text": partial(text_table, "text", 100_000),
    }
    for kind, table in tables.items():
        yield f"kind {kind}", count_of(RELATIONS[kind], "threads=1"), table
        report = f"SELECT length(crowd_report('labels', 'kind={kind}, threads=1'))"
        yield f"kind {kind}: report", report, table


def models():
    """The model is temporary, so the table's file stays as it is."""
    create = f"CREATE VIRTUAL TABLE temp.m USING crowd_model(source=labels, gold=gold, {EM})"
    yield "a model: create", create
    for command in "refresh", "update":
        yield f"a model: `{command}`", f"INSERT INTO m(command) VALUES ('{command}')"
    yield "a model: `crowd_stale`", "SELECT crowd_stale('m')"
    yield "a model: `crowd_posterior`", "SELECT count(*) FROM crowd_posterior('m')"
    yield "a model: `model=`", count_of("crowd_truth", "model=m, threads=1")
    yield "a model: `history=`", count_of("crowd_truth", f"{EM}, history=m")


def opened(path):
    db = connect(path)
    (answer,) = rows(db, "SELECT name FROM pragma_table_info('labels')")[-1]
    db.executescript(f"PRAGMA temp_store = memory; {GOLD.format(answer)}")
    return db


def watch(db, sql, stop_after=None):
    """The times of the start, of each chance to stop, and of the end."""
    db.execute("UPDATE gold SET label = (label + 1) % 4")  # So that a model is out of date.
    times = [clock()]

    def note():
        times.append(clock())
        if stop_after and times[-1] - times[0] > stop_after:
            db.interrupt()

    db.set_progress_handler(note, 1000)
    try:
        db.execute(sql).fetchall()
    except sqlite3.OperationalError as error:
        if not stop_after or "interrupted" not in str(error):
            raise
    times.append(clock())
    db.set_progress_handler(None, 0)
    return times


def measure(sql, db, second_db):
    times = watch(db, sql)
    gap = max(later - earlier for earlier, later in pairwise(times))
    stop_after = min(2, 0.7 * (times[-1] - times[0]))
    stopped = watch(second_db, sql, stop_after)
    asked = next((at for at in stopped if at - stopped[0] > stop_after), stopped[-1])
    return round(1000 * gap), round(1000 * (stopped[-1] - asked))


def lines(words):
    work = [(name, sql, standard_table) for name, sql in [*methods(), *other_work()]]
    work.append(("text keys", count_of("crowd_truth", EM), standard_text_table))
    for name, sql, table in [*work, *other_kinds()]:
        if any(word in name for word in words):
            yield [name, *measure(sql, opened(table()), opened(table()))]
    if any(word in "a model" for word in words):
        db = opened(standard_table())
        for name, sql in models():
            yield [name, *measure(sql, db, opened(standard_table()) if "create" in name else db)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the rows whose name holds one of these")
    header = ["Work", "Longest gap, ms", "From an interrupt to the return, ms"]
    print_table(header, lines(parser.parse_args().words or [""]))
