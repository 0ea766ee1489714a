"""Small inputs with known answers. Each stands for a fault that users of other tools have met."""

import itertools
import random

import pytest
from harness import make_labels, make_table, records, rows, shell, value

pytestmark = pytest.mark.parametrize("method", ["auto", "majority", "dawid_skene"])


def labels_of(db, options):
    return [label for (label,) in rows(db, "SELECT label FROM crowd_truth('labels', ?)", options)]


def test_any_value_is_a_class(db, method):
    for first, second in ("task", "bug"), (0, 1), (0.5, b"\x00"), ("label", "item"):
        make_labels(db, [(1, "a", first), (1, "b", first), (2, "a", second), (2, "b", second)])
        found = labels_of(db, method)
        assert found == [first, second]
        assert list(map(type, found)) == [type(first), type(second)]


@pytest.mark.parametrize("spell", [int, str])
def test_gold_of_any_type_steers_the_fit(db, method, spell):
    votes = [
        (spell(item), worker, spell((item + 1) % 2 if worker == "a" else item % 2))
        for item in range(1, 7)
        for worker in "abc"
    ]
    make_labels(db, votes)
    make_table(db, "checked", "item, label", [(1, 0), (2, 1), (3, 0), (4, 1)])
    last_two = [1, 0] if method == "majority" else [0, 1]
    assert labels_of(db, f"method={method}, gold=checked") == [*map(spell, [0, 1, 0, 1, *last_two])]
    assert labels_of(db, method)[4:] == [spell(1), spell(0)]


def test_unanimity(db, method):
    make_labels(db, "1: a=0 b=0 c=NULL; 2: a=1 b=1 c=1; 3: a=0 b=0 c=0")
    assert labels_of(db, method) == [0, 1, 0]


def test_tie_in_any_row_order(db, method):
    for votes in itertools.permutations([(1, "a", "x"), (1, "b", "y")]):
        make_labels(db, votes)
        (row,) = records(db, "SELECT * FROM crowd_truth('labels', ?)", method)
        assert (row["label"], row["runner_up"], row["tied"]) == ("x", "y", 1)
        assert row["confidence"] == pytest.approx(0.5)
        assert row["entropy"] == pytest.approx(1)


def test_lone_votes_stand(db, method):
    make_labels(db, "1: a=x; 2: b=y")
    assert rows(db, "SELECT label, tied FROM crowd_truth('labels', ?)", method) == [
        ("x", 0),
        ("y", 0),
    ]
    make_labels(db, "1: a=x; 2: b=y; 3: c=x")
    assert labels_of(db, method) == ["x", "y", "x"]
    for workers in 1, 7, 1000:
        votes = [(item, item % workers, "x" if item % 5 else "y") for item in range(1000)]
        make_labels(db, votes)
        assert labels_of(db, method) == [label for _, _, label in votes]


def test_a_lone_vote_falls_to_the_workers_record(db, method):
    votes = [
        (item, w, item % 2 if w != "liar" else 1 - item % 2)
        for item in range(40)
        for w in ("a", "b", "c", "liar")
    ]
    make_labels(db, [*votes, (99, "liar", 1)])
    assert labels_of(db, method)[-1] == (1 if method == "majority" else 0)


def test_filter_after_an_import(method, tmp_path):
    (tmp_path / "l.csv").write_text("item,worker,label\n1,a,0\n1,b,0\n2,a,1\n2,b,1\n")
    # Text, in every shell but that of SQLite 3.52.
    query = f"""SELECT item, typeof(label) = (SELECT typeof(label) FROM labels)
                FROM crowd_truth('labels', '{method}') WHERE label = 1;"""
    assert shell(f".import --csv l.csv labels\n{query}", cwd=tmp_path) == "2|1"


def test_a_judge_sampled_five_times(db, method):
    make_labels(db, "1: a=x a=x a=x a=x a=y b=x c=y")
    query = "SELECT label, votes, agreeing FROM crowd_truth('labels', ?)"
    assert rows(db, query, method) == [("x", 3, 2)]


def test_no_underflow(db, method):
    for minority_first in True, False:
        order = range(2000) if minority_first else reversed(range(2000))
        make_labels(db, [(1, worker, "y" if at < 800 else "x") for at, worker in enumerate(order)])
        assert labels_of(db, method) == ["x"]


def test_merged_exports(db, method):
    make_labels(db, "1: a=x a=x a=x b=y c=y")
    assert labels_of(db, method) == ["y"]
    assert value(db, "SELECT count FROM crowd_check('labels') WHERE problem = 'repeated_vote'") == 2
    assert labels_of(db, "repeats=all, method=majority") == ["x"]


def test_declared_classes(db, method):
    make_labels(db, "1: a=lo b=lo; 2: a=hi b=hi; 3: a=hi b=oops")
    options = f"method={method}, classes=[lo, mid, hi]"
    assert labels_of(db, options) == ["lo", "hi", "hi"]
    classes = rows(db, "SELECT label, votes, items FROM crowd_classes('labels', ?)", options)
    assert classes == [("lo", 2, 1), ("mid", 0, 0), ("hi", 3, 2)]
    problems = rows(db, "SELECT problem, count, example FROM crowd_check('labels', ?)", options)
    assert problems == [("undeclared_label", 1, "'oops'")]


def test_files_joined_with_cat(method, tmp_path):
    part = "\ufeffitem,worker,label\r\n{0},a,{1}\r\n{0},b,{1}\r\n"
    (tmp_path / "l.csv").write_text(part.format(1, "x") + part.format(2, "y"))
    script = f"""\
.import --csv l.csv labels
SELECT item, label FROM crowd_truth('labels', '{method}');
SELECT problem, count FROM crowd_check('labels');
SELECT skipped FROM crowd_summary('labels');"""
    assert shell(script, cwd=tmp_path).split() == ["1|x", "2|y", "header_row|1", "1"]


def test_one_class_only(db, method):
    make_labels(db, "1: a=x b=x; 2: a=x b=x")
    query = "SELECT label, confidence, tied, runner_up FROM crowd_truth('labels', ?)"
    assert rows(db, query, method) == [("x", 1.0, 0, None)] * 2
    assert value(db, "SELECT problem FROM crowd_check('labels')") == "single_class"


def test_what_nothing_contradicts_stands(db, method):
    draw = random.Random(0)
    for _ in range(300):
        workers = range(draw.randint(1, 8))
        truth = draw.choices("xyz", [draw.random() ** 3 for _ in "xyz"], k=draw.randint(1, 30))
        most = draw.randint(1, min(3, len(workers)))
        panels = [draw.sample(workers, draw.randint(1, most)) for _ in truth]
        make_labels(db, [(i, w, truth[i]) for i, panel in enumerate(panels) for w in panel])
        assert labels_of(db, method) == truth
