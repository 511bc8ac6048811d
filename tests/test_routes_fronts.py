"""Lesson 3 goes through every front, alone and after the other two."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from grader.quiz.practice import practice_quiz
from tests.class_runs import rows_in
from tests.commands import called, checked
from tests.conftest import require, require_module, served, write_files
from tests.grading import grading_of
from tests.nbgrader_commands import nbgrader_at
from tests.releases import gradescope_results, run, unpack_autograder
from tests.site_verdicts import Worker, facts, native_verdicts
from tests.site_visit import Visit
from tests.tables import CORRECT_ROUTES, ROOT, ROUTES, SOLUTIONS, WRONG_ROUTES

pytestmark = pytest.mark.usefixtures("confined")

RIGHT = (ROOT / "solutions/routes.py").read_text()
NEVER_IMPROVES = RIGHT.replace(" or offer < g[beside]", "")


@pytest.fixture(scope="module", params=["[3]", pytest.param("[1, 2, 3]", marks=pytest.mark.slow)])
def config(request, tmp_path_factory):
    folder = write_files(
        tmp_path_factory.mktemp("routes"), {"c.toml": f"lessons = {request.param}"}
    )
    return folder / "c.toml"


@pytest.fixture
def total(config):
    return 150 if "1" in config.read_text() else 50


@pytest.fixture
def gridwalk(config):
    return lambda *words, code=0: called(*words, "--config", config, code=code).stdout


def test_a_students_commands(gridwalk, total, tmp_path):
    gridwalk("init", tmp_path)
    assert f"Score: 0/{total}" in gridwalk("check", tmp_path, code=1)
    write_files(tmp_path, SOLUTIONS | {"routes.py": RIGHT})
    shown = gridwalk("show", "a_star", tmp_path)
    assert re.search(r"g0 +g1 +f13 +9", shown) and "frontier shows f, which is g + h" in shown


@pytest.mark.slow
def test_full_marks_and_tables(gridwalk, total, tmp_path):
    write_files(tmp_path, SOLUTIONS | {"routes.py": RIGHT})
    assert f"Score: {total}/{total}" in gridwalk("check", tmp_path)
    tables = " ".join(gridwalk("lesson", tmp_path).split())
    assert "a_star yours 11 13 26 published 11 13 21 to 37" in tables
    assert "yours 13206 596 published 13206 596" in tables


@pytest.mark.slow
def test_a_quiz_can_ask_about_a_star(sandbox):
    grading = grading_of(sandbox, {"routes.py": ROUTES})
    assert all(
        "lambda c, t:" in q.inputs[0].call for q in practice_quiz(grading, "a_star", 1).questions
    )


@pytest.mark.slow
def test_routes_alone_earns_its_points_with_no_word_on_the_missing_import(config, tmp_path):
    report = checked(write_files(tmp_path, {"routes.py": RIGHT}), "--config", config)
    assert report["score"] == 50 and "ModuleNotFoundError" not in json.dumps(report)


def test_the_default_course_leaves_it_out(tmp_path):
    report = checked(write_files(tmp_path, {"routes.py": RIGHT, "maze.py": "x = 1"}))
    assert (report["score"], report["max_score"]) == (0, 100)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="calls are limited by a signal")
def test_the_handout_grades_it_and_holds_no_answer(tmp_path):
    write_files(tmp_path, {"c.toml": "lessons = [3]"})
    called("release", "handout", "--config", "c.toml", cwd=tmp_path, code=0)
    folder = tmp_path / "handout"
    shipped = "".join(
        p.read_text("utf-8") for p in folder.rglob("*.*") if p.suffix in (".py", ".md")
    )
    assert "route_to" not in shipped and "2 points for any grid" not in shipped
    assert not any(folder.rglob("making*"))

    write_files(folder, {"exercises/notes.md": f"```python\n{RIGHT}```"})
    pasting = [sys.executable, ROOT / "tests/pasting.py"]
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    output = subprocess.check_output(pasting, cwd=folder, env=environment, stdin=subprocess.DEVNULL)
    found = [answer.split(" answers ") for answer in json.loads(output)["found"]]
    assert [place for place, _ in found if not place.startswith("exercises/notes.md")] == []
    assert {id for _, id in found} == {"shortest_path", "dijkstra", "a_star", "knight_estimate"}

    write_files(folder, {"exercises/routes.py": NEVER_IMPROVES})
    report = json.loads(run(sys.executable, "-m", "grader", "check", "--json", cwd=folder, code=1))
    assert (report["score"], report["exercises"][2]["mistake"]) == (34, "better-offer-lost")


@pytest.mark.slow
def test_gradescope(gridwalk, tmp_path):
    gridwalk("release", "--gradescope", tmp_path)
    assert gradescope_results(unpack_autograder(tmp_path), {"routes.py": RIGHT})[0]["score"] == 50


@pytest.mark.slow
def test_nbgrader(gridwalk, total, tmp_path):
    require_module("nbgrader")
    root, name = tmp_path / "course", "gridwalk/gridwalk.ipynb"
    gridwalk("notebook", root)
    with nbgrader_at(tmp_path) as nbgrader:
        nbgrader("generate_assignment", "gridwalk", cwd=root)
        blank, solved = ((root / part / name).read_text("utf-8") for part in ("release", "source"))
        assert "route_to" not in blank and "2 points for any grid" not in blank
        write_files(root / "submitted", {f"ann/{name}": solved, f"bo/{name}": blank})
        nbgrader("autograde", "gridwalk", cwd=root)
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        scores = [book.find_submission("gridwalk", who).code_score for who in ("ann", "bo")]
    assert scores == [total, 0]


@pytest.mark.slow
def test_a_class_is_ranked_by_its_estimates_and_quizzed(gridwalk, tmp_path):
    last = "return moves + (moves + rows + columns) % 2"
    endings = {"ann": "return moves", "bo": last, "cy": "return moves + 1"}
    for who, ending in endings.items():
        files = {"routes.py": RIGHT.replace(last, ending), "maze.py": SOLUTIONS["maze.py"]}
        write_files(tmp_path / "class" / who, files)
    gridwalk("grade", tmp_path / "class", "--out", tmp_path / "out")
    assert [row["knight_estimate"] for row in rows_in(tmp_path / "out").values()] == ["8", "8", "0"]
    ranking = (tmp_path / "out/report.html").read_text().split("Ranking for knight_estimate")[1]
    assert re.findall(r"<bdi>(\w+)", ranking) == ["bo", "ann"]
    gridwalk("quiz", tmp_path / "out", "--out", tmp_path / "quiz")
    assert all(json.loads((tmp_path / "quiz/key.json").read_text()).values())


@pytest.fixture(scope="module")
def site(config):
    require(shutil.which("npm"), "npm on PATH")
    called("site", config.parent / "site", "--config", config, code=0)
    with served(config.parent / "site") as address:
        yield config.parent / "site", address


@pytest.mark.slow
def test_the_site_checks_it_and_runs_a_readers_a_star_on_a_diagram(site, profile, total):
    visit = Visit(profile, site[1])
    visit.write("routes.py", NEVER_IMPROVES)
    assert "better-offer-lost" in visit.check("a_star")
    visit.write("routes.py", RIGHT)
    visit.press("check-all")
    assert visit.text("score") == f"Score: 50/{total}"
    visit.turn_to("a_star")
    visit.page.get_by_role("button", name="Run my a_star on this").first.click()
    visit.until_idle()
    assert "26 steps" in " ".join(visit.page.locator(".own-search").all_inner_texts())
    assert visit.problems == []


@pytest.mark.slow
def test_the_site_gives_the_tables_programs_the_same_verdicts(site, profile, sandbox):
    """`tests.evidence.browser` runs them all."""
    worker = Worker(profile, site[1], site[0])
    for entry in (*CORRECT_ROUTES[::6], *WRONG_ROUTES[::12]):
        assert facts(worker.verdicts(entry)) == facts(native_verdicts(sandbox, entry)), entry


@pytest.mark.slow
def test_a_student_who_relies_on_a_stand_in_is_told_that_the_quiz_needs_their_own(tmp_path):
    config = "lessons = [3]\n[marked]\nquiz = 5"
    write_files(tmp_path, {"c.toml": config, "class/made-up/routes.py": RIGHT})

    def said(*words):
        return " ".join(called(*words, cwd=tmp_path, code=0).stdout.split())

    assert "quiz on your code needs your own" in said("check", "class/made-up", "--config=c.toml")
    said("grade", "class", "--out", "out", "--config=c.toml")
    told = said("quiz", "out", "--out", "quiz")
    assert "only with a stand-in for neighbours" in told and "all.html" not in told
