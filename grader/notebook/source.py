"""The instructor's notebook, generated from the lessons, the stubs and the solutions."""

import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from grader.notebook import excerpts
from grader.notebook.cells import ANSWER, CHECK, IMPORT, nbgrader_cell, new_notebook
from grader.notebook.points import cell_points, whole
from grader.spec.course import Course
from grader.spec.exercise import Exercise

_TEMPLATES = Path(__file__).parent / "templates"
_EXERCISE_HEADING = re.compile(r"## Exercise[ \d]*: `(\w+)`")
_SETUP = f"""import sys

sys.path.sort(key=lambda folder: folder == "")  # so that no file of yours hides the grader
{IMPORT}"""


def source_notebook(course: Course) -> str:
    """The same text every time."""
    cells = [
        _text(template("opening.md"), "opening"),
        nbgrader_cell("code", _SETUP, "setup"),
        *_lessons(course),
        _text(template("closing.md"), "closing"),
        nbgrader_cell("code", f"{IMPORT}\n\ngrader.notebook.tables()", "tables"),
        *_questions(course),
    ]
    for cell in cells:
        cell.id = cell.metadata.nbgrader.grade_id
    return f"{nbformat.writes(new_notebook(cells))}\n"


def template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")


def _text(markdown: str, grade_id: str) -> NotebookNode:
    return nbgrader_cell("markdown", markdown.strip(), grade_id)


def _lessons(course: Course) -> Iterator[NotebookNode]:
    with_cells = _to_be_written(course)
    files: list[str] = []
    for number, (section, exercise) in enumerate(_sections(course), 1):
        if exercise is None:
            yield _text(section, f"text-{number}")
        elif exercise.id in with_cells:
            if exercise.file not in files:
                yield from _given(course, exercise.file, files)
                files.append(exercise.file)
            heading, _, rest = section.partition("\n")
            yield _text(f"{heading} ({_worth(course, exercise)})\n{rest}", f"about-{exercise.id}")
            answer = excerpts.answer_code(course, exercise, with_cells)
            yield nbgrader_cell("code", answer, ANSWER + exercise.id, solution=True)
            if exercise.id in course.points:
                yield from _checks(course, exercise)


def _to_be_written(course: Course) -> set[str]:
    """The exercises that count, and the helpers that they need even if those are left out."""
    wanted = {*course.points}
    for exercise in reversed([*course.exercises.values()]):
        if exercise.id in wanted:
            wanted.update(exercise.needs)
    return wanted


def _sections(course: Course) -> Iterator[tuple[str, Exercise | None]]:
    """Those of each lesson, and then one for each of its exercises that has no heading there."""
    lessons = [re.split(r"^(?=## )", text, flags=re.M) for text in course.lesson_texts.values()]
    headed = {_headed(section) for sections in lessons for section in sections}
    unplaced = dict(course.exercises)
    headless = [exercise for id, exercise in course.exercises.items() if id not in headed]
    for number, sections in enumerate(lessons, 1):
        yield from ((text, unplaced.pop(_headed(text), None)) for text in sections if text.strip())
        while headless and (headless[0].lesson <= number or number == len(lessons)):
            exercise = headless.pop(0)
            yield f"## Exercise {exercise.number}: `{exercise.id}`", exercise


def _headed(section: str) -> str:
    heading = _EXERCISE_HEADING.match(section)
    return heading[1] if heading else ""


def _worth(course: Course, exercise: Exercise) -> str:
    if exercise.id not in course.points:
        return "not graded, but later exercises use it"
    points = whole(course.points[exercise.id])
    return f"{points} bonus points" if exercise.bonus else f"{points} points"


def _given(course: Course, file: str, earlier: list[str]) -> Iterator[NotebookNode]:
    topic = Path(file).stem
    if rules := excerpts.conventions(course.stubs[file]):
        yield _text(f"## The rules of the {topic} exercises\n\n{rules}", f"rules-{topic}")
    if code := excerpts.given_code(course, file, earlier):
        yield nbgrader_cell("code", code, f"given-{topic}")


def _checks(course: Course, exercise: Exercise) -> Iterator[NotebookNode]:
    id, points = exercise.id, cell_points(course, exercise.id)
    # Said in the call too, so that it holds for a notebook that is parted from its config.
    reweighed = "" if exercise.bonus or points == exercise.points else f", points={points}"
    check = f'{IMPORT}\n\ngrader.notebook.check("{id}"{reweighed})'
    yield nbgrader_cell("code", check, CHECK + id, points=points)
    if exercise.replayable:
        call, advice = f'grader.notebook.replay("{id}"', ""
        if example := exercise.replay_example:
            advice = f"# For an input of your own, in a new cell:\n# {call}, {example})\n"
        yield nbgrader_cell("code", f"{IMPORT}\n\n{advice}{call})", f"replay-{id}")


def _questions(course: Course) -> Iterator[NotebookNode]:
    for number, question in enumerate(course.questions, 1):
        id, points = question.id, whole(question.points)
        yield _text(f"## Question {number} ({points} points)\n\n{question.text}", f"question-{id}")
        yield nbgrader_cell(
            "markdown", question.answer, f"written-{id}", solution=True, points=points
        )
