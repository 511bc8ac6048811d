"""A replay and the tables say only what is true of the student's code, with no solution at hand."""

from collections import deque
from itertools import product
from random import Random

import pytest

from grader.engine import lab, recording
from grader.engine.replay import show, with_passing_replays
from grader.feedback.filmstrip import filmstrip
from grader.feedback.pages import replay_page
from grader.feedback.text import as_text
from grader.grids import MOVES, SIDES, WALK, is_depth_first, maze_chart, path_depths, random_maze
from grader.model.observation import Observation, read_value
from grader.model.trial import Case
from grader.notebook.views import replayed
from tests.grading import edited, grading_of
from tests.tables import ALL_LESSONS, ROOT, SOLUTIONS

WORK = SOLUTIONS | {"routes.py": (ROOT / "solutions/routes.py").read_text("utf-8")}
MAZE = {"maze": ("S.9..", ".#9#.", "..2.T")}
BOARD = {"board": (4, 5), "start": (0, 0), "order": "warnsdorff"}
REVERSED_ORDER = edited("knight.py", ("key=ways_on", "key=ways_on, reverse=True"))
NO_WAY_UP = edited("maze.py", ("(row - 1, column), ", ""))
# For each search, an edit that spoils the answer and leaves every step as it was.
SPOILT = {
    "waves": ("maze.py", "    return found", "    return [*found, []]"),
    "bfs": ("maze.py", "{start: 1}", "{start: 0}"),
    "path_oracle": ("maze.py", "return len(lengths),", "return len(lengths) + 1,"),
    "paths_by_length": ("maze.py", "tally[len(path)]", "tally[len(path) - 1]"),
    "find_tour": ("knight.py", "return tour if", "return tour[::-1] if"),
    **dict.fromkeys(
        ("shortest_path", "dijkstra", "a_star"), ("routes.py", "route[::-1]", "route[-2::-1]")
    ),
}


@pytest.fixture(params=["handout", "install"])
def showing(request, sandbox, monkeypatch):
    if request.param == "handout":
        monkeypatch.setattr(recording, "right_search", lambda *_: None)

    def shown(changed, id, **options):
        grading = grading_of(sandbox, WORK | changed)
        options = options or (BOARD if id == "find_tour" else MAZE)
        return show(grading, grading.course.exercises[id], options)

    return shown


@pytest.mark.parametrize("id", SPOILT)
def test_a_drawn_input_gets_a_right_search_and_a_verdict(showing, id):
    theirs, right = showing({}, id).searches
    assert (theirs.is_right, theirs.verdict) == (True, "Your answer is right on this input.")
    assert right.steps and ("grader's" if id == "find_tour" else "no stand-in") in theirs.helpers
    file, old, new = SPOILT[id]
    theirs, _ = showing({file: WORK[file].replace(old, new)}, id).searches
    assert theirs.is_right is False and theirs.verdict.startswith("Your answer is wrong.")


def drawn_inputs(id):
    rng = Random(id)
    if id == "find_tour":
        starts = product([(0, 0), (1, 1), (2, 0)], [(3, 3), (3, 4), (4, 5)], [MOVES], (False, True))
        yield from starts
        return
    exercise = ALL_LESSONS.exercises[id]
    for _ in range(30):
        maze = random_maze(rng, rng.randint(1, 4), rng.randint(1, 4))
        yield exercise.draw(rng) if exercise.file == "routes.py" else maze[: 2 + (id != "waves")]


@pytest.mark.slow
@pytest.mark.parametrize("id", SPOILT)
def test_a_handout_judges_as_the_solution_does(id):
    exercise, earlier = ALL_LESSONS.exercises[id], []
    for arguments in drawn_inputs(id):
        solved = exercise.solve(arguments, 50_000)
        case = Case(arguments, exercise.read(solved.answer), budget=50_000)
        earlier.append(solved.sent)
        for sent in earlier[-3:]:
            trial = exercise.judge(case, Observation(read_value(sent), sent=sent))
            right = exercise.replay.compare(trial)
            assert right.is_right == trial.right_answer and (right.is_right or right.complaint)
        fewest, most = exercise.step_range(arguments, solved.steps)
        assert not exercise.step_points or fewest <= len(right.film.steps) <= most


def test_a_right_answer_with_wrong_steps_is_not_a_right_run(showing):
    twice = edited("maze.py", ("steps.count(cell)", "steps.count(cell); steps.count(cell)"))
    theirs = showing(twice, "bfs").searches[0]
    assert theirs.is_right is False and "but the steps are not" in theirs.verdict


def test_a_lucky_input_is_not_taken_for_a_pass(showing):
    stack = edited("maze.py", ("queue.popleft()", "queue.pop()"))
    assert "The check fails on another" in showing(stack, "bfs", maze=("S..T",)).searches[0].verdict


def test_an_answer_is_judged_even_where_no_step_can_be_drawn(showing):
    bare = edited("maze.py", ("steps.count(cell)", "steps.count()"), ("{start: 1}", "{start: 0}"))
    assert showing(bare, "bfs").remarks[0].startswith("Your answer is wrong.")


@pytest.mark.parametrize(
    ("changed", "id", "helper"),
    [(REVERSED_ORDER, "find_tour", "warnsdorff_order"), (NO_WAY_UP, "dijkstra", "neighbours")],
)
def test_every_front_says_that_a_stand_in_ran(showing, changed, id, helper):
    shown = showing(changed, id)
    assert shown.searches[0].is_right is None
    page = replay_page(id, shown.searches, shown.remarks)
    for told in (as_text(filmstrip(shown.searches)), replayed(shown).text, page):
        told = " ".join(told.replace("<code>", "`").replace("</code>", "`").split())
        assert f"place of your `{helper}`. Your `{helper}` does not pass yet" in told
        assert "Yours, with a stand-in" in told


def test_a_feedback_pages_replay_says_that_a_stand_in_ran(sandbox):
    grading = grading_of(sandbox, NO_WAY_UP)
    (film,) = with_passing_replays(grading, grading.unweighed(["bfs"]))["bfs"].details.searches
    assert "A stand-in took the place of your `neighbours`" in film.helpers


@pytest.mark.slow
@pytest.mark.parametrize(
    "changed", [REVERSED_ORDER, edited("knight.py", ("key=ways_on", "key=ways"))]
)
def test_the_tables_blame_the_helper_and_keep_the_other_figures(sandbox, changed):
    tables = {table.name: table for table in lab.tables(grading_of(sandbox, changed))}
    for label, (natural, warnsdorff, _) in tables["ordering"].rows.items():
        assert natural.agrees
        if label.startswith("5x5"):
            assert warnsdorff.obstacle == "needs your warnsdorff_order to pass first"


def test_a_queue_of_paths_is_drawn_without_backtracking(showing):
    queue = edited("maze.py", ("unfinished.pop()", "unfinished.pop(0)"))
    theirs, right = showing(queue, "paths_by_length").searches
    assert theirs.is_right and "No path is drawn" in theirs.legend
    assert not any(step.undo or "back" in step.caption for step in theirs.steps)
    assert theirs.labels_after(len(theirs.steps)) == right.labels_after(len(right.steps))


def paths_counted(maze, kind):
    """The paths in the order in which a search that is not depth-first counts them."""
    grid, start, target = maze
    waiting, counted, seen = deque([(start,)]), [(start,)], {start}
    while waiting:
        path = waiting.pop() if kind == "stack that counts on pushing" else waiting.popleft()
        used = seen if kind == "queue that marks cells for good" else path
        ways = maze_chart(WALK, grid).linked(path[-1]) if path[-1] != target else ()
        longer = [(*path, way) for way in ways if way not in used]
        seen.update(ways)
        waiting += longer
        counted += longer
    return counted


@pytest.mark.parametrize(
    "kind", ["queue", "queue that marks cells for good", "stack that counts on pushing"]
)
def test_a_path_that_is_drawn_is_the_one_that_was_counted(kind):
    rng = Random(0)
    for _ in range(1500):
        maze = random_maze(rng, rng.randint(1, 3), rng.randint(1, 4))
        paths = paths_counted(maze, kind)
        trace = [path[-1] for path in paths]
        if is_depth_first(SIDES, maze[2], trace):
            assert [*path_depths(SIDES, maze[2], trace)[0]] == [*map(len, paths)], maze


@pytest.mark.parametrize(("board", "start"), [((4, 4), (0, 0)), ((3, 4), (1, 1)), ((3, 7), (0, 1))])
def test_a_start_without_a_tour_is_explained(showing, board, start):
    shown = showing({}, "find_tour", board=board, start=start)
    assert shown.remarks[0].startswith(f"No tour starts on {start}.") and shown.searches[0].is_right


def test_no_start_that_has_a_tour_is_said_to_have_none():
    exercise = ALL_LESSONS.exercises["find_tour"]
    for board in ((1, 1), (2, 5), (3, 3), (3, 4), (4, 3), (3, 5), (6, 3), (4, 4)):
        for start in product(*map(range, board)):
            told = []
            arguments = exercise.replay.arguments({"board": board, "start": start}, (), told.append)
            assert bool(told) == (exercise.solve(arguments, 50_000).answer is None), arguments
