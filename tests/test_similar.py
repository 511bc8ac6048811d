"""Alike code: who is paired, who never is, and what the instructor is given."""

import csv
import importlib.util
import json
import random
import shutil
from contextlib import ExitStack
from dataclasses import replace

import pytest

from grader.classroom.similar import search
from grader.classroom.similar.authors import EarlierClass, authors_of, open_earlier
from grader.classroom.store import open_store
from grader.cli.main import main
from grader.errors import UserError
from tests.conftest import write_files
from tests.evidence.copies import every_pair, findings, gridwalk_scores, handin, with_copies
from tests.evidence.disguises import COURSE, disguised, independent_work

WORK = independent_work()
ONE, OTHER = WORK["plain-1+plain-1"], WORK["plain-2+plain-2"]
COPY = {file: disguised(text, random.Random(0)) for file, text in ONE.items()}


def named(found):
    return {(pair.a.handin.student, pair.b.handin.student) for pair in found.pairs}


def paired(folder, handins, earlier=()):
    with open_store(folder, COURSE) as store:
        return named(search.search(store, COURSE, authors_of(handins, earlier)))


def test_copies_are_flagged_and_lesson_followers_are_not(monkeypatch):
    monkeypatch.setattr(search, "MOST_VIEWS", 0)
    honest = dict(list(WORK.items())[-6:])
    works, copies = with_copies(honest)
    flagged = gridwalk_scores(works).keys()
    assert flagged >= {pair for pairs in copies.values() for pair in pairs}
    assert not flagged & set(every_pair(honest))


def test_a_notebook_counts_as_its_code_in_a_class_of_two(tmp_path):
    cells = [{"cell_type": "code", "source": text} for text in COPY.values()]
    notebook = {"work.ipynb": json.dumps({"cells": cells})}
    assert named(findings({"ann": ONE, "bob": notebook}, tmp_path)) == {("ann", "bob")}


def test_stubs_and_first_steps_are_never_paired(tmp_path):
    begun = {"maze.py": OTHER["maze.py"].rpartition("def bfs")[0]}
    works = {"a": COURSE.stubs, "b": COURSE.stubs, "c": begun, "d": begun, "e": OTHER, "f": {}}
    found = findings(works, tmp_path)
    assert not found.pairs
    assert found.notes[:2] == [
        "Could not be read, and so not compared: f.",
        "The code for maze.py was too short to compare for 4 of 5 students: a; b; c; d.",
    ]
    (same,) = found.same_files
    assert (same.name, [author.label for author in same.authors]) == ("maze.py", ["c", "d"])
    assert (tmp_path / "similar.csv").read_text().startswith("student_a,student_b,")


def test_a_class_of_short_programs_is_told_that_none_was_compared(tmp_path):
    found = findings({"a": COURSE.stubs, "b": COURSE.stubs}, tmp_path)
    assert len(found.headline) == 1 and "too short to compare" in found.headline[0]


def test_a_copy_of_the_kits_solutions_is_listed_but_is_no_pair(tmp_path):
    copy = {"maze.py": disguised(COURSE.solutions["maze.py"], random.Random(0))}
    found = findings({"ann": copy, "bob": OTHER}, tmp_path)
    (pair,) = found.like_solutions
    assert pair.a.label == "ann" and (tmp_path / pair.view).is_file()
    assert len((tmp_path / "similar.csv").read_text().splitlines()) == 1


def test_a_team_is_no_pair_but_each_member_is_with_an_outsider(tmp_path):
    team = [handin("ann", ONE, team="Red"), handin("bob", COPY, team="Red")]
    assert paired(tmp_path, [*team, handin("cy", ONE)]) == {("ann", "cy"), ("bob", "cy")}


def test_earlier_work_is_paired_unless_it_is_ones_own(tmp_path):
    now = [replace(handin("7", COPY), name="Ann Ash")]
    own = EarlierClass("2025", [replace(handin("7", ONE), name="Ash, Ann"), handin("x", OTHER)])
    namesake = EarlierClass(
        "2024", [replace(handin("7", ONE), name="Bo Birch"), handin("y", OTHER)]
    )
    assert paired(tmp_path, now, [own]) == set()
    assert paired(tmp_path, now, [own, namesake]) == {("7", "7")}


def test_a_large_group_is_bounded_and_hides_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MOST_VIEWS", 2)
    found = findings({f"s{n}": ONE for n in range(150)} | {"x": OTHER, "y": OTHER}, tmp_path)
    assert len(found.pairs) == sum(min(n, 50) for n in range(150)) + 1
    assert len({student for pair in named(found) for student in pair}) == 152
    assert [pair.group for pair in found.pairs if pair.view] == [1, 2]
    assert "at most 50" in found.notes[0]


def test_a_rerun_parses_nothing_and_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    works = {"ann": ONE, "bob": COPY}
    findings(works, tmp_path)
    (tmp_path / "private/similar.msgpack").write_bytes(b"\x83")
    assert named(findings(works, tmp_path)) == {("ann", "bob")}
    monkeypatch.delattr(search, "definitions_of")
    monkeypatch.delattr(search, "view")
    assert named(findings(works, tmp_path)) == {("ann", "bob")}


def test_results_without_code_are_refused(tmp_path):
    write_files(tmp_path, {"gridwalk-results.json": '{"format": 1}'})
    with pytest.raises(UserError, match="no work/"):
        open_earlier([tmp_path], tmp_path / "out", COURSE, ExitStack())


@pytest.mark.slow
def test_from_the_command_to_the_page(tmp_path, confined, browser, monkeypatch):
    hostile = COPY["maze.py"].replace("# my own idea", f"# <script>alert(1)</script>{'x' * 200}")
    write_files(tmp_path, {"2025/old/maze.py": ONE["maze.py"], "now/bob/maze.py": hostile})
    write_files(tmp_path, {"2025/idle/maze.py": COURSE.stubs["maze.py"]})
    write_files(tmp_path, {"now/idle/maze.py": COURSE.stubs["maze.py"]})
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as plain_install:
        find = importlib.util.find_spec
        plain_install.setattr(
            importlib.util, "find_spec", lambda n: None if n == "copydetect" else find(n)
        )
        assert main(["grade", "2025", "--out", "before"]) == 0
    assert ".[similar]" in (tmp_path / "before/report.html").read_text()
    assert not (tmp_path / "before/similar.csv").exists()

    shutil.copytree("before", "out")  # its cases need not be drawn again
    assert main(["grade", "now", "--out", "out", "--compare", "before"]) == 0
    (row,) = csv.DictReader((tmp_path / "out/similar.csv").read_text().splitlines())
    assert (row["student_a"], row["student_b"], row["source_b"]) == ("bob", "old", "before")
    assert "[before]" not in (tmp_path / "out/feedback/bob.html").read_text()
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((tmp_path / "out/report.html").as_uri())
    page.get_by_role("link", name="bob and old [before]").press("Enter")
    page.wait_for_url(f"**/{row['view']}")
    assert "<script>alert(1)</script>" in page.inner_text("body")
    assert page.locator("div.same", has_text="popleft").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
