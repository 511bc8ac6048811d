"""The rows of a typed maze, with one character for each cell."""

import ast
import csv
import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from grader.errors import UserError

Tell = Callable[[str], None]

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
