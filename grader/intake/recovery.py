"""Parse source with recovery from syntax errors, so that a typo costs only its own function.

A file that does not parse is cut into segments at the lines that seem to start a top-level
statement. Each segment then compiles, or is reported as Broken.
"""

import ast
import re
import textwrap
import warnings
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from grader.intake import bad_lines
from grader.intake.bad_lines import try_it_start
from grader.intake.notebooks import is_cell_mark, is_from_colab
from grader.intake.statements import Compiler, ParseFailure, Statement

_MOST_BROKEN = 1000
_STARTS_DEFINITION = re.compile(r"@|(?:async\s+)?def\s|class\s")

_MOST_JOINS = 200
_NEARBY = 10  # lines
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")

_LOST_INDENT = "this line has lost its indent, and so cuts the function above it short"

_TRY_IT = 'these "Try it" lines have the indent of the terminal. Remove that indent'


@dataclass(frozen=True)
class Broken:
    """Lines that were skipped, and the function that they were meant to define, if any."""

    file: str
    line: int  # the line to blame
    problem: str
    function: str | None = None
    names: frozenset[str] = frozenset()  # the names that the lines were meant to bind
    lines: range = range(0)  # the lines that were skipped
    kind: Literal["syntax", "fence", "try-it", "limit"] = "syntax"


class Segment(NamedTuple):
    """Consecutive lines of a file, with the statements in them or the reason that they fail."""

    begin: int  # the row of its first line, from 0
    lines: list[str]
    parsed: list[Statement] | ParseFailure

    @property
    def end(self) -> int:
        return self.begin + len(self.lines)

    @property
    def failed(self) -> bool:
        return isinstance(self.parsed, ParseFailure)

    @property
    def function(self) -> ast.FunctionDef | None:
        """The function that the segment ends with, if it compiles."""
        match self.parsed:
            case [*_, Statement(ast.FunctionDef() as function)]:
                return function
        return None

    @property
    def has_returned(self) -> bool:
        """Whether it is a function that ends in `return`, and so needs no later line."""
        return self.function is not None and isinstance(self.function.body[-1], ast.Return)


def parse_statements(text: str, file: str, cell: int = 0) -> list[Statement | Broken]:
    """Return each top-level statement that compiles, and a Broken for the rest, in order.

    `cell` is the number of a notebook's cell. Without it, an export's own marks number the cells.
    """
    lines = text.replace("\0", "\1").split("\n")  # Python gives no line for a NUL
    marks = [number for number, line in enumerate(lines, 1) if is_cell_mark(line)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pasted = list(_take_out_try_it(lines, file, Compiler(file, len(text))))
        whole = Compiler(file, len(text)).compile(lines)
        rest = (
            _parse_in_segments(lines, file, Compiler(file, len(text)))
            if isinstance(whole, ParseFailure)
            else whole
        )
        pieces: list[Statement | Broken] = [*pasted, *rest]
    pieces.sort(key=lambda piece: piece.line)
    if is_from_colab(text):
        marks = [piece.line for piece in pieces]
    return [
        replace(p, cell=cell or bisect(marks, p.line)) if isinstance(p, Statement) else p
        for p in pieces
    ]


def _take_out_try_it(lines: list[str], file: str, compiler: Compiler) -> Iterator[Broken]:
    """Blank out the "Try it" lines that were pasted into a function, and report each paste."""
    functions = {bad_lines.function_name([line]) or "" for line in lines if line.startswith("def")}
    for begin, end in pairwise(_segment_starts(lines)):
        segment = lines[begin:end]
        start = try_it_start(segment, functions) if _STARTS_DEFINITION.match(segment[0]) else None
        if start is None or not compiler.accepts(segment[:start]):
            continue
        parses = compiler.accepts(segment)
        if parses and re.match(r"def \w+\(\)", segment[0]):
            continue  # the student's own main() or test
        lines[begin + start : end] = [""] * (len(segment) - start)
        pasted = range(begin + start + 1, end + 1)
        yield Broken(
            file, pasted.start, _TRY_IT, lines=pasted, kind="try-it" if parses else "syntax"
        )


def _parse_in_segments(
    lines: list[str], file: str, compiler: Compiler
) -> Iterator[Statement | Broken]:
    segments = _read_segments(lines, compiler)
    for begin, text, parsed in _rejoin_functions(segments, compiler):
        if not isinstance(parsed, ParseFailure):
            yield from parsed
            continue
        culprit = lines[parsed.row]
        yield Broken(
            file,
            parsed.row + 1,
            bad_lines.cause(culprit, text) or parsed.problem,
            bad_lines.function_name(text),
            bad_lines.intended_names(text),
            range(begin + 1, begin + len(text) + 1),
            "fence" if bad_lines.is_fence(culprit) else "syntax",
        )
    if unread := range(segments[-1].end + 1, len(lines) + 1):
        problem = f"there are {_MOST_BROKEN} syntax errors above it"
        yield Broken(file, unread.start, problem, lines=unread, kind="limit")


def _read_segments(lines: list[str], compiler: Compiler) -> list[Segment]:
    """Return the file's segments in order, stopping early once too many have failed."""
    starts = _segment_starts(lines)
    segments: list[Segment] = []
    at = failed = 0
    while at < len(starts) - 1 and failed < _MOST_BROKEN:
        segments += _read_from(starts[at : at + _MOST_JOINS], lines, compiler)
        if segments[-1].failed:
            failed += 1
        at = bisect(starts, segments[-1].end) - 1
    return segments


def _read_from(starts: list[int], lines: list[str], compiler: Compiler) -> list[Segment]:
    """Read one statement from `starts[0]`. A string or bracket may run on past later starts."""
    begin = starts[0]
    tries = []
    for end in starts[1:]:
        parsed = compiler.compile(lines[begin:end], begin)
        tries.append(segment := Segment(begin, lines[begin:end], parsed))
        if not isinstance(parsed, ParseFailure):
            return [segment]
        if compiler.exhausted:
            break
        above = Segment(
            begin, lines[begin : parsed.row], compiler.compile(lines[begin : parsed.row], begin)
        )
        stray = Segment(parsed.row, lines[parsed.row : end], parsed)
        if _is_complete_without(above, stray, compiler):
            return [above, stray]
        in_brackets = "never closed" in parsed.problem
        if in_brackets and end < len(lines) and _STARTS_DEFINITION.match(lines[end]):
            break
        if not in_brackets and "triple-quoted" not in parsed.problem:
            break
    return [_blame_pasted_line(tries[-1], compiler) or tries[0]]


def _blame_pasted_line(segment: Segment, compiler: Compiler) -> Segment | None:
    """Move the blame to a pasted line inside brackets, where Python objects to an earlier one."""
    if not isinstance(segment.parsed, ParseFailure) or compiler.exhausted:
        return None
    lines, first = segment.lines, segment.parsed.row - segment.begin
    nearby = range(len(lines))[first : first + _NEARBY]
    row = next((row for row in nearby if bad_lines.cause(lines[row], ())), None)
    if row is None or not compiler.accepts(lines[:row] + lines[row + 1 :]):
        return None
    return segment._replace(parsed=replace(segment.parsed, row=segment.begin + row))


def _is_complete_without(above: Segment, stray: Segment, compiler: Compiler) -> bool:
    """Whether the statement in `above` is whole without the lines of `stray`, which fail."""
    if isinstance(above.parsed, ParseFailure) or not above.parsed:
        return False
    if not hasattr(above.parsed[-1].node, "body"):
        return True
    lines = [line for line in stray.lines if line.strip()]
    if all(line[0] in ")]}" or bad_lines.is_fence(line) for line in lines):
        return True
    if not above.has_returned or any(map(bad_lines.needs_a_function, lines)):
        return False
    after_a_gap = not above.lines[-1].strip()
    demo = textwrap.dedent("\n".join(lines))
    return after_a_gap or (demo[:1].isalpha() and compiler.accepts(demo.split("\n")))


def _segment_starts(lines: list[str]) -> list[int]:
    """Return each row that seems to start a top-level statement, and then the number of rows."""
    starts, decorated = [0], False
    for row, line in enumerate(lines):
        if _STARTS_STATEMENT.match(line) or _is_misindented_definition(lines, row):
            if row and not decorated:
                starts.append(row)
            decorated = line.startswith("@")
    return [*starts, len(lines)]


def _is_misindented_definition(lines: list[str], row: int) -> bool:
    """Whether a `def` is indented by mistake: by one space, or as far as its own body."""
    indented = re.match(r"(\s+)def\s.*:\s*$", lines[row][:500])
    if indented is None or row + 1 == len(lines):
        return False
    level_with_body = re.match(indented[1] + r"\S", lines[row + 1])
    after_a_gap = row > 1 and not "".join(lines[row - 2 : row]).strip()
    return indented[1] == " " or bool(level_with_body and after_a_gap)


def _rejoin_functions(segments: list[Segment], compiler: Compiler) -> Iterator[Segment]:
    """Report as one failure each function that an unindented line has cut in two.

    Its first part often compiles, and would be graded as if that were all of it.
    """
    heads = (segment.lines[0][:200].partition("(")[0] for segment in segments if not segment.failed)
    global_names = set[str]().union(*map(bad_lines.assigned_names, heads))
    for group in _by_definition(segments, compiler):
        parts = _parts_of_definition(group, global_names)
        yield _as_one_failure(group[:parts], compiler) if parts > 1 else group[0]
        yield from group[parts:]


def _by_definition(segments: list[Segment], compiler: Compiler) -> list[list[Segment]]:
    """Group each definition with the following segments that could be a part of it."""
    groups: list[list[Segment]] = []
    unfinished: set[str] = set()  # the variables of the group's function, if it gives no answer
    for segment in segments:
        if not groups or any(map(is_cell_mark, groups[-1][-1].lines)):
            opens = True
        elif _defines(segment):
            opens = not (unfinished and _is_inner(segment, groups[-1][0], unfinished, compiler))
        else:
            opens = segment.lines[0].startswith("if __name__")
        if opens:
            groups.append([])
            function = segment.function
            unfinished = (
                _variables(function) if function and not _returns_or_raises(function) else set()
            )
        groups[-1].append(segment)
    return groups


def _defines(segment: Segment) -> bool:
    return bool(
        _STARTS_DEFINITION.match(segment.lines[0]) or bad_lines.function_name(segment.lines[:1])
    )


def _returns_or_raises(function: ast.FunctionDef) -> bool:
    ends = (ast.Return, ast.Yield, ast.YieldFrom, ast.Raise)
    return any(isinstance(node, ends) for node in ast.walk(function))


def _is_inner(segment: Segment, outer: Segment, variables: set[str], compiler: Compiler) -> bool:
    """Whether a definition was meant to be inside the function `outer`, which has `variables`."""
    if segment.function:
        used = {node.id for node in ast.walk(segment.function) if isinstance(node, ast.Name)}
        return bool(variables.intersection(used) - _variables(segment.function))
    if compiler.exhausted or not segment.failed:
        return False
    indent = next((line for line in outer.lines if line.strip() and line[0] in " \t"), "")
    header = indent.removesuffix(indent.lstrip()) + segment.lines[0].lstrip()
    return compiler.accepts([*outer.lines, header, *segment.lines[1:]])


def _parts_of_definition(group: list[Segment], global_names: set[str]) -> int:
    """Return how many of the group's segments make up its first statement."""
    first = group[0]
    if not _defines(first) or first.has_returned:
        return 1
    if first.function:
        variables = _variables(first.function) - global_names
    else:
        variables = {"self"}.union(*map(bad_lines.assigned_names, first.lines)) - global_names
    dependent = (n for n, segment in enumerate(group, 1) if _cannot_stand_alone(segment, variables))
    return max(dependent, default=1)


def _cannot_stand_alone(segment: Segment, variables: set[str]) -> bool:
    """Whether a segment fails, and has a `return` or uses the variables of the function above."""
    code = (
        [line for line in segment.lines if not bad_lines.is_prose(line)] if segment.failed else []
    )
    if any(map(bad_lines.needs_a_function, code)) or code[:1] in (["break"], ["continue"]):
        return True
    indented = " ".join(line.partition("#")[0] for line in code if line[:1].isspace())
    used = variables.intersection(re.findall(r"(?<![\w.])\w+", indented))
    return bool(used.difference(*map(bad_lines.assigned_names, code)))


def _variables(function: ast.FunctionDef) -> set[str]:
    parts = list(ast.walk(function))
    stored = {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    return stored | {part.arg for part in parts if isinstance(part, ast.arg)}


def _as_one_failure(parts: list[Segment], compiler: Compiler) -> Segment:
    """Join the parts, blaming the first unindented line unless Python objects to an earlier one."""
    begin, margin = parts[0].begin, parts[0].end
    lines = [line for part in parts for line in part.lines]
    parsed = compiler.compile(lines, begin)
    if not isinstance(parsed, ParseFailure) or (parsed.row >= margin and parsed.misplaced):
        parsed = ParseFailure(margin, _LOST_INDENT, misplaced=True)
    return Segment(begin, lines, parsed)
