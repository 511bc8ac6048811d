"""The instructor's notebook, generated from the lessons, the stubs and the solutions."""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from grader.intake.module import bound_names
from grader.notebook.cells import ANSWER, CHECK, IMPORT, nbgrader_cell, new_notebook
from grader.notebook.points import cell_points, whole
from grader.spec.course import Course
from grader.spec.exercise import Exercise
from grader.spec.reference import statements_behind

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
                yield from _given_cells(course, exercise.file, files)
                files.append(exercise.file)
            heading, _, rest = section.partition("\n")
            yield _text(f"{heading} ({_worth(course, exercise)})\n{rest}", f"about-{exercise.id}")
            answer = answer_code(course, exercise, with_cells)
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


def _given_cells(course: Course, file: str, earlier: list[str]) -> Iterator[NotebookNode]:
    topic = Path(file).stem
    if rules := conventions(course.stubs[file]):
        yield _text(f"## The rules of the {topic} exercises\n\n{rules}", f"rules-{topic}")
    if code := given_code(course, file, earlier):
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


_INDENT = "    "


def conventions(stub: str) -> str:
    """The stub's docstring, without what it says about working in files."""
    paragraphs = (ast.get_docstring(ast.parse(stub)) or "").split("\n\n")
    kept = "\n\n".join(text for text in paragraphs if "gridwalk check" not in text)
    return kept.replace("`gridwalk show`", "the notebook")


def given_code(course: Course, file: str, earlier: Collection[str]) -> str:
    """What the stub provides besides the exercises, unless an earlier file provides the same."""
    known = {_meaning(node) for other in earlier for node, _ in _given(course, other)}
    texts = (text for node, text in _given(course, file) if _meaning(node) not in known)
    return "\n".join(texts).strip()


def clashes(course: Course) -> Iterator[str]:
    """Names that two stubs give different meanings. A notebook has room for one."""
    first: dict[str, tuple[str, str]] = {}
    for file in dict.fromkeys(course.files[id] for id in course.points):
        for node, _ in _given(course, file):
            for name in bound_names(node):
                home, meaning = first.setdefault(name, (file, _meaning(node)))
                imported = isinstance(node, ast.Import | ast.ImportFrom)
                if home != file and meaning != _meaning(node) and not imported:
                    yield f"{name} in {home} and {file}"


def _meaning(node: ast.stmt) -> str:
    """The statement without the annotations and docstrings of its functions and classes."""
    bare = deepcopy(node)
    for part in ast.walk(bare):
        if isinstance(part, ast.arg):
            part.annotation = None
        if isinstance(part, ast.FunctionDef):
            part.returns = None
        if isinstance(part, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(part):
            del part.body[0]
    return ast.dump(bare)


def _given(course: Course, file: str) -> Iterator[tuple[ast.stmt, str]]:
    """Each with its text, and the comment above it."""
    lines, end = course.stubs[file].split("\n"), 0
    for node in ast.parse(course.stubs[file]).body:
        if {*bound_names(node)} - course.exercises.keys():
            yield node, "\n".join(lines[end : node.end_lineno])
        end = node.end_lineno or end


def answer_code(course: Course, exercise: Exercise, with_cells: Collection[str]) -> str:
    """The stub's heading and docstring, and then the solution, marked for nbgrader to remove."""
    heading = _heading(*_function(course.stubs[exercise.file], exercise.id))
    # Inside the function, so that an import does not give the method away.
    parts = [
        *_needs(course, exercise, with_cells),
        _body(*_function(course.solutions[exercise.file], exercise.id)),
    ]
    solution = "\n".join(["### BEGIN SOLUTION", *parts, "### END SOLUTION"])
    return f"{heading}\n{textwrap.indent(solution, _INDENT)}"


def _needs(course: Course, exercise: Exercise, with_cells: Collection[str]) -> Iterator[str]:
    """The imports and helpers of the solution that no other cell provides."""
    given = (name for node, _ in _given(course, exercise.file) for name in bound_names(node))
    provided = {*given, *with_cells}
    for node in statements_behind(course.solutions[exercise.file], exercise.id):
        if {*bound_names(node)} - provided:
            yield ast.unparse(node)


def _function(source: str, name: str) -> tuple[ast.FunctionDef, list[str]]:
    """With the lines that its positions refer to. One that is laid out unusually is redone."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    node = next(node for node in reversed(functions) if node.name == name)
    lines = source.split("\n")
    if any(lines[part.lineno - 1][: part.col_offset] != _INDENT for part in node.body):
        return _function(ast.unparse(node), name)
    return node, lines


def _heading(stub: ast.FunctionDef, lines: list[str]) -> str:
    last = stub.body[-1]
    only_a_docstring = ast.get_docstring(stub) and len(stub.body) == 1
    return "\n".join(
        lines[stub.lineno - 1 : last.end_lineno if only_a_docstring else last.lineno - 1]
    )


def _body(solved: ast.FunctionDef, lines: list[str]) -> str:
    first = solved.body[0]
    start = first.end_lineno if ast.get_docstring(solved) else first.lineno - 1
    return "\n".join(line.removeprefix(_INDENT) for line in lines[start : solved.end_lineno]).strip(
        "\n"
    )
