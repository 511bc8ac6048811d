"""The real nbgrader commands, from the source notebook to the exported scores."""

import csv
import json
import os
import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.course import FILES, two_lessons
from grader.engine.answer_key import key_for
from grader.engine.scoring import grade
from grader.intake.local import read_path
from grader.sandbox.launch import PORTABLE_VARIABLE
from tests.conftest import gridwalk, require, require_module, write_files

NAME = "gridwalk.ipynb"
# The scores that their functions deserve.
EXPECTED = {"right": 100, "partly": 26, "blank": 0, "damaged": 26, "renamed": 26, "script": 8}


def nbgrader(home, *arguments, cwd, code=0, env=()):
    private = {"HOME": home, "JUPYTER_CONFIG_DIR": home, "JUPYTER_DATA_DIR": home / "data"}
    done = subprocess.run(
        [sys.executable, "-P", "-m", "nbgrader", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **{name: str(path) for name, path in private.items()}, **dict(env)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )
    assert (done.returncode, "Traceback" in done.stdout) == (code, False), done.stdout
    return done.stdout


def cells_of(path):
    cells = json.loads(path.read_bytes())["cells"]
    return {cell["id"]: {**cell, "source": "".join(cell["source"])} for cell in cells}


def notebook_of(cells):
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    return json.dumps({"cells": [*cells], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def worked(released, source, ids):
    cells = deepcopy(released)
    for id in ids:
        cells[f"answer-{id}"]["source"] = source[f"answer-{id}"]["source"]
    return cells


def partly_right(released, source):
    """Two exercises are right, and bfs has the right answers but counts no steps."""
    cells = worked(released, source, ["neighbours", "waves", "bfs"])
    bfs = cells["answer-bfs"]
    bfs["source"] = bfs["source"].replace("steps.count(cell)", "print('<i>hello</i>')")
    cells["written-model"]["source"] = "A cell, against a <script>path</script>."
    return cells


def damaged(cells):
    def code(source):
        return {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}

    cells = deepcopy(cells)
    cells["answer-waves"]["cell_type"] = "markdown"
    cells["check-find_tour"]["source"] = "14"
    del cells["check-bfs"], cells["given-maze"]
    noise = code("import sys\nprint('oops', file=sys.stderr)\nexit()")
    elsewhere = code(cells.pop("answer-neighbours")["source"])
    return [noise, *cells.values(), cells["check-waves"], cells["written-model"], elsewhere]


def scores(path, assignment="gridwalk"):
    with path.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == assignment]
    return {row["student_id"]: float(row["score"]) for row in rows}


@pytest.fixture(scope="module")
def course(tmp_path_factory, sandbox):
    """A course in which the assignment has been released, handed in and graded."""
    require_module("nbgrader")
    require(not sandbox.confinement.lacking, f"the sandbox: {sandbox.confinement.lacking}")
    home = tmp_path_factory.mktemp("nbgrader")
    root, desk = home / "course", home / "desk"
    for folder in (home / "exchange", desk):
        folder.mkdir()
    settings = f"c.Exchange.root = {str(home / 'exchange')!r}\n"
    write_files(home, {"nbgrader_config.py": f'{settings}c.CourseDirectory.course_id = "course"'})
    gridwalk("notebook", root, code=0)

    def run(*arguments, cwd=root, **options):
        return nbgrader(home, *arguments, cwd=cwd, **options)

    from grader.notebook.cells import nbgrader_cell

    other = notebook_of([nbgrader_cell("code", "1 + 1", "sum", points=3)])
    write_files(root, {"source/other/a.ipynb": other})
    run("generate_assignment", "*")
    run("release_assignment", "gridwalk")
    run("fetch_assignment", "gridwalk", cwd=desk)
    fetched = (desk / "gridwalk" / NAME).read_text("utf-8")
    source, released = cells_of(root / "source/gridwalk" / NAME), cells_of(desk / "gridwalk" / NAME)
    write_files(desk / "gridwalk", {NAME: notebook_of(worked(released, source, FILES).values())})
    run("submit", "gridwalk", cwd=desk)
    run("collect", "gridwalk")
    (collected,) = (root / "submitted").iterdir()
    collected.rename(root / "submitted/right")

    partly = partly_right(released, source)
    stripped = [{"cell_type": c["cell_type"], "source": c["source"]} for c in partly.values()]
    handed_in = {
        "partly": {NAME: notebook_of(partly.values()), "grader.py": "raise SystemExit"},
        "blank": {NAME: fetched},
        "damaged": {NAME: notebook_of(damaged(partly))},
        "renamed": {"Untitled (1).ipynb": notebook_of(stripped)},
        "script": {"maze.py": source["answer-neighbours"]["source"]},
        "cut-short": {NAME: fetched[:5000]},
    }
    for student, files in handed_in.items():
        write_files(root / "submitted" / student / "gridwalk", files)
    shutil.copytree(root, home / "ungraded")
    # No kernel can start, so none was used.
    log = run("autograde", "gridwalk", "--Execute.kernel_name=none")
    run("generate_feedback", "gridwalk")
    run("export")
    return SimpleNamespace(
        root=root, ungraded=home / "ungraded", run=run, log=log, fetched=fetched, source=source
    )


def gradebook(root):
    from nbgrader.api import Gradebook

    return Gradebook(f"sqlite:///{root}/gradebook.db")


def feedback(course, student):
    return (course.root / "feedback" / student / "gridwalk/gridwalk.html").read_text("utf-8")


def test_nbgrader_check_and_grade_agree(course, sandbox):
    assert scores(course.root / "grades.csv") == {**EXPECTED, "cut-short": 0}
    for student, score in EXPECTED.items():
        work = read_path(course.root / "submitted" / student / "gridwalk", FILES)
        assert grade(work, key_for(two_lessons(), None), sandbox).score == score
    gridwalk("grade", "submitted", "--out", "gridwalk-results", cwd=course.root, code=0)
    with (course.root / "gridwalk-results/grades.csv").open(encoding="utf-8-sig") as file:
        totals = {row["student"]: row["total"] for row in csv.DictReader(file)}
    assert totals == {**{student: str(n) for student, n in EXPECTED.items()}, "cut-short": ""}


@pytest.mark.parametrize("student", ["partly", "damaged", "renamed"])
def test_the_gradebook_and_feedback_tell_of_each_exercise(course, student):
    with gradebook(course.root) as book:
        notebook = book.find_submission_notebook("gridwalk", "gridwalk", student)
        grades = {grade.name: grade for grade in notebook.grades}
        assert (grades["check-bfs"].score, grades["check-waves"].score) == (8, 10)
        assert [id for id in grades if grades[id].needs_manual_grade] == ["written-model"]
        assert notebook.max_score == 115
    page = feedback(course, student)
    assert "Likely cause" in page
    assert "&lt;script&gt;path" in page
    assert "<script>path" not in page and "<i>hello" not in page


def test_an_unreadable_notebook_is_named_flagged_and_left_to_a_person(course):
    assert "cut-short is NOT GRADED" in course.log.splitlines()[-1]
    assert "is not a readable notebook" in feedback(course, "cut-short")
    with gradebook(course.root) as book:
        notebook = book.find_submission_notebook("gridwalk", "gridwalk", "cut-short")
        assert notebook.flagged
        assert all(g.needs_manual_grade and g.auto_score is None for g in notebook.grades)


def test_students_receive_no_solution_and_no_seed(course):
    seed = json.loads((course.root / "gridwalk-results/gridwalk-results.json").read_text())["seed"]
    secrets = [str(seed), "BEGIN SOLUTION", "must_be_last", "popleft"]
    secrets.append(course.source["written-model"]["source"][:25])
    received = [course.fetched, feedback(course, "blank"), feedback(course, "cut-short")]
    received.append((course.root / "autograded/blank/gridwalk" / NAME).read_text("utf-8"))
    assert [secret for secret in secrets for text in received if secret in text] == []
    assert [path.name for path in (course.root / "release/gridwalk").iterdir()] == [NAME]


def test_validate_tells_what_fails_and_spares_the_untouched_bonus(course):
    said = course.run("validate", Path("submitted/partly/gridwalk", NAME))
    assert 'check("bfs")' in said and "Likely cause" in said
    assert 'check("waves")' not in said and 'check("dead_end")' not in said


def test_without_a_sandbox_it_refuses_before_grading_anyone(course):
    said = course.run("autograde", "gridwalk", "-f", code=1, env={PORTABLE_VARIABLE: "1"})
    assert "c.Gridwalk.no_sandbox = True" in said
    assert (course.root / "autograded/right/gridwalk" / NAME).exists()


def test_stock_nbgrader_gives_the_same_score(course, tmp_path):
    root = shutil.copytree(course.ungraded, tmp_path / "course")
    (root / "nbgrader_config.py").unlink()
    course.run("autograde", "gridwalk", "--student=partly", cwd=root)
    with gradebook(root) as book:
        assert book.find_submission("gridwalk", "partly").score == EXPECTED["partly"]


def test_the_options_and_another_assignment_in_the_same_course(course, tmp_path):
    root = shutil.copytree(course.ungraded, tmp_path / "course")
    shutil.copytree(root / "release/other", root / "submitted/right/other")
    options = ["--student=right", "--Gridwalk.add_bonus=True", "--Gridwalk.no_sandbox=True"]
    said = course.run("autograde", "*", *options, cwd=root, env={PORTABLE_VARIABLE: "1"})
    assert "not confined" in said
    with gradebook(root) as book:
        assert book.find_submission("other", "right").score == 2
        assert book.find_submission("gridwalk", "right").score == 110
