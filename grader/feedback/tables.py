"""The lessons' tables as text: the student's figures, with the published ones beneath."""

from collections.abc import Iterator, Sequence

from grader.feedback.text import Line, wrapped
from grader.spec.lesson import Figure, Table


def cell(figure: Figure) -> str:
    if figure.value is None:
        return "?"
    return str(figure.value) if figure.agrees else f"{figure.value}*"


def remarks(figures: Sequence[Figure]) -> list[str]:
    """Return why a row has gaps, or does not match the published one."""
    said = [f"? {figure.obstacle}" for figure in figures if figure.obstacle]
    if any(figure.value is not None and not figure.agrees for figure in figures):
        said.append("* differs from the published figure")
    return list(dict.fromkeys(said))


def table_lines(table: Table) -> Iterator[Line]:
    grid = [["", "", *table.columns]]
    for label, figures in table.rows.items():
        grid.append([label, "yours", *map(cell, figures)])
        grid.append(["", "published", *(figure.published_text for figure in figures)])
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]

    def line(row: list[str], style: str = "") -> Line:
        padded = (
            t.rjust(w) if n > 1 else t.ljust(w)
            for n, (t, w) in enumerate(zip(row, widths, strict=True))
        )
        return Line("  " + "  ".join(padded), style)

    yield Line(table.title, "bold")
    yield line(grid[0])
    for number, figures in enumerate(table.rows.values()):
        yield line(grid[2 * number + 1])
        yield line(grid[2 * number + 2], "dim")
        yield from wrapped("; ".join(remarks(figures)), " " * (widths[0] + 4), "yellow")
    yield from wrapped(table.moral, "  ")
    yield Line()
