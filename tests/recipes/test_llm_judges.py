"""The recipe for LLM judges, on responses in the forms that models write."""

from harness import rows
from recipe_project import assert_rows, left_out, table


def test_llm_judges(project):
    table(
        project.db,
        "judgments",
        "item, model, response, swapped TEXT",
        (1, "m1", '{"verdict": "A"}', 0),
        (1, "m1", 'Sure.\n```json\n{"why": {"x": "é}"}, "verdict": " b"}\n```\nDone.', 1),
        (1, "m2", '{"verdict": "tie"}', 1),
        (1, "m3", '{"verdict": "a"}', 0),
        (2, "m1", '{"verdict": "A"}', 1),
        (2, "m2", "I cannot judge this.", 0),
        (2, "m3", '{"verdict": "A', 0),
        (2, "m4", None, 0),
    )
    result, dropped = project.follow("llm_judges")
    labels = [label for (label,) in rows(project.db, "SELECT label FROM judge_votes")]
    assert labels == ["a", "a", "tie", "a", "b", None, None, None]
    assert [row["votes"] for row in result] == [3, 1]
    assert left_out(dropped) == {
        f"responses with no readable verdict, by m{n}": 1 for n in (2, 3, 4)
    }


def labels(project, *judgments):
    table(project.db, "judgments", "item, model, response, swapped", *judgments)
    project.read("llm_judges")
    return [label for (label,) in rows(project.db, "SELECT label FROM judge_votes")]


VERDICTS = {
    "My final verdict is: [[A>B]]": "a",
    "Not [[A>B]], on reflection, but [[B>>A]].": "b",
    "[[A=B]]": "tie",
    "[[B]]": "b",
    "[[C]]": "tie",
    "Rating: [[7]]": "7",
    'The set {1, 2} is wrong.\n{"verdict": "B"} and so {end}': "b",
    '{"why": "first\nsecond", "verdict": "A"}': "a",
    '{"why": "it says "no" twice", "verdict":\n"B",}': "b",
    '{"why": "not [[A]]", "verdict": "B"}': "b",
    '{"result": {"Verdict": "A"}}': "a",
    "{'verdict': 'B'}": "b",
    '{"verdict": "A", "why": "cut sho': "a",
    '{x} {"verdict": 4}': "4",
    '{"verdict": "Response A"}': "a",
    '{"verdict": "model_b"}': "b",
    '{"verdict": "Output (b)"}': "b",
    '{"verdict": "Assistant 2 is better."}': "b",
    '{"verdict": "unsafe"}': "unsafe",
    "Both are long.\n**Verdict:** Response B\nThanks.": "b",
    "A": "a",
    "A good question, which I cannot judge.": None,
    "Verdict: a hard call": None,
    "x = [[1, 2], [3, 4]]": None,
    '{"verdict": null}': None,
    "": None,
}


def test_the_forms_of_a_verdict_in_both_orders(project):
    found = labels(
        project, *[(2 * n + s, "m", r, s) for n, r in enumerate(VERDICTS) for s in (0, 1)]
    )
    other = {"a": "b", "b": "a"}
    both = dict(zip(VERDICTS, zip(found[::2], found[1::2], strict=True), strict=True))
    assert both == {text: (label, other.get(label, label)) for text, label in VERDICTS.items()}


def test_the_spellings_of_swapped(project):
    spellings = [1, 1.0, "1", "True", "TRUE", "yes", 0, "0", "False", "", None, "BA"]
    found = labels(project, *[(n, "m", "[[A]]", swapped) for n, swapped in enumerate(spellings)])
    assert found == ["b"] * 6 + ["a"] * 5 + [None]
    assert_rows(
        project.db,
        "SELECT * FROM judge_left_out",
        ("responses whose swapped is neither true nor false, by m", 1),
    )


def test_without_pairs_a_verdict_keeps_its_meaning(project):
    assert labels(project, (1, "m", "[[C]]", 0), (2, "m", '{"verdict": "Option 1"}', 0)) == [
        "c",
        "option 1",
    ]


def test_one_word_after_the_heading_is_a_verdict(project):
    forms = [
        "Fine.\nVerdict: PASS",
        "**Verdict:** fail.\nBye",
        "Verdict: 4",
        "Verdict: not sure",
        "ERROR",
    ]
    found = labels(project, *[(n, "m", form, 0) for n, form in enumerate(forms)])
    assert found == ["pass", "fail", "4", None, None]


def test_between_a_and_b_another_word_is_no_verdict(project):
    found = labels(project, (1, "m", "Verdict: A", 0), (2, "m", "Verdict: unclear", 0))
    assert found == ["a", None]


def test_a_judge_whose_orders_disagree_is_undecided(project):
    orders = {"first": ["A", "A"], "steady": ["B", "A"], "mostly": ["BBA", "A"], "half": ["A", "?"]}
    labels(
        project,
        *[
            (1, model, verdict, swapped)
            for model, both in orders.items()
            for swapped, samples in enumerate(both)
            for verdict in samples
        ],
    )
    assert_rows(
        project.db, "SELECT label, votes FROM crowd_truth('judge_votes', 'majority')", ("b", 3)
    )
    assert_rows(
        project.db,
        "SELECT * FROM judge_left_out",
        ("verdicts that changed with the order of the pair, by first", 2),
        ("responses with no readable verdict, by half", 1),
    )
