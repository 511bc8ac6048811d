"""The instructor's notebook, generated from the lessons, the stubs and the solutions."""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from grader.feedback.lesson import (
    as_markdown,
    cut_after_searches,
    for_notebook,
    with_drawn_diagrams,
)
from grader.intake.module import bound_names
from grader.notebook.cells import (
    ANSWER,
    CHECK,
    IMPORT,
    grade_id_of,
    nbgrader_cell,
    new_cell,
    new_notebook,
)
from grader.notebook.points import cell_points, whole
from grader.spec.course import Course
from grader.spec.exercise import Exercise
from grader.spec.lesson import Lesson
from grader.spec.reference import statements_behind

_TEMPLATES = Path(__file__).parent / "templates"
_EXERCISE_HEADING = re.compile(r"## Exercise[ \d]*: `(\w+)`")
_ABOUT_TABLES = "The next cell computes the lessons' tables with your functions."
_ABOUT_QUESTIONS = "The questions are graded by hand. Answer each in the cell under it."
_SETUP = f"""import sys

sys.path.sort(key=lambda folder: folder == "")  # so that no file of yours hides the grader
{IMPORT}"""


def source_notebook(course: Course) -> str:
    """Return the notebook's JSON, which is the same every time."""
    opening = [f"# {as_markdown(course.title)}", course.due_in_words, template("opening.md")]
    cells = [
        _text("\n\n".join(filter(None, opening)), "opening"),
        nbgrader_cell("code", _SETUP, "setup"),
        *_lessons(course),
        *_closing(course),
    ]
    for cell in cells:
        cell.id = grade_id_of(cell) or cell.id
    return f"{nbformat.writes(new_notebook(cells))}\n"


def template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")


def _text(markdown: str, grade_id: str) -> NotebookNode:
    return nbgrader_cell("markdown", markdown.strip(), grade_id)


def _lessons(course: Course) -> Iterator[NotebookNode]:
    with_cells = _to_be_written(course)
    files: list[str] = []

    def given(file: str) -> Iterator[NotebookNode]:
        if file not in files:
            yield from _given_cells(course, file, files)
            files.append(file)

    for id, exercise in course.earlier.items():
        if id in with_cells:
            yield from given(exercise.file)
            cell = nbgrader_cell(
                "code", answer_code(course, exercise, with_cells), ANSWER + id, True
            )
        else:
            cell = new_cell("code", f"# Paste your {id} here.")
            cell.id = f"paste-{id}"
        yield _text(f"## Bring `{id}`\n\n{course.to_bring(id, 'the next cell')}", f"about-{id}")
        yield cell
    for number, (lesson, section, written) in enumerate(_sections(course), 1):
        if written is None:
            yield from _section_cells(lesson, section, f"text-{number}")
        elif written.id in with_cells:
            yield from given(written.file)
            heading, _, rest = section.partition("\n")
            about = f"{heading} ({_worth(course, written)})\n{rest}"
            yield from _section_cells(lesson, about, f"about-{written.id}")
            answer = answer_code(course, written, with_cells)
            yield nbgrader_cell("code", answer, ANSWER + written.id, solution=True)
            if written.id in course.points:
                yield from _checks(course, written)


def _section_cells(lesson: Lesson, section: str, grade_id: str) -> Iterator[NotebookNode]:
    """A text cell runs no script, so a search is a picture there, and a code cell plays it."""
    for number, (text, searches) in enumerate(cut_after_searches(lesson, section), 1):
        id = grade_id if number == 1 else f"{grade_id}-{number}"
        yield _text(with_drawn_diagrams(lesson, text), id)
        for count, block in enumerate(searches, 1):
            typed = re.sub(r"(?mi)^(caption|exercise) *:.*\n([ \t]+\S.*\n)*", "", block.text)
            call = f'grader.notebook.diagram("{block.kind}", """\n{typed.rstrip()}\n""")'
            code = f"{IMPORT}\n\n# Run this cell to step through the search.\n{call}"
            yield nbgrader_cell("code", code, f"{id}-diagram-{count}")


def _to_be_written(course: Course) -> set[str]:
    """Return the exercises that count, and those of their helpers that have a stub."""
    wanted = {*course.points}
    for exercise in reversed([*course.known.values()]):
        if exercise.id in wanted:
            wanted.update(exercise.needs)
    return {id for id in wanted if f"def {id}(" in course.stubs.get(course.files[id], "")} | {
        *course.points
    }


def _sections(course: Course) -> Iterator[tuple[Lesson, str, Exercise | None]]:
    """Yield each lesson's sections, and then one for each exercise that has no heading there."""
    for lesson in course.lessons:
        unplaced = {exercise.id: exercise for exercise in lesson.exercises}
        for text in re.split(r"^(?=## )", for_notebook(lesson, lesson.text), flags=re.M):
            if text.strip():
                yield lesson, text, unplaced.pop(_headed(text), None)
        for id, each in unplaced.items():
            yield lesson, f"## Exercise {each.number}: `{id}`", each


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
    if exercise.replay:
        call, advice = f'grader.notebook.replay("{id}"', ""
        if example := exercise.replay.sample_options:
            advice = f"# For an input of your own, in a new cell:\n# {call}, {example})\n"
        yield nbgrader_cell("code", f"{IMPORT}\n\n{advice}{call})", f"replay-{id}")


def _closing(course: Course) -> Iterator[NotebookNode]:
    questions = [(lesson, question) for lesson in course.lessons for question in lesson.questions]
    about = [_ABOUT_TABLES] * course.has_tables + [_ABOUT_QUESTIONS] * bool(questions)
    if about:
        yield _text(f"# Looking back\n\n{' '.join(about)}", "closing")
    if course.has_tables:
        yield nbgrader_cell("code", f"{IMPORT}\n\ngrader.notebook.tables()", "tables")
    for number, (lesson, question) in enumerate(questions, 1):
        id, points, text = question.id, whole(question.points), for_notebook(lesson, question.text)
        text = with_drawn_diagrams(lesson, text)
        if any(earlier.id == id for _, earlier in questions[: number - 1]):
            id = f"{id}-{number}"  # two lessons may use the same id, and two cells may not
        yield _text(f"## Question {number} ({points} points)\n\n{text}", f"question-{id}")
        yield nbgrader_cell(
            "markdown", question.answer, f"written-{id}", solution=True, points=points
        )


_INDENT = "    "


def conventions(stub: str) -> str:
    """Return the stub's docstring, without what it says about working in files."""
    paragraphs = (ast.get_docstring(ast.parse(stub)) or "").split("\n\n")
    kept = "\n\n".join(text for text in paragraphs if "gridwalk check" not in text)
    return kept.replace("`gridwalk show`", "the notebook")


def given_code(course: Course, file: str, earlier: Collection[str]) -> str:
    """Return what the stub provides besides the exercises, unless an earlier file has it too."""
    known = {_meaning(node) for other in earlier for node, _ in _given(course, other)}
    texts = (text for node, text in _given(course, file) if _meaning(node) not in known)
    return "\n".join(texts).strip()


def clashes(course: Course) -> Iterator[str]:
    """Yield the names that two stubs give different meanings. A notebook has room for one."""
    first: dict[str, tuple[str, str]] = {}
    for file in dict.fromkeys(course.files[id] for id in course.points):
        for node, _ in _given(course, file):
            for name in bound_names(node):
                home, meaning = first.setdefault(name, (file, _meaning(node)))
                imported = isinstance(node, ast.Import | ast.ImportFrom)
                if home != file and meaning != _meaning(node) and not imported:
                    yield f"{name} in {home} and {file}"


def _meaning(node: ast.stmt) -> str:
    """Return the statement without the annotations and docstrings of its functions and classes."""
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
    """Yield each given statement of a stub, with its text and the comment above it."""
    lines, end = course.stubs[file].split("\n"), 0
    for node in ast.parse(course.stubs[file]).body:
        if {*bound_names(node)} - course.known.keys():
            yield node, "\n".join(lines[end : node.end_lineno])
        end = node.end_lineno or end


def answer_code(course: Course, exercise: Exercise, with_cells: Collection[str]) -> str:
    """Return the stub's heading, and then the solution, marked for nbgrader to remove."""
    heading = _heading(*_function(course.stubs[exercise.file], exercise.id))
    # Inside the function, so that an import does not give the method away.
    parts = [
        *_needs(course, exercise, with_cells),
        _body(*_function(course.solutions[exercise.file], exercise.id)),
    ]
    solution = "\n".join(["### BEGIN SOLUTION", *parts, "### END SOLUTION"])
    return f"{heading}\n{textwrap.indent(solution, _INDENT)}"


def _needs(course: Course, exercise: Exercise, with_cells: Collection[str]) -> Iterator[str]:
    """Yield the imports and helpers of the solution that no other cell provides."""
    given = (name for node, _ in _given(course, exercise.file) for name in bound_names(node))
    provided = {*given, *with_cells}
    for node in statements_behind(course.solutions[exercise.file], exercise.id):
        if {*bound_names(node)} - provided:
            yield ast.unparse(node)


def _function(source: str, name: str) -> tuple[ast.FunctionDef, list[str]]:
    """Return the function and its file's lines. One with unusual indents is formatted afresh."""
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
