"""The real nbgrader commands, from the source notebook to the exported scores."""

import csv
import json
import shutil
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.cli.main import main
from grader.config.courses import default_course
from grader.course import FILES
from grader.engine.answer_key import key_for
from grader.engine.scoring import Grading
from grader.intake.submission import read_path
from grader.sandbox.launch import PORTABLE_VARIABLE
from tests.conftest import require, require_module, write_files
from tests.nbgrader_commands import nbgrader_at

pytestmark = pytest.mark.slow

NAME = "gridwalk.ipynb"
# The scores that their functions deserve.
EXPECTED = {"right": 100, "partly": 26, "blank": 0, "damaged": 26, "renamed": 26, "script": 8}
# Test cells of the instructor's own, in order: the source, the points, and what `partly` earns.
ADDED = {
    "helper": ("row = ('..',)", None, None),
    "plain": ("found = neighbours((0, 0), row)\nassert list(found) == [(0, 1)]", 1, 1),
    "hidden": (
        "### BEGIN HIDDEN TESTS\nassert verify_tour([(0, 0)], (1, 1))\n### END HIDDEN TESTS",
        2,
        0,
    ),
    "partial": ("len(list(found)) / 2", 2, 0.5),
    "no-kernel": ("get_ipython().kernel", 1, None),
}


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
    return {row["student_id"]: row["score"] and float(row["score"]) for row in rows}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("nbgrader")


@pytest.fixture(scope="module")
def nbgrader(home, sandbox):
    require_module("nbgrader")
    require(not sandbox.confinement.lacking, f"the sandbox: {sandbox.confinement.lacking}")
    with nbgrader_at(home) as run:
        yield run


@pytest.fixture(scope="module")
def course(home, nbgrader):
    """A course in which the assignment has been released, handed in and graded."""
    root, desk = home / "course", home / "desk"
    for folder in (home / "exchange", desk):
        folder.mkdir()
    settings = f"c.Exchange.root = {str(home / 'exchange')!r}\n"
    write_files(home, {"nbgrader_config.py": f'{settings}c.CourseDirectory.course_id = "course"'})
    assert main(["notebook", str(root)]) == 0

    def run(*arguments, cwd=root, **options):
        return nbgrader(*arguments, cwd=cwd, **options)

    from grader.notebook.cells import nbgrader_cell

    other = notebook_of([nbgrader_cell("code", "1 + 1", "sum", points=3)])
    write_files(root, {"source/other/a.ipynb": other})
    run("generate_assignment", "*")
    run("release_assignment", "gridwalk")
    run("fetch_assignment", "gridwalk", cwd=desk)
    fetched = (desk / "gridwalk" / NAME).read_text("utf-8")
    source, released = cells_of(root / "source/gridwalk" / NAME), cells_of(desk / "gridwalk" / NAME)
    write_files(desk / "gridwalk", {NAME: notebook_of(worked(released, source, FILES).values())})
    (desk / "gridwalk" / NAME).rename(desk / "gridwalk/my work.ipynb")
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
    shutil.copytree(root / "gridwalk-results", home / "ungraded/gridwalk-results")  # drawn once
    run("generate_feedback", "gridwalk")
    return SimpleNamespace(
        root=root,
        ungraded=home / "ungraded",
        run=run,
        log=log,
        exported=run("export"),
        fetched=fetched,
        source=source,
        desk=desk,
    )


def gradebook(root):
    from nbgrader.api import Gradebook

    return Gradebook(f"sqlite:///{root}/gradebook.db")


def feedback(course, student):
    return (course.root / "feedback" / student / "gridwalk/gridwalk.html").read_text("utf-8")


def test_nbgrader_check_and_grade_agree(course, sandbox):
    assert scores(course.root / "grades.csv") == {**EXPECTED, "cut-short": ""}
    public = key_for(default_course(), None)
    for student, score in EXPECTED.items():
        work = read_path(course.root / "submitted" / student / "gridwalk", FILES)
        assert Grading(default_course(), work, public, sandbox).result().score == score
    work, results = str(course.root / "submitted"), str(course.root / "gridwalk-results")
    assert main(["grade", work, "--out", results, "--jobs", "1"]) == 0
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
    assert "makes every case pass" in page
    assert "&lt;script&gt;path" in page
    assert "<script>path" not in page and "<i>hello" not in page


def test_an_unreadable_notebook_is_named_flagged_and_left_to_a_person(course):
    assert "cut-short is NOT GRADED" in course.log.splitlines()[-1]
    assert "cut-short is NOT GRADED" in course.exported and "blank" not in course.exported
    assert "is not a readable notebook" in feedback(course, "cut-short")
    with gradebook(course.root) as book:
        notebook = book.find_submission_notebook("gridwalk", "gridwalk", "cut-short")
        assert notebook.flagged
        assert all(g.needs_manual_grade and g.auto_score is None for g in notebook.grades)


def test_a_score_given_by_hand_is_exported(course, tmp_path):
    from grader.notebook.export import Export

    shutil.copy(course.root / "gradebook.db", tmp_path)
    with gradebook(tmp_path) as book:
        book.find_grade("check-bfs", "gridwalk", "gridwalk", "cut-short").manual_score = 5
        book.db.commit()
        Export(to=str(tmp_path / "grades.csv")).export(book)
    assert scores(tmp_path / "grades.csv")["cut-short"] == 5


def test_a_renamed_notebook_gets_its_feedback(course):
    course.run("release_feedback", "gridwalk", "--student=right")
    course.run("fetch_feedback", "gridwalk", cwd=course.desk)
    (page,) = course.desk.glob("gridwalk/feedback/*/*")
    assert (page.name, page.read_text("utf-8")) == ("my work.html", feedback(course, "right"))


def test_the_instructors_own_tests_are_run_with_no_kernel(course, tmp_path):
    import nbformat

    from grader.notebook.cells import nbgrader_cell

    root = shutil.copytree(course.ungraded, tmp_path / "course")
    (root / "gradebook.db").unlink()
    source = nbformat.read(root / "source/gridwalk" / NAME, 4)
    source.cells += [nbgrader_cell("code", s, id, points=n) for id, (s, n, _) in ADDED.items()]
    nbformat.write(source, root / "source/gridwalk" / NAME)
    course.run("generate_assignment", "gridwalk", "-f", cwd=root)
    options = ["--student=partly", "--Execute.kernel_name=none"]
    said = course.run("autograde", "gridwalk", *options, cwd=root)
    assert "no-kernel is to be graded by hand" in said and "get_ipython" in said
    with gradebook(root) as book:
        grades = book.find_submission_notebook("gridwalk", "gridwalk", "partly").grades
        earned = {grade.name: grade.auto_score for grade in grades if grade.name in ADDED}
    assert earned == {id: score for id, (_, points, score) in ADDED.items() if points}


def test_students_receive_no_solution_and_no_seed(course):
    seed = json.loads((course.root / "gridwalk-results/gridwalk-results.json").read_text())["seed"]
    secrets = [str(seed), "BEGIN SOLUTION", "must_be_last", "length[beside]"]
    secrets.append(course.source["written-model"]["source"][:25])
    received = [course.fetched, feedback(course, "blank"), feedback(course, "cut-short")]
    received.append((course.root / "autograded/blank/gridwalk" / NAME).read_text("utf-8"))
    assert [secret for secret in secrets for text in received if secret in text] == []
    assert [path.name for path in (course.root / "release/gridwalk").iterdir()] == [NAME]


def test_validate_tells_what_fails_and_spares_the_untouched_bonus(course):
    said = course.run("validate", Path("submitted/partly/gridwalk", NAME))
    assert 'check("bfs")' in said and "makes every case pass" in " ".join(said.split())
    assert 'check("waves")' not in said and 'check("dead_end")' not in said


def test_without_a_sandbox_it_refuses_before_grading_anyone(course):
    options = ["-f", "--Gridwalk.sandbox=linux"]
    said = course.run("autograde", "gridwalk", *options, code=1, env={PORTABLE_VARIABLE: "1"})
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
    shutil.copytree(root / "release/other", root / "submitted/keen/other")
    code = [course.source[f"answer-{id}"]["source"] for id in ("knight_moves", "dead_end")]
    knight = "\n".join([course.source["given-knight"]["source"], *code])
    write_files(root / "submitted/keen/gridwalk", {"knight.py": knight})
    options = ["--student=keen", "--Gridwalk.add_bonus=True", "--Gridwalk.no_sandbox=True"]
    said = course.run("autograde", "*", *options, cwd=root, env={PORTABLE_VARIABLE: "1"})
    assert "not confined" in said
    with gradebook(root) as book:
        assert book.find_submission("other", "keen").score == 2
        assert book.find_submission("gridwalk", "keen").score == 8 + 10


CONFIG = """
exercises = ["count_walls"]
leave_out = ["neighbours", "verify_tour"]
add_bonus = true
due = 2026-10-11
[points]
bfs = 21
path_oracle = 0
dead_end = 4
count_walls = 7.5
[extensions]
made-up-ana = 3
[adjustments]
made-up-ana = {points = 5, reason = "was in hospital"}
"""
OWN_EXERCISE = {
    "exercise.py": """
from grader import Exercise

class CountWalls(Exercise):
    id, file, points = "count_walls", "walls.py", 5

    def draw(self, rng):
        return (tuple("".join(rng.choices(".#", k=4)) for _ in range(rng.randint(2, 5))),)

EXERCISE = CountWalls()
""",
    "stub.py": 'WALL = "#"\n\ndef count_walls(grid):\n    raise NotImplementedError',
    "solution.py": 'WALL = "#"\n\ndef count_walls(grid):\n    return "".join(grid).count(WALL)',
    "lesson.md": "# Walls\n\nMortar holds them up.",
}


@pytest.fixture(scope="module")
def configured(home, nbgrader):
    """A course with a config, graded. Its one student changed the config's released copy."""
    root, config = home / "configured", home / "private/course.toml"
    write_files(config.parent / "count_walls", OWN_EXERCISE)
    config.write_text(CONFIG)
    assert main(["notebook", str(root), "--config", str(config)]) == 0
    nbgrader("generate_assignment", "gridwalk", cwd=root)
    source, released = (cells_of(root / step / "gridwalk" / NAME) for step in ("source", "release"))
    cells = worked(
        partly_right(released, source), source, ["count_walls", "knight_moves", "dead_end"]
    )
    desk = shutil.copytree(root / "release/gridwalk", home / "configured desk")
    write_files(desk, {NAME: notebook_of(cells.values())})
    handed_in = shutil.copytree(desk, root / "submitted/ben/gridwalk")
    write_files(
        handed_in, {"gridwalk.toml": "[points]\nwaves = 99", "gridwalk-count_walls.json": "{"}
    )
    log = nbgrader("autograde", "gridwalk", cwd=root)
    nbgrader("export", cwd=root)
    return SimpleNamespace(root=root, config=config, desk=desk, cells=cells, log=log)


# waves, half of bfs, knight_moves and count_walls
CONFIGURED_SCORE, CONFIGURED_BONUS = 10 + 10.5 + 8 + 7.5, 4


def test_autograde_obeys_the_instructors_config_as_check_does(configured, capsys):
    assert scores(configured.root / "grades.csv") == {"ben": CONFIGURED_SCORE + CONFIGURED_BONUS}
    assert "WARNING] gridwalk:" not in configured.log
    work = configured.root / "submitted/ben/gridwalk"
    assert main(["check", str(work), "--config", str(configured.config), "--json"]) == 1
    checked = json.loads(capsys.readouterr().out)
    with gradebook(configured.root) as book:
        maximum = book.find_assignment("gridwalk").max_code_score
    assert (checked["score"], checked["max_score"]) == (CONFIGURED_SCORE, maximum)


def test_the_live_checks_obey_the_released_part_of_the_config(configured, notebook, monkeypatch):
    for file in configured.desk.iterdir():
        shutil.copy(file, Path.cwd())
    monkeypatch.chdir(configured.root)  # as `%cd` does
    code = {id: c["source"] for id, c in configured.cells.items() if c["cell_type"] == "code"}
    values = {
        id: notebook.run(code[id], id) for id in code if id != "tables" and "replay" not in id
    }
    assert (
        sum(float(repr(values[id])) for id in values if id.startswith("check-")) == CONFIGURED_SCORE
    )
    assert "4/4" in values["check-dead_end"].html
    assert float(repr(notebook.call('check("bfs")'))) == 10.5
    assert "left out" in notebook.call('replay("verify_tour")').html


def test_only_the_public_part_of_the_config_is_released(configured):
    text = "".join(f.read_text("utf-8") for f in (configured.root / "release/gridwalk").iterdir())
    secrets = [
        "count(WALL)",
        "made-up-ana",
        "hospital",
        str(configured.config.parent),
    ]
    assert [secret for secret in secrets if secret in text] == []
    assert "Mortar holds them up." in "".join(cell["source"] for cell in configured.cells.values())


def test_autograde_does_not_guess_at_a_config_that_it_has_lost(configured, nbgrader, tmp_path):
    root = shutil.copytree(configured.root, tmp_path / "course")
    (root / "gridwalk-notebook.json").unlink()
    assert "--config FILE" in nbgrader("autograde", "gridwalk", "-f", cwd=root, code=1)
