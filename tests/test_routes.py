"""Lesson 3: its tables of programs, and its cases against networkx."""

import doctest
import sys
from itertools import pairwise, product
from math import ceil
from random import Random
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from grader.config import builtin
from grader.course import lesson3
from grader.course.lesson3.given_estimate import estimate_of
from grader.course.lesson3.knight_estimate import knights_route
from grader.course.lesson3.making import knight_bounds
from grader.engine.answer_key import public_key
from grader.feedback.text import message
from tests.conftest import require_module
from tests.grading import graded, pasted_from, printed_by
from tests.tables import ALL_LESSONS, CORRECT_ROUTES, WRONG_ROUTES

EXERCISES = {each.id: ALL_LESSONS.exercises[each.id] for each in lesson3.EXERCISES}
SEARCHES = ("shortest_path", "dijkstra", "a_star")


def some_quick(entries, every):
    return [
        pytest.param(entry, marks=[pytest.mark.slow] if number % every else [], id=str(entry))
        for number, entry in enumerate(entries)
    ]


@pytest.mark.parametrize("entry", some_quick(CORRECT_ROUTES, 6))
def test_correct_program_gets_full_marks(entry, sandbox):
    result = graded(sandbox, entry.files, entry.graded)
    assert [message(e) for e in result.exercises if e.score < e.max_score] == []


@pytest.mark.parametrize("entry", some_quick(WRONG_ROUTES, 12))
def test_wrong_program_gets_its_cause_and_fails_a_fixed_case(entry, sandbox):
    (result,) = graded(sandbox, entry.files, entry.graded).exercises
    assert (result.status, result.mistake) == ("failed", entry.mistake), message(result)
    assert result.score == int(entry.fields["score"]) < result.max_score
    if not result.details.places or "should be" in result.summary:  # or it would crash or hang
        source = entry.files["routes.py"].decode()
        codes = source, source.removesuffix(entry.source)
        theirs, right = (printed_by(f"{code}\n{pasted_from(result)}") for code in codes)
        assert theirs != right

    key = public_key(ALL_LESSONS)
    fixed = {id: [case for case in key[id] if case.origin == "fixed"] for id in key}
    (result,) = graded(sandbox, entry.files, entry.graded, fixed).exercises
    assert result.status == "failed" and result.score < result.max_score


def test_every_rule_has_a_program_that_gets_it():
    rules = {mistake.name for exercise in EXERCISES.values() for mistake in exercise.mistakes}
    assert rules - {entry.mistake for entry in WRONG_ROUTES} == set()


def test_an_estimate_that_is_too_high_is_shown_with_a_shorter_route(sandbox):
    (entry,) = (entry for entry in WRONG_ROUTES if entry.name == "corner-everywhere")
    (result,) = graded(sandbox, entry.files, entry.graded).exercises
    assert "says 4, but a knight needs only 2 moves: (1, 1) (0, 3) (2, 2)." in result.summary
    assert "the knight's moves" in message(result)


def test_the_model_answers_grid_misleads_a_scaled_estimate():
    reference, steps = EXERCISES["a_star"].reference, Mock()
    grid, ends = ("S2..T", "....."), ((0, 0), (0, 4))

    def scaled(cell, target):
        return reference.manhattan(cell, target) * reference.cost(cell, grid)

    routes = (reference.a_star(grid, *ends, h, steps) for h in (scaled, reference.manhattan))
    assert [sum(reference.cost(cell, grid) for cell in route[1:]) for route in routes] == [6, 5]


@pytest.fixture(scope="module")
def nx():
    require_module("networkx")
    import networkx

    return networkx


def random_grid(rng):
    rows, columns = rng.randint(1, 8), rng.randint(1, 8)
    marks = rng.choice(["....#", "..##123456789", "...#239", "123"])
    grid = tuple("".join(rng.choices(marks, k=columns)) for _ in range(rows))
    cells = [(r, c) for r, c in product(range(rows), range(columns)) if grid[r][c] != "#"]
    return (grid, *rng.choices(cells, k=2)) if cells else random_grid(rng)


@pytest.mark.parametrize("count", [50, pytest.param(1000, marks=pytest.mark.slow)])
def test_routes_and_step_ranges_agree_with_networkx(nx, count):
    rng = Random(3)
    formulas = sorted({case.arguments[3] for case in public_key(ALL_LESSONS)["a_star"]})
    formulas = [formula for formula in formulas if not formula.startswith("2 *")]  # needs digits
    without_a_route = 0
    for _ in range(count):
        grid, start, target = maze = random_grid(rng)
        graph = nx.grid_2d_graph(len(grid), len(grid[0])).to_directed()
        graph.remove_nodes_from([(r, c) for r, c in graph if grid[r][c] == "#"])
        for _, (r, c), edge in graph.edges(data=True):
            edge["cost"] = int(grid[r][c].replace(".", "1"))
        without_a_route += not nx.has_path(graph, start, target)

        for id in SEARCHES:
            formula = rng.choice(formulas) if id == "a_star" else "0"
            arguments, h = (*maze, formula) if id == "a_star" else maze, estimate_of(formula)
            weight = None if id == "shortest_path" else "cost"
            case = EXERCISES[id].case(arguments, 1000)
            g = nx.shortest_path_length(graph, start, weight=weight)
            if target not in g:
                assert (case.answer, case.steps) == (None, (len(g), len(g))), arguments
                continue
            route, best = case.answer, g[target]
            assert (route[0], route[-1]) == (start, target) and nx.is_path(graph, route)
            assert (nx.path_weight(graph, route, weight) if weight else len(route) - 1) == best
            f = [g[cell] + h(cell, target) for cell in g]
            assert case.steps == (sum(x < best for x in f) + 1, sum(x <= best for x in f))
            theirs = tuple(nx.astar_path(graph, start, target, h, weight or (lambda *_: 1)))
            assert EXERCISES[id].accepts(arguments, theirs, route), arguments
    assert 0.05 < without_a_route / count < 0.5


@pytest.mark.parametrize("target", [(0, 0), (1, 1), (0, 5), (12, 11)])
def test_the_knights_moves_agree_with_networkx(nx, target):
    """A board may be of any size, but no row or column is below 0."""
    board = {*product(range(36), repeat=2)}
    jumps = [(1, 2), (2, 1), (1, -2), (2, -1)]
    pairs = (((r, c), (r + down, c + right)) for r, c in board for down, right in jumps)
    graph = nx.Graph([pair for pair in pairs if pair[1] in board])
    true = nx.shortest_path_length(graph, target)
    solution = EXERCISES["knight_estimate"].reference.knight_estimate
    for square in product(range(30), repeat=2):
        apart = [abs(a - b) for a, b in zip(square, target, strict=True)]
        least, moves = knight_bounds(square, target)
        assert (least, moves) == (ceil(max(max(apart) / 2, sum(apart) / 3)), true[square])
        assert least <= solution(square, target) <= moves
        if sum(square) % 11 == 2:
            route = knights_route(square, target, moves)
            assert (route[0], route[-1], len(route)) == (square, target, moves + 1)
            assert all(graph.has_edge(*move) for move in pairwise(route))


@pytest.mark.parametrize("id", EXERCISES)
def test_stub_example_is_true(id, monkeypatch):
    monkeypatch.setitem(sys.modules, "maze", SimpleNamespace(neighbours=None))
    stubs = {"__name__": "routes"}
    exec((builtin.STUBS / "routes.py").read_text(), stubs)
    names = stubs | {id: getattr(EXERCISES[id].reference, id)}
    example = doctest.DocTestParser().get_doctest(stubs[id].__doc__, names, id, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("id", EXERCISES)
def test_public_key_is_up_to_date(id):
    """If not, run `python -m grader.cli.draw`."""
    from grader.engine.case_generation import draw_public

    def contents(cases):
        return [(case.arguments, case.answer, case.steps, case.budget) for case in cases]

    stored = public_key(ALL_LESSONS)[id]
    assert contents(draw_public(EXERCISES[id], stored)) == contents(stored)
