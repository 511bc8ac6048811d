"""The code of the source notebook's cells, cut from the stubs and the solutions."""

import ast
import textwrap
from collections.abc import Iterator

from grader.course import EXERCISES, materials
from grader.intake.module import bound_names
from grader.spec.excerpt import statements_behind
from grader.spec.exercise import Exercise

_INDENT = "    "


def conventions(file: str) -> str:
    """The stub's docstring, without its first paragraph, which is about working in files."""
    _, _, rest = (ast.get_docstring(ast.parse(_stub(file))) or "").partition("\n\n")
    return rest.replace("`gridwalk show`", "the notebook")


def given_code(file: str, known: set[str]) -> str:
    """What the stub provides besides the exercises, leaving out the names that are `known`."""
    lines = _stub(file).split("\n")
    kept, end = [], 0
    for node in ast.parse(_stub(file)).body:
        names = {*bound_names(node)}
        if names - known - EXERCISES.keys():
            kept += lines[end : node.end_lineno]  # with the comment above it
        end = node.end_lineno or end
    return "\n".join(kept).strip()


def given_names(file: str) -> set[str]:
    body = ast.parse(_stub(file)).body
    return {name for node in body for name in bound_names(node)} - EXERCISES.keys()


def answer_code(exercise: Exercise) -> str:
    """The stub's heading and docstring, and then the solution, marked for nbgrader to remove."""
    stub, solutions = _stub(exercise.file), (materials.SOLUTIONS / exercise.file).read_text("utf-8")
    blank, solved = _function(stub, exercise.id), _function(solutions, exercise.id)
    heading = stub.split("\n")[blank.lineno - 1 : blank.body[-1].lineno - 1]
    first = solved.body[0]
    start = first.end_lineno if ast.get_docstring(solved) else first.lineno - 1
    body = solutions.split("\n")[start : solved.end_lineno]
    # Inside the function, so that an import does not give the method away.
    needs = [textwrap.indent(text, _INDENT) for text in _needs(exercise, solutions)]
    begin, end = (f"{_INDENT}### {word} SOLUTION" for word in ("BEGIN", "END"))
    return "\n".join([*heading, begin, *needs, "\n".join(body).strip("\n"), end])


def _needs(exercise: Exercise, solutions: str) -> Iterator[str]:
    """The imports and helpers of the solution that no other cell provides."""
    provided = given_names(exercise.file) | EXERCISES.keys()
    for node in statements_behind(solutions, exercise.id):
        if {*bound_names(node)} - provided:
            yield ast.unparse(node)


def _stub(file: str) -> str:
    return (materials.STUBS / file).read_text("utf-8")


def _function(source: str, name: str) -> ast.FunctionDef:
    body = ast.parse(source).body
    return next(node for node in body if isinstance(node, ast.FunctionDef) and node.name == name)
