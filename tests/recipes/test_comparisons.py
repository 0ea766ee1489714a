"""The recipes that give comparisons: Chatbot Arena's battles and LLM judges' verdicts."""

import pytest
from harness import rows
from recipe_answers import BATTLES, BEST_FIRST
from recipe_project import assert_rows, left_out, table


def test_arenas_battles(project):
    table(
        project.db,
        "battles",
        "question_id, model_a, model_b, winner, judge, anony TEXT",
        ("q1", "x", "y", "model_a", "u", "True"),
        ("q2", "y", "x", "model_b", "v", 1),
        ("q3", "x", "y", "tie (bothbad)", "u", "true"),
        ("q4", "x", "y", "both_bad", "", None),
        ("q5", "x", "y", "model_b", "u", "False"),
        ("q6", "x", "x", "model_a", "u", 1),
        ("q7", "x", "y", "x?", "u", 1),
        ("q8", "x", None, "tie", "u", 1),
    )
    ranking, dropped = project.follow("chatbot_arena")
    counts = [(row["contender"], row["wins"], row["losses"], row["ties"]) for row in ranking]
    assert counts == [("x", 2, 0, 2), ("y", 0, 2, 2)]
    assert left_out(dropped) == {
        "battles in which the judge saw the names": 1,
        "battles of a model against itself": 1,
        "battles with no readable winner": 1,
        "battles without two models": 1,
    }


def test_arenas_column_for_each_outcome(project):
    outcomes = ["100", "010", "001", "110"]
    columns = "id, model_a, model_b, winner_model_a, winner_model_b, winner_tie"
    table(project.db, "battles", columns, *[(n, "x", "y", *o) for n, o in enumerate(outcomes)])
    ranking, dropped = project.follow("chatbot_arena")
    assert_rows(project.db, "SELECT winner FROM arena_comparisons", ("left",), ("right",), ("tie",))
    assert [(row["wins"], row["losses"], row["ties"]) for row in ranking] == [(1, 1, 1)] * 2
    assert left_out(dropped) == {"battles with no readable winner": 1}


def test_a_verdict_keeps_the_sides_that_the_judge_saw(project):
    responses = [("[[A>B]]", 0), ("[[A>B]]", "True"), ("[[B]]", 1), ("[[C]]", 0), ("[[7]]", 0)]
    judgments = [(1, "m", *response) for response in [*responses, ("Hm.", 0)]]
    table(project.db, "judgments", "item, model, response, swapped", *judgments)
    project.read("llm_judges")
    assert_rows(
        project.db,
        'SELECT "left", "right", winner FROM judge_comparisons',
        *[("a", "b", "left"), ("b", "a", "left"), ("b", "a", "right"), ("a", "b", "tie")],
    )
    assert_rows(
        project.db,
        "SELECT what, count FROM judge_kinds_left_out",
        ("verdicts that are neither A, B nor a tie, by m", 1),
        ("responses with no readable verdict, by m", 1),
    )


def test_both_orders_show_a_judges_bias_and_flips(project):
    judgments = []
    for prompt in range(10):
        for a, b in (pair for pair in BATTLES if pair[0] < pair[1]):
            for swapped in (0, 1):
                fair = (
                    "[[A]]" if (BEST_FIRST.index(a) < BEST_FIRST.index(b)) != swapped else "[[B]]"
                )
                judgments.append((prompt, "fair", fair, swapped, a, b))
                judgments.append((prompt, "lefty", "[[A]]" if prompt < 6 else fair, swapped, a, b))
    table(project.db, "judgments", "item, model, response, swapped, model_a, model_b", *judgments)
    project.read("llm_judges")
    ranking = rows(project.db, "SELECT contender FROM crowd_ranking('judge_comparisons')")
    assert ranking == list(zip(BEST_FIRST))
    query = "SELECT worker, measure, value FROM crowd_measures('judge_comparisons')"
    found = {(worker, measure): value for worker, measure, value in rows(project.db, query)}
    assert (found["fair", "flip_rate"], found["lefty", "flip_rate"]) == (0, pytest.approx(0.6))
    assert found["lefty", "left_bias"] > abs(found["fair", "left_bias"])
