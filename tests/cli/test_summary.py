"""What the terminal shows."""

import re
from pathlib import Path

from command import run_command
from harness import ROOT, make_table, rows, value
from saved_table import HEADER, ROWS, VOTES, refusal, save, save_as, save_database, save_workbook


def section(text, heading):
    (found,) = (part for part in text.split("\n\n") if part.startswith(heading))
    return [line.split() for line in found.splitlines()[1:]]


def test_the_figures_are_those_of_sql_in_a_fixed_order(db):
    votes = rows(db, "SELECT item, worker, label FROM crowd_simulate('spammers=1, seed=3')")
    votes.append((1, 2, None))
    make_table(db, "labels", "item, worker, label", votes)
    out = run_command(save_as("votes.csv", [HEADER, *votes])).out
    starts = ["Warning:", "votes.csv:", "Agreement", "Classes", "Weakest", "Most"]
    assert [part.split()[0] for part in out.split("\n\n")] == starts
    assert "500 votes, 100 items, 10 workers" in out
    alpha = value(db, "SELECT value FROM crowd_agreement('labels', 'metric=alpha')")
    assert section(out, "Agreement")[0][2] == f"{alpha:.2f}"
    classes = rows(db, "SELECT label, items, votes FROM crowd_classes('labels') ORDER BY 2 DESC")
    assert section(out, "Classes")[1:] == [list(map(str, row)) for row in classes]
    spammer = value(db, "SELECT worker FROM crowd_workers('labels') WHERE flag = 'random'")
    assert section(out, "Weakest")[1][0] == str(spammer)
    queue = rows(db, "SELECT CAST(item AS TEXT) FROM crowd_review('labels') LIMIT 5")
    assert [(line[0],) for line in section(out, "Most")[1:]] == queue


def test_many_groups_stay_short():
    grouped = [[*vote, group] for group in range(200) for vote in [*VOTES, [1, "x", None]]]
    out = run_command(save_as("votes.csv", [[*HEADER, "batch"], *grouped]), "by=batch").out
    assert "200 groups by batch" in out and "185 more groups" in out
    assert out.count("missing_label") == 1 and len(out.splitlines()) < 45


def test_names_and_text_from_a_file_a_sheet_or_a_table():
    people = [["id", "first_name", "last_name", "email"], ["ann", "Ann", "Lee", "a@example.com"]]
    people.append(["José", None, None, "j@example.com"])
    tasks = [["item", "text"], [2, "Not so good"]]
    files = ["names=" + save_as("people.xlsx", people), "items=" + save_as("tasks.json", tasks)]
    parts = ["names=people", "items=tasks"]
    for arguments in (
        [save_as("votes.csv"), *files],
        [save_workbook("all.xlsx", votes=ROWS, people=people, tasks=tasks), *parts],
        [save_database("all.db", votes=ROWS, people=people, tasks=tasks), *parts],
    ):
        out = run_command(*arguments, "--report", "r.html").out
        page = Path("r.html").read_text(encoding="utf-8")
        for caption in ("Ann Lee", "j@example.com", "Not so good"):
            assert caption in out and caption in page


def test_a_text_column_is_shown_if_it_is_about_the_item():
    about_items = [[*HEADER, "Text"], *([*vote, f"words of {vote[0]}"] for vote in VOTES)]
    out = run_command(save_as("votes.csv", about_items), "--report", "r.html").out
    assert "words of 007" in out and "words of 007" in Path("r.html").read_text(encoding="utf-8")
    assert "words" not in run_command("votes.csv", "items=").out
    about_votes = [[*HEADER, "text"], *([*vote, f"words of {vote[1]}"] for vote in VOTES)]
    assert "words" not in run_command(save_as("votes.csv", about_votes)).out


def test_users_text_cannot_drive_the_terminal():
    odd = "\x1b[2J\x07\x9b\u202e[b]"
    votes = [
        [f"{item}\r{odd}", worker + odd, f"{label}{odd}", odd] for item, worker, label in VOTES
    ]
    save_as("votes.json", [[*HEADER, odd], *votes, [1, None, "x", odd]])
    shown = run_command("votes.json", f"by={odd}").out + refusal("votes.json", "label=none")
    assert r"\x1b[2J\x07\x9b\u202e[b]" in shown
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", shown)


def test_wide_characters_line_up():
    out = run_command(save("v.csv", "item,worker,label\n1,a,猫猫猫\n2,a,dog\n")).out
    assert "  dog         1      1\n  猫猫猫      1      1\n" in out


def test_the_readme_shows_real_output(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = Path("README.md").read_text(encoding="utf-8")
    ((arguments, shown),) = re.findall(r"^\$ sqlite-crowd (.*?)\n(.*?)```", page, re.M | re.S)
    assert run_command(*arguments.split()).out == shown
