"""The solutions against numbers that were published, and the stubs' own examples."""

import doctest
import runpy
from functools import cache

import pytest

from grader.config import builtin
from grader.config.courses import default_course
from grader.course import EXERCISES, lesson1
from grader.course.lesson2 import published
from grader.engine.answer_key import draw_key, load_key, public_key
from grader.grids.boards import squares
from grader.grids.mazes import CENTRE_WALLED, CORRIDOR, FIRST_LESSON, open_maze
from grader.grids.movement import MOVES
from tests.grading import graded
from tests.reference import reference, run


def test_first_lesson():
    grid, start, _ = FIRST_LESSON
    moves = {cell: str(n) for n, wave in enumerate(reference.waves(grid, start)) for cell in wave}
    drawn = tuple("".join(moves.get((r, c), "#") for c in range(4)) for r in range(3))
    assert drawn == lesson1.DISTANCES
    assert run(reference.bfs, *FIRST_LESSON)[0] == lesson1.SHORTEST


@pytest.mark.parametrize("side", published.TWO_MODELS)
def test_two_models(side):
    (paths, shortest), oracle = run(reference.path_oracle, *open_maze(side, side))
    length, bfs = run(reference.bfs, *open_maze(side, side))
    assert (paths, oracle, bfs, oracle // bfs, shortest) == published.TWO_MODELS[side]
    assert length == shortest


def test_walls_change_the_ratio():
    ratios = [
        run(reference.path_oracle, *m)[1] // run(reference.bfs, *m)[1]
        for m in (CENTRE_WALLED, CORRIDOR)
    ]
    assert ratios == [published.RATIO_WITH_CENTRE_WALLED, published.RATIO_IN_A_CORRIDOR]


@pytest.mark.parametrize("side", published.PATHS_BY_LENGTH)
def test_paths_by_length(side):
    tally, _ = run(reference.paths_by_length, *open_maze(side, side))
    assert tally == published.PATHS_BY_LENGTH[side]
    assert tally.get(side * side, 0) == published.THROUGH_EVERY_CELL[side]


def test_ordering():
    orders = reference.knight_moves, reference.warnsdorff_order
    for start, known in published.ORDERING.items():
        runs = [run(reference.find_tour, start, (5, 5), order) for order in orders]
        assert tuple(steps for _, steps in runs) == known
        assert all(reference.verify_tour(tour, (5, 5)) for tour, _ in runs)
    for order in orders:
        runs = [run(reference.find_tour, start, (4, 4), order) for start in squares((4, 4))]
        assert ({tour for tour, _ in runs}, sum(n for _, n in runs)) == ({None}, published.NO_TOUR)
    for (start, board), known in published.BACKTRACKING.items():
        assert run(reference.find_tour, start, board, orders[1])[1] == known


@cache
def all_tours(board):
    def extend(tour):
        if len(tour) == board[0] * board[1]:
            yield tour
        for square in reference.knight_moves(tour[-1], set(tour), board):
            yield from extend([*tour, square])

    return [tour for start in squares(board) for tour in extend([start])]


def test_oeis_rows():
    def paths(rows, columns):
        return run(reference.path_oracle, *open_maze(rows, columns))[0][0]

    assert [paths(n, n) for n in range(1, 6)] == [1, 2, 12, 184, 8512]  # A007764
    assert [paths(3, n) for n in range(1, 7)] == [1, 4, 12, 38, 125, 414]  # A064298
    tallies = {n: run(reference.paths_by_length, *open_maze(n, n))[0] for n in (1, 3, 5)}
    assert [tally[n * n] for n, tally in tallies.items()] == [1, 2, 104]  # A001184
    tours = [len(all_tours((3, n))) for n in range(1, 8)]
    assert tours == [0, 0, 0, 16, 0, 0, 104]  # A118067
    assert [len(all_tours((n, n))) for n in range(1, 5)] == [1, 0, 0, 0]  # A165134


@pytest.mark.parametrize("board", [(3, 4), (3, 7)])
def test_dead_end_is_sound_on_every_tour(board):
    prefixes = {tuple(tour[:n]) for tour in all_tours(board) for n in range(1, len(tour))}
    assert len(prefixes) > 100
    assert not any(reference.dead_end(prefix[-1], set(prefix), board) for prefix in prefixes)


@pytest.mark.parametrize("id", EXERCISES)
def test_stub_example_is_true_and_stub_raises(id):
    stubs = runpy.run_path(str(builtin.STUBS / EXERCISES[id].file))
    names = {**stubs, **{name: getattr(reference, name) for name in EXERCISES}}
    example = doctest.DocTestParser().get_doctest(stubs[id].__doc__, names, id, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)
    assert stubs.get("MOVES", MOVES) == MOVES == reference.MOVES
    with pytest.raises(NotImplementedError):
        stubs[id](*[None] * stubs[id].__code__.co_argcount)


def test_public_key_has_the_solutions_answers():
    for id, cases in public_key(default_course()).items():
        for case in cases:
            fresh = EXERCISES[id].case(case.arguments, most_steps=200_000)
            assert (fresh.answer, fresh.steps, fresh.budget) == (
                case.answer,
                case.steps,
                case.budget,
            )


def test_public_key_is_up_to_date_with_the_course():
    """Drawn cases aside: they vary with Hypothesis's version."""

    for id, cases in public_key(default_course()).items():
        stored = {case.arguments for case in cases if case.origin == "lesson"}
        assert stored == {*EXERCISES[id].lesson_inputs()}


@pytest.fixture(scope="module")
def private_key_text():
    return draw_key(default_course(), 7)


def test_a_seed_gives_its_own_cases_and_the_solutions_pass_them(sandbox, private_key_text):
    text = private_key_text
    assert text == draw_key(default_course(), 7)
    key = load_key(text)
    for id, exercise in EXERCISES.items():
        drawn = {case.arguments for case in key[id] if case.origin == "drawn"}
        assert len(drawn) == sum(count for _, count in exercise.draws)
        scored = (case for case in public_key(default_course())[id] if case.origin != "spare")
        assert drawn.isdisjoint(case.arguments for case in scored)
    files = dict(default_course().solutions)
    assert {exercise.status for exercise in graded(sandbox, files, key=key).exercises} == {"passed"}
    assert draw_key(default_course(), 8, earlier=text) == text


def test_looking_up_the_whole_public_key_earns_nothing_under_a_private_seed(
    sandbox, private_key_text
):
    table = {
        case.arguments: (case.answer, case.steps[0]) for case in public_key(default_course())["bfs"]
    }
    source = f"""
def bfs(grid, start, target, steps):
    answer, count = {table!r}.get((grid, start, target), (None, 1))
    for _ in range(count):
        steps.count()
    return answer
"""
    assert graded(sandbox, {"maze.py": source}, ["bfs"]).score == 16
    assert graded(sandbox, {"maze.py": source}, ["bfs"], load_key(private_key_text)).score == 0
