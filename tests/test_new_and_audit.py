"""`gridwalk new` and `gridwalk audit`."""

import re

import pytest

from grader import config
from grader.engine.answer_key import public_key
from grader.engine.scoring import Grading
from grader.intake.submission import read_files
from tests.commands import called
from tests.conftest import write_files
from tests.own_exercise import COUNTING, PAGE, small_lesson

pytestmark = pytest.mark.usefixtures("confined")
AUDIT = ("audit", "--config", "course.toml")


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    assert "gridwalk audit --config course.toml" in called("new", folder, code=0).stdout
    return folder


def test_the_manual_quotes_the_new_lesson(new):
    example = PAGE.split("## An example with no grid")[1].split("\n## ")[0]
    quotes = re.findall(r"```python\n(.*?)```", example, re.S)
    source = (new / "binary_search/exercise.py").read_text()
    assert quotes and [quote for quote in quotes if quote not in source] == []


def test_new_overwrites_nothing(tmp_path):
    write_files(tmp_path, {"course.toml": "mine"})
    assert "nothing was written" in called("new", tmp_path, code=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


BY_SLICES = """
def find(items, target):
    if not items or target < items[0] or target > items[-1]:
        return None
    middle = len(items) // 2
    if items[middle] > target:
        return find(items[:middle], target)
    if items[middle] < target:
        found = find(items[middle + 1 :], target)
        return None if found is None else middle + 1 + found
    return middle
"""
LAST_OF_THEM = """
def find(items, target):
    low, high = -1, len(items)
    while high - low > 1:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if target - items[middle] >= 0 else (low, middle)
    return low if low >= 0 and items[low] == target else None
"""
ONE_LINE = "def find(items, target):\n    return "


@pytest.mark.parametrize(
    "work, score, mistake",
    [
        (BY_SLICES, 10, None),
        (LAST_OF_THEM, 10, None),
        (ONE_LINE + "items.index(target) if target in items else None", 6, None),
        (ONE_LINE + "next((i for i, item in enumerate(items) if item == target), None)", 6, None),
        (ONE_LINE + "{item: i for i, item in enumerate(items)}.get(target)", 6, None),
        (LAST_OF_THEM.replace("low >= 0", "low > 0"), 4, "misses-the-target"),
    ],
    ids=["slices", "last", "index", "scan", "dict", "first-item-missed"],
)
def test_the_new_lesson_is_fair(new, sandbox, work, score, mistake):
    course = config.load(new / "course.toml").course
    submission = read_files({"searching.py": work.encode()}, course.files)
    result = Grading(course, submission, public_key(course), sandbox).verdict("find")
    assert (result.score, result.mistake) == (score, mistake)


def test_the_new_lesson_passes_its_audit(new):
    report = called(*AUDIT, "--only", "find", cwd=new, code=0).stdout
    assert "find: 56 fixed cases and 30 drawn" in report and "count_below" not in report
    # Both edits are right too.
    assert [line.split(", ")[1] for line in report.splitlines() if "->" in line] == [
        "line 7:  if items[middle] < target:  ->  if items[middle] <= target:",
        "line 11:  return None  ->  (removed)",
    ]


def test_weak_cases_are_shown_by_edits_of_a_helper(tmp_path):
    solution = """\
def is_small(item):
    return 0 <= item < 5


def tidy(items, steps):
    for _ in items:
        steps.count()
    return [item for item in items if is_small(item)]
"""
    lesson = small_lesson(
        "def draw(self, rng): return ([rng.randint(4, 6), rng.randint(4, 6)],)",
        **COUNTING | {"solution": solution},
        inputs="[([1, 9],), ([2],), ([7] * 3000,)]",
    )
    report = called(*AUDIT, cwd=write_files(tmp_path, lesson), code=0).stdout
    passing, drawn_only = report.split("Only drawn cases")
    edit = "solution.py, line 2:  return 0 <= item < 5  ->  return "
    assert f"{edit}0 < item < 5" in passing and f"{edit}0 <= item <= 5" in drawn_only
    assert "2 fixed cases and 9 drawn" in report and "2500 steps: ([7, 7, " in report


def test_a_constant_and_exact_fractions_are_pointed_out(tmp_path):
    lesson = small_lesson(
        solution="def tidy(items):\n    return len(items) / 3\n", inputs="[([1],)]"
    )
    report = called(*AUDIT, cwd=write_files(tmp_path, lesson), code=0).stdout
    assert "A constant function passes: 0.333" in report and "math.isclose" in report


@pytest.mark.parametrize(
    "files, code, says",
    [
        (small_lesson(solution="def tidy(items):\n    items.sort()\n"), 1, "A stub passes"),
        (small_lesson(stub="def tidy(items):\n    return sorted(items)\n"), 1, "stub.py, line 1"),
        (small_lesson(solution="def tidy(items):\n    return 1 / 0\n"), 1, "solution.py, line 2"),
        ({"course.toml": "lessons = ["}, 2, "not TOML"),
        ({"course.toml": "lessons = ['nowhere']"}, 2, "not a folder"),
    ],
)
def test_exit_code(tmp_path, files, code, says):
    done = called(*AUDIT, cwd=write_files(tmp_path, files), code=code)
    assert says in done.stdout + done.stderr
