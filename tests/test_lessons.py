"""Every figure in the lessons is true. test_reference.py ties `published` to the solutions."""

import re
from collections import deque

import pytest

from grader.course import EXERCISES, materials, published
from grader.course.boards import squares
from grader.course.drivers.pruned_search import search
from grader.course.mazes import FIRST_LESSON, open_maze
from grader.course.movement import MOVES
from tests.commands import called, checked
from tests.conftest import write_files
from tests.tables import SOLUTIONS
from tests.test_reference import reference, run

FIRST, SECOND = ((materials.STUBS / f"lesson-{n}.md").read_text() for n in (1, 2))
GRID, START, TARGET = FIRST_LESSON


def table_rows(text):
    blocks = re.findall(r"^\|---.*\n((?:\|.*\n)+)", text, re.M)
    return [row for block in blocks for row in block.splitlines()]


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def says(text, sentence):
    return sentence in " ".join(text.split())


def test_first_lesson():
    waves = reference.waves(GRID, START)
    rows = [row(n, " ".join(map(str, sorted(wave)))) for n, wave in enumerate(waves)]
    distance, queue = {START: 0}, deque([START])
    while TARGET not in distance:
        cell = queue.popleft()
        new = [other for other in reference.neighbours(cell, GRID) if other not in distance]
        distance |= dict.fromkeys(new, distance[cell] + 1)
        queue += new
        rows.append(row(cell, distance[cell], " ".join(map(str, queue))))
    assert table_rows(FIRST) == rows

    def filled(r, upto):
        known = {cell: str(n) for cell, n in distance.items() if n <= upto}
        return "".join(known.get((r, c), "#" if t == "#" else ".") for c, t in enumerate(GRID[r]))

    assert "\n".join("    ".join(filled(r, n) for n in range(6)) for r in range(3)) in FIRST
    assert "\n".join(GRID) in FIRST
    moves = distance[TARGET]
    assert says(FIRST, f"`T` is {moves} moves away")
    assert says(
        FIRST, f"makes {moves} moves and so has {run(reference.bfs, *FIRST_LESSON)[0]} cells"
    )
    assert says(FIRST, f"it is still {run(reference.bfs, *open_maze(3, 4))[0] - 1} moves")
    shrinks = next(n for n in range(1, len(waves)) if len(waves[n]) < len(waves[n - 1]))
    assert says(FIRST, f"The wave at {shrinks} moves is the first to shrink")


def pruned(rule):
    def steps(board, start):
        return search(board, (start,), MOVES, lambda tour: rule(tour[-1], set(tour), board))[1]

    return sum(steps((4, 4), start) for start in squares((4, 4))), steps((5, 5), (0, 0))


def cannot_be_entered(square, visited, board):
    free = set(squares(board)) - visited
    return any(not reference.knight_moves(other, visited - {square}, board) for other in free)


def test_second_lessons_tables():
    assert table_rows(SECOND) == [
        *(row(f"{n}x{n}", *figures) for n, figures in published.TWO_MODELS.items()),
        row("open", published.TWO_MODELS[5][3]),
        row("centre walled", published.RATIO_WITH_CENTRE_WALLED),
        row("corridor", published.RATIO_IN_A_CORRIDOR),
        *(
            row(f"{n}x{n}", str(tally).strip("{}"), published.THROUGH_EVERY_CELL[n])
            for n, tally in published.PATHS_BY_LENGTH.items()
        ),
        *(row(f"5x5 {start}", *steps) for start, steps in published.ORDERING.items()),
        row("4x4, all starts", published.NO_TOUR, published.NO_TOUR),
        *(row(f"{r}x{c} {start}", n) for (start, (r, c)), n in published.BACKTRACKING.items()),
        row("none", *pruned(lambda *_: False)),
        row("some free square can no longer be entered", *pruned(cannot_be_entered)),
        row("that, or two free squares must each be the last", *pruned(reference.dead_end)),
    ]


def partial_paths(side):
    """The oracle's steps, counted by sharing work between paths that have the same future."""
    grid, start, target = open_maze(side, side)
    index = {cell: n for n, cell in enumerate(squares((side, side)))}
    links = [sum(1 << index[n] for n in reference.neighbours(cell, grid)) for cell in index]
    columns = sum(1 << n for (_, c), n in index.items() if c)
    known = {}

    def count(at, free):
        if at == index[target]:
            return 1
        reach, grown = 0, links[at] & free
        while grown != reach:
            reach = grown
            sideways = (reach << 1 & columns) | (reach & columns) >> 1
            grown = reach | (sideways | reach << side | reach >> side) & free
        if (at, reach) not in known:
            ways = [
                n
                for n in (at - side, at - 1, at + 1, at + side)
                if n >= 0 and (links[at] & reach) >> n & 1
            ]
            known[at, reach] = 1 + sum(count(n, reach & ~(1 << n)) for n in ways)
        return known[at, reach]

    return count(index[start], (1 << side * side) - 2)


def test_second_lessons_sentences():
    _, oracle, bfs, ratio, shortest = published.TWO_MODELS[5]
    assert partial_paths(5) == oracle
    ratios = [natural // ordered for natural, ordered in published.ORDERING.values()]
    orders = reference.knight_moves, reference.warnsdorff_order
    tours = [
        [run(reference.find_tour, s, (5, 5), o)[0] for o in orders] for s in published.ORDERING
    ]
    walks = [path for path, _ in EXERCISES["verify_tour"].lesson_inputs()]
    for sentence in (
        f"BFS takes {bfs} steps",
        f"works {ratio} times as hard",
        f"would take it {partial_paths(6)} steps",
        f"the shortest length on 5x5 is {shortest}",
        f"that {published.PATHS_BY_LENGTH[5][shortest]} paths have that length",
        f"that {published.THROUGH_EVERY_CELL[5]} go through every cell",
        f"from {min(ratios)} to {max(ratios)}",
        f"From {sum(a != b for a, b in tours)} of these {len(tours)} starts",
        f"a walk of {max(map(len, walks))} squares over 4x4",
        f"none of the {published.NO_TOUR} steps",
    ):
        assert says(SECOND, sentence), sentence


def test_every_exercise_has_its_section_and_every_answer_its_prediction():
    for exercise in EXERCISES.values():
        text = (FIRST, SECOND)[exercise.lesson - 1]
        assert f"## Exercise {exercise.number}: `{exercise.id}`" in text
    for text in (FIRST, SECOND):
        assert re.fullmatch(
            "(PD)+", "".join(m[0].upper() for m in re.findall(r"Predict(?=:)|(?<=<)details", text))
        )


@pytest.mark.parametrize("command", ["lesson", "show bfs"])
def test_every_front_says_how_the_files_were_read(tmp_path, command):
    write_files(
        tmp_path,
        {"maze.py": f"{SOLUTIONS['maze.py'].split('def path_oracle')[0]}\nthis does not parse\n"},
    )
    (note,) = checked("--only", "bfs", cwd=tmp_path)["notes"]
    assert note in " ".join(called(*command.split(), cwd=tmp_path, code=0).stdout.split())
