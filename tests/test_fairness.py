"""One mistake costs one exercise, and how a file was saved costs nothing."""

import json
import re
import shutil

import pytest

from grader.errors import UserError
from grader.feedback.text import message
from grader.intake.collect import read_folder
from grader.sandbox.launch import Sandbox
from tests.grading import appended, edited, graded, statuses
from tests.releases import copy_of_the_kit
from tests.tables import ROOT, SOLUTIONS

MAZE = ["neighbours", "waves", "bfs"]
KNIGHT = ["knight_moves", "warnsdorff_order", "verify_tour"]
STUBS = {name: (ROOT / "exercises" / name).read_text() for name in SOLUTIONS}


def not_passed(result):
    return {id: status for id, status in statuses(result).items() if status != "passed"}


@pytest.mark.parametrize(
    "helper, status",
    [
        ("def neighbours(cell, grid): return []", "failed"),
        ("def neighbours(cell, grid): return 1 / 0", "failed"),
        ("def neighbours(cell, grid):\n    print(cell)\n    raise NotImplementedError", "todo"),
    ],
)
def test_reference_stands_in_for_an_unfit_helper(sandbox, helper, status):
    result = graded(sandbox, appended("maze.py", helper), MAZE)
    assert not_passed(result) == {"neighbours": status}
    assert "reference's neighbours" in message(result["bfs"])


def test_stand_in_reaches_aliases_and_default_arguments(sandbox):
    source = """
def neighbours(cell, grid): return []
beside = neighbours
def waves(grid, start, around=beside):
    seen, wave = set(), {start}
    while wave:
        yield wave
        seen |= wave
        wave = {other for cell in wave for other in around(cell, grid)} - seen
"""
    assert graded(sandbox, {"maze.py": source}, ["waves"]).passed


def test_stand_in_answers_in_the_students_types(sandbox):
    source = """
from collections import namedtuple
At = namedtuple("At", "row column")
def neighbours(cell, grid): return {At(*cell)}
def waves(grid, start):
    seen, wave = set(), {At(*start)}
    while wave:
        yield [(at.row, at.column) for at in wave]
        seen |= wave
        wave = set().union(*(neighbours(cell, grid) - seen for cell in wave))
"""
    assert graded(sandbox, {"maze.py": source}, ["waves"]).passed


def test_wrong_knight_moves_costs_only_itself(sandbox):
    files = edited(
        "knight.py",
        (
            "    return [\n        (r, c) for r, c in landings if 0 <= r",
            "    return [\n        (r, c) for r, c in landings if 1 <= r",
        ),
    )
    assert not_passed(graded(sandbox, files, [*KNIGHT, "find_tour", "dead_end"])) == {
        "knight_moves": "failed"
    }


def test_other_exercises_are_not_stood_in_for(sandbox):
    source = (
        STUBS["maze.py"] + "\ndef bfs(grid, start, target, steps): return len(waves(grid, start))"
    )
    result = graded(sandbox, {"maze.py": source}, ["bfs"])["bfs"]
    assert (result.status, result.mistake) == ("failed", "calls-a-stub")


def test_answers_and_steps_earn_points_separately(sandbox):
    wrong_steps = graded(
        sandbox,
        edited("maze.py", ("        steps.count(cell)\n        if cell", "        if cell")),
        ["bfs"],
    )
    wrong_answers = graded(sandbox, edited("maze.py", ("{start: 1}", "{start: 0}")), ["bfs"])
    assert [(part.name, part.score) for part in wrong_steps["bfs"].parts] == [
        ("answers", 8),
        ("steps", 0),
    ]
    assert [(part.name, part.score) for part in wrong_answers["bfs"].parts] == [
        ("answers", 0),
        ("steps", 8),
    ]


@pytest.mark.parametrize(
    "old, new",
    [
        ("    while wave:", "    while wave"),
        ("found.append(wave)", "found.append(wave"),
        ("    found = []", "    found = ["),
        ("    seen = {start}", "      seen = {start}"),
        ("    seen = {start}", "\tseen = {start}"),
        ("    seen = {start}", "    seen = 'start"),
        ("    seen = {start}", "    seen = \u201cstart\u201d"),
        ("    seen = {start}", "    break"),
        ("    seen = {start}", "    seen = \0"),
        ("    seen = {start}", "    seen = " + "(" * 500 + ")" * 500),
        ("    return found", "return found"),
        ('has not been seen yet."""', "has not been seen yet."),
        ("def waves(", " def waves("),
        ("def waves(", "    def waves("),
        ("    while wave:\n", "    while wave:\n<<<<<<< HEAD\n"),
        ("def waves(grid: Grid, start: Cell) -> list[set[Cell]]:", "def waves(grid, start)"),
        ("def waves(", "dfe waves("),
    ],
    ids=lambda text: ascii(text[:25]),
)
def test_syntax_error_costs_one_function(sandbox, old, new):
    files = edited("maze.py", (old, new))
    result = graded(sandbox, files, MAZE)
    assert not_passed(result) == {"waves": "failed"}
    assert result["waves"].mistake == "syntax-error"
    line = int(re.search(r"maze.py, line (\d+)", result["waves"].summary)[1])
    assert abs(line - files["maze.py"][: SOLUTIONS["maze.py"].index(old)].count("\n") - 1) <= 1


def test_syntax_error_beside_a_string_that_runs_to_the_margin(sandbox):
    files = edited(
        "maze.py",
        ("    while wave:", "    while wave"),
        (
            "    row, column = cell\n",
            '    picture = """\nS.#\ndef not_code(\n"""\n    row, column = cell\n',
        ),
    )
    assert not_passed(graded(sandbox, files, MAZE)) == {"waves": "failed"}


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "utf-32"]
)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_any_encoding_and_line_end(sandbox, encoding, newline):
    text = "# Caf\xe9 \u2013 made up\n" + SOLUTIONS["maze.py"]
    assert graded(
        sandbox, {"maze.py": text.replace("\n", newline).encode(encoding)}, ["waves"]
    ).passed


def test_missing_file_and_misspelt_name_are_todo(sandbox):
    result = graded(sandbox, edited("maze.py", ("neighbours", "neighbors")), [*MAZE, "find_tour"])
    assert not_passed(result) == {"neighbours": "todo", "find_tour": "todo"}
    assert "defines neighbors, but the exercise is spelt neighbours" in result["neighbours"].summary
    assert result["find_tour"].summary == "There is no knight.py."


def test_function_indented_into_another_is_pointed_out(sandbox):
    source = (
        "def neighbours(cell, grid):\n    return []\n    def waves(grid, start):\n        pass\n"
    )
    assert (
        graded(sandbox, {"maze.py": source}, ["waves"])["waves"].mistake == "defined-inside-another"
    )


WRONG_MAZE = edited("maze.py", ("queue.popleft()", "queue.pop()"))["maze.py"]
RIGHT_MAZE = SOLUTIONS["maze.py"]


@pytest.mark.parametrize(
    "files, competes",
    [
        ({"Maze (1).py": RIGHT_MAZE}, False),
        ({"src/homework.py": RIGHT_MAZE + SOLUTIONS["knight.py"]}, False),
        ({"maze.py": STUBS["maze.py"], "mine.py": RIGHT_MAZE}, False),
        ({"exercises/maze.py": RIGHT_MAZE, "solutions/maze.py": WRONG_MAZE}, False),
        ({"maze.py": RIGHT_MAZE, "copy/maze.py": RIGHT_MAZE}, False),
        ({"maze.py": "from search import *", "search.py": RIGHT_MAZE}, False),
        (
            {
                "maze.py": "from tools import fast as bfs",
                "tools.py": RIGHT_MAZE.replace("def bfs", "def fast"),
            },
            False,
        ),
        ({"maze.py": RIGHT_MAZE, "collections.py": "raise SystemExit"}, False),
        ({"maze-2.py": RIGHT_MAZE, "maze.py": WRONG_MAZE}, True),
        ({"maze.py": RIGHT_MAZE, "maze_old.py": WRONG_MAZE}, True),
        ({"first.py": WRONG_MAZE, "later.py": RIGHT_MAZE}, True),
        ({"work.py": WRONG_MAZE, "Copy of work.py": RIGHT_MAZE}, True),
        ({"work.py": RIGHT_MAZE, "work - Copy.py": WRONG_MAZE}, True),
        ({"work.py": RIGHT_MAZE, "notes.txt": WRONG_MAZE}, True),
        ({"maze.py": STUBS["maze.py"], "answers.txt": RIGHT_MAZE}, True),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else None,
)
def test_work_is_found_by_what_it_defines(sandbox, files, competes):
    result = graded(sandbox, files, ["bfs"])
    assert result.passed, message(result["bfs"])
    assert any("was taken" in note for note in result.notes) == competes


@pytest.mark.parametrize(
    "files, reason",
    [
        ({"solutions/maze.py": RIGHT_MAZE}, "outside solutions/"),
        ({"notes.py": "print('hello')"}, "no exercise is defined in notes.py"),
        ({"maze.py": b"%PDF-1.7"}, "is a PDF"),
        ({"maze.py": "#" * (2 << 20)}, "limit is 1 MB"),
        ({"work.ipynb": '{"cells": ['}, "broken JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_the_work_is_refused_with_the_reason(sandbox, files, reason):
    with pytest.raises(UserError, match=reason):
        graded(sandbox, files)


def test_unreadable_file_costs_only_its_own_exercises(sandbox):
    result = graded(sandbox, {"maze.py": RIGHT_MAZE, "knight.py": b"{\\rtf1"}, ["bfs", "find_tour"])
    assert not_passed(result) == {"find_tour": "failed"}
    assert "rich text" in result["find_tour"].summary


def test_notebook_with_cells_doubled_reordered_retyped_and_magical(sandbox):
    header, *functions = re.split(r"\n\n\n(?=def )", SOLUTIONS["knight.py"])
    cells = [{"cell_type": "code", "source": "%%time\n" + text} for text in functions[:0:-1]]
    cells += [
        {"cell_type": "markdown", "source": functions[0].splitlines(keepends=True)},
        {"cell_type": "code", "source": STUBS["knight.py"]},
        {"cell_type": "code", "source": "!pip install x\nfiles = !ls\nsorted?\n" + header},
        {"cell_type": "code", "source": "%%bash\necho 'unclosed"},
        {"cell_type": "code", "source": "def verify_tour(path board): pass"},
        {"cell_type": "code"},
    ]
    assert graded(sandbox, {"Untitled.ipynb": json.dumps({"cells": cells})}, KNIGHT).passed


def test_fault_in_a_notebook_names_its_cell(sandbox):
    cells = [
        {"cell_type": "markdown", "source": "Hi"},
        {"cell_type": "code", "source": "def waves(g, s):\n    1 / 0"},
    ]
    result = graded(sandbox, {"work.ipynb": json.dumps({"cells": cells})}, ["waves"])
    assert "work.ipynb, cell 2, line 2: ZeroDivisionError" in result["waves"].summary


def test_large_failure_is_shrunk(sandbox):
    files = edited(
        "maze.py",
        (
            "        if cell == target:\n            return length[cell]",
            "        if cell == target:\n            return min(length[cell], 12)",
        ),
    )
    grid, *_ = graded(sandbox, files, ["bfs"])["bfs"].details.arguments
    assert 13 <= len(grid) * len(grid[0]) < 13 * 13


@pytest.mark.parametrize(
    "rule, score",
    [
        ("return False", 0),
        ("return board == (4, 4)", 0),
        ("return board == (4, 4) and full_rule(square, visited, board)", 0),
        ("return square[0] == 0 and one_rule(square, visited, board)", 3),
        ("return one_rule(square, visited, board)", 6),
        ("return full_rule(square, visited, board) or None", 10),
    ],
)
def test_sound_rules_earn_the_bonus_in_tiers(sandbox, rule, score):
    source = f"""
full_rule = dead_end
def one_rule(square, visited, board):
    free = set(product(range(board[0]), range(board[1]))) - visited
    return any(not knight_moves(other, visited - {{square}}, board) for other in free)
def dead_end(square, visited, board):
    {rule}
"""
    result = graded(sandbox, appended("knight.py", source), ["dead_end"])
    assert (result["dead_end"].score, result.score, result.passed) == (score, 0, True)
    assert result["dead_end"].summary.startswith("Sound")


def test_the_graders_own_failure_is_an_error_and_not_the_students():
    with Sandbox() as broken:
        broken.close()
        result = graded(broken, SOLUTIONS, ["waves"])["waves"]
    assert result.status == "error" and "no fault of yours" in result.summary


@pytest.mark.parametrize(
    "source, id",
    [
        (
            "plain = neighbours\ndef neighbours(*a):\n    neighbours.calls += 1\n"
            "    return plain(*a)\nneighbours.calls = 0",
            "neighbours",
        ),
        (
            "class Table:\n    @classmethod\n    def build(cls):\n"
            "        cls.found = neighbours((0, 0), ('..',))\nTable.build()\n"
            "plain = waves\ndef waves(*a):\n    return Table.found and plain(*a)",
            "waves",
        ),
        (
            "from functools import cache\nplain, theirs = bfs, neighbours\n"
            "neighbours = cache(lambda *a: theirs(*a) * 2)\n"
            "def bfs(*a):\n    neighbours.cache_clear()\n    return plain(*a)",
            "bfs",
        ),
        (
            "@late\ndef waves(*a): return []\ndef late(f): return f\n"
            + "def waves"
            + RIGHT_MAZE.split("def waves")[1].split("def bfs")[0],
            "waves",
        ),
        ("while True: pass\n" * 9, "neighbours"),
        ("min = waves(('..',), (0, 0))\nprint(min)", "path_oracle"),
        ("len = 0\nfor wave in waves(('..',), (0, 0)):\n    len += 1", "waves"),
        ("dir = ['x']\nplain = waves\ndef waves(*a):\n    return dir[0] and plain(*a)", "waves"),
    ],
    ids=[
        *("function attribute", "class table", "cached helper", "late decorator", "many hangs"),
        *("demo spoils a builtin", "loop spoils a builtin", "builtin's name for data"),
    ],
)
def test_unusual_top_level_code_costs_nothing(sandbox, source, id):
    result = graded(sandbox, appended("maze.py", source), [id])
    assert result.passed, message(result[id])


def test_an_old_partial_file_does_not_hide_finished_work(sandbox):
    partial = RIGHT_MAZE.split("def waves")[0]
    for files in (
        {"maze.py": RIGHT_MAZE, "maze_v1.py": partial},
        {"a.py": RIGHT_MAZE, "maze.py": partial},
    ):
        result = graded(sandbox, files, MAZE)
        assert result.passed and result.notes


def test_a_file_of_junk_is_given_up_and_the_work_above_it_graded(sandbox):
    assert graded(sandbox, appended("maze.py", "x = (\n" * 20_000), ["waves"]).passed


def test_the_step_budget_does_not_give_the_count_away(sandbox):
    source = "def find_tour(s, b, o, steps):\n"
    source += "    for _ in range((steps._budget - 1000) // 10): steps.count()"
    assert graded(sandbox, {"knight.py": source}, ["find_tour"]).score == 0


def test_a_clone_of_the_kit_earns_only_what_was_written_in_it(sandbox, tmp_path):
    shutil.copytree(ROOT / "tests", copy_of_the_kit(tmp_path / "kit") / "tests")
    (tmp_path / "kit/exercises/maze.py").write_text(RIGHT_MAZE.split("def waves")[0])
    result = graded(sandbox, read_folder(tmp_path))
    assert (result.score, result.notes) == (8, ())


def test_answers_in_a_folder_called_solutions_are_pointed_out(sandbox):
    result = graded(sandbox, STUBS | {"Solutions/maze.py": RIGHT_MAZE})
    assert result.score == 0
    assert "Solutions/maze.py defines neighbours" in result.notes[0]
