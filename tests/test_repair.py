"""The search for a repair: what it finds, what it refuses, and what it leaves alone."""

from dataclasses import replace

import pytest

from grader.config.courses import default_course
from grader.engine.answer_key import public_key
from grader.engine.repair.catalogue import edits_of
from grader.engine.repair.questions import question
from grader.engine.repair.scope import Seen
from grader.intake.recovery import parse_statements
from grader.model import limits
from tests.grading import appended, edited, grading_of
from tests.tables import SOLUTIONS, WRONG

FILE_OF = default_course().files
INSIDE = "if 0 <= r < len(grid) and 0 <= c < len(grid[0])"


def repair_of(sandbox, files, id, key=None):
    grading = grading_of(sandbox, files, key)
    result = grading.result([id])
    (repaired,) = grading.with_repairs(result).exercises
    assert (repaired.status, repaired.score) == ("failed", result[id].score)
    return repaired.repair


def lines_of(repair, files):
    rows = next(iter(files.values())).split("\n")
    return [rows[spot.line - 1].strip() for spot in repair.spots]


@pytest.fixture
def brief(monkeypatch):
    """For a search that is to find nothing, and would go on to the end of its budget."""
    monkeypatch.setattr(limits, "REPAIR_LINES", 400_000)


@pytest.mark.parametrize(
    "id, old, new, kind",
    [
        ("neighbours", "0 <= c <", "0 < c <", "comparison"),
        ("neighbours", INSIDE, INSIDE.replace("0 <= ", ""), "bound"),
        ("neighbours", "(row, column - 1), ", "", "table"),
        ("waves", "seen = {start}", "seen = set(start)", "wrapping"),
        ("bfs", "queue.popleft()", "queue.pop()", "end"),
        ("bfs", "{start: 1}", "{start: 0}", "constant"),
        ("bfs", "deque([start])", "deque(start)", "wrapping"),
        ("knight_moves", "0 <= c < columns", "0 <= c < rows", "name"),
        ("warnsdorff_order", "key=ways_on", "key=ways_on, reverse=True", "argument"),
    ],
)
def test_a_slip_is_found_at_its_line(sandbox, id, old, new, kind):
    files = edited(FILE_OF[id], (old, new))
    repair = repair_of(sandbox, files, id)
    right = SOLUTIONS[FILE_OF[id]]
    assert repair.spots[0].line == right[: right.index(old)].count("\n") + 1
    assert repair.kinds == (kind,)


def test_a_missing_statement_is_put_in(sandbox):
    files = edited("maze.py", ("        steps.count(cell)\n        if cell", "        if cell"))
    repair = repair_of(sandbox, files, "bfs")
    assert [row for row in repair.change if row[0] in "+-"] == ["+         steps.count(cell)"]


def test_two_mistakes_get_both_lines_and_the_same_result_every_time(sandbox):
    files = edited("maze.py", ("queue.popleft()", "queue.pop()"), ("{start: 1}", "{start: 0}"))
    repair = repair_of(sandbox, files, "bfs")
    assert sorted(line[:6] for line in lines_of(repair, files)) == ["cell =", "length"]
    assert repair == repair_of(sandbox, files, "bfs")


def test_state_kept_between_calls_is_found_though_each_case_passes_alone(sandbox):
    files = edited(
        "maze.py",
        ("def waves(grid: Grid, start: Cell)", "def waves(grid, start, found=[])"),
        ("    found = []\n", ""),
    )
    assert repair_of(sandbox, files, "waves").kinds == ("default",)


def test_versions_that_wait_or_sleep_do_not_stall_the_search(sandbox, monkeypatch):
    monkeypatch.setattr(limits, "SLEEP_SECONDS", 0.3)
    (entry,) = (entry for entry in WRONG if entry.name == "queue-object-always-true")
    assert any("empty()" in row for row in repair_of(sandbox, entry.files, "bfs").change)


def test_an_edit_that_passes_only_the_scored_cases_is_no_repair(sandbox, brief):
    key = dict(public_key(default_course()))
    *cases, last = key["neighbours"]
    assert last.origin == "spare"
    key["neighbours"] = [*cases, replace(last, answer=((9, 9),))]
    files = edited("maze.py", ("0 <= c <", "0 < c <"))
    assert repair_of(sandbox, files, "neighbours", key) is None


def test_an_earlier_right_definition_does_not_pass_for_a_repair(sandbox, brief):
    source = "def waves(grid, start):\n    for row in grid:\n        print(row)\n    return []"
    assert repair_of(sandbox, appended("maze.py", source), "waves") is None


def test_an_edit_in_an_own_helper_module_is_found(sandbox):
    work = "from tools import beside\ndef neighbours(cell, grid): return beside(cell, grid)"
    tools = edited("maze.py", ("0 <= c <", "0 < c <"))["maze.py"].split("def waves")[0]
    files = {"maze.py": work, "tools.py": tools.replace("neighbours", "beside")}
    assert repair_of(sandbox, files, "neighbours").spots[0].file == "tools.py"


def test_every_edit_of_the_tables_programs_has_a_question():
    shapes = dict.fromkeys(("cell", "start", "square", "board"), "tuple of int")
    shapes |= dict.fromkeys(("seen", "visited"), "set of tuple of int")
    shapes |= {"path": "list of tuple of int", "grid": "tuple of str", "r": "int", "steps": "Steps"}
    seen = Seen(shapes, frozenset(), "#.", {})
    statements = [s for entry in WRONG[::6] for s in parse_statements(entry.source, "made-up.py")]
    edits = [edit for statement in statements for edit in edits_of(statement.source, seen)]
    assert len({edit.kind for edit in edits}) > 35
    assert all("?" in question(edit) for edit in edits)


def test_unused_tables_in_a_function_do_not_cost_the_line(sandbox):
    tables = "".join(f"    t{n} = {[(k, n) for k in range(20)]}\n" for n in range(8))
    files = edited("maze.py", ("popleft()", "pop()"), ("    length = {", tables + "    length = {"))
    grading = grading_of(sandbox, files)
    repair = grading.with_repairs(grading.result(["bfs"]))["bfs"].repair
    assert "+         cell = queue.popleft()" in repair.change


LEAVES_THE_WAVE = """
def bfs(grid, start, target, steps):
    wave, seen, length = [start], {start}, 0
    while wave:
        length += 1
        later = []
        for cell in wave:
            steps.count(cell)
            if cell == target:
                print("found")
                break
            later += [n for n in neighbours(cell, grid) if not (n in seen or seen.add(n))]
        else:
            if target in wave:
                return length
        wave = [] if cell == target else later
"""


def test_a_repair_does_not_delete_the_break_that_ends_the_search(sandbox):
    grading = grading_of(sandbox, appended("maze.py", LEAVES_THE_WAVE))
    edit = grading.with_repairs(grading.result(["bfs"]))["bfs"].next_edit
    assert not edit or f"- {' ' * 16}break" not in edit.change


def test_a_question_never_quotes_what_an_earlier_edit_wrote(sandbox):
    floods = """
def bfs(grid, start, target, steps):
    d, q = {start: 1}, deque([start])
    while q:
        u = q.popleft()
        steps.count(u)
        for v in neighbours(u, grid):
            if v not in d:
                d[v] = d[u] + 1
                q.append(v)
    return d.get(target)
"""
    repair = repair_of(sandbox, appended("maze.py", floods), "bfs")
    quoted = [text for spot in repair.spots for text in spot.question.split("`")[1::2]]
    assert quoted and all(text in floods for text in quoted)
