"""What a student's Python reads, on the site or at home, the instructor's reads too."""

import pytest

from grader.intake.module import read_module
from tests.grading import edited, graded


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ('x = f"rows: {", ".join(rows)}!"', "rows: a, b!"),
        ("x = f'{d['k']:>{d['k']}} {{it}}' ' too'", "  3 {it} too"),
        (r'x = f"\"{"\n".join(rows)}\""', '"a\nb"'),
        ("x = (f\"{'\\t'.join(rows)}\"\n)", "a\tb"),
        ('x = "f" + F"{"it\'s" if rows else "}"}"  # f"{"', "fit's"),
        ('x = f"{" ".join(f"<{r}>" for r in rows)}"', "<a> <b>"),
        ("type Tree[T] = list[Tree | T]\ndef f[T](t: Tree[T]): return t\nx = f(1)", 1),
        ("try: x = rows[9]\nexcept KeyError, IndexError: x = 0", 0),
    ],
)
def test_it_means_the_same(source, value):
    module = read_module("maze.py", source.encode())
    assert module.broken == ()
    names = {"rows": ["a", "b"], "d": {"k": 3}}
    for statement in module.statements:
        exec(statement.code, names)
    assert names["x"] == value


@pytest.mark.parametrize("source", ['x = f"{rows"', 'x = f"a "b" {1}"', 'x = f"{"a" b}"'])
def test_a_mistake_is_still_one(source):
    assert [broken.line for broken in read_module("maze.py", source.encode()).broken] == [1]


def test_it_costs_no_points(sandbox):
    note = 'print(f"{"\\n".join(grid)}")'
    files = edited("maze.py", ("queue.popleft()", f"queue.popleft()\n        {note}"))
    assert graded(sandbox, files, ["bfs"])["bfs"].status == "passed"
