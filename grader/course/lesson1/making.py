"""How much work a maze is for a wasteful search. It only makes cases, so no handout has it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from grader.grids import Cell, Chart, place_of


def shortest_routes(chart: Chart, waves: Sequence[Iterable[Cell]]) -> int:
    """To all the cells together."""
    routes = Counter(waves[0])
    for wave in waves[1:]:
        routes.update({cell: sum(routes[n] for n in chart.linked(cell)) for cell in wave})
    return routes.total()


def more_paths_than(most: int, chart: Chart, start: Cell, longest: int | None) -> bool:
    paths: list[tuple[int, ...]] = [(place_of(start),)]
    for path in paths:
        if len(paths) > most:
            return True
        if len(path) != longest:
            paths += [(*path, way) for way in chart.links[path[-1]] if way not in path]
    return False
