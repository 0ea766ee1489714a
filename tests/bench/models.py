"""Stored models on the standard table: lookups, and 'update' against 'refresh'.

Times are CPU seconds. Arguments name the methods to update; the default is below.
"""

import random
import shutil
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

from harness import connect, value
from measuring import TABLES, print_table, standard_table

METHODS = ["crowdsvm", "online_crowdsvm", "auto"]
LOOKUPS = 100_000


def timed(db: sqlite3.Connection, sql: str) -> float:
    start = time.process_time()
    db.execute(sql).fetchall()
    return time.process_time() - start


def time_lookups(db: sqlite3.Connection) -> None:
    items = [(item,) for item in random.Random(1).choices(range(1, 1_000_001), k=LOOKUPS)]
    db.executescript(
        """CREATE TABLE plain AS SELECT * FROM m;
           CREATE INDEX plain_item ON plain(item);
           CREATE TEMP TABLE wanted(item)"""
    )
    db.executemany("INSERT INTO wanted VALUES (?)", items)

    def one_by_one(table: str) -> float:
        sql = f"SELECT label, confidence FROM {table} WHERE item = ?"
        start = time.process_time()
        for item in items:
            db.execute(sql, item).fetchall()
        return time.process_time() - start

    def joined(table: str) -> float:
        return timed(
            db, f"SELECT sum(label + confidence) FROM wanted LEFT JOIN {table} USING (item)"
        )

    def correlated(table: str) -> float:
        inner = f"SELECT confidence FROM {table} WHERE item = wanted.item"
        return timed(db, f"SELECT sum(({inner})) FROM wanted")

    lines = []
    for title, run in [
        ("one statement each", one_by_one),
        ("in a join", joined),
        ("in a correlated subquery", correlated),
    ]:
        plain, model = (
            min(run(table) for _ in range(2)) / LOOKUPS * 1e6 for table in ("plain", "m")
        )
        lines.append([title, plain, model, model / plain])
    print_table(["Lookup by item", "Indexed table, µs", "Model, µs", "Ratio"], lines)


def time_update(path: Path, method: str, held_back: str) -> list[object]:
    """Fits without the votes that `held_back` selects, and then adds them."""
    db = connect(shutil.copy(standard_table(), path))
    db.executescript(
        f"""CREATE TEMP TABLE later AS SELECT * FROM labels WHERE {held_back};
            DELETE FROM labels WHERE {held_back};
            CREATE VIRTUAL TABLE m USING crowd_model(source=labels, method={method}, threads=1);
            INSERT INTO labels SELECT * FROM later"""
    )
    changes = db.total_changes
    update = timed(db, "INSERT INTO m(command) VALUES ('update')")
    written = db.total_changes - changes
    db.execute("CREATE TEMP TABLE updated AS SELECT item, label FROM m")
    refresh = timed(db, "INSERT INTO m(command) VALUES ('refresh')")
    agreeing = value(db, "SELECT 100 * avg(u.label = m.label) FROM updated u JOIN m USING (item)")
    db.close()
    return [update, refresh, update / refresh, agreeing, f"{written:,}"]


def main() -> None:
    standard_table()
    with tempfile.TemporaryDirectory(dir=TABLES) as folder:
        path = Path(folder) / "model.db"
        lines = []
        for method in sys.argv[1:] or METHODS:
            lines.append([f"`{method}`", "new items", *time_update(path, method, "item % 100 = 0")])
            if method == "crowdsvm":
                lines.append(
                    [f"`{method}`", "old items", *time_update(path, method, "rowid % 100 = 0")]
                )
        header = [
            "Method",
            "1% new votes on",
            "Update, s",
            "Refresh, s",
            "Ratio",
            "Same label, %",
            "Rows changed",
        ]
        print_table(header, lines)
        time_lookups(connect(path))


if __name__ == "__main__":
    main()
