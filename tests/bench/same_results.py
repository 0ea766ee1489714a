"""Whether another build gives this one's results: ./run bench same_results OTHER/crowd [METHOD ...]

It compares every relation under every method, on several public sets, plain and with gold, groups
and stored models. Reals may differ by 1e-9, and everything else not at all.
"""

import math
import sqlite3
import sys
from collections import Counter

from harness import EXTENSION, load_public, rows

SETS = ["bluebirds", "music", "hard/llmbar", "hard/ws_youtube"]
RELATIONS = [
    *("crowd_truth", "crowd_posterior", "worker_confusion", "crowd_workers", "crowd_classes"),
    *("crowd_summary", "crowd_check", "crowd_votes", "crowd_review", "crowd_worker_pairs"),
    "crowd_agreement",
]
SCORES = "method, gold_items, accuracy, accuracy_low, macro_f1, log_loss, ece, notes"
SETUP = [
    "CREATE TABLE known AS SELECT * FROM truth WHERE item % 4 = 0",
    "CREATE VIEW parts AS SELECT *, item % 2 AS part FROM labels",
    "CREATE TABLE growing AS SELECT * FROM parts",
]


def statements(method):
    def relations(source, options):
        for name in RELATIONS:
            yield f"SELECT * FROM {name}('{source}', '{options}')"
        yield f"SELECT crowd_report('{source}', '{options}')"

    own = f"method={method}, max_iter=10"
    for options in own, f"{own}, gold=known":
        yield from relations("labels", options)
    yield from relations("parts", f"{own}, by=part")
    yield f"SELECT {SCORES} FROM crowd_evaluate('labels', '{own}, gold=known, methods=[{method}]')"
    yield f"SELECT * FROM crowd_calibration('labels', '{own}, gold=known')"
    yield f"SELECT crowd_truth(item, worker, label, '{own}') FROM labels"
    yield "DROP TABLE IF EXISTS m"
    yield f"CREATE VIRTUAL TABLE m USING crowd_model(source=growing, {own}, gold=known, by=part)"
    yield from relations("m", "")
    yield "SELECT * FROM crowd_truth('parts', 'model=m')"
    yield f"SELECT * FROM crowd_truth('parts', '{own}, history=m')"
    yield "DELETE FROM growing WHERE item = (SELECT max(item) FROM growing)"
    yield "INSERT INTO m(command) VALUES ('update')"
    for table in "m", "m_fits", "m_items", "m_workers", "m_parameters":
        yield f"SELECT * FROM {table}"


def result(db, sql):
    try:
        return [cell for row in rows(db, sql) for cell in row]
    except sqlite3.Error as error:
        return [str(error)]


def is_close(first, second):
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=1e-9)
    return first == second


def connect(extension):
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.enable_load_extension(True)
    # The default entry point calls this one, which the loader binds to the first build loaded.
    db.execute("SELECT load_extension(?, 'sqlite3_crowd_init')", [str(extension)])
    return db


def main(other, *methods):
    counts = Counter()
    for name in SETS:
        both = [connect(extension) for extension in (EXTENSION, other)]
        for db in both:
            load_public(db, name)
            db.executescript(";".join(SETUP))
        for method in methods or [m for (m,) in rows(both[0], "SELECT method FROM crowd_methods")]:
            for sql in statements(method):
                ours, theirs = (result(db, sql) for db in both)
                if ours == theirs:
                    counts["identical"] += 1
                elif len(ours) == len(theirs) and all(map(is_close, ours, theirs)):
                    counts["within 1e-9"] += 1
                else:
                    counts["different"] += 1
                    print(f"{name}, {method}: {sql}")
    print(dict(counts))
    return counts["different"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
