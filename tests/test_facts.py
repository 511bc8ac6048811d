"""What Python did is told with its line, where it explains the failure and nowhere else."""

import pytest

from grader import config
from grader.engine.answer_key import public_key
from grader.engine.scoring import Grading
from grader.feedback.text import message
from grader.intake.submission import read_files
from tests.grading import appended, graded
from tests.own_exercise import small_lesson

SEARCH = """
def bfs(grid, start, target, steps):
    waiting, seen = [(start, 1)], [start]
    while waiting:
        cell, length = waiting.pop(0)
        steps.count(cell)
        if cell == target:
            return length
        for other in neighbours(cell, grid):
            if other not in seen:
                seen.append(other)
                waiting.append((other, length + 1))
"""
NODE = "class Node:\n    def __init__(self, cell):\n        self.cell = cell\n"
OWN_SEEN = ("waiting, seen = [(start, 1)], [start]", "waiting = [(start, 1)]")

# Each has the words that are told, the code before the search, and the changes to the search.
FACTS = {
    "misspelt method": (
        "`counts` looks like a misspelling of `count`",
        "",
        ("count(cell)", "counts(cell)  # here"),
    ),
    "misspelt append": (
        "misspelling of `append`",
        "",
        ("seen.append(other)", "seen.apend(other)  # here"),
    ),
    "misspelt name": ("misspelling of `length`", "", ("return length", "return lenght  # here")),
    "misspelt where it is set": (
        "`lenght` looks like a misspelling of `length`",
        "",
        ("cell, length = waiting.pop(0)", "cell, lenght = waiting.pop(0)  # here"),
    ),
    "misspelt module": (
        "misspelling of `collections`",
        "from colections import UserList  # here",
        ("[start]", "UserList([start])"),
    ),
    "misspelt import": (
        "misspelling of `Counter`",
        "from collections import Conter  # here",
        ("[start]", "[*Conter([start])]"),
    ),
    "statement": ("`steps.count` is named without `()`", "", ("count(cell)", "count  # here")),
    "condition": (
        "always counts as true",
        "def found(): return False",
        ("if cell == target:", "if found:  # here"),
    ),
    "value": ("`waiting.pop` is named without `()`", "", ("pop(0)", "pop  # here")),
    "none tested": (
        "always counts as false",
        "def same(a, b): a == b",
        ("if cell == target:", "if same(cell, target):  # here"),
    ),
    "none stored": (
        "changes the list in place",
        "",
        ("seen.append(other)", "seen = seen.append(other)  # here"),
    ),
    "none from a slice": (
        "changes the list in place",
        "",
        ("seen.append(other)", "seen = seen[:].append(other)  # here"),
    ),
    "compared": (
        "the function is compared",
        "def goal(): return (0, 0)",
        ("if cell == target:", "if cell == goal:  # here"),
    ),
    "lost update": (
        "The caller's `length` stays as it was",
        "def grow(n):\n    n += 1  # here",
        ("(start, 1)", "(start, 0)"),
        ("steps.count(cell)", "steps.count(cell); grow(length)"),
        ("length + 1", "length"),
    ),
    "no __eq__": (
        "no `__eq__`",
        NODE,
        ("[start]", "[Node(start)]"),
        ("if other not in seen:", "node = Node(other)\n            if node not in seen:  # here"),
        ("append(other)", "append(node)"),
    ),
    "never called": (
        "`walk` is defined but never called",
        "",
        ("    while waiting:", "    def walk():  # here"),
    ),
    "global": (
        "`seen` is a global",
        "seen = []  # here",
        (OWN_SEEN[0], f"{OWN_SEEN[1]}; seen.append(start)"),
    ),
    "default": (
        "default value of `seen`",
        "",
        (OWN_SEEN[0], f"{OWN_SEEN[1]}; seen.append(start)"),
        ("steps):", "steps, seen=[]):  # here"),
    ),
    "class": (
        "`Search.seen` belongs to the class",
        "class Search:\n    seen = []  # here",
        ("[start]", "Search().seen; seen.append(start)"),
    ),
    "cache": (
        "`fresh` has a cache",
        "import functools\n@functools.cache\ndef fresh(start):  # here\n    return [start]",
        ("[start]", "fresh(start)"),
    ),
}


def search_with(before, *changes):
    source = SEARCH
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return appended("maze.py", f"{before}\n{source}")


def marked(files, name="maze.py"):
    return f"{name}, line {files[name].partition('# here')[0].count(chr(10)) + 1}"


def told(sandbox, files):
    return graded(sandbox, files, ["bfs"])["bfs"]


@pytest.mark.parametrize("name", FACTS)
def test_a_fact_is_told_with_its_line(sandbox, name, request):
    if name == "no __eq__":  # this search never ends
        request.getfixturevalue("short_limits")
    words, *program = FACTS[name]
    files = search_with(*program)
    cause = told(sandbox, files).details.cause
    assert words in cause and marked(files) in cause


def test_harmless_code_is_not_blamed(sandbox):
    harmless = """
    def unused(): pass
    def deeper(depth):
        depth += 1
        return depth
    count, marks, depth, node = steps.count, set(), 0, Node(start)
    def apply(deeper):
        if deeper:
            return deeper(0)
    chosen = deeper
    if chosen == deeper:
        apply(deeper)
    count and deeper(depth) + depth
    if start in marks or marks.add(start) or node in [node, Node(start)]:
        nothing = marks.add(target)
    while waiting:"""
    files = search_with(
        NODE, ("\n    while waiting:", harmless), ("return length", "return length + 1")
    )
    result = told(sandbox, files)
    assert result.status == "failed" and "maze.py, line" not in message(result)


def test_an_endless_loop_gets_its_own_line_in_another_file(sandbox, short_limits):
    helper = """
def wait():
    while True:  # here
        n = 0
        while n < 200:
            n += 1
"""
    files = search_with("from helper import wait", ("steps.count(cell)", "wait()"))
    files["helper.py"] = helper
    assert marked(files, "helper.py") in told(sandbox, files).summary


def test_a_crash_is_explained_before_a_fact_that_did_not_cause_it(sandbox):
    files = search_with("", ("count(cell)", "count"), ("return length", "return length + cell"))
    cause = told(sandbox, files).details.cause
    assert cause.index("tuple") < cause.index("without `()`")


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ("", ("waiting.pop(0)", "waiting.pop(0); queue = []; Queue()")),
        ("def other():\n    cells = []", ("count(cell)", "count(cells)")),
        ("", ("[start]", "{start}")),
    ],
)
def test_a_slip_of_import_scope_or_type_is_not_called_a_misspelling(sandbox, before, change):
    result = told(sandbox, search_with(before, change))
    assert "crashed" in result.summary and "misspelling of" not in result.details.cause


def cause_in_own_exercise(sandbox, folder, body):
    inputs = "[([n, n + step, *range(50, 50 + n % 3)],) for n in range(12) for step in (0, -1)]"
    for name, text in small_lesson(inputs=inputs).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    course = config.load(folder / "course.toml").course
    work = read_files({"tidy.py": f"def tidy(items):\n    {body}\n".encode()}, course.files)
    return Grading(course, work, public_key(course), sandbox).result()["tidy"].details.cause


def test_what_the_failing_inputs_share_is_told(sandbox, tmp_path):
    cause = cause_in_own_exercise(sandbox, tmp_path, "return sorted(set(items))")
    assert "it fails just when `items` has repeats" in cause


@pytest.mark.parametrize(("ending", "is_told"), [("", True), ("\n    return None", False)])
def test_a_function_that_reaches_no_return_is_told_so(sandbox, tmp_path, ending, is_told):
    body = f"if items[0] > items[1]:\n        return sorted(items){ending}"
    cause = cause_in_own_exercise(sandbox, tmp_path, body)
    assert ("After tidy.py, line 2, `tidy` ends without" in cause) == is_told
    assert ("without reaching" in cause) == is_told


def test_a_kept_default_is_not_told_of_a_definition_that_was_replaced(sandbox):
    source = SEARCH.replace(*OWN_SEEN).replace("steps):", "steps, seen=[]):")
    source = source.replace("    while", "    seen.append(start)\n    while")
    result = graded(sandbox, appended("maze.py", source), ["bfs"])["bfs"]
    told = " ".join(message(result).split())
    assert "default value of `seen`" in told and "default value of `steps`" not in told
