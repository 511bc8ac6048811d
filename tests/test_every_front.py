"""The lesson that `gridwalk new` writes goes through every front, with no word about grids."""

import json
import re
import shutil
import sys

import pytest

from tests.class_runs import rows_in
from tests.commands import called
from tests.conftest import require, require_module, served, write_files
from tests.releases import gradescope_results, run, unpack_autograder
from tests.site_visit import Visit

pytestmark = pytest.mark.usefixtures("confined")


def assert_no_grid(*texts):
    assert texts
    assert re.findall(r".{0,60}(?:maze|knight).{0,60}", "\n".join(texts), re.I) == []


def texts_in(folder, *patterns):
    return [path.read_text("utf-8") for pattern in patterns for path in folder.glob(pattern)]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The new course, and a class of two made-up students."""
    folder = tmp_path_factory.mktemp("course")
    called("new", folder, code=0)
    right = (folder / "binary_search/solution.py").read_text()
    wrong = right.replace("low <= high", "low < high")
    return write_files(folder, {"class/ann/searching.py": right, "class/bo/searching.py": wrong})


@pytest.fixture
def gridwalk(home):
    def command(*arguments, code=0):
        done = called(*arguments, "--config", "course.toml", cwd=home, code=code)
        assert_no_grid(done.stdout, done.stderr)
        return done.stdout

    return command


def test_a_students_commands(home, gridwalk, tmp_path):
    gridwalk("init", tmp_path)
    assert_no_grid(*texts_in(tmp_path, "*.*"))
    assert "One comparison rules" in " ".join(gridwalk("lesson", "1").split())
    assert "misses-the-target" in gridwalk("check", "class/bo", "--json", code=1)
    assert "searching.py, line 3" in gridwalk("check", "class/bo", code=1)
    assert "20/20" in gridwalk("pack", "class/ann", "--out", tmp_path / "work.zip")


@pytest.mark.slow
def test_the_handout(home, gridwalk, tmp_path):
    gridwalk("release", tmp_path)
    assert_no_grid(*texts_in(tmp_path, "*.md", "*.toml", "exercises/*.*", "grader/_docs/*"))
    shipped = "".join(texts_in(tmp_path, "**/*.py", "**/*.json", "**/*.md"))
    assert "high = middle - 1" not in shipped and "safe only in a sorted list" not in shipped
    shutil.copy(home / "class/ann/searching.py", tmp_path / "exercises")
    own_kit = (sys.executable, "-m", "grader")
    outputs = [run(*own_kit, *words, cwd=tmp_path) for words in (["check"], ["show", "--help"])]
    assert "20/20" in outputs[0]
    assert_no_grid(*outputs)


@pytest.mark.slow
def test_gradescope(home, gridwalk, tmp_path):
    gridwalk("release", "--gradescope", tmp_path)
    work = {"searching.py": (home / "class/bo/searching.py").read_text()}
    results, log = gradescope_results(unpack_autograder(tmp_path), work)
    assert results["score"] == 10
    assert_no_grid(json.dumps(results), log)


@pytest.mark.slow
def test_the_notebook(gridwalk, tmp_path):
    require_module("nbgrader")
    gridwalk("notebook", tmp_path)
    (notebook,) = texts_in(tmp_path, "source/*/*.ipynb")
    assert "def count_below" in notebook and "Why is it missed?" in notebook
    assert_no_grid(notebook, *texts_in(tmp_path, "*.py"))


@pytest.mark.slow
def test_the_site(home, gridwalk, profile, tmp_path):
    require(shutil.which("npm"), "npm on PATH")
    gridwalk("site", tmp_path / "site")
    with served(tmp_path / "site") as address:
        visit = Visit(profile, address)
        visit.open({"searching.py": (home / "class/bo/searching.py").read_text()})
        assert "misses-the-target" in visit.check("find")
        visit.press("check-all")
        assert (visit.text("score"), visit.problems) == ("Score: 10/20", [])
        assert visit.page.locator("#lesson math").count()
        assert_no_grid(visit.page.text_content("body"), visit.page.title())


@pytest.mark.slow
def test_a_graded_class(gridwalk, tmp_path):
    gridwalk("grade", "class", "--out", tmp_path / "out")
    assert [row["total"] for row in rows_in(tmp_path / "out").values()] == ["20", "10"]
    assert_no_grid(*texts_in(tmp_path / "out", "*.csv", "*.html", "feedback/*.html"))
    assert "find" in gridwalk("review", tmp_path / "out", "bo")
