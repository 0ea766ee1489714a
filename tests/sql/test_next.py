"""crowd_next, over a source and over a stored model, against the rule written out in Python."""

import json
import math
import sqlite3
from collections import Counter, defaultdict
from statistics import fmean

import pytest
from harness import make_labels, make_table, rows, value
from live import follow
from stored import METHODS, create, simulate, simulate_for

CROWD = "items=60, workers=7, classes=3, votes_per_item=4, spammers=2, seed=3"


@pytest.fixture(params=["source", "model"])
def ask(request, db):
    """Gives the rows of crowd_next, for the options of the fit and its own."""

    def ask(own="", fit="", columns="item, worker"):
        query = f"SELECT {columns} FROM crowd_next(?, ?)"
        if request.param == "source":
            return rows(db, query, "labels", ", ".join(filter(None, [fit, own])))
        db.execute("DROP TABLE IF EXISTS m")
        create(db, fit)
        return rows(db, query, "m", own)

    return ask


def uneven_crowd(db):
    """With one to four votes on an item."""
    simulate(db, CROWD)
    db.execute("DELETE FROM labels WHERE (rowid - 1) % 4 > item % 4")


def gain(chances, matrix):
    classes = range(len(chances))
    joint = [[chances[k] * matrix[k * len(chances) + a] for k in classes] for a in classes]
    after = sum(sum(cell**2 for cell in answer) / sum(answer) for answer in joint if sum(answer))
    return after - sum(chance**2 for chance in chances)


def lists_by_key(db, sql, *parameters):
    lists = defaultdict(list)
    for key, cell in rows(db, sql, *parameters):
        lists[key].append(cell)
    return lists


def expected(db, fit, workers, budget=None, settle=0.9, min_votes=2, max_votes=99, spread=2):
    """Rows of item, worker, sureness and gain, from what the other relations say."""
    chances = lists_by_key(db, "SELECT item, probability FROM crowd_posterior('labels', ?)", fit)
    matrices = lists_by_key(
        db, "SELECT worker, probability FROM worker_confusion('labels', ?)", fit
    )
    voters = lists_by_key(db, "SELECT item, worker FROM labels")
    cast = Counter(worker for names in voters.values() for worker in names)
    typical = [fmean(cells) for cells in zip(*matrices.values(), strict=True)]
    truth = "SELECT item, votes, confidence FROM crowd_truth('labels', ?) WHERE NOT is_gold"
    queue = sorted(
        ((votes * confidence + 1 / len(chances[item])) / (votes + 1), votes, item)
        for item, votes, confidence in rows(db, truth, fit)
        if votes < max_votes and (votes < min_votes or confidence < settle or settle == 1)
        if set(workers) - set(voters[item])
    )[:budget]
    allowed = {item: [w for w in workers if w not in voters[item]] for *_, item in queue}
    shares = {w: sum(1 / len(names) for names in allowed.values() if w in names) for w in workers}
    quotas = {w: max(1, math.ceil(spread * share - 1e-9)) for w, share in shares.items()}
    loads, plan = Counter(), []
    for sureness, _, item in queue:
        use = {w: max(0.999, loads[w] / quotas[w]) for w in allowed[item]}
        gains = {
            w: gain(chances[item], matrices.get(w, typical))
            for w in use
            if use[w] == min(use.values())
        }
        best = min(gains, key=lambda w: (-round(gains[w], 12), loads[w], cast[w], w))
        loads[best] += 1
        plan.append(pytest.approx((item, best, sureness, gains[best]), abs=1e-6))
    return plan


FOUR = "item, worker, sureness, gain"


@pytest.mark.parametrize(
    "own",
    [
        {},
        {"budget": 9},
        {"settle": 1},
        {"settle": 0.6},
        {"min_votes": 4},
        {"settle": 1, "max_votes": 3},
        {"spread": 1},
        {"spread": 100},
    ],
    ids=str,
)
def test_the_rule(db, ask, own):
    uneven_crowd(db)
    found = ask(", ".join(f"{name}={given}" for name, given in own.items()), columns=FOUR)
    assert len(found) > 8 and found == expected(db, "", range(1, 8), **own)


@pytest.mark.parametrize(
    ("own", "workers"),
    [
        ("available=[2, 3, 99]", [2, 3, 99]),
        ("available=staff", [2, 3, 99]),
        ("available=[2]", [2]),
        ("for=2", [2]),
        ("for=99", [99]),
        ("for=3, available=staff", [3]),
    ],
)
def test_the_rule_for_some_workers(db, ask, own, workers):
    uneven_crowd(db)
    make_table(db, "staff", "name, team", [("2", "a"), (3, "a"), (3, "b"), (99, "b"), (None, "")])
    found = ask(own, "gold=checked", FOUR)
    assert len(found) > 8 and found == expected(db, "gold=checked", workers)


@pytest.mark.parametrize("method", METHODS)
def test_every_method(db, method):
    options = simulate_for(db, method, items=30) + ", max_iter=5"
    create(db, options)
    query = "SELECT item, sureness FROM crowd_next(?, ?) ORDER BY item"
    found = rows(db, query, "m", "settle=1")
    assert len(found) >= 24 and found == rows(db, query, "labels", f"{options}, settle=1")


def test_known_answers(db, ask):
    make_labels(db, "1: a=x b=x c=x d=x e=y; 2: a=x b=y")
    assert ask("", "method=majority", "rank, item, sureness") == [
        (1, 2, 0.5),
        (2, 1, pytest.approx((5 * 0.8 + 0.5) / 6)),
    ]
    right_in_80 = [0.8, 0.2, 0.2, 0.8]
    assert gain([0.5, 0.5], right_in_80) == pytest.approx(0.18)
    assert gain([0.9, 0.1], right_in_80) == pytest.approx(0.0303, abs=5e-5)


def test_an_item_that_everyone_has_voted_on_waits_for_a_new_worker(db, ask):
    make_labels(db, "1: a=x b=y; 2: a=x; 3: a=y b=y")
    fit = "method=majority"
    assert ask("", fit) == [(1, None), (2, "b")]
    assert ask("available=[a, b]", fit) == [(2, "b")]
    assert ask("for=c", fit) == [(1, "c"), (2, "c")]
    assert ask("for=a", fit) == ask("budget=0", fit) == ask("for=c, available=[a]", fit) == []


def test_allowed_pairs(db, ask):
    make_labels(db, "1: a=x; 2: a=y; 3: b=x")
    make_table(db, "pairs", "item, worker", [(1, "a"), ("2", "c"), (3, "a"), (3, "b"), (9, "a")])
    assert ask("available=pairs", "method=majority") == [(2, "c"), (3, "a")]
    assert ask("available=pairs, for=a", "method=majority") == [(3, "a")]


def test_items_without_votes_come_first(db, ask):
    make_labels(db, "1: a=x b=x; 2: a=y; 5: a=NULL")
    make_table(db, "tasks", "id, body", [(key, "") for key in ("1", 4, 3, 3, 6, 7, None)])
    make_table(db, "checked", "item, label", [(6, "x"), (1, "x")])
    fit = "method=majority, gold=checked, skip_items=[7]"
    assert ask("items=tasks, for=b", fit, "item, sureness") == [
        (3, 0.5),
        (4, 0.5),
        (5, 0.5),
        (2, 0.75),
    ]
    assert ask("items=tasks, budget=1", fit, "item") == [(3,)]


def test_before_the_first_vote(db, ask):
    make_labels(db, [])
    make_table(db, "tasks", "item", [(key,) for key in "abcd"])
    assert ask() == []
    assert ask("items=tasks, budget=1") == [("a", None)]
    assert ask("items=tasks, available=[ann, bo]") == list(
        zip("abcd", ["ann", "bo"] * 2, strict=True)
    )


def test_groups(db, ask):
    make_table(db, "labels", "item, worker, label, part", [(1, "a", "x", "p"), (1, "b", "y", "q")])
    make_table(db, "tasks", "item, part", [(2, "p"), (3, "p"), (2, "new")])
    assert ask("items=tasks, budget=2, for=a", "by=part", "group_key, rank, item") == [
        ("new", 1, 2),
        ("p", 1, 2),
        ("p", 2, 3),
        ("q", 1, 1),
    ]


def test_the_load_is_spread_and_good_workers_are_preferred(db, ask):
    simulate(db, "items=600, workers=20, classes=2, votes_per_item=5, spammers=5, seed=1")
    right = "SELECT worker FROM labels l JOIN truth t USING (item) GROUP BY 1 ORDER BY "
    worst = {worker for (worker,) in rows(db, right + "avg(l.label = t.label) LIMIT 5")}
    loads = Counter(worker for _, worker in ask("settle=1"))
    assert max(loads.values()) <= 2.2 * 600 / 20 and not worst & set(loads)
    assert max(Counter(worker for _, worker in ask("settle=1, spread=100")).values()) > 200


def test_many_classes(db):
    """Each worker then has one rate of right answers."""
    simulate(db, "items=150, workers=8, classes=40, votes_per_item=3, seed=1")
    create(db)
    ((votes, right),) = rows(
        db,
        """SELECT count(*), sum(probability) FROM labels
           JOIN crowd_posterior('labels') USING (item, label) WHERE worker = 1""",
    )
    size, rate = value(db, "SELECT classes FROM crowd_summary('m')"), (right + 1) / (votes + 2)
    matrix = [rate if k == a else (1 - rate) / (size - 1) for k in range(size) for a in range(size)]
    chances = lists_by_key(db, "SELECT item, probability FROM crowd_posterior('labels')")
    for source in "labels", "m":
        found = rows(db, "SELECT item, gain FROM crowd_next(?, 'for=1, budget=5')", source)
        assert size > 32 and len(found) == 5
        assert found == [(i, pytest.approx(gain(chances[i], matrix), abs=1e-4)) for i, _ in found]


def test_a_model_needs_no_source_and_follows_item_updates(db):
    uneven_crowd(db)
    create(db)
    follow(db)
    queue = "SELECT item FROM crowd_next('m', ?)"
    for worker in 'O\'Neil, "Jo"', 1:
        options = json.dumps({"for": worker, "budget": 1})
        done = []
        while found := rows(db, queue, options):
            assert found[0] not in done
            done += found
            vote = "INSERT INTO labels SELECT item, ?, label FROM truth WHERE item = ?"
            db.execute(vote, [worker, *found[0]])
        assert len(done) > 3
    still_open = rows(db, "SELECT item FROM m WHERE votes < 2 OR confidence < 0.9 ORDER BY 1")
    db.execute("DROP TABLE labels")
    assert sorted(rows(db, queue, "")) == still_open != []


def test_names_in_another_case(db, ask):
    make_labels(db, "1: Ann=x; 2: bo=y")
    assert ask("for=ANN", "worker_case=fold") == [(2, "Ann")]
    assert len(ask("for=ANN", "worker_case=keep")) == 2
    with pytest.raises(sqlite3.OperationalError, match="differs only in letter case"):
        ask("for=ANN")


def test_a_skipped_worker_is_not_asked(db, ask):
    make_labels(db, "1: a=x; 2: b=y; 3: c=y")
    assert ask("available=[a, c]", "skip_workers=[c]") == [(2, "a")]


@pytest.mark.parametrize("source", ["labels", "m"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("budget=-1", "budget"),
        ("settle=2", "settle"),
        ("spread=0.5", "spread"),
        ("min_votes=0", "min_votes"),
        ("for=' '", "blank"),
        ("available=ann", r"workers in brackets.*no such table"),
        ("available=odd", "cannot find the worker column"),
        ("items=odd", "cannot find the item column"),
        ("items=nothing", "no such table"),
        ("buget=1", "budget"),
    ],
)
def test_wrong_options(db, source, options, message):
    make_labels(db, "1: a=x")
    make_table(db, "odd", "p, q", [])
    create(db)
    with pytest.raises(sqlite3.OperationalError, match=message):
        rows(db, "SELECT * FROM crowd_next(?, ?)", source, options)
