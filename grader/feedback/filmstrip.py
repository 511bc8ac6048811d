"""Films as plain text: a strip for the terminal, and stills for a page that runs no script."""

from collections.abc import Iterator, Sequence

from grader.feedback.text import Line, as_text, drawn, wrapped
from grader.model.picture import Film, Moment, Picture, picture

_MOST_PICTURES = 12
_COLOURS = {True: "green", False: "red", None: "yellow"}
_LARGE = 400  # labels in the ground: fewer such pictures are drawn


def filmstrip(films: Sequence[Film]) -> Iterator[Line]:
    """Show the highlights of the student's film, and then one step of all the films."""
    theirs = films[0]
    yield from wrapped(theirs.legend)
    yield Line()
    highlights = theirs.highlights or _evenly_spaced(len(theirs.steps))
    most = 2 if _is_large(theirs) else _MOST_PICTURES + 1
    chosen = [*highlights[:-1][: most - 1], highlights[-1]]
    yield from drawn([picture(t, theirs.ground, theirs.labels_after(n)) for n, t in chosen], "  ")
    for line in theirs.summary:
        yield from wrapped(line, "      ", first="  ")
    if len(chosen) < len(highlights):
        yield Line("  --html FILE plays every step.")
    if theirs.summary or len(chosen) < len(highlights):
        yield Line()
    for film in films:
        yield from wrapped(f"{film.title}: {film.outcome}", "  ", "bold", first="")
    yield from wrapped(theirs.verdict, "  ", _COLOURS[theirs.is_right], first="")
    yield from wrapped(theirs.helpers, "  ", first="")
    step = focus(theirs)
    moment = theirs.moments.get(step)
    if theirs.wrong or moment:
        title = (
            f"First wrong step, in [ ]: {theirs.wrong.why}" if theirs.wrong else "The last step:"
        )
        yield Line()
        yield from wrapped(title, "  ", "red" if theirs.wrong else "", first="")
        yield Line()
        yield from still(films, step, moment)
        yield Line()


def focus(film: Film) -> int:
    """Return the step that matters most: the first wrong one, or else the last."""
    return film.wrong.step if film.wrong else film.opens_at or len(film.steps)


def stills(films: Sequence[Film], most: int) -> Iterator[tuple[int, str]]:
    """Draw the first few steps, and those that lead up to the one that matters most."""
    theirs = films[0]
    if _is_large(theirs):
        most = 1
    last, moments = focus(theirs), theirs.moments
    leading_up = range(last, max(last - (most + 1) // 2, 0), -1)
    opening = [step for step in range(1, most + 1) if step not in leading_up]
    for step in sorted([*leading_up, *opening][:most]):
        if step <= len(theirs.steps):
            yield step, as_text(still(films, step, moments.get(step))).rstrip()


def _is_large(film: Film) -> bool:
    return sum(map(len, film.ground)) > _LARGE


def _evenly_spaced(last: int) -> tuple[tuple[int, str], ...]:
    stride = last // _MOST_PICTURES + 1
    return (0, "input"), *((n, f"step {n}") for n in (*range(stride, last, stride), last))


def still(films: Sequence[Film], step: int, moment: Moment | None) -> Iterator[Line]:
    yield from drawn([_with_step_boxed(film, step) for film in films], "  ")
    if moment:
        yield Line(f"  {moment.place}", "dim")
        yield from (Line(f"  {row}", "bold" if row[0] == ">" else "dim") for row in moment.lines)
        for name, value in moment.values.items():
            yield from wrapped(f"{name} = {value}", "      ", first="  ")


def _with_step_boxed(film: Film, step: int) -> Picture:
    labels = film.labels_after(step)
    if step <= len(film.steps):
        for mark in film.steps[step - 1].marks[:1]:
            labels[mark.row, mark.column] = f"[{mark.label}]"
    return picture(film.title, film.ground, labels)
