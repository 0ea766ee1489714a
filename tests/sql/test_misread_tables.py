"""Tables as people keep them. Each misreading is named, and the cure in the message is applied."""

import html
import json
import random
import re
import sqlite3
import zipfile
from datetime import UTC, datetime, timedelta, timezone

import pytest
from harness import (
    ROOT,
    load_public,
    make_labels,
    make_table,
    records,
    rows,
    run_shell,
    shell,
    value,
)

COUNTS = [(5, 0, 0), (0, 5, 0), (0, 0, 5), (5, 0, 0), (0, 5, 0), (4, 1, 0)]
ROUTINE = {"missing_label", "numbers_as_text", "single_class", "near_chance", "related_workers"}
OPTION = r'\w+=(?:\[(?:"[^"]*"|[^\]])*\]|"[^"]*"|\w+)'


def numbered(content):
    return [(number, *row) for number, row in enumerate(content, 1)]


def doubts(db, options="", source="t"):
    found = rows(db, "SELECT problem, advice FROM crowd_check(?, ?)", source, options)
    return {problem: advice for problem, advice in found if problem not in ROUTINE}


def named(db, problem, options="", source="t"):
    """The advice, which the check, the summary and the report must all give."""
    advice = doubts(db, options, source)[problem]
    for (notes,) in rows(db, "SELECT notes FROM crowd_summary(?, ?)", source, options):
        assert advice in notes
    page = value(db, "SELECT crowd_report(?, ?)", source, options)
    assert "".join(advice.split()) in "".join(html.unescape(re.sub("<[^>]*>", "", page)).split())
    return advice


def cure(advice):
    return re.search(f"pass ({OPTION}(?:, {OPTION})*)", advice)[1]


def refusal(db, options="", source="t"):
    with pytest.raises(sqlite3.Error) as refused:
        truth(db, options, source)
    severity, advice = rows(db, "SELECT severity, advice FROM crowd_check(?, ?)", source, options)[
        0
    ]
    assert severity == "error" and advice in str(refused.value)
    return advice


def truth(db, options="", source="t", columns="item, label"):
    return rows(db, f"SELECT {columns} FROM crowd_truth(?, ?)", source, options)


def agreement(db, options="", metric="alpha", source="t"):
    query = "SELECT value FROM crowd_agreement(?, ?) WHERE metric = ?"
    return value(db, query, source, options, metric)


def raters(seed, items, workers, classes, accuracy=0.7):
    draw = random.Random(seed)
    return [
        [right if draw.random() < accuracy else draw.choice(classes) for _ in range(workers)]
        for right in draw.choices(classes, k=items)
    ]


@pytest.mark.parametrize(
    "gap", ["None", "#DIV/0!", "#REF!", "#NAME?", "#WERT!", "Err:502", "n.a.", "--", "nil", -99]
)
@pytest.mark.parametrize("classes", [("cat", "dog"), ("Cat", "Dog"), (0, 1)])
def test_placeholders(db, gap, classes):
    sheet = [[gap if at == row % 3 else classes[row % 2] for at in range(3)] for row in range(6)]
    make_table(db, "t", "id, ann, ben, cy", numbered([*sheet, (classes[0], classes[0], "NA")]))
    assert agreement(db, "layout=wide") < 0.5
    options = "layout=wide, " + cure(named(db, "missing_lookalike", "layout=wide, missing=[NA]"))
    assert agreement(db, options) == 1 and doubts(db, options) == {}


@pytest.mark.parametrize("classes", [["None", "Mild", "Severe"], ["+", "-"], ["#tag", "C#", "C"]])
def test_real_classes_are_no_placeholders_or_ticks(db, classes):
    make_table(db, "t", "id, ann, ben, cy", numbered(raters(0, 20, 3, classes)))
    assert doubts(db, "layout=wide") == {}


def test_placeholders_for_names(db):
    make_labels(db, "1: a=x b=x; 2: a=y #N/A=x; 3: a=y NA=y; #REF!: a=x b=y; n/a: b=x", "t")
    found = rows(db, "SELECT advice FROM crowd_check('t') WHERE problem = 'missing_name'")
    options = ", ".join(cure(advice) for (advice,) in found)
    assert truth(db, options, columns="item, votes") == [(1, 2), (2, 1), (3, 2)]


def test_a_workers_own_votes_are_never_paired(db):
    make_labels(db, "1: p=a p=b q=a q=b; 2: p=c p=d q=c q=d; 3: p=a p=c q=a q=c", "t")
    # Six raters' worth of votes, shared as a 2, b 1, c 2, d 1. Half of the pairs disagree.
    assert agreement(db) == pytest.approx(1 - 0.5 / (26 / 30))
    assert agreement(db, metric="raw") == 0.5
    advice = named(db, "tags")
    assert "these look like tags" in advice
    db.execute(advice[advice.index("CREATE") :])
    assert {v for (v,) in rows(db, "SELECT value FROM crowd_agreement('tag_votes', 'by=tag')")} == {
        1
    }
    db.execute("DELETE FROM t WHERE worker = 'q'")
    assert agreement(db) is None and agreement(db, "repeats=all") is None
    assert value(db, "SELECT crowd_agreement(item, worker, label) FROM t") is None


def test_sampling_a_judge_again_adds_no_agreement(db):
    votes = [
        (i, w, x) for i, row in enumerate(raters(1, 30, 3, [1, 2, 3])) for w, x in enumerate(row)
    ]
    for scale in "nominal", "ordinal", "interval":
        make_labels(db, votes, "t")
        once = agreement(db, f"scale={scale}")
        make_labels(db, votes + 4 * [vote for vote in votes if vote[1] == 0], "t")
        assert agreement(db, f"scale={scale}, repeats=all") == pytest.approx(once)
    assert "tags" not in doubts(db)


def majority(row):
    return max(row, key=row.count)


@pytest.mark.parametrize(
    "name, place, workers, items, derive",
    [
        *(
            (name, 2, 2, 8, majority)
            for name in ("majority", "Final_Label", "consensusVote", "gold")
        ),
        ("x", 3, 3, 60, majority),
        ("x", 0, 3, 300, majority),
        ("x", 3, 3, 40, lambda row: sum(row) / 3),
        ("x", 3, 3, 40, sum),
        ("vote", 0, 3, 15, majority),
        ("x", 2, 2, 40, lambda row: row[0] if row[0] == row[1] else None),
        ("x", 2, 2, 40, lambda row: int(len(set(row)) == 1)),
    ],
)
def test_a_derived_column(db, name, place, workers, items, derive):
    names = ["ann", "ben", "cy"][:workers]
    sheet = raters(2, items, workers, [0, 1], 0.5)
    make_table(db, "t", ", ".join(["id", *names]), numbered(sheet))
    clean = agreement(db, "layout=wide")
    columns = ", ".join(["id", *names[:place], name, *names[place:]])
    content = numbered([*row[:place], derive(row), *row[place:]] for row in sheet)
    make_table(db, "t", columns, content)
    found = doubts(db, "layout=wide")
    advice = found.get("odd_column") or named(db, "derived_column", "layout=wide")
    assert f"'{name}'" in advice
    assert agreement(db, f"layout=wide, {cure(advice)}") == clean
    assert doubts(db, f"layout=wide, {cure(advice)}") == {}
    make_table(db, "t", columns + ", notes", [(*row, f"note {row[0]}") for row in content])
    assert cure(refusal(db, "layout=wide")) == cure(advice)


def test_a_derived_worker(db):
    make_labels(db, "1: a=x b=y majority=x; 2: a=y b=y majority=y", "t")
    assert truth(db, cure(named(db, "derived_worker")), columns="votes") == [(2,), (2,)]


@pytest.mark.parametrize("spell", [int, str, lambda count: count or None])
def test_counts_per_class(db, spell):
    make_table(db, "t", "id, cat, dog, bird", numbered(map(spell, row) for row in COUNTS))
    assert (
        cure(refusal(db)) == cure(named(db, "counts_as_labels", "layout=wide")) == "layout=counts"
    )
    assert agreement(db, "layout=counts", "fleiss") == pytest.approx(0.892, abs=5e-4)
    assert truth(db, "layout=counts", columns="label, confidence, votes")[4:] == [
        ("dog", 1, 5),
        ("cat", 0.8, 5),
    ]
    assert rows(db, "SELECT * FROM crowd_check('t', 'layout=counts')") == []


def test_counts_of_unequal_panels_with_totals_and_notes(db):
    counts = [(7, 0, 1), (0, 3, 0), (1, 0, 4), (2, 0, 0), (0, 6, 1), (0, 1, 5), (4, 0, 0)]
    make_table(db, "t", "id, cat, dog, bird, n", numbered((*row, sum(row)) for row in counts))
    options = cure(doubts(db, "layout=wide")["counts_as_labels"])
    assert options == "layout=counts, " + cure(named(db, "derived_column", "layout=counts"))
    assert truth(db, options, columns="votes") == [(sum(row),) for row in counts]
    db.execute("INSERT INTO t SELECT 'Zusammen', sum(cat), sum(dog), sum(bird), sum(n) FROM t")
    assert len(truth(db, f"{options}, {cure(named(db, 'total_row', options))}")) == len(counts)
    for bad in "hard", -1, 0.5:
        db.execute("UPDATE t SET n = ?", (bad,))
        assert "layout=counts, " + cure(refusal(db, "layout=counts")) == options


@pytest.mark.parametrize(
    "count, limit",
    [(10**12, "limit of"), (1e300, "limit of"), (10**9, "max_memory"), (10**6, "max_memory")],
)
def test_huge_counts_are_refused_before_any_vote_is_made(db, count, limit):
    make_table(db, "t", "id, cat, dog", numbered([(count, 1)] * 1000))
    assert limit in refusal(db, "layout=counts")


def test_raters_as_rows(db):
    make_table(db, "t", "id, q1, q2, q3, q4", numbered([("yes", "no", "yes", "no")] * 3))
    assert agreement(db, "layout=wide") < 0
    assert agreement(db, cure(named(db, "workers_as_rows", "layout=wide"))) == 1
    assert truth(db, "layout=transposed") == [
        ("q1", "yes"),
        ("q2", "no"),
        ("q3", "yes"),
        ("q4", "no"),
    ]


@pytest.mark.parametrize("first", ["id", "rater", "person"])
def test_a_noisy_sheet_with_raters_as_rows(db, first):
    sheet = list(zip(*raters(3, 20, 5, "xyz", 0.85), strict=True))
    names = [f"f{item:02}" for item in range(20)]
    make_table(db, "t", ", ".join([first, *names]), numbered(sheet))
    options = cure(refusal(db))
    make_labels(
        db, [(i, w, x) for w, *row in numbered(sheet) for i, x in zip(names, row, strict=True)]
    )
    assert truth(db, options, columns="*") == truth(db, source="labels", columns="*")
    assert doubts(db, options) == {}
    db.execute("ALTER TABLE t ADD COLUMN sent")
    db.execute("UPDATE t SET sent = '09:0' || rowid")
    assert len(truth(db, f"{options}, {cure(named(db, 'odd_column', options))}")) == 20


@pytest.mark.parametrize("layout", ["counts", "transposed"])
def test_a_layout_equals_its_long_table_everywhere(db, layout):
    sheets = {part: raters(part, 12, 4, "xyz") for part in (1, 2)}
    votes = [
        (part, f"i{item:02}", worker, label)
        for part, sheet in sheets.items()
        for item, row in enumerate(sheet)
        for worker, label in enumerate(row)
    ]
    make_table(db, "long", "part, item, worker, label", votes)
    make_table(
        db, "known", "item, label", [(f"i{i:02}", row[0]) for i, row in enumerate(sheets[1][:6])]
    )
    shared, long = "by=part, gold=known", "by=part, gold=known"
    if layout == "counts":
        long += ", worker=none"
        cells = ", ".join(f"sum(label = '{label}') AS {label}" for label in "xyz")
        db.execute(f"CREATE TABLE t AS SELECT part, item, {cells} FROM long GROUP BY 1, 2")
    else:
        cells = ", ".join(f"max(iif(item = 'i{i:02}', label, '')) AS i{i:02}" for i in range(12))
        db.execute(f"CREATE TABLE t AS SELECT part, worker, {cells} FROM long GROUP BY 1, 2")
    options = f"layout={layout}, {shared}"
    db.execute(f"CREATE VIRTUAL TABLE m USING crowd_model(source=t, {options})")
    names = "truth posterior workers classes votes review agreement worker_pairs calibration check"
    for name in [*(f"crowd_{name}" for name in names.split()), "worker_confusion"]:
        expected = rows(db, f"SELECT * FROM {name}('long', ?)", long)
        assert rows(db, f"SELECT * FROM {name}('t', ?)", options) == expected, name
        assert len(rows(db, f"SELECT * FROM {name}('m')")) == len(expected), name
    scores = "SELECT method, accuracy FROM crowd_evaluate(?, ?)"
    few = ", methods=[majority, dawid_skene]"
    assert rows(db, scores, "t", options + few) == rows(db, scores, "long", long + few)
    assert "<svg" in value(db, "SELECT crowd_report('m')")
    assert rows(db, "SELECT item, label FROM m") == truth(db, options) == truth(db, "model=m")
    db.execute("DELETE FROM t WHERE part = 2")
    db.execute("INSERT INTO m(command) VALUES ('update')")
    assert rows(db, "SELECT item, label FROM m") == truth(db, options)


def test_rows_as_items(db):
    make_table(db, "t", "ann, ben", [("x", "x"), ("y", None), ("y", "y"), ("x", "x")])
    db.execute("DELETE FROM t WHERE rowid = 2")
    db.execute("CREATE VIEW v AS SELECT * FROM t")
    options = cure(refusal(db))
    assert (
        options == 'layout=wide, item="rowid"' and cure(refusal(db, "layout=wide")) == "item=rowid"
    )
    assert truth(db, options) == [(1, "x"), (3, "y"), (4, "x")]
    assert truth(db, options, "v") == [(1, "x"), (2, "y"), (3, "x")]
    assert truth(db, "layout=wide, workers=[ann, ben]") == truth(db, options)
    db.execute(f"CREATE VIRTUAL TABLE m USING crowd_model(source=t, {options})")
    assert rows(db, "SELECT item, label FROM m") == truth(db, options) == truth(db, "model=m")
    assert doubts(db, options) == {}


@pytest.mark.parametrize(
    "content, labels",
    [
        ("0,,1,0\n1,1,,1\n,2,2,2\n", "0 1 2"),
        ("no,no,yes,no\nyes,yes,no,yes\nno,no,no,no\n", "no yes no"),
    ],
)
def test_no_ids_and_no_header(tmp_path, content, labels):
    (tmp_path / "l.csv").write_text(content)
    for options in "", "layout=wide", "layout=wide, item=rowid":
        check = f".import --csv l.csv t\nSELECT advice FROM crowd_check('t', '{options}');"
        advice = run_shell(check, cwd=tmp_path).stdout
        assert "no header row" in advice
    create, load = re.search(r"run (CREATE .*?) and (\.import .*? t)\.", advice).groups()
    query = f"SELECT label FROM crowd_truth('t', '{cure(advice)}');"
    cured = shell(f"{create};\n{load.replace('FILE', 'l.csv')}\n{query}", cwd=tmp_path)
    assert cured.split() == labels.split()


def test_a_synonym_picks_the_wrong_column(db):
    votes = [(s, user, "T0", "xy"[s % 2]) for s in range(101, 107) for user in "abc"]
    expected = [(s, "xy"[s % 2]) for s in range(101, 107)]
    columns = "classification_id, subject_ids, user_name, task, choice"
    given = "worker=user_name, label=choice"
    make_table(db, "t", columns, numbered(votes))
    assert truth(db, f"{given}, {cure(refusal(db, given))}") == expected
    assert len(truth(db, f"{given}, item=task")) == 1
    make_table(db, "t", columns, numbered(votes + [(s, user, "T1", x) for s, user, _, x in votes]))
    assert truth(db, f"{given}, {cure(named(db, 'wrong_column', given))}") == expected * 2
    make_table(
        db, "t", "item, worker, category, choice", [(1, "a", "pets", "x"), (1, "b", "pets", "y")]
    )
    assert truth(db, cure(named(db, "wrong_column"))) == [(1, "x")]


def test_a_synonym_in_a_sheet(db):
    make_table(db, "t", "question, ann, ben", [("Which?", x, x) for x in "xyx"])
    options = "layout=wide, workers=[ann, ben]"
    assert truth(db, f"{options}, {cure(refusal(db, options))}") == numbered("xyx")


def test_one_task_sampled_several_times_is_no_error(db):
    make_table(
        db, "t", "task, judge, run, label", [("q", j, run, "x") for j in "ab" for run in (1, 2)]
    )
    assert truth(db) == [("q", "x")]


def test_no_worker_column(db):
    make_table(db, "t", "item, label", [(1, "x"), (1, "x"), (1, "y"), (1, "x"), (2, "y"), (2, "y")])
    options = cure(refusal(db))
    assert truth(db, options, columns="label, confidence, votes") == [("x", 0.75, 4), ("y", 1, 2)]
    assert agreement(db, options, "raw") == 0.75
    assert rows(db, "SELECT method, notes FROM crowd_summary('t', ?)", options) == [
        ("majority", None)
    ]


@pytest.mark.parametrize(
    "join",
    [
        *(mark.join for mark in ("\n", "\r\n", "#", ";", "; ", "|", ", ", "+", "/", " & ", " ")),
        lambda ticks: str(list(ticks)),
        lambda ticks: str(tuple(ticks)),
        lambda ticks: "{" + ",".join(ticks) + "}",
        lambda ticks: json.dumps({"choices": list(ticks)}),
        lambda ticks: str(list(ticks)).replace("'", '"'),
    ],
)
def test_several_ticks_in_one_cell(db, join):
    sheet = [(join("xy"), join("yx")), (join("x"), join("x")), (join("y"), join("y"))]
    make_table(db, "sheet", "id, a, b", numbered(sheet))
    make_labels(
        db, [(i, *vote) for i, *row in numbered(sheet) for vote in zip("ab", row, strict=True)], "t"
    )
    for source, options in ("t", ""), ("sheet", "layout=wide"):
        advice = named(db, "several_ticks", options, source)
        db.execute(advice[advice.index("CREATE") :])
        query = "SELECT item, group_key FROM crowd_truth('tag_votes', 'by=tag') WHERE label"
        assert sorted(rows(db, query)) == [(1, "x"), (1, "y"), (2, "x"), (3, "y")]
        db.execute("DROP VIEW tag_votes")


@pytest.mark.parametrize(
    "classes",
    [
        ["Yes, definitely", "Yes", "No, never", "No"],
        ["[0, 10)", "[10, 20)", "[20, 30]"],
        ["Sci/Tech", "World", "Q&A"],
        ["animal|cat", "animal|dog", "plant|oak"],
        ["good", "very good", "not good", "bad"],
        [0, 0.5, 1],
        list(range(11)),
        list(range(100, 140)),
    ],
)
def test_ordinary_class_names(db, classes):
    make_table(db, "t", "id, ann, ben, cy", numbered(raters(4, 200, 3, classes)))
    assert doubts(db, "layout=wide") == {}


@pytest.mark.parametrize(
    "spell", [float, str, lambda x: str(x).replace(".", ","), lambda x: int(20 * x)]
)
def test_numbers_as_classes(db, spell):
    sheet = [(4.5, 4.0, 3.5), (1.2, 2, 1.5)]
    make_labels(
        db, [(i, w, spell(x)) for i, *row in numbered(sheet) for w, x in enumerate(row)], "t"
    )
    advice = named(db, "numbers_as_classes")
    (_, first), (_, second) = rows(db, advice[advice.index("WITH") :])
    assert first / second == pytest.approx(12 / 4.7)


def test_free_text_as_classes(db):
    make_labels(db, [(n // 3, n % 3, f"remark {n}") for n in range(6000)], "t")
    assert "6000 different labels" in named(db, "free_text", "majority")


@pytest.mark.parametrize("place", [0, 7, 100])
@pytest.mark.parametrize(
    "total",
    [
        ("Total", "", 57),
        ("Grand total:", "", ""),
        ("Insgesamt", None, "57"),
        ("n = 57", "", 57),
        ("SUM", "a", 9),
    ],
)
@pytest.mark.parametrize("classes", ["xy", [1, 2, 3, 4, 5]])
def test_a_total_row(db, place, total, classes):
    sheet = numbered(raters(5, 19, 3, classes))
    votes = [(i, *vote) for i, *row in sheet for vote in zip("abc", row, strict=True)]
    make_labels(db, votes)
    make_labels(db, [*votes[:place], total, *votes[place:]], "t")
    options = cure(named(db, "total_row"))
    assert truth(db, options, columns="*") == truth(db, source="labels", columns="*")
    assert doubts(db, options) == {}


@pytest.mark.parametrize("total", [("Answered", 12, 12, 11), ("Mean", 0.5, 0.4, 0.5)])
@pytest.mark.parametrize("classes", ["xy", [0, 1]])
def test_a_total_row_under_a_sheet_of_words(db, total, classes):
    sheet = [
        (word, *row) for word, row in zip("abcdefghijkl", raters(6, 12, 3, classes), strict=True)
    ]
    make_table(db, "t", "id, ann, ben, cy", [*sheet, total, ("total", *sheet[0][1:])])
    assert cure(named(db, "total_row", "layout=wide")) == f'skip_items=["{total[0]}"]'


def test_bytes_that_are_no_utf8(db):
    def load(*encodings):
        make_table(
            db,
            "raw",
            "item, worker, label",
            [
                (item, worker.encode(encoding), "négatif".encode(encoding))
                for item, encoding in enumerate(encodings)
                for worker in ("José", "Zoë", "René")
            ],
        )
        db.execute("DROP TABLE IF EXISTS t")
        db.execute(
            "CREATE TABLE t AS SELECT item, worker || '' AS worker, label || '' AS label FROM raw"
        )

    load("cp1252", "cp1252")
    assert "UTF-8" in value(db, "SELECT notes FROM crowd_summary('t')")
    assert list(doubts(db)) == ["not_utf8"] and truth(db, columns="votes") == [(3,), (3,)]
    load("cp1252", "utf-8")
    assert "mixed with another encoding" in refusal(db)
    with pytest.raises(sqlite3.Error, match="mixed with another encoding"):
        value(db, "SELECT crowd_agreement(item, worker, label) FROM t")
    load("utf-8", "utf-8")
    assert doubts(db) == {}


@pytest.mark.parametrize(
    "content, options, cause",
    [
        ("item;worker;label;at\n1;a;x;1\n1;b;x;2\n", "repeats=latest, time=at", "semicolons"),
        ("item\tworker\tlabel\tq\n1\ta\tx\t1\n1\tb\tx\t1\n", "by=q", "tabs"),
        ("id;a;b\n1;x;x\n", "layout=wide, workers=[a, b]", "semicolons"),
        ("a;b\nx;x\n", "layout=wide, item=rowid", "semicolons"),
        ("id,a,b\r1,x,x\r", "layout=wide", "bare CR"),
        ("item,worker,label,note\r1,a,x,p\r1,b,x,q\r", "", "bare CR"),
        ("sep=;\nitem;worker;label\n1;a;x\n1;b;x\n", "", "sep="),
        ("sep=,\nitem,worker,label\n1,a,x\n1,b,x\n", "label=label", "sep="),
        ("item;worker;label;note, if any\n1;a;x;\n1;b;x;hm, no\n", "", "semicolons"),
        ("March, all\nitem;worker;label\n1;a;x\n1;b;x\n", "", "title row"),
        ("Details,Values,\nid,a,b\n1,x,x\n", "layout=wide", "title row"),
        ("Export,,\nid,a,b\n1,x,x\n", "layout=wide, item=id", "title row"),
    ],
)
def test_an_import_accident_is_named_whatever_the_options(tmp_path, content, options, cause):
    (tmp_path / "l.csv").write_bytes(content.encode())
    query = (
        f"\n.mode list\n.separator |\nSELECT item, label, votes FROM crowd_truth('t', '{options}');"
    )
    refused = run_shell(".import --csv l.csv t" + query, cwd=tmp_path)
    assert refused.returncode != 0 and cause in refused.stderr
    advice = re.search(r"again with (.* TABLE)\.", refused.stderr)[1]
    commands = re.sub(r"(,| and then) \.", "\n.", advice).replace("FILE", "l.csv")
    assert shell(commands.replace("TABLE", "t") + query, cwd=tmp_path) == "1|x|2"


@pytest.mark.parametrize(
    "content, cause",
    [
        ('{"item": 1, "worker": "a", "label": "x"}\n' * 2, "JSON"),
        ('[{"item": 1, "worker": "a", "label": "x"}]', "JSON"),
        ('[\n  {\n    "item": 1\n  }\n]', "JSON"),
        (None, ".xlsx"),
    ],
)
@pytest.mark.parametrize("options", ["", "layout=wide, item=rowid"])
def test_other_formats_are_sent_to_the_command(tmp_path, content, cause, options):
    if content is None:
        with zipfile.ZipFile(tmp_path / "file", "w") as workbook:
            workbook.writestr(zipfile.ZipInfo("[Content_Types].xml"), "<Types/>")
    else:
        (tmp_path / "file").write_text(content)
    script = f".import --csv file t\nSELECT advice FROM crowd_check('t', '{options}');"
    advice = run_shell(script, cwd=tmp_path).stdout
    assert cause in advice and "sqlite-crowd FILE" in advice


@pytest.mark.parametrize(
    "form",
    [
        "%a %b %d %H:%M:%S %Z %Y",
        "%a, %d %b %Y %H:%M:%S %z",
        "%a %b %d %Y %H:%M:%S GMT%z (Pacific Time)",
        "%Y/%m/%d %I:%M:%S %p %Z",
        "%Y%m%dT%H%M%S%z",
        "%m/%d/%Y %H:%M",
        "%m/%d/%y, %I:%M %p",
        "%d/%m/%Y %H:%M:%S",
        "%d.%m.%Y %H:%M",
        "%d-%b-%y %H:%M",
        "%B %d, %Y at %I:%M%p",
    ],
)
def test_times(db, form):
    draw = random.Random(form)
    zones = [
        timezone(timedelta(hours=h), name) for h, name in ((-8, "PST"), (-7, "PDT"), (1, "CET"))
    ]
    zones = zones if "%z" in form.lower() else [UTC]
    votes = []
    for item in range(150):
        earlier = datetime(2023, 6, 1, tzinfo=UTC) + timedelta(minutes=draw.randrange(10**6))
        later = earlier + timedelta(minutes=draw.choice([1, 50, 700, 40000]))
        for label, time in ("gone", earlier), ("new", later):
            text = time.astimezone(draw.choice(zones)).strftime(form)
            votes.append((item, "a", label, re.sub(r"(^|/)0", r"\1", text) if item % 2 else text))
    make_table(db, "t", "item, worker, label, at", votes)
    assert set(truth(db, "repeats=latest, time=at", columns="label, votes")) == {("new", 1)}


def test_only_dates_that_could_go_either_way_are_refused(db):
    votes = [(1, 1, "a", "x", "01/02/2024"), (1, 1, "a", "y", "02/01/2024")]
    make_table(db, "t", "q, item, worker, label, at", votes)
    options = "repeats=latest, time=at"
    assert truth(db, f"{options}, {cure(refusal(db, options))}") == [(1, "x")]
    assert truth(db, f"{options}, date_order=mdy") == [(1, "y")]
    db.execute("INSERT INTO t VALUES (2, 1, 'a', 'z', '3/13/2024 14:30')")
    assert truth(db, f"{options}, by=q") == [(1, "y"), (1, "z")]
    db.execute("INSERT INTO t VALUES (2, 2, 'a', 'z', '13/3/2024 14:30')")
    assert "no sure order" in refusal(db, options)


def test_numbers_stored_as_text_get_a_note(db):
    make_table(
        db,
        "t",
        "item TEXT, worker TEXT, label TEXT",
        [(i, w, i % 2) for i in range(5) for w in "ab"],
    )
    (note,) = records(db, "SELECT * FROM crowd_check('t')")
    assert (note["problem"], note["severity"]) == ("numbers_as_text", "note")
    assert note["advice"] in value(db, "SELECT notes FROM crowd_summary('t')")
    failing, working = re.findall(r"sum\(.*?\)", note["advice"])
    assert rows(db, f"SELECT {failing}, {working} FROM crowd_truth('t')") == [(0, 2)]


def test_a_sheets_doubts_reach_every_group(db):
    make_table(
        db,
        "t",
        "q, id, ann, ben, final",
        [(q, 1, "x", "y", "x") for q in "pq"] + [("p", 2, "y", "x", "y")],
    )
    named(db, "derived_column", "layout=wide, by=q")


@pytest.mark.parametrize("classes", [[0, 1], [1, 2, 3, 4, 5], [0, 1, 2, 3], ["yes", "no"]])
def test_clean_sheets_raise_next_to_no_alarm(db, classes):
    alarms = []
    shapes = [(i, w, a) for i in (4, 6, 10, 30, 100) for w in (2, 3, 5) for a in (0.5, 0.8, 1)]
    for seed, (items, workers, accuracy) in enumerate(shapes * 4):
        names = ["ann", "ben", "cy", "di", "ed"][:workers]
        make_table(
            db,
            "t",
            ", ".join(["id", *names]),
            numbered(raters(seed, items, workers, classes, accuracy)),
        )
        found = doubts(db, "majority, layout=wide")
        assert not found or accuracy < 1
        alarms += [(seed, *found)] * bool(found)
    assert len(alarms) <= 1, alarms


@pytest.mark.parametrize("name", ["anesthesia", "bluebirds", "dog", "face", "music", "rte", "web"])
def test_public_sets_raise_no_alarm(db, name):
    load_public(db, name)
    assert set(doubts(db, source="labels")) <= {"repeated_vote"}


def test_the_example_raises_no_alarm():
    script = ".import --csv sql/example.csv t\nSELECT count(*) FROM crowd_check('t');"
    assert shell(script, cwd=ROOT) == "0"
