"""The instructor's notebook, generated from the lessons, the stubs and the solutions."""

import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from grader.course import EXERCISES, materials
from grader.errors import UserError
from grader.notebook import excerpts
from grader.notebook.cells import ANSWER_IDS, CHECK_IDS, IMPORT, nbgrader_cell, new_notebook
from grader.spec.exercise import Exercise

_TEMPLATES = Path(__file__).parent / "templates"
_EXERCISE_HEADING = re.compile(r"## Exercise \d+: `(\w+)`")
_QUESTION = re.compile(r"^## (\w+) \((\d+) points?\)\n(.*?)^Answer:(.*?)(?=^## |\Z)", re.M | re.S)
_SETUP = f"""import sys

sys.path.sort(key=lambda folder: folder == "")  # so that no file of yours hides the grader
{IMPORT}"""


def source_notebook() -> str:
    """The same text every time."""
    cells = [
        _text(template("opening.md"), "opening"),
        nbgrader_cell("code", _SETUP, "setup"),
        *_lessons(),
        _text(template("closing.md"), "closing"),
        nbgrader_cell("code", f"{IMPORT}\n\ngrader.notebook.tables()", "tables"),
        *_questions(),
    ]
    for cell in cells:
        cell.id = cell.metadata.nbgrader.grade_id
    return f"{nbformat.writes(new_notebook(cells))}\n"


def template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")


def _text(markdown: str, grade_id: str) -> NotebookNode:
    return nbgrader_cell("markdown", markdown.strip(), grade_id)


def _lessons() -> Iterator[NotebookNode]:
    files: list[str] = []
    for number, (section, exercise) in enumerate(_sections(), 1):
        if exercise and exercise.file not in files:
            yield from _given(exercise.file, files)
            files.append(exercise.file)
        yield _text(section, f"about-{exercise.id}" if exercise else f"text-{number}")
        if exercise:
            yield from _exercise(exercise)


def _sections() -> Iterator[tuple[str, Exercise | None]]:
    """Those of the lessons, and then one for each exercise that no lesson mentions."""
    unplaced = dict(EXERCISES)
    for lesson in sorted(materials.STUBS.glob("lesson-*.md")):
        for section in re.split(r"^(?=## )", lesson.read_text("utf-8"), flags=re.M):
            heading = _EXERCISE_HEADING.match(section)
            exercise = unplaced.pop(heading[1], None) if heading else None
            yield _with_points(section, exercise) if exercise else section, exercise
    for exercise in unplaced.values():
        yield _with_points(f"## Exercise {exercise.number}: `{exercise.id}`", exercise), exercise


def _with_points(section: str, exercise: Exercise) -> str:
    heading, _, rest = section.partition("\n")
    return f"{heading} ({exercise.points}{' bonus' * exercise.bonus} points)\n{rest}"


def _given(file: str, earlier: list[str]) -> Iterator[NotebookNode]:
    topic = Path(file).stem
    about = f"## The rules of the {topic} exercises\n\n{excerpts.conventions(file)}"
    yield _text(about, f"rules-{topic}")
    known = {name for other in earlier for name in excerpts.given_names(other)}
    if code := excerpts.given_code(file, known):
        yield nbgrader_cell("code", code, f"given-{topic}")


def _exercise(exercise: Exercise) -> Iterator[NotebookNode]:
    id = exercise.id
    yield nbgrader_cell("code", excerpts.answer_code(exercise), ANSWER_IDS[id], solution=True)
    # nbgrader adds every cell's points to the maximum, which a bonus must not raise.
    points = 0 if exercise.bonus else exercise.points
    check = f'{IMPORT}\n\ngrader.notebook.check("{id}")'
    yield nbgrader_cell("code", check, CHECK_IDS[id], points=points)
    if options := _replay_options(exercise):
        call = f'grader.notebook.replay("{id}"'
        advice = f"# For an input of your own, in a new cell:\n# {call}, {options})"
        yield nbgrader_cell("code", f"{IMPORT}\n\n{advice}\n{call})", f"replay-{id}")


def _replay_options(exercise: Exercise) -> str:
    """An example of what `replay` takes for this exercise. Nothing if it is not a search."""
    examples = {
        'maze=("S.#", "..T")': dict(maze=(("S.#", "..T"), (0, 0), (1, 2))),
        'board=(5, 5), start=(0, 0), order="warnsdorff"': dict(board=(5, 5)),
    }
    for options, request in examples.items():
        try:
            exercise.input_to_show(request)
        except UserError:
            continue
        return options
    return ""


def _questions() -> Iterator[NotebookNode]:
    # They are kept with the solutions, so that the student release has no model answers.
    found = _QUESTION.findall((materials.SOLUTIONS / "questions.md").read_text("utf-8"))
    for number, (id, points, question, answer) in enumerate(found, 1):
        yield _text(f"## Question {number} ({points} points)\n{question}", f"question-{id}")
        yield nbgrader_cell(
            "markdown", answer.strip(), f"written-{id}", solution=True, points=int(points)
        )
