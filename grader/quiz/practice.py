"""A student's own practice on one exercise, in a terminal or on the site. It is never scored."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from grader.engine.replay import films, noted_run
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.feedback.pages import render_macro
from grader.model.picture import Film
from grader.quiz.questions import Quiz, QuizQuestion, make_quiz

render_practice = partial(render_macro, Path(__file__).with_name("templates") / "practice.html")


def practice_quiz(grading: Grading, id: str, seed: int | None) -> Quiz:
    result = grading.verdict(id)
    if result.status != "passed":
        raise UserError(f"The quiz asks about code that works, and your {id} does not pass yet.")
    if result.stand_ins:
        raise UserError(
            f"The quiz asks about your own code, so {result.stand_ins[0]} must pass too."
        )
    quiz = make_quiz(grading, {id: tuple(grading.cases(id))}, [id], Random(seed))
    if not quiz.questions:
        raise UserError(f"No question on your {id} was found that can be worked by hand.")
    return quiz


def replay_for(grading: Grading, question: QuizQuestion) -> tuple[Film, ...]:
    """Return the film of the unchanged code on the question's input, open at its step."""
    harness = grading.harness(question.exercise)
    if harness is None:
        return ()
    case = question.inputs["ABC".index(question.answer) if question.kind == "expose" else 0].case
    found = films(harness, noted_run(harness, case, case.budget), case.budget, known_right=True)
    return tuple(replace(film, opens_at=question.step) for film in found[:1])
