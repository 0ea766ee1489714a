"""crowd_tags, and what the other relations say of tags."""

import json
import random
import re
import sqlite3
from collections import Counter, defaultdict
from itertools import combinations, combinations_with_replacement
from statistics import fmean

import pytest
from harness import ROOT, make_table, records, rows, shell, value
from kinds import methods_of
from tag_crowds import PUBLIC_SETS, STYLES, draw_crowd, load_tags, method_scores, trial

COLUMNS = "item, worker, label"


def one_item(db, cells):
    make_table(db, "labels", COLUMNS, [(1, f"w{at}", cell) for at, cell in enumerate(cells)])


def everything(db, options="seed=0", source="labels"):
    return rows(db, "SELECT * FROM crowd_tags(?, ?)", source, options)


def present(db, options="seed=0"):
    return {(item, tag) for item, tag, is_present, *_ in everything(db, options) if is_present}


def ticks(db, options="seed=0"):
    return dict(rows(db, "SELECT label, ticks FROM crowd_tags('labels', ?)", options))


def about(db, relation, options="seed=0"):
    return records(db, f"SELECT * FROM {relation}('labels', ?)", f"kind=tags, {options}")


def advice(db, options="seed=0"):
    return {row["problem"]: row["advice"] for row in about(db, "crowd_check", options)}


def as_sets(content):
    sets = defaultdict(set)
    for *key, tag in content:
        sets[tuple(key)] |= {tag} - {None}
    return sets


@pytest.mark.parametrize("workers", [1, 2, 3, 4])
def test_on_one_item_the_majority_decides(db, workers):
    """Every way to tick three tags. A tie may go either way."""
    answers = [own for size in range(4) for own in combinations("abc", size)]
    for given in combinations_with_replacement(answers, workers):
        one_item(db, map(json.dumps, given))
        counts = Counter(tag for own in given for tag in own)
        found = everything(db)
        assert {row[1]: row[4:6] for row in found} == {
            tag: (workers, counts[tag]) for tag in counts
        }
        for _, tag, is_present, probability, *_ in found:
            assert is_present == (probability > 0.5)
            assert 2 * counts[tag] == workers or is_present == (2 * counts[tag] > workers)


@pytest.mark.parametrize("nothing", [None, "", " ", "[]", "[null]", "{}"])
def test_marking_nothing_is_a_vote(db, nothing):
    one_item(db, ["cat", nothing, nothing])
    assert rows(db, "SELECT label, present, votes, ticks FROM crowd_tags('labels')") == [
        ("cat", 0, 3, 1)
    ]
    assert not advice(db)
    db.execute("DELETE FROM labels WHERE worker <> 'w0'")
    assert present(db) == {(1, "cat")} and "add a row with only" in advice(db)["no_empty_rows"]


def test_a_word_for_nothing_gets_a_cure(db):
    one_item(db, ["none", "none", "cat"])
    cure = advice(db)["missing_lookalike"].split("pass ")[1]
    assert [row[1:3] + row[4:6] for row in everything(db, cure)] == [("cat", 0, 3, 1)]


def test_lists_in_a_cell_equal_a_row_per_tick(db):
    content, _ = draw_crowd(1, "varied", items=40)
    names = ["cat", "hot dog", "猫", "🐶", "قطة", "แมว", *(f"t{at}" for at in range(20))]
    content = [(item, worker, None if tag is None else names[tag]) for item, worker, tag in content]
    make_table(db, "labels", COLUMNS, content * 2)
    expected = everything(db)
    for write, options in (
        (json.dumps, "seed=0"),
        (lambda own: json.dumps(own, ensure_ascii=False, indent=1), "separator=;"),
        (repr, "seed=0"),
        (
            lambda own: (
                "{"
                + ",".join(f'"{tag}"' if " " in tag else tag for tag in own[::-1] + own[:1])
                + "}"
                if "hot dog" not in own
                else json.dumps(own)
            ),
            "separator=','",
        ),
        (", ".join, "separator=','"),
        (lambda own: "".join(f'"{tag}"|' for tag in own), "separator=|"),
        ("、".join, "separator=、"),
    ):
        cells = [(*key, write(sorted(own))) for key, own in as_sets(content).items()]
        make_table(db, "labels", COLUMNS, cells)
        assert everything(db, options) == expected


def test_numbers_and_paths_in_a_list(db):
    one_item(db, ["[1, 2]", 1, '["1"]'])
    assert ticks(db) == {1: 3, 2: 1}
    one_item(db, ['[["Animal", "Cat"], ["Plant"]]', "Animal > Cat", r'["a \"b\"", "[c]"]'])
    assert ticks(db) == {"Animal > Cat": 2, "Plant": 1, 'a "b"': 1, "[c]": 1}


@pytest.mark.parametrize(
    "cell", ["a,b", "a, b", "a;b", "a | b", "a\nb", "a，b", "a、b", "a، b", "[a, b]", "{a,b}"]
)
def test_an_unsplit_list_gets_a_cure(db, cell):
    one_item(db, [cell, cell, "a"])
    assert ticks(db, advice(db)["list_in_cell"].split("pass ")[1]) == {"a": 3, "b": 2}


def test_names_with_marks_are_no_lists(db):
    one_item(db, ["Food, drink", "C#", "[other]", "{name}", None])
    assert len(ticks(db)) == 4 and not advice(db)


@pytest.mark.parametrize("cell", ['["a", "b"', '["a" "b"]', '{"choices": ["a"]}', '[{"a": 1}]'])
def test_a_broken_list_is_refused(db, cell):
    one_item(db, [cell, "a"])
    with pytest.raises(sqlite3.Error, match="is no JSON array of tags; mend it"):
        everything(db)
    assert "bad_list" in advice(db)


def test_other_bad_input_names_its_cure(db):
    one_item(db, ['["Cat", "dog"]', "cat", "cat"])
    with pytest.raises(
        sqlite3.Error, match="'Cat' and 'cat' differ only in letter case; pass case=fold"
    ):
        everything(db)
    assert ticks(db, "case=fold") == {"cat": 3, "dog": 1}
    assert ticks(db, "case=keep") == {"Cat": 1, "cat": 2, "dog": 1}
    with pytest.raises(sqlite3.Error, match="in quotes such as ','"):
        everything(db, "separator=,")
    declared = "case=fold, classes=[fox, cat]"
    assert list(ticks(db, declared).items()) == [("fox", 0), ("cat", 3)]
    assert "'dog' is not in classes" in advice(db, declared)["undeclared_label"]
    one_item(db, ["cat", "dog"])
    assert "give a worker column" in advice(db, "worker=none")["anonymous_ticks"]
    make_table(db, "gold", "item, label", [(1, "kitten")])
    assert "'kitten'" in advice(db, "gold=gold")["gold_only_class"]


def test_an_imported_file(tmp_path):
    (tmp_path / "t.csv").write_text(
        'task,annotator,tags\n1,ann,"news, sport"\n1,bo,sport\n1,cy,"sport,news,"\n'
        "2,ann,\n2,bo,news\n2,cy,\n"
    )
    script = """.import --csv t.csv t
        SELECT item, label, present, ticks FROM crowd_tags('t', 'separator=","');"""
    expected = ["1|news|1|2", "1|sport|1|3", "2|news|0|1", "2|sport|0|0"]
    assert shell(script, cwd=tmp_path).split() == expected


def test_many_tags_are_listed_only_where_ticked(db):
    content = [(item, worker, item) for item in range(51) for worker in "ab"]
    make_table(db, "labels", COLUMNS, content)
    assert len(everything(db)) == 51 and len(everything(db, "pairs=all")) == 51 * 51
    assert [row for row in everything(db, "pairs=all") if row[5]] == everything(db)
    db.execute("DELETE FROM labels WHERE item = 0")
    assert len(everything(db)) == 50 * 50 and len(everything(db, "pairs=ticked")) == 50


def test_too_many_rows_are_refused(db):
    make_table(db, "labels", COLUMNS, [(item, "a", item) for item in range(47_000)])
    with pytest.raises(sqlite3.Error, match="too many rows to list; pass pairs=ticked"):
        everything(db, "majority, pairs=all")


def test_lists_count_against_the_memory_limit(db):
    one_item(db, [json.dumps(list(range(1000)))] * 100)
    with pytest.raises(sqlite3.Error, match="the ticks.*max_memory"):
        everything(db, "max_memory=1MB")


@pytest.mark.parametrize(
    "method", ["majority", "per_tag", "dawid_skene", "one_coin", "mace", "bwa"]
)
def test_the_classes_methods_answer_as_on_the_multi_label_recipe(db, method):
    make_table(db, "tags", COLUMNS, draw_crowd(2, "varied", items=40)[0])
    db.executescript((ROOT / "sql/recipes/multi_label.sql").read_text())
    expected = rows(
        db,
        "SELECT item, group_key, probability FROM crowd_posterior('tag_votes', ?) "
        "WHERE label = 'yes'",
        f"{method.replace('per_tag', 'auto')}, by=problem",
    )
    expected = {(item, tag): probability for item, tag, probability in expected}
    found = {row[:2]: row[3] for row in everything(db, f"{method}, pairs=ticked", "tags")}
    assert found == pytest.approx({key: expected[key] for key in found}, abs=1e-5) and found


@pytest.mark.parametrize("style", STYLES)
def test_unanimous_workers_get_their_tags_back(db, style):
    content, truth = draw_crowd(3, style, items=60)
    agreed = [(100 + item, worker, tag) for item, tag in truth for worker in range(1 + item % 3)]
    expected = {(100 + item, tag) for item, tag in truth if tag is not None}
    make_table(db, "labels", COLUMNS, agreed + content)
    assert {pair for pair in present(db) if pair[0] >= 100} == expected
    make_table(db, "labels", COLUMNS, agreed)
    for method in methods_of(db, "tags"):
        assert present(db, method) == expected, method


@pytest.mark.release_build
@pytest.mark.parametrize("style", STYLES)
def test_the_default_is_never_clearly_behind_and_better_on_average(db, style):
    gains = [
        one["auto"] - one["majority"] for one in (trial(db, seed, style) for seed in range(25))
    ]
    assert min(gains) > -3 and fmean(gains) > 0.5


@pytest.mark.release_build
@pytest.mark.parametrize("name", PUBLIC_SETS)
def test_public_sets(db, name):
    load_tags(db, name)
    scores = method_scores(db)
    assert scores["auto"] >= scores["majority"]


@pytest.mark.release_build
def test_the_probabilities_are_roughly_calibrated(db):
    errors = []
    for style in STYLES:
        content, truth = draw_crowd(4, style, items=500)
        make_table(db, "labels", COLUMNS, content)
        bins, true = defaultdict(list), set(truth)
        for item, tag, _, probability, *_ in everything(db, "pairs=ticked"):
            bins[int(5 * probability)].append(probability - ((item, tag) in true))
        errors.append(sum(abs(sum(gaps)) for gaps in bins.values()) / sum(map(len, bins.values())))
    assert fmean(errors) < 0.1


def test_workers_are_measured_and_flagged(db):
    draw = random.Random(5)
    truth = {item: set(draw.sample(range(8), 2)) for item in range(300)}
    rates = {"a": (0.95, 0.01), "b": (0.9, 0.02), "c": (0.9, 0.02), "misses": (0.5, 0.01)}
    rates |= {"invents": (0.95, 0.3), "guesses": (0.25, 0.25), "opposes": (0.02, 0.9)}
    content = [(0, "new", 1), *((item, "same", 0) for item in truth)]
    for name, (recall, stray) in rates.items():
        for item, true in truth.items():
            own = [tag for tag in range(8) if draw.random() < (recall if tag in true else stray)]
            content += [(item, name, tag) for tag in own or [None]]
    make_table(db, "labels", COLUMNS, content)
    measures = {(row["worker"], row["measure"]): row for row in about(db, "crowd_measures")}
    for name in rates:
        right = [
            tag in truth[item] for item, who, tag in content if who == name and tag is not None
        ]
        for measure, real in ("precision", fmean(right)), ("recall", sum(right) / 600):
            found = measures[name, measure]
            assert found["low"] < real < found["high"] < real + 0.07
    flags = {
        row["worker"]: row["flag"] for row in about(db, "crowd_workers") if row["flag"] != "ok"
    }
    assert flags == {"new": "new", "same": "constant", "guesses": "random", "opposes": "inverted"}


def test_gold_is_returned_and_tells_which_of_two_workers_is_right(db):
    _, truth = draw_crowd(6, "alike", items=120)
    make_table(db, "gold", "item, label", [row for row in truth if row[0] < 60] + [(0, "unticked")])
    expected = {row for row in truth if row[1] is not None} | {(0, "unticked")}
    for good, poor in "ab", "ba":
        content = [(item, good, tag) for item, tag in truth]
        make_table(db, "labels", COLUMNS, content + [(item, poor, item % 4) for item in range(120)])
        assert present(db, "gold=gold") == expected


def test_evaluate_against_counts(db):
    content, truth = draw_crowd(7, "inventing", items=80)
    make_table(db, "labels", COLUMNS, content)
    make_table(db, "truth", "item, label", truth)
    true = {row for row in truth if row[1] is not None}

    def f1(one, other):
        return 2 * len(one & other) / (len(one) + len(other))

    for row in about(db, "crowd_evaluate", "gold=truth"):
        found = present(db, row["method"])
        assert row["accuracy"] == pytest.approx(1 - len({item for item, _ in found ^ true}) / 80)
        by_tag = [
            f1(*({pair for pair in pairs if pair[1] == tag} for pairs in (found, true)))
            for tag in {tag for _, tag in found | true}
        ]
        assert row["macro_f1"] == pytest.approx(fmean(by_tag))
        assert f"f1 {f1(found, true):.3f}" in row["notes"]


def test_masi_agreement_by_hand(db):
    """The pairs are equal, nested, overlapping and disjoint."""
    pairs = [("a;b", "b;a"), ("a", "a;b"), ("a;b", "b;c"), ("a", "")]
    make_table(
        db,
        "labels",
        COLUMNS,
        [(item, at, own[at]) for item, own in enumerate(pairs) for at in (0, 1)],
    )
    (raw,) = about(db, "crowd_agreement", "separator=;, metric=raw")
    assert raw["value"] == pytest.approx(fmean([1, 1 / 2 * 2 / 3, 1 / 3 * 1 / 3, 0]))


def test_a_stored_model_follows_its_source(db):
    one_item(db, ["a;b", "a"])
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=labels, kind=tags, separator=';')")
    db.execute("INSERT INTO labels VALUES (1, 'w2', 'b'), (2, 'w2', NULL)")
    db.execute("INSERT INTO m(command) VALUES ('update')")
    assert rows(db, "SELECT item, label FROM m WHERE present") == [(1, "a"), (1, "b")]
    assert rows(db, "SELECT * FROM m") == everything(db, "separator=;")


def test_the_report_says_who_ticked_what(db):
    one_item(db, ['["cat", "dog"]', "cat", "cat"])
    report = value(db, "SELECT crowd_report('labels', 'kind=tags')").split("Most disputed")[-1]
    lines = [re.sub("<.*?>", " ", line).split() for line in re.findall("<dt>(.*?)</dd>", report)]
    assert [" ".join(line[:2] + line[3:]) for line in lines] == [
        "present cat ticked by 3 of 3: w0 , w1 , w2",
        "absent dog ticked by 1 of 3: w0",
    ]


@pytest.mark.parametrize(("name", "mark"), [("comma", ","), ("newline", "\n"), ("and", " and ")])
def test_a_separator_may_be_named(db, name, mark):
    one_item(db, [f"band{mark}command", "band"])
    assert ticks(db, f"separator={name}") == {"band": 2, "command": 1}


def test_of_two_workers_the_idle_one_is_flagged(db):
    votes = [(item, "keen", "abc"[item % 3]) for item in range(40)]
    make_table(db, "labels", COLUMNS, votes + [(item, "idle", None) for item in range(40)])
    flags = {row["worker"]: row["flag"] for row in about(db, "crowd_workers")}
    assert flags == {"idle": "constant", "keen": "new"}
