"""A maze or a board in SVG. It takes a page's colours, and has its own when it is an image."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from grader.grids.movement import Cell

_SIDE = 36  # of a cell, in pixels
_COLOURS = {
    "paper": "#fff",
    "ink": "#1c2430",
    "line": "#cfd6df",
    "wall": "#39424f",
    "mark": "#dbe8fb",
    "start": "#bfe8cc",
    "target": "#fbd0ca",
    "cost": "#b9770e",
    "route": "#e8710a",
}
_FILLS = {".": "paper", "#": "wall", "S": "start", "N": "start", "T": "target"}


def drawing(
    kind: str, rows: Sequence[Sequence[str]], route: Sequence[Cell], has_costs: bool
) -> Markup:
    cells = {(r, c): label for r, row in enumerate(rows) for c, label in enumerate(row)}
    points = " ".join(f"{(c + 0.5) * _SIDE:g},{(r + 0.5) * _SIDE:g}" for r, c in route)
    words = f"A {kind}, row by row: {' / '.join(map(' '.join, rows))}"
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 {width} {height}" width="{width}" '
        'height="{height}" role="img" aria-label="{words}">'
        '<g style="stroke:{line}">{squares}</g>'
        '<polyline points="{points}" style="fill:none;stroke:{route};stroke-width:4;opacity:.55;'
        'stroke-linejoin:round;stroke-linecap:round"/>'
        '<g text-anchor="middle" font-family="ui-monospace,monospace" style="fill:{ink}">{labels}'
        "</g></svg>"
    ).format(
        width=len(rows[0]) * _SIDE + 2,
        height=len(rows) * _SIDE + 2,
        words=words + (f". The route is {' '.join(map(str, route))}." if route else ""),
        squares=Markup().join(s for at in cells for s in _squares(kind, at, cells[at], has_costs)),
        points=points,
        labels=Markup().join(
            _label(*each, bool(route)) for each in cells.items() if each[1] not in {*".#*"}
        ),
        **{name: _colour(name) for name in ("line", "route", "ink")},
    )


def _squares(kind: str, cell: Cell, label: str, has_costs: bool) -> Iterator[Markup]:
    is_cost = has_costs and label in {*"123456789"}
    layers = {"paper" if is_cost else _FILLS.get(label, "mark"): 1.0}
    if is_cost:
        layers["cost"] = (int(label) - 1) / 14
    if kind == "board" and sum(cell) % 2:
        layers["ink"] = 0.1
    for name, opacity in layers.items():
        yield Markup(
            f'<rect x="{cell[1] * _SIDE}" y="{cell[0] * _SIDE}" width="{_SIDE}" height="{_SIDE}" '
            f'style="fill:{_colour(name)};fill-opacity:{opacity:.2g}"/>'
        )


def _label(cell: Cell, label: str, has_route: bool) -> Markup:
    x, y = (cell[1] + 0.5) * _SIDE, (cell[0] + 0.5) * _SIDE
    # The outline keeps it readable where the route crosses it.
    outline = f"stroke:{_colour('paper')};stroke-width:4;paint-order:stroke;stroke-linejoin:round"
    return Markup('<text x="{:g}" y="{:g}" dy=".35em" font-size="{}" style="{}">{}</text>').format(
        x, y, min(15, 54 // len(label)), outline if has_route else "", label
    )


def _colour(name: str) -> str:
    return f"var(--{name},{_COLOURS[name]})"
