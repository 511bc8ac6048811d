"""What `check` reads of a folder, and that `grade` reads the same."""

import pytest

from grader.errors import UserError
from grader.intake.collect import read_folder, read_sources
from grader.intake.decoding import decode
from grader.intake.module import read_module
from grader.intake.submission import NoSubmission, imported_by, read_files, read_path
from grader.model import limits
from tests.lms import Link, tarred, write_folder, zipped

WANTED = {"route": "wire.py"}
WORK = b"def route(): return 1\n"
STUB = b"def route(): raise NotImplementedError\n"


def read(tmp_path, files, inside=""):
    return read_path(write_folder(tmp_path, files) / inside, WANTED)


def parsed(work):
    return {module.path for module in work.modules}


def test_check_and_grade_read_the_same_files(tmp_path):
    kept = {"wire.py": WORK, "own/__init__.py": b"", "own/deep/a.py": b"", "wire.txt": WORK}
    skipped = dict.fromkeys([".git/a.py", "venv/lib/a.py", "notes.txt"], b"")
    folder = write_folder(tmp_path, kept | skipped | {"a.zip": zipped({"b.py": b""})})
    assert read_sources(folder) == read_folder(folder) == kept | {"a.zip/b.py": b""}


@pytest.mark.parametrize("inside", ["", "wire.py"])
def test_only_what_the_work_may_import_is_parsed(tmp_path, inside):
    files = {
        "wire.py": b"from own.board import (\n    a,\n)\ndata = 1\n" + WORK,
        "own/__init__.py": b"",
        "own/board.py": b"import far",
        "far.py": b"",
    }
    assert parsed(read(tmp_path, files | {"data.py": b"A = 1"}, inside)) == {*files}


def test_a_mere_mention_brings_in_nothing_until_the_work_imports_it():
    files = {"talk.py": b"import far  # a route", "far.py": b"", "other.py": b"router = 1"}
    assert parsed(read_files(files | {"wire.py": WORK}, WANTED)) == {"wire.py", "talk.py"}
    assert "far.py" in parsed(read_files(files | {"wire.py": b"import talk\n" + WORK}, WANTED))


def test_live_cells_bring_in_only_what_they_import():
    cells = read_module("cells", b"import own")
    found = imported_by(cells, {"own.py": b"import far", "far.py": b"", "data.py": b""})
    assert [module.path for module in found] == ["own.py", "far.py"]


def test_a_loose_file_is_preferred_to_its_packed_copy():
    work = read_files({"exercises/wire.py": WORK, "a.zip/wire.py": WORK}, WANTED)
    assert work.homes["route"].path == "exercises/wire.py"


def test_a_handout_is_read_from_its_exercises(tmp_path):
    kit = dict.fromkeys(["grader/__init__.py", "grader/wire.py", "solutions/wire.py"], WORK)
    work = read(tmp_path, kit | {"exercises/wire.py": STUB})
    assert (parsed(work), work.notes) == ({"wire.py"}, ())


def test_work_further_down_is_named(tmp_path):
    work = read(tmp_path, {"src/wire.py": WORK, "backup/wire.py": WORK})
    assert work.notes == ("Work was taken from src/wire.py.",)


def test_a_class_is_not_checked_as_one_student(tmp_path):
    with pytest.raises(UserError, match="several folders: ann/, bob/"):
        read(tmp_path, {"ann/wire.py": WORK, "bob/wire.py": STUB})


def test_an_unrelated_folder_is_no_submission(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", 4)
    files = {"a/plot.ipynb": b"{}", "a/b.py": b"", "photos/1.png": b""}
    with pytest.raises(NoSubmission, match="photos/ could not be read within the limit of 4 files"):
        read(tmp_path, files)


def test_a_students_own_link_is_followed(tmp_path):
    work = read(tmp_path, {"wire.py": Link(b".real/a"), ".real/a": WORK})
    assert work.homes["route"].written == {"route"}


def test_an_archive_is_checked(tmp_path):
    work = read(tmp_path, {"a.tgz": tarred({"wire.py": WORK}), "wire.py": STUB}, "a.tgz")
    assert parsed(work) == {"a.tgz/wire.py"}


def test_a_missing_file_in_another_form_is_noted(tmp_path):
    files = read_folder(write_folder(tmp_path, {"wire.py": WORK, "My Pins.pdf": b""}))
    notes = read_files(files, WANTED | {"place": "pins.py"}).notes
    assert notes == ("My Pins.pdf was not read: only scripts and notebooks are.",)


def test_all_code_shares_one_budget(monkeypatch):
    monkeypatch.setattr(limits, "CODE_TOKENS", 100)
    tables = {f"route_{n}.py": b"route = [" + b"1," * 30 + b"]" for n in "ab"}
    work = read_files(tables | {"wire.py": WORK}, WANTED)
    assert parsed(work) == {"wire.py", "route_a.py"}
    assert work.notes[0].startswith("route_b.py was not read")


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        ("─" * 25, "utf-8"),
        ("Größe des Bretts, “so”", "cp1252"),
        ("Поиск кратчайшего пути в лабиринте", "cp1251"),
        ("迷路の最短経路を探します", "cp932"),
        ("é", "utf-16-be"),
    ],
)
def test_text_is_decoded(comment, encoding):
    text = f"# {comment}\n{WORK.decode()}"
    assert decode(text.encode(encoding)) == text
