"""What is said about a cause when no edit is looked for: errors, observations and the example."""

import pytest

from grader.model.observation import Fault
from grader.sandbox.inside.loader import describe
from grader.spec.python_errors import in_plain_words
from tests.grading import appended, graded


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import collections; collections.deque([1]).pop(0)", "`popleft()`"),
        ("[].popleft()", "only a `collections.deque`"),
        ("board = (3, 4); board[0][1]", "a number is indexed"),
        ("grid = ('ab',); grid[0, 1]", "`rows[r][c]`"),
        ("[1, 2] in {(1, 2)}", "not the list `[1, 2]`"),
        ("def f():\n    n += 1\nf()", "`n` is read before"),
        ("qeue", "nothing is called `qeue`"),
        ("[1][1]", "an index lies outside"),
        ("half = 2 / 2; [1][half]", "`//`"),
        ("{}[(0, 1)]", "the key (0, 1) is asked for"),
        ("r, c = 0", "one int is unpacked"),
        ("r, c = (0, 0) + (1, 2)", "more items than the 2 names"),
        ("r, c, n = 0, 0", "3 names"),
        ("len([].append(1))", "is None"),
        ("1 < None", "None is compared"),
        ("def f(a, b): pass\nf(1)", "nothing for 'b'"),
        ("def f(a): pass\nf(1, 2)", "`f` is called with arguments"),
        ("[].append(1, 2)", "`append((a, b))`"),
        ("min([])", "`min` is asked to pick from nothing"),
        ("set().append(1)", "type set, which has no `append`"),
        ("{}.add(1)", "`{}` makes an empty dict"),
        ("[] + (1,)", "joins a list only to another list"),
        ("[].pop()", "empty by then"),
        ("raise OSError('odd')", "raises OSError"),
    ],
)
def test_an_error_gets_its_sentence(code, words):
    with pytest.raises(BaseException) as raised:
        exec(code, {})
    assert words in in_plain_words(Fault("crash", describe(raised.value)))


def checked(sandbox, id, source):
    return graded(sandbox, appended("maze.py", source), [id])[id]


def test_a_crash_shows_short_values_and_runs_no_repr_of_the_students(sandbox):
    source = """
class Node:
    def __repr__(self):
        while True:
            pass
def neighbours(cell, grid):
    node, many = Node(), list(range(10**5))
    return node, many, cell[2]
"""
    details = checked(sandbox, "neighbours", source).details
    assert details.notes == (
        "On that line, `node` is <Node>; `many` is [0, 1, 2, 3, 4, 5, ...]; `cell` is (0, 0).",
    )
    assert "an index lies outside" in details.cause


def test_endless_recursion_shows_its_values(sandbox):
    result = checked(sandbox, "waves", "def waves(grid, start):\n    return waves(grid, start)")
    assert result.mistake == "endless-recursion"
    assert "`start` is (0, 0)" in result.details.notes[0]


@pytest.mark.parametrize("test", ["[r, c] == target", "[r, c] in [target]"])
def test_a_list_compared_with_a_tuple_is_pointed_out(sandbox, test):
    source = f"""
def bfs(grid, start, target, steps):
    for length, wave in enumerate(waves(grid, start), 1):
        for r, c in wave:
            steps.count((r, c))
            if {test}:
                return length
"""
    assert "A list never equals a tuple" in " ".join(checked(sandbox, "bfs", source).details.notes)


def test_with_two_mistakes_the_example_shows_the_one_that_is_named(sandbox):
    source = """
def bfs(grid, start, target, steps):
    if start == target:
        return 0
    stack, seen = [(start, 1)], {start}
    while stack:
        cell, length = stack.pop()
        steps.count(cell)
        if cell == target:
            return length
        for other in neighbours(cell, grid):
            if other not in seen:
                seen.add(other)
                stack.append((other, length + 1))
"""
    result = checked(sandbox, "bfs", source)
    _, start, target = result.details.arguments
    assert result.mistake == "stack-for-queue"
    assert start != target
    assert "was still waiting" in result.details.first_wrong_step


def test_without_a_rule_it_says_what_was_seen(sandbox):
    source = """
right = waves
def waves(grid, start):
    return [*right(grid, start), [(50, 50)]] if len(grid) > 2 else right(grid, start)[1:]
"""
    result = checked(sandbox, "waves", source)
    assert result.mistake is None
    assert "leaves out the start" in result.details.cause
