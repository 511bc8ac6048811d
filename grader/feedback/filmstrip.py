"""A search replayed in the terminal, as a strip of its telling moments."""

from collections.abc import Iterator
from itertools import groupby

from grader.feedback.stills import focus, legend, still
from grader.feedback.text import Line, drawn, wrapped
from grader.model.answers import counted
from grader.model.picture import Picture, numbered, picture
from grader.model.result import Film, Search
from grader.model.trial import Cell

_MOST_FRAMES = 12


def filmstrip(searches: tuple[Search, ...]) -> Iterator[Line]:
    theirs, *others = searches
    strip = _waves if theirs.film.kind == "waves" else _paths
    yield from strip(theirs.film)
    for search in (theirs, *others):
        yield from wrapped(f"{search.title}: {search.outcome}", "  ", "bold", first="")
    step = focus(theirs)
    moment = theirs.moments.get(step)
    if theirs.wrong or moment:
        title = (
            f"First wrong step, in [ ]: {theirs.wrong.why}" if theirs.wrong else "The last step:"
        )
        yield Line()
        yield from wrapped(title, "  ", "red" if theirs.wrong else "", first="")
        yield Line()
        yield from still(searches, step, moment)
        yield Line()


def _waves(film: Film) -> Iterator[Line]:
    runs = [list(run) for _, run in groupby(range(len(film.cells)), film.depths.__getitem__)]
    shown = _MOST_FRAMES if len(film.ground) * len(film.ground[0]) <= 400 else 1
    chosen = {*range(shown - 1), len(runs) - 1}
    yield from wrapped(legend(film))
    yield Line()
    marks: dict[Cell, object] = {}
    frames = []
    for number, run in enumerate(runs):
        marks |= {
            film.cells[step]: film.depths[step] if film.depths[step] >= 0 else "!" for step in run
        }
        if number in chosen:
            span = f"steps {run[0] + 1}-{run[-1] + 1}" if len(run) > 1 else f"step {run[0] + 1}"
            frames.append(picture(span, film.ground, marks))
    yield from drawn([picture("maze", film.ground, {}), *frames], "  ")
    for run in runs[:_MOST_FRAMES]:
        depth = film.depths[run[0]]
        label = depth if film.variable else counted(depth, "move")
        opening = f"  {label if depth >= 0 else 'no way':>8}: "
        cells = " ".join(str(film.cells[step]) for step in run[:12])
        if len(run) > 12:
            cells += " ..."
        yield from wrapped(cells, " " * len(opening), first=opening)
    if len(runs) > _MOST_FRAMES:
        yield Line(f"  ... and {len(runs) - _MOST_FRAMES} more. --html FILE plays every step.")
    yield Line()


def _paths(film: Film) -> Iterator[Line]:
    """In a maze the moments are the finished paths; on a board, the times that it goes back."""
    targets = {(r, c) for r, row in enumerate(film.ground) for c, t in enumerate(row) if t == "T"}
    shown = _MOST_FRAMES if len(film.ground) * len(film.ground[0]) <= 100 else 2
    frames: list[Picture] = []
    path: list[Cell] = []
    moments = 0
    for step, (cell, depth) in enumerate(zip(film.cells, film.depths, strict=True), 1):
        path[depth - 1 :] = [cell]
        last = step == len(film.cells)
        back = 0 if last else depth - film.depths[step] + 1
        telling = cell in targets if targets else back > 0
        if telling:
            moments += 1
        if last or (telling and len(frames) < shown - 1):
            what = "end" if last else f"path {moments}" if targets else f"back {back}"
            frames.append(picture(f"step {step}: {what}", film.ground, numbered(path)))
    yield from wrapped(
        "The numbers give each path's cells in order."
        if targets
        else "The numbers give the order of the moves. At a dead end it goes back so many squares."
    )
    yield Line()
    yield from drawn(frames, "  ")
    total = (
        f"It reached the target {counted(moments, 'time')}."
        if targets
        else f"It had to go back {counted(moments, 'time')}."
    )
    yield from wrapped(f"{total} --html FILE plays every step." if moments >= shown else total)
