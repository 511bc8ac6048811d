"""The code of the source notebook's cells, cut from the stubs and the solutions."""

import ast
import textwrap
from collections.abc import Collection, Iterator
from copy import deepcopy

from grader.intake.module import bound_names
from grader.spec.course import Course
from grader.spec.exercise import Exercise
from grader.spec.reference import statements_behind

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
