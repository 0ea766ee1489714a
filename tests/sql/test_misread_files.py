"""Files that were imported wrongly, their encodings and their times."""

import random
import re
import sqlite3
import zipfile
from datetime import UTC, datetime, timedelta, timezone

import pytest
from harness import (
    make_table,
    run_shell,
    shell,
    value,
)
from misread import cure, doubts, refusal, truth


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
