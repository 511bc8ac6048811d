"""Two students' code side by side, an exercise at a time, with the shared lines marked."""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from grader.classroom.similar.findings import Pair
from grader.classroom.similar.pieces import RUN, Piece, fingerprints, pieces_of
from grader.feedback.pages import render
from grader.spec.course import Course

_MOST_LINES = 200  # of one exercise
_LONGEST_LINE = 300


class Line(NamedTuple):
    number: int | None  # None for the heading that says where the lines stand
    text: str
    shared: bool = False


def view(pair: Pair, course: Course, given: set[int]) -> str:
    sides = [pieces_of(author.handin.read(), course) for author in (pair.a, pair.b)]
    handed_out = {line.strip() for text in course.stubs.values() for line in text.split("\n")}
    files: dict[str, dict[str, list[list[Line]]]] = {}
    for file in sorted(sides[0], key=lambda file: file not in pair.shares):
        one, other = (fingerprints(side[file], given) for side in sides)
        files[file] = {}
        for id in course.exercises:
            both = [[piece for piece in side[file] if piece.exercise == id] for side in sides]
            if any(both):
                files[file][id] = [_listing(pieces, one & other, handed_out) for pieces in both]
    return render("alike-pair.html", pair=pair, files=files)


def _listing(pieces: Sequence[Piece], shared: set[int], handed_out: set[str]) -> list[Line]:
    every = chain.from_iterable(_lines(piece, shared, handed_out) for piece in pieces)
    lines = list(islice(every, _MOST_LINES))
    if next(every, None):
        lines.append(Line(None, f"Only the first {_MOST_LINES} lines are shown."))
    return lines


def _lines(piece: Piece, shared: set[int], handed_out: set[str]) -> Iterator[Line]:
    node = piece.statement.node
    starts = (start for found in piece.places.keys() & shared for start in piece.places[found])
    covered = {place for start in starts for place in range(start, start + RUN)}
    differing = {token.line for place, token in enumerate(piece.tokens) if place not in covered}
    marked = {piece.tokens[place].line for place in covered} - differing
    docstring = range(0)
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
        docstring = range(node.body[0].lineno, (node.body[0].end_lineno or 0) + 1)
    yield Line(None, piece.statement.file)
    texts = piece.text.split("\n")[node.lineno - 1 : node.end_lineno]
    for number, text in enumerate(texts, node.lineno):
        if number not in docstring or text.strip() not in handed_out:
            cut = "…" if len(text) > _LONGEST_LINE else ""
            yield Line(number, text[:_LONGEST_LINE].expandtabs(4) + cut, number in marked)
