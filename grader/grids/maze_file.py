"""A maze as a person types it into a text file: which cells are its walls, and which its ends."""

import ast
import csv
import re
from collections import Counter
from collections.abc import Iterable, Set
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from grader.errors import UserError
from grader.grids.movement import Cell
from grader.intake.decoding import decode
from grader.spec.replay import Tell

_FLOOR_MARKS = frozenset(".0_-oO\u00b7")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_STRAIGHT = str.maketrans("\u201c\u201d\u2018\u2019\xa0", "\"\"'' ", "\ufe0f\u200b")


class Row(NamedTuple):
    line: int
    cells: str


def rows_of(text: str, name: str, tell: Tell) -> list[Row]:
    """All equally long."""
    text = text.translate(_STRAIGHT)
    rows = _python_rows(text)
    if not rows:
        lines = _lines(text, tell)
        if not lines:
            raise UserError(
                f"{name} is empty. Draw a maze with S, T, # for walls and . for the rest."
            )
        rows = _delimited(lines, name) or _drawn(lines, tell)
    ((width, _),) = Counter(len(row.cells) for row in rows).most_common(1)
    for row in rows:
        if "\t" in row.cells:
            raise UserError(f"{name}, line {row.line}: there is a tab. Use one character a cell.")
        if len(row.cells) != width:
            raise UserError(
                f"{name}, line {row.line}: this row has {len(row.cells)} cells, but others have "
                f"{width}. Every row must be equally long."
            )
    return rows


def _python_rows(text: str) -> list[Row]:
    """From a tuple of strings or a list of lists, whatever stands around it."""
    nested = re.search(r"[(\[]\s*\[", text)
    rows = []
    line, counted = 1, 0
    for group in _BRACKETED.finditer(text):
        line += text.count("\n", counted, group.start())
        counted = group.start()
        items = _items(group[1])
        if nested and items and all(len(str(item.value)) == 1 for item in items):
            rows.append(Row(line, "".join(str(item.value) for item in items)))
        elif items and all(isinstance(item.value, str) and item.value for item in items):
            return [Row(line + item.lineno - 1, str(item.value)) for item in items]
    return rows


def _items(source: str) -> list[ast.Constant]:
    unprompted = re.sub(r"(?m)^[ \t]*\.\.\. ", "", source)
    try:
        found = ast.parse(f"[{unprompted}\n]", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    items = found.elts if isinstance(found, ast.List) else []
    constants = [item for item in items if isinstance(item, ast.Constant)]
    return constants if len(constants) == len(items) else []


def _lines(text: str, tell: Tell) -> list[Row]:
    """Without fences, Excel's sep= line, the quotes of a long string, and any title or caption."""
    text = re.sub(r"(?m)^```.*|^sep=.$|^(?:\w+ *= *)?(?:\"{3}|'{3})\\?|(?:\"{3}|'{3})$", "", text)
    lines = [Row(*each) for each in enumerate(text.split("\n"), 1)]
    filled = [row for row in lines if row.cells.strip()]
    drawing = [row for row in filled if not _is_prose(row.cells)]
    if not drawing:
        return filled
    if _is_size(drawing[0].cells, drawing[1:]):
        drawing = drawing[1:]
    first, last = drawing[0].line, drawing[-1].line
    passed_over = [str(row.line) for row in filled if not first <= row.line <= last]
    if passed_over:
        tell(f"passed over as no part of the maze: line {', '.join(passed_over[:5])}.")
    return lines[first - 1 : last]


def _is_prose(line: str) -> bool:
    """It has a word, apart from letters that mazes are drawn with."""
    words = re.findall(r"(?<![#%.])\b[^\W\d_]{3,}\b(?![#%]|\.\S)", line)
    return any(len(set(word.lower()) - set("stoxwpabg")) > 1 for word in words)


def _is_size(line: str, below: list[Row]) -> bool:
    size = re.fullmatch(r"\s*([1-9]\d*)[ x,]+([1-9]\d*)\s*", line)
    return size is not None and len(below) > 1 and str(len(below)) in size.groups()


def _delimited(lines: list[Row], name: str) -> list[Row]:
    """As a spreadsheet saves it. An empty cell is open."""
    filled = [row for row in lines if row.cells.strip(" ")]
    for delimiter in "\t,;":
        between_cells = any(delimiter in row.cells.strip() for row in filled)
        if not between_cells or not all(delimiter in row.cells for row in filled):
            continue
        try:
            read = csv.reader((r.cells for r in filled), delimiter=delimiter, skipinitialspace=True)
            table = [[*map(_sheet_cell, cells)] for cells in read]
        except csv.Error:
            continue
        if len(table) != len(filled):
            continue
        long = [(n, cell) for n, cells in enumerate(table) for cell in cells if len(cell) > 1]
        # Rows that are equally long as typed may have the comma as a mark for the floor.
        if long and len({*map(len, table)}) == 1 and len({len(r.cells) for r in filled}) > 1:
            n, cell = long[0]
            raise UserError(
                f"{name}, line {filled[n].line}: a cell holds {cell[:20]!r}. "
                "Use one character a cell."
            )
        if long:
            continue
        rows = [Row(row.line, "".join(cells)) for row, cells in zip(filled, table, strict=True)]
        if any(_FLOOR_MARKS.intersection(row.cells) for row in rows):  # so empty ones are margin
            return _trimmed(rows)
        if len({*map(len, table)}) == 1:
            return rows
    return []


def _sheet_cell(text: str) -> str:
    return re.sub(r"^(\d)[.,]0+$", r"\1", text.strip()) or " "


def _drawn(lines: list[Row], tell: Tell) -> list[Row]:
    quoted = [re.fullmatch(r"\s*([\"'])(.+)\1,?\s*|\s*", row.cells) for row in lines]
    if all(quoted):
        return [Row(row.line, q[2]) for row, q in zip(lines, quoted, strict=True) if q and q[2]]
    rows = _trimmed(lines)
    if re.fullmatch(r"\+(?:[-\w ]+\+)+", rows[0].cells) and "-" in rows[0].cells:
        return _between_posts(rows)
    used = sorted({n for row in rows for n, cell in enumerate(row.cells) if cell != " "})
    spaced = len(used) > 1 and all(right - left > 1 for left, right in pairwise(used))
    # With no mark for the floor, the spaces may be the floor, unless they cut up the outer wall.
    walled = len(rows) > 2 and re.fullmatch(r"(\S)(?: \1){2,}", rows[0].cells)
    if spaced and (walled or any(_FLOOR_MARKS.intersection(row.cells) for row in rows)):
        tell("the spaces are taken to part the cells. If they are open cells, write . for them.")
        return [Row(line, "".join(text[n] for n in used if n < len(text))) for line, text in rows]
    return rows


def _trimmed(lines: list[Row]) -> list[Row]:
    """Without blank lines, and spaces that no row needs."""
    filled = [row.cells for row in lines if row.cells.strip()]
    indent = min(len(text) - len(text.lstrip()) for text in filled)
    end = max(len(text.rstrip()) for text in filled)
    # A space is an open cell, so those at the end of a row count if other rows reach that far.
    if any(len(text) < end for text in filled):
        ((end, _),) = Counter(len(text.rstrip()) for text in filled).most_common(1)
    spaces_are_floor = not any(mark in text for text in filled for mark in ".0")
    return [
        Row(line, text[indent : max(end, len(text.rstrip()))])
        for line, text in lines
        if text.strip() or (spaces_are_floor and len(text) >= end)
    ]


def _between_posts(rows: list[Row]) -> list[Row]:
    """In a maze of +--+, what lies between two posts is one cell, however wide it is drawn."""
    posts = [n for n, cell in enumerate(rows[0].cells) if cell == "+"]

    def narrowed(text: str) -> str:
        text = text.ljust(posts[-1] + 1)  # an editor trims the gap of a way out
        cells = []
        for left, right in pairwise(posts):
            marks = set(text[left + 1 : right]) - {" "}
            cells += [text[left], "".join(sorted(marks - {"-", "."} or marks)) or " "]
        return "".join(cells) + text[posts[-1] :]

    narrow = [Row(line, narrowed(text)) for line, text in rows]
    is_lattice = len(posts) > 2 and all(len(row.cells) == 2 * len(posts) - 1 for row in narrow)
    return narrow if is_lattice else rows


_MAX_BYTES = 1 << 20
_FLOOR = frozenset(" ._-\u00b7\u25a1\u2b1c\u2591")
_SOLID = frozenset("\u2588\u2593\u2592\u25a0\u2b1b\U0001f9f1") | {*map(chr, range(0x2500, 0x2580))}
_LIKELY_WALLS = frozenset("Xx*Ww")
_LIKELY_FLOOR = frozenset("0oO")
_STARTS = "sPAa@"  # in place of S and T, the likeliest first
_TARGETS = "tEGBFegb$"

Maze = tuple[tuple[str, ...], Cell, Cell]


def read_maze(path: Path, tell: Tell = print, terrain: Set[str] = frozenset()) -> Maze:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read the maze {path}: {error.strerror}.") from None
    if len(data) > _MAX_BYTES:
        raise UserError(f"{path} is too large for a maze: the limit is 1 MB.")
    return parse_maze(decode(data), path.name, tell, terrain)


def parse_maze(text: str, name: str, tell: Tell = print, terrain: Set[str] = frozenset()) -> Maze:
    """Return the grid as the exercises take it, its start and its target. Every guess is told.

    `terrain` holds the marks that mean something in the exercise, such as costs. They are kept.
    """

    def guess(what: str) -> None:
        tell(f"{name}: {what}")

    rows = rows_of(text, name, guess)
    counts = Counter("".join(row.cells for row in rows))
    if counts.keys() <= {"0", "1"}:
        rows = _with_corners_marked(rows, counts, name, guess)
        counts = Counter("".join(row.cells for row in rows))
    first, last = _end_marks(counts, guess)
    start, target = _find(first, "start", rows, name), _find(last, "target", rows, name)
    marks = counts.keys() - {first, last} - terrain
    if "1" in marks and marks <= {"0", "1", " "}:
        walls = {_wall_digit(rows, start, target, guess)}
    else:
        walls = _walls(marks, rows, name, guess)
    redrawn = dict.fromkeys(marks - {" "}, ".") if walls - {"#"} else {}
    redrawn |= dict.fromkeys(walls, "#") | {first: "S", last: "T"}
    table = str.maketrans(redrawn)
    return tuple(row.cells.translate(table) for row in rows), start, target


def _with_corners_marked(rows: list[Row], counts: Counter[str], name: str, tell: Tell) -> list[Row]:
    """A table of 0 and 1 is by custom walked from corner to corner, so those show what is open."""
    floor = rows[0].cells[0]
    if rows[-1].cells[-1] != floor or counts.total() < 2:
        raise UserError(f"{name} has only 0 and 1. Mark the start with S and the target with T.")
    tell(
        "with no S and T, the way is taken to be from the top left to the bottom right, "
        f"and {floor!r} to be open. If not, mark them."
    )
    table = str.maketrans("01", ".#" if floor == "0" else "#.")
    marked = [Row(line, cells.translate(table)) for line, cells in rows]
    marked[0] = Row(marked[0].line, f"S{marked[0].cells[1:]}")
    marked[-1] = Row(marked[-1].line, f"{marked[-1].cells[:-1]}T")
    return marked


def _end_marks(counts: Counter[str], tell: Tell) -> tuple[str, str]:
    def mark(usual: str, others: str, role: str) -> str:
        single = [other for other in others if counts[other] == 1]
        if usual in counts or not single:
            return usual
        tell(f"{single[0]!r} is taken for the {role}. If it is elsewhere, mark it with {usual}.")
        return single[0]

    numbered = counts.keys() <= set("0123")
    first = mark("S", "2" if numbered else _STARTS, "start")
    # Pacman goes for the one dot of food, and his G is a ghost.
    food = "." if first == "P" and counts.keys() & {" ", "-"} else ""
    return first, mark("T", "3" if numbered else food + _TARGETS, "target")


def _find(mark: str, role: str, rows: list[Row], name: str) -> Cell:
    found = [
        (line, (row, column))
        for row, (line, cells) in enumerate(rows)
        for column, cell in enumerate(cells)
        if cell == mark
    ]
    if not found:
        first, last = rows[0].line, rows[-1].line
        span = f"lines {first} to {last}" if first < last else f"line {first}"
        raise UserError(
            f"{name}, {span}: there is no {mark}. Mark the {role} with a capital {mark}."
        )
    if len(found) > 1:
        raise UserError(
            f"{name}, line {found[1][0]}: a second {mark}, after the one on line {found[0][0]}. "
            f"A maze has one {role}."
        )
    return found[0][1]


def _walls(marks: set[str], rows: list[Row], name: str, tell: Tell) -> set[str]:
    walls = marks & _SOLID
    if "-" in marks and marks & {"+", "|"}:
        walls |= marks & {"+", "-", "|"}
    walls |= marks & ({"#"} if "#" in marks else {"%"})
    unsure = marks - walls - _FLOOR
    # Only where all the cells are alike can an unknown mark do no harm: it must be the floor.
    if not walls and len(marks) > 1:
        likely = unsure & _LIKELY_WALLS
        walls = likely if len(likely) == 1 else set()
        unsure -= walls
        unknown = unsure - _LIKELY_FLOOR - set(_STARTS + _TARGETS) | unsure & {"@", "$"}
        if unknown and not walls:
            line = next(row.line for row in rows if unknown.intersection(row.cells))
            raise UserError(
                f"{name}, line {line}: {_listed(unknown)} could be wall or open floor. "
                "Write # for a wall and . for an open cell."
            )
    if walls - {"#"}:
        tell(f"{_listed(walls - {'#'})} taken for wall. For an open cell, write . instead.")
    if unsure:
        tell(f"{_listed(unsure)} taken for open floor. For a wall, write # instead.")
    return walls


def _wall_digit(rows: list[Row], start: Cell, target: Cell, tell: Tell) -> str:
    """People use 0 and 1 both ways round. 1 is the wall, unless only the other way has a path."""
    digits = [digit for digit in "10" if _connected(rows, digit, start, target)]
    wall, floor = ("0", "1") if digits == ["0"] else ("1", "0")
    why = ", since only that leaves a path" if len(digits) == 1 else ""
    tell(
        f"{wall!r} taken for wall and {floor!r} for open floor{why}. "
        "If that is wrong, write # for a wall and . for an open cell."
    )
    return wall


def _connected(rows: list[Row], wall: str, start: Cell, target: Cell) -> bool:
    """By merging regions. This ships to students, so it must not be one of their searches."""
    parent: dict[Cell, Cell] = {}

    def region(cell: Cell) -> Cell:
        while parent[cell] != cell:
            parent[cell] = parent[parent[cell]]
            cell = parent[cell]
        return cell

    for r, row in enumerate(rows):
        for c, mark in enumerate(row.cells):
            if mark != wall:
                parent[r, c] = r, c
                for earlier in filter(parent.__contains__, ((r - 1, c), (r, c - 1))):
                    parent[region((r, c))] = region(earlier)
    return region(start) == region(target)


def _listed(marks: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(marks)[:12]))
