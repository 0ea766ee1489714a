"""crowd_text, and what the other relations say of transcripts."""

import random
import re
import sqlite3
from statistics import fmean

import pytest
from harness import make_table, records, rows, shell, value
from kinds import methods_of
from text_crowds import (
    PUBLIC_TARGETS,
    STYLES,
    TRANSCRIBERS,
    draw_crowd,
    edit_distance,
    load_texts,
    trial,
    word_error,
)

COLUMNS = "item, worker, text"


def one_item(db, answers):
    make_table(db, "labels", COLUMNS, [(1, f"w{at}", text) for at, text in enumerate(answers)])


def texts(db, options="seed=0"):
    return dict(rows(db, "SELECT item, text FROM crowd_text('labels', ?)", options))


def about(db, relation, options="seed=0"):
    return records(db, f"SELECT * FROM {relation}('labels', ?)", f"kind=text, {options}")


def problems(db, options="seed=0"):
    return {row["problem"]: row for row in about(db, "crowd_check", options)}


VOTES = [
    (["the cat sat down", "a cat sat up", "the bat sat up"], "the cat sat up"),
    (["go home", "go home", "go on home"], "go home"),
    (["go home", "go on home", "go on home"], "go on home"),
    (["no", "no no no", "no no"], "no no"),
    (["recieve", "receive", "receve"], "receive"),
    (["the quick brown fox jumps", "the quick"], "the quick brown fox jumps"),
    (
        [
            "the quick brown fox jumps over a lazy dog",
            "the quick brown fox",
            "jumps over a lazy dog",
        ],
        "the quick brown fox jumps over a lazy dog",
    ),
]
SPELLINGS = [
    (["The cat sat down.", "A cat sat up.", "THE BAT SAT UP"], "The cat sat up."),
    (["HELLO WORLD", "Hello world"], "Hello world"),
    (["Hello, world!", "hello world", "Hello, world!"], "Hello, world!"),
    (["aB3d", "ab3d", "aB3d"], "aB3d"),
    (["And the cat sat down", "The cat sat up", "And the bat sat up"], "And the cat sat up"),
    (["Um, the cat sat down", "The cat sad up", "The bat sat up"], "The cat sat up"),
    (["the [inaudible] sat up", "the cat sat down", "a cat sat up"], "the cat sat up"),
    (['I say "go home" now', 'I said "go home" too', 'We say "go on" too'], 'I say "go home" too'),
    (["line one\nline 2", "line one\nlime two", "line won\nline two"], "line one\nline two"),
    (["I don't know", "I don’t know", "I do know"], "I don't know"),
    (["C++ and C", "C++ an C#", "C+ and C#"], "C++ and C#"),
    (["hello ", "hello", " hello"], "hello"),
    ([":)", ":(", ":("], ":("),
]
SCRIPTS = [
    (["今天天气很好。", "今天天汽很好啊。", "明天天气很好啊。"], "今天天气很好啊。"),
    (["我喜欢吃苹果", "我喜欢吃平果", "我 喜欢 吃 苹果"], "我喜欢吃苹果"),
    (
        ["私は東京に行きます。", "私は京都に行きました。", "僕は東京に行きました。"],
        "私は東京に行きました。",
    ),
    (["วันนี้อากาศดีนา", "วันนี้อากาสดีนะ", "วันนีอากาศดีนะ"], "วันนี้อากาศดีนะ"),
    (
        ["ذهب الولد إلى البيت", "ذهبت الولد إلى المدرسة", "ذهب الرجل إلى المدرسة"],
        "ذهب الولد إلى المدرسة",
    ),
    (["오늘 날씨가 좋다", "오늘 날시가 좋아요", "내일 날씨가 좋아요"], "오늘 날씨가 좋아요"),
    (["नमस्ते दुनिया आज", "नमस्ते दुनियां कल", "नमस्कार दुनिया कल"], "नमस्ते दुनिया कल"),
    (["Я иду домой", "Мы иду в школу", "Я еду в школу"], "Я иду в школу"),
    (["👍🏽 great job 🎉", "👍🏽 good job 👨‍👩‍👧", "👍 great job 👨‍👩‍👧"], "👍🏽 great job 👨‍👩‍👧"),
    (["🇫🇷🇩🇪🇮🇹", "🇫🇷🇩🇰🇪🇸", "🇫🇮🇩🇪🇪🇸"], "🇫🇷🇩🇪🇪🇸"),
]
NUMBERS = [
    ([42, 42, 41], 42),
    (["007", "7", "007"], "007"),
    (["-5", "5", "-5"], "-5"),
    (["pay 1,250.50 now", "pay 1,250.60 today", "say 1,250.50 today"], "pay 1,250.50 today"),
    (["$12.50", "12.50", "$12.50"], "$12.50"),
    (["2024-01-05", "2023-01-06", "2024-02-06"], "2024-01-06"),
]


@pytest.mark.parametrize(("answers", "expected"), VOTES + SPELLINGS + SCRIPTS + NUMBERS)
def test_easy_items(db, answers, expected):
    for turn in range(len(answers)):
        one_item(db, answers[turn:] + answers[:turn])
        assert texts(db) == {1: expected}


@pytest.mark.parametrize(
    "answers",
    [
        ["Hello, world!", "hello world", "HELLO  WORLD."],
        ["café", "cafe\u0301", "CAFÉ"],
        ["İstanbul", "istanbul"],
        ["Straße", "STRASSE"],
        ["ガイド１２", "ｶﾞｲﾄﾞ12"],
        ["مرحبا", "مَرْحَبًا", "مرحـــبا"],
        ["❤️", "❤"],
        [42, "42", " 42 "],
    ],
)
def test_forms_of_the_same_words_agree(db, answers):
    one_item(db, answers)
    ((text, *counts),) = rows(db, "SELECT text, support, votes, agreeing FROM crowd_text('labels')")
    assert text in answers and counts == [1, len(answers), len(answers)]


def test_a_few_paraphrases_give_a_sentence_that_reads(db):
    for answers in (
        [
            "I would like a cup of coffee.",
            "Could I have a coffee?",
            "One coffee.",
            "I'd like some coffee.",
        ],
        [
            "He went to the store to buy milk.",
            "He went to the shop for milk.",
            "To buy milk, he went out.",
            "He has gone shopping for some milk.",
            "asdf",
        ],
        ["a b c", "d e f", "g h i"],
    ):
        one_item(db, answers)
        assert texts(db)[1] in answers


def test_a_joined_text_has_no_bracket_or_quote_alone(db):
    draw = random.Random(1)
    words = "one two three four five six seven eight".split()
    content = []
    for item in range(200):
        for worker in range(3):
            own = [word if draw.random() < 0.9 else "um" for word in words if draw.random() < 0.9]
            first, last = sorted(draw.choices(range(len(own)), k=2))
            opening, closing = draw.choice(["()", '""', "«»"])
            own[first] = opening + own[first]
            own[last] += closing
            content.append((item, worker, " ".join(own)))
    make_table(db, "labels", COLUMNS, content)
    assert value(db, "SELECT count(*) FROM crowd_text('labels') WHERE agreeing = 0") > 30
    for text in texts(db).values():
        assert text.count("(") == text.count(")") and text.count("«") == text.count("»")
        assert text.count('"') % 2 == 0
        assert set(re.findall(r"\w+", text)) <= {*words, "um"}


def test_unanimous_workers_get_their_text_back_exactly(db):
    draw = random.Random(2)
    pieces = [
        "Word",
        "wörd",
        " ",
        "  ",
        ",",
        "!",
        '"',
        "(",
        "\n",
        "字",
        "ก็",
        "🎉",
        "3.50",
        "-",
        "ب",
    ]
    written = {item: "".join(draw.choices(pieces, k=draw.randint(1, 12))) for item in range(300)}
    written = {item: text for item, text in written.items() if text.strip()}
    noise, _ = draw_crowd(0, "free", items=400)
    content = [
        (item, worker, text) for item, text in written.items() for worker in range(1 + item % 5)
    ]
    for others in [], [(1000 + item, *rest) for item, *rest in noise]:
        make_table(db, "labels", COLUMNS, content + others)
        for method in methods_of(db, "text"):
            assert texts(db, method).items() >= written.items()


def test_an_imported_file_with_blanks(tmp_path):
    (tmp_path / "t.csv").write_text(
        'task,annotator,transcript\n1,ann,"Well, it\'s ""fine""."\n1,bo,well its fine\n'
        '1,cy,"Well, it\'s ""fine""."\n2,ann,\n2,bo,007\n3,ann,\n3,bo, \n',
        encoding="utf-8",
    )
    # Without declared types, the shell of SQLite 3.52 would itself turn 007 into 7.
    script = """CREATE TABLE t(task TEXT, annotator TEXT, transcript TEXT);
.import --csv --skip 1 t.csv t
        SELECT item, quote(text), votes FROM crowd_text('t');
        SELECT problem, count FROM crowd_check('t', 'kind=text');"""
    assert shell(script, cwd=tmp_path).splitlines() == [
        "1|'Well, it''s \"fine\".'|3",
        "2|'007'|1",
        "3|NULL|0",
        "missing_label|3",
    ]


def test_the_medoid_has_the_fewest_edits_to_the_others(db):
    """Texts of over 64 words span several blocks of the bit-parallel table."""
    draw = random.Random(3)
    answers = {
        item: [draw.choices("abcd", k=draw.randint(1, 12 if item > 3 else 150)) for _ in range(4)]
        for item in range(60)
    }
    content = [(item, at, " ".join(own[at])) for item, own in answers.items() for at in range(4)]
    make_table(db, "labels", COLUMNS, content)
    for item, text, support in rows(
        db, "SELECT item, text, support FROM crowd_text('labels', 'medoid')"
    ):
        own, found = answers[item], text.split()
        assert sum(edit_distance(found, other) for other in own) == min(
            sum(edit_distance(one, other) for other in own) for one in own
        )
        apart = [edit_distance(found, other) / max(len(found), len(other)) for other in own]
        assert support == pytest.approx(1 - fmean(apart))


def test_medoids_return_only_what_somebody_wrote(db):
    answers, _ = draw_crowd(1, "free")
    make_table(db, "labels", COLUMNS, answers)
    written = {(item, text) for item, _, text in answers}
    assert not texts(db).items() <= written
    assert "method=weighted_medoid" in about(db, "crowd_summary")[0]["notes"]
    assert texts(db, "weighted_medoid").items() <= written


@pytest.mark.release_build
@pytest.mark.parametrize("name", PUBLIC_TARGETS)
def test_public_transcripts(db, name):
    load_texts(db, name)
    assert word_error(texts(db), dict(rows(db, "SELECT * FROM truth"))) <= PUBLIC_TARGETS[name]


@pytest.mark.release_build
@pytest.mark.parametrize("style", STYLES)
def test_the_default_is_never_clearly_behind_and_better_on_average(db, style):
    trials = [trial(db, seed, style) for seed in range(12)]
    # The more errors there are, the more of a difference is chance.
    assert all(one["auto"] < 1 + 1.02 * min(one["medoid"], one["rover"]) for one in trials)
    assert fmean(one["auto"] - one["medoid"] for one in trials) < -1
    # Among equal workers there is nothing to learn.
    assert fmean(one["auto"] - one["rover"] for one in trials) < (0.1 if style == "alike" else 0)


def test_one_careful_worker_outweighs_two_who_make_things_up(db):
    answers, truth = draw_crowd(0, "alike", items=60)
    spam = [(item, name, f"{name} said {item}") for item in truth for name in ("x", "y")]
    last = [(99, 0, "the real words"), (99, "x", "buy it now"), (99, "y", "buy it now")]
    make_table(db, "labels", COLUMNS, answers + spam + last)
    assert (texts(db)[99], texts(db, "rover")[99]) == ("the real words", "buy it now")


def test_workers_are_measured_and_flagged(db):
    draw = random.Random(4)
    _, truth = draw_crowd(0, "alike", items=150)
    rates = {"a": 0.02, "b": 0.05, "c": 0.05, "d": 0.1, "e": 0.25}
    content = [(0, "new", truth[0])]
    for item, text in truth.items():
        for name, rate in rates.items():
            own = [word if draw.random() > rate else f"{name}{item}" for word in text.split()]
            content.append((item, name, " ".join(own)))
        content += [(item, "same", "no idea"), (item, "unrelated", truth[(item + 1) % 150])]
    make_table(db, "labels", COLUMNS, content)
    measures = {row["worker"]: row for row in about(db, "crowd_measures")}
    workers = {row["worker"]: row for row in about(db, "crowd_workers")}
    for name in rates:
        real = word_error({item: text for item, who, text in content if who == name}, truth) / 100
        assert measures[name]["measure"] == "word_error" and measures[name]["votes"] == 150
        assert measures[name]["low"] < real < measures[name]["high"] < real + 0.04
        assert workers[name]["accuracy"] == pytest.approx(1 - measures[name]["value"])
    flags = {name: row["flag"] for name, row in workers.items() if row["flag"] != "ok"}
    assert flags == {"new": "new", "same": "constant", "unrelated": "random"}


def test_gold_is_returned_and_tells_which_of_two_workers_is_right(db):
    _, truth = draw_crowd(0, "alike", items=40)
    wrong = {item: "oh " + text.split(maxsplit=1)[1] for item, text in truth.items()}
    gold = {item: truth[item].title() + "." for item in range(20)}
    make_table(db, "gold", "item, text", gold.items())
    for good, poor in "ab", "ba":
        content = [(item, good, truth[item]) for item in truth]
        make_table(db, "labels", COLUMNS, content + [(item, poor, wrong[item]) for item in truth])
        assert texts(db, "gold=gold") == truth | gold
        accuracies = {
            row["worker"]: row["gold_accuracy"] for row in about(db, "crowd_workers", "gold=gold")
        }
        error = word_error(wrong, {item: truth[item] for item in gold}) / 100
        assert accuracies == pytest.approx({good: 1, poor: 1 - error})


@pytest.mark.parametrize("style", TRANSCRIBERS[-2:])
def test_evaluate_counts_word_edits(db, style):
    answers, truth = draw_crowd(5, style, items=30)
    make_table(db, "labels", COLUMNS, answers)
    make_table(db, "truth", "item, text", truth.items())
    for row in about(db, "crowd_evaluate", "gold=truth"):
        expected = 1 - word_error(texts(db, row["method"]), truth) / 100
        assert row["accuracy_low"] < row["accuracy"] == pytest.approx(expected)


def test_a_stored_model_follows_its_source(db):
    one_item(db, ["the cat sat", "the bat sat"])
    db.execute("CREATE VIRTUAL TABLE m USING crowd_model(source=labels, kind=text)")
    db.execute("INSERT INTO labels VALUES (1, 'w2', 'a cat sat'), (2, 'w2', ''), (3, 'w1', '007')")
    db.execute("INSERT INTO m(command) VALUES ('update')")
    assert rows(db, "SELECT item, text FROM m") == [(1, "the cat sat"), (2, None), (3, "007")]
    assert rows(db, "SELECT * FROM m") == rows(db, "SELECT * FROM crowd_text('labels')")


def test_the_report_marks_the_words_that_differ(db):
    one_item(
        db, ["The cat sat down.", "The bat sat down", "the cat down", "The cat sat right down."]
    )
    report = value(db, "SELECT crowd_report('labels', 'kind=text')")
    assert re.findall("<dd dir='auto'>(.*?)</dd>", report) == [
        "<b>The cat sat down.</b>",
        "The cat sat down.",
        "The <mark>bat</mark> sat down",
        "the cat <i class='lack'></i>down",
        "The cat sat <mark>right</mark> down.",
    ]


def test_the_report_of_long_texts_shows_where_they_differ(db):
    words = [f"w{at}" for at in range(5000)]
    one_item(db, [" ".join(words)] * 2 + [" ".join(words).replace("w3000 ", "other ")])
    report = value(db, "SELECT crowd_report('labels', 'kind=text')")
    assert "w2999 <mark>other</mark> w3001" in report and "w100 " not in report


def test_doubtful_cells_get_a_cure(db):
    one_item(db, ["N/A", "N/A", "hello"])
    cure = problems(db)["missing_lookalike"]["advice"].split("pass ")[1]
    assert (texts(db), texts(db, cure)) == ({1: "N/A"}, {1: "hello"})
    one_item(db, ['["hello"]', '["hello"]'])
    assert "text ->> 0" in problems(db)["list_in_cell"]["advice"]
    db.execute("UPDATE labels SET text = CAST(x'636166e9' AS TEXT)")
    assert "iconv" in problems(db)["not_utf8"]["advice"]
    assert value(db, "SELECT hex(text) FROM crowd_text('labels')") == "636166E9"


def test_texts_at_the_limit_are_aligned(db):
    words = [f"w{at % 977}" for at in range(20_000)]
    one_item(
        db,
        [
            " ".join("um" if at % 90 == 30 * worker else word for at, word in enumerate(words))
            for worker in range(3)
        ],
    )
    assert texts(db) == {1: " ".join(words)}


@pytest.mark.parametrize(
    ("answers", "problem", "message"),
    [
        (["a " * 20_001, "a"], "too_many_words", "item 1 is over the limit of 20000 words; split"),
        (["字" * 20_001, "a"], "too_many_words", "limit of 20000 words"),
        (["a" * 1_000_001], "too_many_words", "limit of 1000000 bytes; split"),
        (["a"] * 10_001, "too_many_answers", "over the limit of 10000; check that item="),
    ],
)
def test_limits_are_refused_before_any_alignment(db, answers, problem, message):
    one_item(db, answers)
    with pytest.raises(sqlite3.Error, match=message):
        texts(db)
    assert problems(db)[problem]["severity"] == "error"


def test_aligning_counts_against_the_memory_limit(db):
    one_item(db, [" ".join(f"{worker}{at}" for at in range(8000)) for worker in "abc"])
    with pytest.raises(sqlite3.Error, match="aligning two texts.*max_memory"):
        texts(db, "max_memory=5MB")
