"""The command on a million votes in each format, beside the same summary from a database."""

import csv
import json
import tempfile
import time
from pathlib import Path

import pyarrow
import pyarrow.parquet
import xlsxwriter
from command import run_command
from harness import connect
from measuring import print_table, table

HEADER = ["item", "worker", "label"]
VOTES = """SELECT 'item-' || item AS item, 'worker-' || worker AS worker, label
           FROM crowd_simulate('items=200000, workers=500')"""


def save_formats(rows, folder):
    with (folder / "votes.csv").open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])
    objects = [dict(zip(HEADER, row, strict=True)) for row in rows]
    (folder / "votes.jsonl").write_text("\n".join(map(json.dumps, objects)))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), folder / "votes.parquet")
    with xlsxwriter.Workbook(folder / "votes.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([HEADER, *rows]):
            sheet.write_row(at, 0, row)


def cpu_seconds(path):
    start = time.process_time()
    done = run_command(path, "threads=1")
    assert "1,000,000 votes" in done.out, done.err
    return time.process_time() - start


if __name__ == "__main__":
    database = table("million-text", VOTES)
    with tempfile.TemporaryDirectory() as folder:
        save_formats(connect(database).execute("SELECT * FROM labels").fetchall(), Path(folder))
        times = {
            path.suffix: cpu_seconds(path) for path in [database, *sorted(Path(folder).iterdir())]
        }
    print_table(
        ["Format", "CPU seconds", "Times the database's"],
        ([suffix, seconds, seconds / times[".db"]] for suffix, seconds in times.items()),
    )
