"""`gridwalk quiz`: a student's practice in the terminal or, with --out, the sheets for a class."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.cli.arguments import course_for
from grader.cli.console import say, show
from grader.engine.checking import grading_of
from grader.errors import UserError
from grader.feedback.filmstrip import focus, still
from grader.feedback.text import Line, drawn, wrapped
from grader.quiz.practice import practice_quiz, replay_for
from grader.quiz.questions import QuizQuestion
from grader.sandbox.launch import Sandbox


def run(
    what: str, path: Path, out: Path | None, seed: int | None, config: Path | None, **sandbox: Any
) -> int:
    if out:
        if find_spec("grader.classroom") is None:
            raise UserError("--out is for instructors. To practise, run `gridwalk quiz ID`.")
        from grader.cli.class_quiz import write

        return write(Path(what), out, seed, **sandbox)
    course = course_for(config)
    if not course.id_for(what) and Path(what).is_dir():
        raise UserError(f"To write a class's quiz, add a folder for it: quiz {what} --out DIR.")
    with Sandbox() as runner:
        grading = grading_of(course, path, runner)
        quiz = practice_quiz(grading, course.exercise_named(what).id, seed)
        say("Work by hand, without running anything. This is practice, and is never scored.")
        show([Line(), *(Line(f"{line.number:4}  {line.text}") for line in quiz.code)])
        for number, question in enumerate(quiz.questions, 1):
            show(_asked(question, f"{number}. "))
            try:
                typed = input("Your answer: ")
            except EOFError:
                break
            if question.accepts(typed):
                say(f"Right. {question.explanation}", "green")
                continue
            say(f"The answer is {question.answer}. {question.explanation}", "yellow")
            for film in replay_for(grading, question):
                step = focus(film)
                show([Line(), Line(f"Step {step} of your own code, in [ ]:")])
                show(still([film], step, film.moments.get(step)))
    return 0


def _asked(question: QuizQuestion, number: str) -> Iterator[Line]:
    yield from (Line(), *wrapped(question.text, "   ", "bold", first=number))
    for letter, each in zip("ABC", question.inputs, strict=False):
        first = f"{letter}: " if len(question.inputs) > 1 else "   "
        yield from (Line(f"{first}{row}") for row in each.call.split("\n"))
        yield from drawn([each.picture], "   ") if each.picture else ()
