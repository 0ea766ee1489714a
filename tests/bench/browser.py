"""The page in Chromium against the native extension on one thread, on a million votes."""

import csv
import gzip
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import connect, shell
from measuring import print_table, simulated_table
from web_page import SITE, Visitor, site_and_browser

DESIGN = "items=200000, workers=1000, classes=4, votes_per_item=5, seed=1"
RUNS = 3
# Another seed than the page's own, so that its fit is not reused.
FIT = "SELECT count(*) FROM crowd_truth('labels', 'threads=1, seed=1')"
RELATIONS = ["crowd_check", "crowd_summary", "crowd_truth", "crowd_review", "crowd_workers"]

# A timer fires late by as long as the main thread was busy, or waited for a core.
WATCH_PAUSES = """window.longestPause = 0;
let last = performance.now();
setInterval(() => {
  longestPause = Math.max(longestPause, performance.now() - last);
  last = performance.now();
}, 10);"""

Seconds = tuple[float, float]  # On the wall clock, and of CPU.


def timed(work: Callable[[], object], cpu_clock: Callable[[], float]) -> Seconds:
    cpu, wall = cpu_clock(), time.perf_counter()
    work()
    return time.perf_counter() - wall, cpu_clock() - cpu


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def native(table: Path, file: Path) -> list[Seconds]:
    script = [
        "PRAGMA temp_store = memory;",
        "CREATE TABLE labels(item INTEGER, worker INTEGER, label INTEGER);",
        f".import --csv --skip 1 '{file}' labels",
        *(f"CREATE TABLE my_{r} AS SELECT * FROM {r}('labels', 'threads=1');" for r in RELATIONS),
        "SELECT length(crowd_report('labels', 'threads=1'));",
    ]
    db = connect(table)
    return [
        timed(lambda: db.execute(FIT).fetchall(), time.process_time),
        timed(lambda: shell("\n".join(script)), children_cpu),
    ]


def in_browser(file: Path) -> tuple[list[Seconds], float]:
    """A new browser, so that no compiled code is left from the last run."""
    with site_and_browser() as (site, browser):
        session = browser.new_browser_cdp_session()

        def page_cpu() -> float:
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return sum(process["cpuTime"] for process in processes if process["type"] == "renderer")

        user = Visitor(site, browser, file.parent)
        user.page.evaluate(f"() => {{ {WATCH_PAUSES} }}")
        whole = timed(lambda: user.choose(file), page_cpu)
        assert "1,000,000 votes" in user.text("#outcome"), user.errors
        fit = timed(lambda: user.sql(FIT), page_cpu)
        assert user.shown("#output") == [["200000"]]
        user.press("confidence", "#consensus")
        assert len(user.download_rows()) == 200_000
        return [fit, whole], user.page.evaluate("longestPause")


def main() -> None:
    table = simulated_table("browser", DESIGN)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "votes.csv"
        with file.open("w", newline="") as out:
            out.write("item,worker,label\r\n")
            csv.writer(out).writerows(connect(table).execute("SELECT * FROM labels"))
        runs = [(native(table, file), *in_browser(file)) for _ in range(RUNS)]

    lines = []
    for job, name in enumerate(["Fit a table", "From a CSV file to all results"]):
        for clock, clock_name in enumerate(["wall", "CPU"]):
            ours, page = (statistics.median(r[side][job][clock] for r in runs) for side in (0, 1))
            lines.append([name, clock_name, ours, page, page / ours])
    print_table(["Job", "Clock", "Native, seconds", "Page, seconds", "Ratio"], lines)
    print(f"\nLongest pause of the main thread: {max(run[2] for run in runs):.0f} ms")
    loaded = [path for path in SITE.iterdir() if path.name != "licences.txt"]
    size = sum(len(gzip.compress(path.read_bytes(), 6)) for path in loaded)
    print(f"First load: {size / 1e6:.2f} MB gzipped")


main()
