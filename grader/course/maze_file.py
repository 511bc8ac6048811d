"""A maze as a person types it into a text file."""

from pathlib import Path

from grader.errors import UserError
from grader.intake.decoding import decode

_MAX_BYTES = 1 << 20

Cell = tuple[int, int]


def read_maze(path: Path) -> tuple[tuple[str, ...], Cell, Cell]:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read the maze {path}: {error.strerror}.") from None
    if len(data) > _MAX_BYTES:
        raise UserError(f"{path} is too large for a maze: the limit is 1 MB.")
    return parse_maze(decode(data), path.name)


def parse_maze(text: str, name: str) -> tuple[tuple[str, ...], Cell, Cell]:
    """The grid, its S and its T. Blank lines, and spaces that no row needs, are passed over."""
    lines = {n: line for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    lines = {n: line for n, line in lines.items() if not line.startswith("```")}
    if not lines:
        raise UserError(f"{name} is empty. Draw a maze with S, T, # for walls and . for the rest.")
    indent = min(len(line) - len(line.lstrip()) for line in lines.values())
    lines = {n: line[indent:] for n, line in lines.items()}
    widths = [len(line.rstrip()) for line in lines.values()]
    # A space is an open cell, so those at the end of a row count if other rows reach that far.
    fits = all(len(line) >= max(widths) for line in lines.values())
    width = max(widths) if fits else max(widths, key=widths.count)
    for number, line in lines.items():
        if "\t" in line.rstrip():
            raise UserError(f"{name}, line {number}: there is a tab. Use one character a cell.")
        if len(line) < width or len(line.rstrip()) > width:
            raise UserError(
                f"{name}, line {number}: this row has {len(line.rstrip())} cells, but others have "
                f"{width}. Every row must be equally long."
            )
    if not any("." in line for line in lines.values()):  # then open cells are drawn as spaces
        full = indent + width
        between = enumerate(text.split("\n")[min(lines) : max(lines)], min(lines) + 1)
        lines |= {n: " " * width for n, line in between if line.isspace() and len(line) >= full}
        lines = dict(sorted(lines.items()))
    grid = tuple(line[:width] for line in lines.values())
    return grid, _find("S", "start", lines, name), _find("T", "target", lines, name)


def _find(letter: str, role: str, lines: dict[int, str], name: str) -> Cell:
    found = [
        (number, (row, column))
        for row, (number, line) in enumerate(lines.items())
        for column, text in enumerate(line)
        if text == letter
    ]
    if not found:
        span = f"lines {min(lines)} to {max(lines)}" if len(lines) > 1 else f"line {min(lines)}"
        raise UserError(
            f"{name}, {span}: there is no {letter}. Mark the {role} with a capital {letter}."
        )
    if len(found) > 1:
        raise UserError(
            f"{name}, line {found[1][0]}: a second {letter}, after the one on line {found[0][0]}. "
            f"A maze has one {role}."
        )
    return found[0][1]
