"""The built-in lessons' texts, and the parts of them that tests check."""

import re

from grader.config import builtin

FIRST, SECOND, THIRD = ((builtin.STUBS / f"lesson-{n}.md").read_text("utf-8") for n in (1, 2, 3))


def table_rows(text):
    tables = re.findall(r"^\|---.*\n((?:\|.*\n)+)", text, re.M)
    return [row for table in tables for row in table.splitlines()]


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def says(text, sentence):
    return sentence in " ".join(text.split())


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def figure(text, words):
    """Return the grids of the one figure that has these words. A row is a string of its cells."""
    (block,) = (block for block in blocks(text, "(?:maze|board)") if says(block, words))
    grids = re.split(r"^[a-z]+:", block, flags=re.M)[0].strip().split("\n\n")
    return [tuple(grid.replace(" ", "").splitlines()) for grid in grids]


def labels(grid):
    return {(r, c): label for r, line in enumerate(grid) for c, label in enumerate(line)}


def find(grid, label):
    (cell,) = (cell for cell, each in labels(grid).items() if each == label)
    return cell
