"""A maze as a person types it into a text file: which cells are its walls, and which its ends."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from grader.course.maze_rows import Row, Tell, rows_of
from grader.errors import UserError
from grader.intake.decoding import decode

_MAX_BYTES = 1 << 20
_FLOOR = frozenset(" ._-\u00b7\u25a1\u2b1c\u2591")
_SOLID = frozenset("\u2588\u2593\u2592\u25a0\u2b1b\U0001f9f1") | {*map(chr, range(0x2500, 0x2580))}
_LIKELY_WALLS = frozenset("Xx*Ww")
_LIKELY_FLOOR = frozenset("0oO")
_STARTS = "sPAa@"  # in place of S and T, the likeliest first
_TARGETS = "tEGBFegb$"

Cell = tuple[int, int]
Maze = tuple[tuple[str, ...], Cell, Cell]


def read_maze(path: Path, tell: Tell = print) -> Maze:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read the maze {path}: {error.strerror}.") from None
    if len(data) > _MAX_BYTES:
        raise UserError(f"{path} is too large for a maze: the limit is 1 MB.")
    return parse_maze(decode(data), path.name, tell)


def parse_maze(text: str, name: str, tell: Tell = print) -> Maze:
    """The grid as the exercises take it, its start and its target. Every guess is told."""

    def guess(what: str) -> None:
        tell(f"{name}: {what}")

    rows = rows_of(text, name, guess)
    counts = Counter("".join(row.cells for row in rows))
    if counts.keys() <= {"0", "1"}:
        rows = _with_corners_marked(rows, counts, name, guess)
        counts = Counter("".join(row.cells for row in rows))
    first, last = _end_marks(counts, guess)
    start, target = _find(first, "start", rows, name), _find(last, "target", rows, name)
    marks = counts.keys() - {first, last}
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
