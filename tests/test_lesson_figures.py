"""What the lessons draw, and what lesson 3 says of its searches, is found again by running."""

from itertools import count, pairwise
from typing import NamedTuple

from grader.grids.mazes import FIRST_LESSON, open_maze
from tests.lesson_texts import FIRST, SECOND, THIRD, figure, find, labels, row, says, table_rows
from tests.reference import reference, run


class Found(NamedTuple):
    route: list
    cost: int
    steps: list  # each opened cell, with the g of every cell that was then left waiting
    g: dict
    parent: dict


def manhattan(cell, other):
    return abs(cell[0] - other[0]) + abs(cell[1] - other[1])


def search(grid, rank, improves=True):
    """Open the cell with the least rank(g, h, age), and of those the oldest."""
    start, target, marks, ages = find(grid, "S"), find(grid, "T"), labels(grid), count(1)
    g, parent, waiting, steps = {start: 0}, {}, {start: 0}, []

    def order(cell):
        return rank(g[cell], manhattan(cell, target), waiting[cell]), waiting[cell]

    while (cell := min(waiting, key=order)) != target:
        del waiting[cell]
        for other in reference.neighbours(cell, grid):
            offer = g[cell] + (int(marks[other]) if marks[other].isdigit() else 1)
            if other not in g or (improves and other in waiting and offer < g[other]):
                g[other], parent[other], waiting[other] = offer, cell, next(ages)
        steps.append((cell, {each: g[each] for each in sorted(waiting, key=order)}))
    route = [target]
    while route[0] != start:
        route.insert(0, parent[route[0]])
    return Found(route, g[target], [*steps, (target, {})], g, parent)


def breadth_first(grid):
    return search(grid, lambda g, h, age: age, improves=False)


def dijkstra(grid):
    return search(grid, lambda g, h, age: g)


def a_star(grid, improves=True):
    return search(grid, lambda g, h, age: g + h, improves)


def empty(side):
    return ("S".ljust(side, "."), *["." * side] * (side - 2), "T".rjust(side, "."))


def numbered(grid):
    return [find(grid, label) for label in sorted(filter(str.isdigit, "".join(grid)))]


def test_the_shaded_cells_are_the_neighbours():
    for grid in figure(FIRST, "The neighbours of S"):
        shaded = {cell for cell, label in labels(grid).items() if label == "*"}
        assert shaded == {*reference.neighbours(find(grid, "S"), FIRST_LESSON[0])}


def test_a_stack_goes_the_long_way_and_a_queue_floods():
    (ring,) = figure(FIRST, "One search uses a queue")
    deep, broad = search(ring, lambda g, h, age: -age, improves=False), breadth_first(ring)
    assert says(FIRST, f"by {deep.cost} moves, where {broad.cost} would do")
    assert says(FIRST, f"10x10 grid, BFS takes {run(reference.bfs, *open_maze(10, 10))[1]} steps")
    assert says(FIRST, f"It takes {run(reference.bfs, *open_maze(20, 20))[1]}.")


def test_two_paths_to_one_cell_have_different_futures():
    def can_finish(path, grid):
        if path[-1] == find(grid, "T"):
            return len(path) == len(labels(grid))
        onward = {*reference.neighbours(path[-1], grid)} - {*path}
        return any(can_finish([*path, cell], grid) for cell in onward)

    grids = figure(SECOND, "Two paths that stand on the centre")
    assert [can_finish(numbered(grid), grid) for grid in grids] == [True, False]


def test_the_boards_show_ways_on_and_a_dead_end():
    (board,) = figure(SECOND, "its number of ways on")
    visited = {find(board, "x"), find(board, "N")}
    assert {cell: int(n) for cell, n in labels(board).items() if n.isdigit()} == {
        square: len(reference.knight_moves(square, visited, (5, 5)))
        for square in reference.knight_moves(find(board, "N"), visited, (5, 5))
    }

    (board,) = figure(SECOND, "entered only from 2 or 6")
    tour, ways_in = numbered(board), reference.knight_moves(find(board, "x"), set(), (4, 4))
    assert {*ways_in} == {find(board, "2"), find(board, "6")}
    assert reference.knight_moves(tour[-1], {*tour}, (4, 4))


def test_the_arrows_point_at_the_parents():
    (drawn,) = figure(THIRD, "points at its parent")
    arrows = {"<": (0, -1), ">": (0, 1), "^": (-1, 0), "v": (1, 0)}
    assert breadth_first(FIRST_LESSON[0]).parent == {
        (r, c): (r + arrows[label][0], c + arrows[label][1])
        for (r, c), label in labels(drawn).items()
        if label in arrows
    }


def test_the_searches_at_the_river():
    (river,) = figure(THIRD, "A river")
    for words in ("looks only back", "Both find the ford", "look hopeless"):
        assert figure(THIRD, words) == [river]
    dry = tuple(line.replace("9", "#").replace("2", "#") for line in river)
    ways = {
        "straight across": breadth_first(river),
        "by the ford": dijkstra(river),
        "round the top": dijkstra(dry),
    }
    assert table_rows(THIRD)[:3] == [row(k, len(v.route) - 1, v.cost) for k, v in ways.items()]

    slow, quick = dijkstra(river), a_star(river)
    greedy, rash = search(river, lambda g, h, age: h), search(river, lambda g, h, age: g + 5 * h)
    assert quick.cost == slow.cost
    for sentence in (
        f"takes {len(greedy.steps)} steps, and wades across for {greedy.cost}",
        f"the ford for {slow.cost}, but takes {len(slow.steps)} steps",
        f"in {len(slow.steps)} steps and A* in {len(quick.steps)}",
        f"only {len(rash.steps)} steps, and returns a route that costs {rash.cost}",
    ):
        assert says(THIRD, sentence), sentence


def test_the_trace_of_dijkstra():
    found = dijkstra(*figure(THIRD, "The 7 is"))
    rows = [
        row(cell, found.g[cell], ", ".join(f"{each}: {g}" for each, g in waiting.items()))
        for cell, waiting in found.steps[:-1]
    ]
    assert "\n".join([*rows, row(found.route[-1], found.cost, "`T` is opened: stop")]) in THIRD


def test_a_star_must_improve_a_waiting_cell():
    (grid,) = figure(THIRD, "falls from 6 to 5")
    found, h = a_star(grid), {cell: manhattan(cell, find(grid, "T")) for cell in labels(grid)}
    rows = [
        row(
            cell,
            f"{found.g[cell]} + {h[cell]} = {found.g[cell] + h[cell]}",
            ", ".join(f"{each}: {g} + {h[each]}" for each, g in waiting.items()),
        )
        for cell, waiting in found.steps[:3]
    ]
    assert "\n".join(rows) in THIRD
    stubborn = a_star(grid, improves=False)
    assert says(THIRD, f"costs {stubborn.cost} here, and the cheapest costs {found.cost}")


def test_only_the_first_corridor_is_consistent():
    drops = []
    for (line,) in figure(THIRD, "Two estimates for a corridor"):
        estimates = [*map(int, line.replace("T", "0"))]
        assert all(h <= left for left, h in enumerate(reversed(estimates)))
        drops.append(max(abs(a - b) for a, b in pairwise(estimates)))
    assert drops[0] == 1 and says(THIRD, f"one move lowers it by {drops[1]}")


def test_ties():
    nearest = search(empty(20), lambda g, h, age: (g + h, h))
    assert row("the one that has waited longest", len(a_star(empty(20)).steps)) in THIRD
    assert row("the one with the least h", len(nearest.steps)) in THIRD

    g, h, f = map(labels, figure(THIRD, "first g, then h"))
    for cell, least in dijkstra(empty(3)).g.items():
        left = manhattan(cell, (2, 2))
        assert [int(each[cell]) for each in (g, h, f)] == [least, left, least + left]

    found = search(*figure(THIRD, "the route and nothing else"), lambda g, h, age: (g + h, h))
    assert [cell for cell, _ in found.steps] == found.route


def test_the_knights_true_distances():
    (board,) = figure(THIRD, "The true number of moves")
    moves, queue = {find(board, "N"): 0}, [find(board, "N")]
    for square in queue:
        new = reference.knight_moves(square, {*moves}, (7, 7))
        moves |= dict.fromkeys(new, moves[square] + 1)
        queue += new
    assert labels(board) == {square: str(n or "N") for square, n in moves.items()}
