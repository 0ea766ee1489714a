"""Large simulated tables of each kind of answer, for the benchmarks."""

from kinds import RELATIONS
from measuring import cpu_seconds, peak_megabytes, print_table, table


def counting(count):
    return f"WITH RECURSIVE n(at) AS (SELECT 0 UNION ALL SELECT at + 1 FROM n LIMIT {count})"


def chance(percent):
    return f"abs(random() % 100) < {percent}"


def worker_of(item, place):
    return f"({item} * 31 + {place} * 199) % 1000"


def mark_table(kind, count):
    """Five workers on eight things per item. One mark in ten is astray, and edges are noisy."""
    place = f"at % 8 * 100 + iif({chance(10)}, 900 + abs(random() % 2000), 0)"
    if kind == "spans":
        geometry = f"place AS start, place + 10 + ({chance(15)}) AS end"
    else:
        noisy = {"x": "place", "y": "50", "width": "60", "height": "80"}
        geometry = ", ".join(f"{usual} + random() % 6 AS {name}" for name, usual in noisy.items())
    return table(
        f"{kind}-{count}",
        f"""{counting(count)}, placed AS MATERIALIZED (SELECT at, {place} AS place FROM n)
            SELECT at / 40 AS item, {worker_of("at / 40", "(at / 8 % 5)")} AS worker, {geometry},
                   (at % 8 + ({chance(10)})) % 4 AS label FROM placed""",
    )


def tag_table(_kind, count):
    """Five workers tick two of 20 tags per item. One tick in five is astray."""
    return table(
        f"tags-{count}",
        f"""{counting(count)}
            SELECT at / 10 AS item, {worker_of("at / 10", "(at / 2 % 5)")} AS worker,
                   iif({chance(20)}, abs(random() % 20), (at / 10 + at % 2 * 7) % 20) AS label
            FROM n""",
    )


def text_table(_kind, count):
    """Five transcripts of twelve words per item. One word in ten is wrong."""
    word = f"'w' || iif({chance(10)}, abs(random() % 5000), (at / 5 * {{}}) % 5000)"
    text = " || ' ' || ".join(word.format(7 + 6 * place) for place in range(12))
    return table(
        f"text-{count}",
        f"""{counting(count)}
            SELECT at / 5 AS item, {worker_of("at / 5", "(at % 5)")} AS worker, {text} AS text
            FROM n""",
    )


def rating_table(_kind, count):
    """Marks from 1 to 10, with an offset for each rater and noise."""
    design = f"items={count // 5}, workers=5000, classes=4, votes_per_item=5, seed=1"
    said = "2 + item * 7919 % 601 / 100.0 + (worker % 5 - 2) * 0.3 + random() % 1500 / 1000.0"
    return table(
        f"ratings-{count}",
        f"SELECT item, worker, CAST(round({said}) AS INTEGER) AS label "
        f"FROM crowd_simulate('{design}')",
    )


def comparisons_table(count, contenders=200, judges=1000, per_prompt=50, as_text=False):
    """The judges differ in sharpness and bias, and one verdict in 20 is a tie."""
    name = "printf('key-%010d', {0}) AS {0}" if as_text else "{0}"
    keys = ", ".join(map(name.format, ["item", "worker", "left", "right"]))
    select = f"""
        {counting(count)},
        drawn AS MATERIALIZED (
          SELECT at / {per_prompt} AS item, abs(random() % {judges}) AS worker,
                 abs(random() % {contenders}) AS left, 1 + abs(random() % {contenders - 1}) AS step,
                 abs(random() % 1000000) / 1e6 AS draw FROM n),
        pairs AS (SELECT *, (left + step) % {contenders} AS right FROM drawn),
        odds AS (
          SELECT *, (worker % 10) / 4.5 * (left - right) / {0.3 * contenders}
                    + (worker % 7 - 2) / 6.0 AS x FROM pairs)
        SELECT {keys}, CASE WHEN draw < 0.95 / (1 + exp(-x)) THEN 'left'
                            WHEN draw < 0.95 THEN 'right' ELSE 'tie' END AS winner FROM odds"""
    return table(f"comparisons-{count}-{contenders}-{judges}-{per_prompt}-{as_text}", select)


def job(kind, options=""):
    """From the stored answers to a table of results."""
    return (
        f"CREATE TEMP TABLE t AS SELECT * FROM {RELATIONS[kind]}"
        f"('labels', 'threads=1, max_memory=16GB, {options}')"
    )


def print_scaling(kind, make, scanned, count):
    """CPU time at the usual size and at ten times that. `scanned` is what a bare scan selects."""
    lines = []
    for size, repeats in (count, 3), (10 * count, 1):
        path = make(kind, size)
        scan = cpu_seconds(path, f"SELECT {scanned} FROM labels", repeats)
        taken = cpu_seconds(path, job(kind), repeats)
        lines.append([f"{size:,}", taken, taken / scan, round(peak_megabytes(path, job(kind)))])
    print_table([f"Rows of {kind}", "Seconds", "Bare scans", "Peak MB"], lines)
