"""Single steps of a replay as plain text, for the terminal and for a page that runs no script."""

from collections.abc import Iterator, Sequence

from grader.feedback.text import Line, as_text, drawn, wrapped
from grader.model.picture import Picture, numbered, picture
from grader.model.result import Film, Moment, Search
from grader.model.trial import Cell

_LARGE = 400  # cells: such a picture is drawn once


def legend(film: Film) -> str:
    if film.kind == "paths":
        return "The numbers give the path so far, in order."
    if film.variable:
        unit = " From 1, they count cells: one more than moves." if film.depths[0] == 1 else ""
        return f"The numbers on your search are your own `{film.variable}`.{unit}"
    return "A number counts the moves by which the search got there; in cells it is one more."


def focus(search: Search) -> int:
    return search.wrong.step if search.wrong else len(search.film.cells)


def still(searches: Sequence[Search], step: int, moment: Moment | None) -> Iterator[Line]:
    yield from drawn([_picture(search, step) for search in searches], "  ")
    if moment:
        yield Line(f"  {moment.place}", "dim")
        yield from (Line(f"  {row}", "bold" if row[0] == ">" else "dim") for row in moment.lines)
        for name, value in moment.values.items():
            yield from wrapped(f"{name} = {value}", "      ", first="  ")


def stills(searches: Sequence[Search], most: int) -> Iterator[tuple[int, str]]:
    """The steps that lead up to the first wrong one or the end, and the first few."""
    theirs = searches[0]
    if len(theirs.film.ground) * len(theirs.film.ground[0]) > _LARGE:
        most = 1
    last, moments = focus(theirs), theirs.moments
    leading_up = range(last, max(last - (most + 1) // 2, 0), -1)
    opening = [step for step in range(1, most + 1) if step not in leading_up]
    for step in sorted([*leading_up, *opening][:most]):
        if step <= len(theirs.film.cells):
            yield step, as_text(still(searches, step, moments.get(step))).rstrip()


def _picture(search: Search, step: int) -> Picture:
    film = search.film
    steps = [*zip(film.cells[:step], film.depths, strict=False)]
    if film.kind == "waves":
        marks = {cell: str(depth) if depth >= 0 else "!" for cell, depth in steps}
    else:
        path: list[Cell] = []
        for cell, depth in steps:
            path[depth - 1 :] = [cell]
        marks = numbered(path)
    if step <= len(film.cells):
        marks[film.cells[step - 1]] = f"[{marks[film.cells[step - 1]]}]"
    return picture(search.title, film.ground, marks)
