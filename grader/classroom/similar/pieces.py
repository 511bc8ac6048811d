"""The code that a submission is compared by: each exercise as graded, and what it uses."""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.classroom.similar.tokens import Token, tokens_of
from grader.intake.module import IMPORTS, Module, bound_names, is_stub
from grader.intake.recovery import parse_statements
from grader.intake.statements import Statement
from grader.intake.submission import read_files
from grader.spec.course import Course

RUN = 8  # tokens in a fingerprint
MOST_TOKENS = 10_000  # of one file's exercises: a solution has about 500
_LEAST_EXERCISES = 3  # honest answers to one or two are often the same
_CODE_BLOCK = re.compile(r"(?s:^```[^\n]*\n(.*?)^```)|((?:^    .*\n)+)", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    """A top-level statement, under the first exercise that needs it."""

    exercise: str
    statement: Statement
    text: str  # of the file or cell that it stands in
    tokens: Sequence[Token]
    places: Mapping[int, Sequence[int]]  # each fingerprint, and the tokens at which it starts


def pieces_of(files: Mapping[str, bytes], course: Course) -> dict[str, list[Piece]]:
    """By the file that the exercises belong in, wherever they stand. Raises UserError."""
    submission = read_files(files, course.files)
    texts = {name: text for m in submission.modules for name, text in m.texts.items()}
    outer = _outer_names([s for m in submission.modules for s in m.statements], course)
    own = {module.path: _definitions(module) for module in submission.modules}
    anywhere = {name: found for each in own.values() for name, found in each.items()}
    pieces: dict[str, list[Piece]] = {file: [] for file in course.files.values()}
    room = dict.fromkeys(pieces, MOST_TOKENS)
    taken: set[int] = set()
    for exercise, file in course.files.items():
        if exercise not in submission.homes:
            continue
        definitions = anywhere | own[submission.homes[exercise].path]
        for statement in _needed(exercise, definitions, course, taken):
            tokens = tokens_of(statement.node, outer)[: room[file]]
            room[file] -= len(tokens)
            if tokens:
                text = texts[statement.file]
                pieces[file].append(Piece(exercise, statement, text, tokens, _places(tokens)))
    return pieces


def given_fingerprints(course: Course) -> set[int]:
    """Of the stubs, and of the code in the lessons."""
    lessons = "\n".join(course.lessons.values())
    blocks = [textwrap.dedent("".join(block)) for block in _CODE_BLOCK.findall(lessons)]
    read = [
        piece
        for text in [*course.stubs.values(), *blocks]
        for piece in parse_statements(text, "given")
    ]
    statements = [piece for piece in read if isinstance(piece, Statement)]
    outer = _outer_names(statements, course)
    return {found for s in statements for found in _places(tokens_of(s.node, outer))}


def fingerprints(pieces: Iterable[Piece], given: set[int]) -> set[int]:
    return {found for piece in pieces for found in piece.places} - given


def comparable(
    pieces: Mapping[str, Sequence[Piece]], given: set[int], course: Course
) -> dict[str, set[int]]:
    """Each file's fingerprints. One that is barely started has none."""
    found = {}
    for file, each in pieces.items():
        begun = {piece.exercise for piece in each if piece.places.keys() - given}
        least = min(_LEAST_EXERCISES, [*course.files.values()].count(file))
        found[file] = fingerprints(each, given) if len(begun) >= least else set()
    return found


def _places(tokens: Sequence[Token]) -> dict[int, list[int]]:
    # Imported here because it loads matplotlib, which a rerun has no need to wait for.
    from copydetect.utils import get_document_fingerprints

    # A window of 1 keeps every fingerprint: these programs have too few to thin out.
    _, places = get_document_fingerprints(tuple(token.code for token in tokens), RUN, 1)
    return {int(found): starts for found, starts in places.items()}


def _definitions(module: Module) -> dict[str, Statement]:
    return {
        name: statement
        for statement in module.statements
        if not isinstance(statement.node, IMPORTS)
        for name in bound_names(statement.node)
    }


def _needed(
    exercise: str, definitions: Mapping[str, Statement], course: Course, taken: set[int]
) -> Iterator[Statement]:
    waiting = [exercise]
    while waiting:
        statement = definitions.get(waiting.pop())
        if statement is None or id(statement) in taken or is_stub(statement.node):
            continue
        taken.add(id(statement))
        yield statement
        waiting += sorted(_names_used(statement.node) - course.files.keys())


def _names_used(statement: ast.stmt) -> set[str]:
    """Those that it does not bind itself. In `helpers.walk`, `walk` may be another file's."""
    used: set[str] = set()
    bound: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.Attribute):
            used.add(node.attr)
    return used - bound


def _outer_names(statements: Sequence[Statement], course: Course) -> dict[str, str]:
    """An import goes by its real name, and whatever the student named by one word for all."""
    names: dict[str, str] = {}
    for node in (statement.node for statement in statements):
        if isinstance(node, IMPORTS):
            names |= {alias.asname: alias.name for alias in node.names if alias.asname}
        else:
            names |= dict.fromkeys(set(bound_names(node)) - course.files.keys(), "helper")
    return names
