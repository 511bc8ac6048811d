"""The replay: what it notes of a search, and how it plays in a real browser."""

import re
from collections import Counter, deque
from queue import Queue

import pytest

from grader.engine.replay import show, with_passing_replays
from grader.feedback.pages import render
from grader.model import limits
from grader.notebook.views import replayed
from grader.sandbox.inside.moments import outline
from tests.browsing import fits_a_phone, tab_to
from tests.commands import called
from tests.conftest import write_files
from tests.grading import appended, edited, grading_of
from tests.own_exercise import small_lesson
from tests.tables import ROOT, SOLUTIONS

MARKUP = "</pre></script><img src=x onerror=alert(1)>"
STACK = edited("maze.py", ("queue.popleft()", "queue.pop()"))
RING = "S..", ".#.", "T.."


def showing(sandbox, files, id, **request):
    grading = grading_of(sandbox, files)
    return show(grading, grading.course.exercises[id], request)


def diving_bfs(first, take, push, answer):
    return appended(
        "maze.py",
        f"""
def bfs(grid, start, target, steps):
    seen, opened, table = {{start}}, 0, [[0] * len(row) for row in grid]
    stack = [{first}]
    while stack:
        {take}
        opened += 1
        steps.count(cell)
        if cell == target:
            return {answer}
        for way in neighbours(cell, grid):
            if way not in seen:
                seen.add(way)
                {push}
""",
    )


@pytest.mark.parametrize(
    ("parts", "variable", "first"),
    [
        (
            ("(start, 5)", "cell, far = stack.pop()", "stack.append((way, far + 1))", "far"),
            "far",
            5,
        ),
        (
            (
                "[start]",
                "path = stack.pop(); cell = path[-1]",
                "stack.append(path + [way])",
                "len(path)",
            ),
            "len(path)",
            1,
        ),
        (
            (
                "start",
                "cell = stack.pop()",
                "stack.append(way); table[way[0]][way[1]] = table[cell[0]][cell[1]] + 1",
                "0",
            ),
            "table[row][column]",
            0,
        ),
        (("start", "cell = stack.pop()", "stack.append(way)", "0"), "", 0),
    ],
)
def test_the_distances_drawn_are_the_searchs_own(sandbox, parts, variable, first):
    maze = ".T..", ".S..", "....", "...."
    film = showing(sandbox, diving_bfs(*parts), "bfs", maze=maze).searches[0]
    assert f"your own `{variable}`" in film.legend if variable else "your own" not in film.legend
    assert film.labels_after(len(film.steps))[3, 1] == str(first + 6)  # it is 2 moves away


def test_a_count_of_cells_that_is_given_as_the_length_is_drawn(sandbox):
    files = diving_bfs("start", "cell = stack.pop(0)", "stack.append(way)", "opened")
    theirs, right = showing(sandbox, files, "bfs", maze=RING).searches
    assert ["".join(step.marks[0].label for step in f.steps) for f in (theirs, right)] == [
        "1234",
        "1223",
    ]


def test_any_order_of_directions_is_right(sandbox):
    files = edited("maze.py", ("for r, c in beside", "for r, c in beside[::-1]"))
    for id in ("waves", "bfs", "path_oracle", "paths_by_length"):
        assert showing(sandbox, files, id, maze=RING).searches[0].wrong is None


@pytest.mark.parametrize(
    ("id", "edit", "step", "words"),
    [
        (
            "path_oracle",
            ("    explore(beside)", "    return explore(beside)"),
            3,
            "(0, 0) to (0, 1)",
        ),
        ("waves", ("seen = {start}", "seen = set()"), 4, "(0, 0), which came before"),
    ],
)
def test_the_first_wrong_step_is_found(sandbox, id, edit, step, words):
    wrong = showing(sandbox, edited("maze.py", edit), id, maze=RING).searches[0].wrong
    assert wrong.step == step and words in wrong.why


def test_a_path_left_out_is_told_where_the_search_went_back(sandbox):
    files = edited("maze.py", ("on_path.remove(cell)", "pass"))
    maze = ".S.", "T.#"
    wrong = showing(sandbox, files, "path_oracle", maze=maze).searches[0].wrong
    assert wrong.step == 5 and "went back" in wrong.why and "(0, 0) to (1, 0)" in wrong.why


def test_a_late_wrong_step_has_its_variables(sandbox):
    late = "queue.pop() if steps.total == 400 else queue.popleft()"
    maze = f"S{'.' * 29}", *["." * 30] * 28, f"{'.' * 29}T"
    files = edited("maze.py", ("queue.popleft()", late))
    theirs = showing(sandbox, files, "bfs", maze=maze).searches[0]
    assert theirs.wrong.step == 401
    assert [*theirs.moments] == [*range(1, 301), *range(381, 422)]
    assert theirs.moments[401].values["cell"] == str(theirs.steps[400].marks[0][:2])


def test_variables_are_found_through_a_helper_an_object_and_a_global(sandbox):
    source = """
log = []
class Walker:
    def open(self, cell, steps):
        steps.count(cell)
def bfs(grid, start, target, steps):
    walker, waiting = Walker(), [target]
    walker.depth = 7
    log.append(start)
    walker.open(start, steps)
"""
    moment = showing(sandbox, appended("maze.py", source), "bfs", maze=RING).searches[0].moments[1]
    expected = {"self.depth": "7", "waiting": "[(2, 0)]", "log": "[(0, 0)]"}
    assert moment.values.items() >= expected.items() and "grid" not in moment.values
    assert moment.place.endswith("in open")


def test_an_outline_is_bounded_keeps_both_ends_and_runs_none_of_their_code():
    class Node(list):
        __repr__ = __iter__ = __len__ = None

    loop, waiting = [], Queue()
    loop += [loop] * 50
    waiting.put((1, 2))
    assert re.fullmatch(r"\[0, 1, .* more \.\.\., .*9999\]", outline(deque(range(10_000))))
    assert outline([Node([1]), waiting, Counter("a")]) == "[[1], [(1, 2)], {'a': 1}]"
    for value in (loop, "x" * 10**6, 10**5000, {n: [n] * 99 for n in range(99)}):
        assert len(outline(value)) <= limits.REPLAY_VALUE_LETTERS


def test_passing_work_is_replayed_only_on_request_and_stays_small(sandbox):
    grading = grading_of(sandbox, SOLUTIONS)
    result = grading.unweighed(["neighbours", "waves", "bfs"])
    assert not any(exercise.details.searches for exercise in result.exercises)
    result = with_passing_replays(grading, result)
    assert [len(exercise.details.searches) for exercise in result.exercises] == [0, 1, 1]
    (search,) = result["bfs"].details.searches
    assert len(search.moments) == 9 and len(search.packed_moments) < 1000


def test_the_terminal_tells_the_first_wrong_step_and_the_variables(tmp_path):
    output = called("show", "bfs", cwd=write_files(tmp_path, STACK), code=0).stdout
    assert "First wrong step, in [ ]: At step 3" in output and "queue = [(1, 0)]" in output
    assert re.search(r"> +\d+ +steps.count\(cell\)", output)


@pytest.mark.slow
def test_show_takes_a_maze_file_and_stops_at_its_budget(tmp_path):
    write_files(
        tmp_path,
        SOLUTIONS | {"big.txt": "\ufeff\r\nS.......\r\n" + "........\r\n" * 6 + ".......T\r\n\r\n"},
    )
    assert (
        "It answered 15 after 64 steps"
        in called("show", "bfs", "big.txt", cwd=tmp_path, code=0).stdout
    )
    output = called("show", "path_oracle", "--maze", "big.txt", cwd=tmp_path, code=0).stdout
    assert "A replay stops at 200000 steps" in output


def test_show_says_why_there_is_nothing_to_replay(tmp_path):
    assert "Not started" in called("show", "bfs", "exercises", cwd=ROOT, code=1).stdout
    write_files(tmp_path, edited("maze.py", ("steps.count(cell)", "steps.count()")))
    assert "steps.count(cell)" in called("show", "bfs", cwd=tmp_path, code=1).stdout


def replay(visit, tmp_path, files, *command):
    called("show", *command, "--html", "page.html", cwd=write_files(tmp_path, files), code=0)
    page = visit(tmp_path / "page.html")
    page.get_by_text("Step 1 of").first.wait_for()
    return page


def boards(page):
    return [
        [cell.strip() for cell in b.locator("span").all_text_contents()]
        for b in page.locator(".replay .board").all()
    ]


def test_replay_plays_pauses_steps_and_slides_by_keyboard(visit, tmp_path):
    page = replay(visit, tmp_path, SOLUTIONS, "bfs")
    assert page.locator("h4").all_inner_texts() == [
        "Your search",
        "The reference",
        "Your variables",
    ]
    for key, step in (("ArrowRight", 2), ("ArrowRight", 3), ("ArrowLeft", 2), ("End", 9)):
        page.keyboard.press(key)
        assert page.locator(".step").first.inner_text().startswith(f"Step {step} of 9")
    assert ["".join(board) for board in boards(page)] == ["12#62345#4#6"] * 2
    page.keyboard.press("Space")
    page.get_by_text(re.compile("Step [1-8] of")).first.wait_for()  # it plays from the start
    page.get_by_role("button", name="Pause").press("Enter")
    assert page.locator(".play").inner_text() == "Play"
    page.get_by_role("slider").fill("4")
    page.get_by_role("button", name="Step on").click()
    assert page.locator(".step").first.inner_text() == "Step 5 of 9: (2,\xa01), length[cell] is 4."
    assert page.locator(".now").first.evaluate("e => getComputedStyle(e).outlineStyle") == "solid"


@pytest.mark.slow
def test_long_search_makes_a_small_page_that_ends_on_the_tour(visit, tmp_path):
    page = replay(visit, tmp_path, SOLUTIONS, "find_tour", "--board", "5x5", "--start", "0,2")
    assert (tmp_path / "page.html").stat().st_size < 300_000
    page.keyboard.press("End")
    assert page.locator(".step").first.inner_text().startswith("Step 101718 of 101718")
    assert [sorted(map(int, board)) for board in boards(page)] == [list(range(1, 26))] * 2


def test_the_replay_of_a_wide_maze_fits_a_phone(visit, tmp_path):
    files = {**SOLUTIONS, "wide.txt": f"S{'.' * 38}T"}
    assert fits_a_phone(replay(visit, tmp_path, files, "bfs", "--maze", "wide.txt"))


@pytest.fixture(scope="module")
def marked_up(sandbox):
    note = f"note = {MARKUP!r}; steps.count(cell)"
    files = edited("maze.py", ("queue.popleft()", "queue.pop()"), ("steps.count(cell)", note))
    return showing(sandbox, files, "bfs")


def test_a_player_added_later_jumps_to_the_wrong_step(visit, tmp_path, marked_up):
    first = render("replay.html", title="bfs", searches=marked_up.searches, remarks=())
    page = visit(write_files(tmp_path, {"page.html": first}) / "page.html")
    add = """html => {
        document.body.className = "";
        document.body.innerHTML = html;
        return gridwalkReplay.start(document.body);
    }"""
    page.evaluate(add, replayed(marked_up).html)
    tab_to(page, page.get_by_role("button", name="First wrong step"))
    for key, step in (("Enter", 3), ("End", 5), ("w", 3)):
        page.keyboard.press(key)
        assert page.locator(".step").first.inner_text().startswith(f"Step {step} of")
    assert page.inner_text(".wrong") == "3" and "still waiting" in page.inner_text(".reached")
    assert MARKUP in page.inner_text(".state .here") and MARKUP in page.inner_text(".state dl")
    assert fits_a_phone(page)


def test_without_scripts_and_styles_the_wrong_step_still_shows(visit, tmp_path, marked_up):
    bare = re.sub(r"(?s)<(script|style)>.*?</\1>", "", replayed(marked_up).html)
    page = visit(write_files(tmp_path, {"page.html": bare}) / "page.html")
    shown = page.inner_text("details[open]")
    assert "Step 3 of 5" in shown and ". [3]" in shown and "queue = [(1, 0)]\n" in shown
    assert MARKUP in shown and page.locator("details").count() == 5


ROW = small_lesson(
    top="step_points = 4; from grader import Replay; replay = Replay()",
    solution=(
        "def tidy(items, steps):\n"
        "    steps.count(0)\n    steps.count((0, 1))\n    return sorted(items)\n"
    ),
    stub="def tidy(items, steps):\n    raise NotImplementedError\n",
    inputs="[([30, 10, 20],)]",
)
COSTS = ROW | {
    "own/exercise.py": """
from grader import MazeExercise
class Tidy(MazeExercise):
    id, file, points, step_points = "tidy", "tidy.py", 10, 4
    lesson_inputs = lambda self: ()
    draws = ()
    def fixed_inputs(self, rng):
        return [(("S5", "#T"), (0, 0), (1, 1), 7)]
EXERCISES = [Tidy()]
""",
    "own/stub.py": "def tidy(grid, start, target, toll, steps):\n    raise NotImplementedError\n",
    "own/solution.py": (
        "def tidy(grid, start, target, toll, steps):\n"
        "    steps.count(start)\n    steps.count((0, 1))\n    return toll\n"
    ),
}


def shown_by(lesson, folder, *options, code=0):
    write_files(folder, lesson | {"tidy.py": lesson["own/solution.py"], "own.txt": "S5\n5T"})
    return called("show", "tidy", "--config", "course.toml", *options, cwd=folder, code=code)


def test_a_row_of_items_is_replayed(visit, tmp_path):
    shown_by(ROW, tmp_path, "--html", "page.html")
    page = visit(tmp_path / "page.html")
    page.get_by_text("Step 1 of 2: index 0, which holds 30.").first.wait_for()
    page.keyboard.press("End")
    assert boards(page) == [["30", "10", "20", "2", "2", ""]] * 2


def test_an_own_search_with_costs_and_more_arguments_is_replayed(tmp_path):
    output = shown_by(COSTS, tmp_path, "--maze", "own.txt").stdout
    assert "S* [5*]" in output and "The reference: It answered 7" in output
    assert "The other arguments are the example's: 7." in output


def test_a_slip_in_a_replay_is_named_and_costs_nothing(tmp_path):
    slip = ROW["own/exercise.py"].replace("Replay()", "Replay(); replay.film = lambda t: 1 / 0")
    told = shown_by(ROW | {"own/exercise.py": slip}, tmp_path, code=2).stderr
    assert "ZeroDivisionError" in told and "exercise.py" in told
    write_files(tmp_path, {"tidy.py": ROW["own/solution.py"].replace("count(0)", "total")})
    assert "6/10" in called("check", "--config", "course.toml", cwd=tmp_path).stdout
