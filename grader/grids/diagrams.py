"""Read a lesson's `maze` and `board` blocks: a typed grid, and then `key: value` lines."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from grader.feedback.diagrams import Diagram, Slip
from grader.grids.drawing import drawing
from grader.grids.movement import MOVES, SIDES, Cell
from grader.grids.replays import GridReplay, MazeReplay
from grader.spec.lesson import Lesson

_LONGEST_SIDE = 30
_LONGEST_LABEL = 5
_SEARCHES = {
    "maze": ("waves", "breadth-first", "depth-first", "all-paths", "dijkstra", "a-star", "greedy"),
    "board": ("tour", "warnsdorff"),
}
_KEYS = ("caption", "route", "digits", "search", "ties", "estimate", "exercise")
_ONLY_FOR = {"ties": ("dijkstra", "a-star", "greedy"), "estimate": ("a-star", "greedy")}
_SETTING = re.compile(r"\s*([A-Za-z]{2,})\s*:(.*)")
_CELL = re.compile(r"\(\s*(\d{1,6})\s*,\s*(\d{1,6})\s*\)")


class _Line(NamedTuple):
    number: int
    text: str


Rows = list[list[str]]
Settings = dict[str, _Line]


def read(kind: str, text: str, lesson: Lesson | None) -> Diagram:
    grids, settings = _split(text)
    if not grids:
        raise Slip(0, f"this {kind} block has no grid.")
    tables = [_labels(grid) for grid in grids]
    for key in ("search", "route"):
        if key in settings and len(grids) > 1:
            raise Slip(settings[key].number, f"`{key}` needs one grid, with no blank line in it.")
    play = _play(kind, grids[0], tables[0], settings, lesson)
    route = _route(kind, tables[0], settings["route"]) if "route" in settings else []
    if "digits" in settings:
        _one_of(settings["digits"], ("costs", "labels"))
    values = {key: line.text for key, line in settings.items()}
    has_costs = bool(play) or values.get("digits") == "costs"
    typed = _side_by_side(grids)
    if route and values["route"] != "numbers":
        typed += f"\n\nroute: {' '.join(map(str, route))}"
    drawings = tuple(drawing(kind, rows, route, has_costs) for rows in tables)
    return Diagram(typed, drawings, values.get("caption", ""), play, values.get("exercise", ""))


def script() -> str:
    """Return one module, since a page that stands alone cannot import."""
    whole = "\n".join(map(_file, ("sketch.js", "searches.js", "diagram.js")))
    return "const { element } = gridwalkReplay;\n" + re.sub(r"(?m)^import .*\n", "", whole)


def style() -> str:
    return _file("diagram.css")


def _file(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _split(text: str) -> tuple[list[list[_Line]], Settings]:
    grids: list[list[_Line]] = [[]]
    settings: Settings = {}
    key = ""  # of the line before, if that was a setting
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            key = ""
            grids.append([])
        elif key and line[0].isspace():
            settings[key] = _Line(
                settings[key].number, f"{settings[key].text} {line.strip()}".strip()
            )
        elif found := _SETTING.fullmatch(line):
            key = _one_of(_Line(number, found[1].lower()), _KEYS)
            if key in settings:
                raise Slip(number, f"`{key}` is given twice.")
            settings[key] = _Line(number, found[2].strip())
        elif settings and any(grids):
            raise Slip(number, "this is not a `key: value` line. To continue one, indent it.")
        else:
            grids[-1].append(_Line(number, line.rstrip()))
    return [grid for grid in grids if grid], settings


def _one_of(line: _Line, choices: Collection[str]) -> str:
    if line.text not in choices:
        raise Slip(line.number, f"{line.text!r} is not one of {', '.join(choices)}.")
    return line.text


def _labels(grid: Sequence[_Line]) -> Rows:
    has_spaces = any(len(line.text.split()) > 1 for line in grid)
    rows = [line.text.split() if has_spaces else [*line.text.strip()] for line in grid]
    for count, (line, row) in enumerate(zip(grid, rows, strict=True), 1):
        if len(row) != len(rows[0]):
            raise Slip(
                line.number,
                f"this row's length is {len(row)}, and the first row's is {len(rows[0])}. Type . "
                "for an open cell, and put spaces between all the cells or between none.",
            )
        if max(count, len(row)) > _LONGEST_SIDE:
            raise Slip(line.number, f"a diagram has at most {_LONGEST_SIDE} rows and columns.")
        if len(label := max(row, key=len)) > _LONGEST_LABEL:
            raise Slip(line.number, f"{label!r} is longer than {_LONGEST_LABEL} characters.")
    return rows


def _side_by_side(grids: Sequence[Sequence[_Line]]) -> str:
    widths = [max(len(line.text) for line in grid) for grid in grids]
    rows = zip_longest(*([line.text for line in grid] for grid in grids), fillvalue="")
    return "\n".join("    ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _route(kind: str, rows: Rows, given: _Line) -> list[Cell]:
    labels = {(r, c): label for r, row in enumerate(rows) for c, label in enumerate(row)}
    if given.text == "numbers":
        numbered = (cell for cell, label in labels.items() if label.isdecimal())
        route = sorted(numbered, key=lambda cell: int(labels[cell]))
    else:
        route = [(int(row), int(column)) for row, column in _CELL.findall(given.text)]
    if not route or _CELL.sub("", given.text).strip(" ,") not in ("", "numbers"):
        raise Slip(
            given.number, "a route is cells such as (0, 0) (0, 1), or `numbers` in the grid."
        )
    for cell in route:
        if labels.get(cell, "#") == "#":
            raise Slip(given.number, f"{cell} is a wall, or is outside the grid.")
    for here, there in pairwise(route):
        if (there[0] - here[0], there[1] - here[1]) not in (MOVES if kind == "board" else SIDES):
            raise Slip(given.number, f"no move leads from {here} to {there}.")
    return route


def _play(
    kind: str, grid: Sequence[_Line], rows: Rows, settings: Settings, lesson: Lesson | None
) -> dict[str, Any] | None:
    given = settings.get("search")
    names = (
        [
            _one_of(_Line(given.number, name.strip()), _SEARCHES[kind])
            for name in given.text.split(",")
        ]
        if given
        else []
    )
    for key, searches in {**_ONLY_FOR, "exercise": _SEARCHES[kind]}.items():
        if key in settings and not {*names} & {*searches}:
            raise Slip(settings[key].number, f"`{key}` needs a `search`: {', '.join(searches)}.")
    if not names:
        return None
    if "route" in settings:
        raise Slip(settings["route"].number, "a search draws its own route.")
    if slip := next(_unsearchable(kind, grid, rows, names), None):
        raise slip
    if lesson and "exercise" in settings:
        _check_exercise(kind, settings["exercise"], lesson)
    ties = _one_of(settings.get("ties", _Line(0, "oldest")), ("oldest", "newest", "nearest"))
    estimate = settings.get("estimate", _Line(0, "manhattan"))
    times = re.fullmatch(r"(?:(\d{1,2}(?:\.\d)?) *[x*] *)?manhattan", estimate.text, re.I)
    if not times:
        raise Slip(estimate.number, "an estimate is `manhattan`, or such as `3 x manhattan`.")
    return {
        "kind": kind,
        "rows": ["".join(row).replace("N", "S") for row in rows],
        "searches": names,
        "ties": ties,
        "weight": float(times[1] or 1),
    }


def _unsearchable(
    kind: str, grid: Sequence[_Line], rows: Rows, names: Sequence[str]
) -> Iterator[Slip]:
    ends, others = ("N", ".") if kind == "board" else ("ST", ".#123456789")
    for line, row in zip(grid, rows, strict=True):
        for label in sorted({*row} - {*ends, *others}):
            yield Slip(line.number, f"a {kind} to search holds only {ends}{others}, not {label!r}.")
    for end in ends:
        count = sum(row.count(end) for row in rows)
        if count != 1 and (count, end, {*names}) != (0, "T", {"waves"}):
            yield Slip(grid[0].number, f"a {kind} to search needs one {end}, and has {count}.")


def _check_exercise(kind: str, given: _Line, lesson: Lesson) -> None:
    fitting = [
        each.id
        for each in lesson.exercises
        if isinstance(each.replay, GridReplay)
        and isinstance(each.replay, MazeReplay) == (kind == "maze")
    ]
    if given.text not in (*fitting, *lesson.uses):
        raise Slip(
            given.number,
            f"{given.text!r} is not an exercise of this lesson that can be replayed on a {kind}. "
            f"Those are: {', '.join(fitting) or 'none'}.",
        )
