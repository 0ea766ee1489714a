"""Jobs that could cost far more than their size: many groups, labels and classes, and a report."""

from measuring import consensus_sql, cpu_seconds, peak_megabytes, print_table, standard_table, table


def many_groups(method):
    path = table(
        "many-groups",
        "SELECT (item - 1) / 4 AS part, item, worker, label "
        "FROM crowd_simulate('items=400000, votes_per_item=3, seed=1')",
    )
    sql = "SELECT count(label) FROM crowd_truth('labels', '{}')"
    grouped = peak_megabytes(path, sql.format(f"{method}, by=part, max_memory=10MB"))
    whole = peak_megabytes(path, sql.format(method))
    return f"{method} on 100,000 groups of 12 votes, against one fit (MB)", grouped, whole


def many_labels():
    def seconds(labels):
        return cpu_seconds(
            ":memory:",
            f"""WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < {labels})
                SELECT count(leader)
                FROM (SELECT crowd_majority('label ' || n) OVER (ORDER BY n) AS leader FROM t)""",
            repeats=7,
        )

    return (
        "A window over 20,000 labels, against 2,000 (ms)",
        1e3 * seconds(20000),
        1e3 * seconds(2000),
    )


def many_classes():
    path = table(
        "many-classes",
        "SELECT item, worker, label, iif(item % 5 = 0, truth, NULL) AS answer "
        "FROM crowd_simulate('items=2000, workers=20, classes=200, seed=1')",
    )
    sql = "SELECT * FROM crowd_evaluate('labels', 'gold_column=answer, threads=1{}')"
    default = cpu_seconds(path, sql.format(""), repeats=1)
    five = cpu_seconds(
        path, sql.format(", methods=[auto, dawid_skene, one_coin, ebcc, m3v]"), repeats=1
    )
    return "crowd_evaluate on 200 classes, against all five methods (s)", default, five


def report():
    """In turns, so that a busy moment hits both."""
    jobs = "SELECT length(crowd_report('labels', 'threads=1'))", consensus_sql("threads=1")
    turns = [[cpu_seconds(standard_table(), sql, repeats=1) for sql in jobs] for _ in range(3)]
    whole, fit = map(min, zip(*turns, strict=True))
    return "crowd_report on the standard table, against crowd_truth (s)", whole, fit


if __name__ == "__main__":
    measured = [many_groups("majority"), many_groups("auto"), many_labels(), many_classes()]
    measured.append(report())
    print_table(
        ["Case", "Cost", "Baseline", "Ratio"],
        [(case, cost, baseline, cost / baseline) for case, cost, baseline in measured],
    )
