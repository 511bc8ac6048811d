"""Grading off Linux, as far as Linux can show it. tests/evidence/wine.py runs on Windows Python."""

import errno
import os
import platform
import subprocess
import sys
import tomllib
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from grader import storage
from grader.classroom import sandboxes
from grader.classroom.outputs import file_names, student_names
from grader.cli import grade
from grader.errors import UserError
from grader.sandbox.launch import PORTABLE_VARIABLE
from grader.shipping import ONLY_FOR_A_CLASS
from tests.commands import called, with_cases
from tests.conftest import gridwalk, require, write_files
from tests.tables import ROOT, SOLUTIONS

pytestmark = pytest.mark.usefixtures("confined")

FIRST_THREE = SOLUTIONS["maze.py"].split("def path_oracle")[0]


@pytest.mark.parametrize(
    ("has_linux", "has_wasm", "asked", "no_sandbox", "expected"),
    [
        (True, True, None, False, "linux"),
        (True, False, None, True, "linux"),
        (True, True, "wasm", False, "wasm"),
        (False, True, None, False, "wasm"),
        (False, True, None, True, "none"),
        (False, True, "wasm", True, "wasm"),
    ],
)
def test_choice_of_sandbox(monkeypatch, has_linux, has_wasm, asked, no_sandbox, expected):
    monkeypatch.setenv(PORTABLE_VARIABLE, "" if has_linux else "1")
    monkeypatch.setattr(sandboxes, "has_wasm", lambda: has_wasm)
    assert sandboxes.choose(asked, no_sandbox) == expected


@pytest.mark.parametrize("asked", [None, "wasm"])
def test_missing_sandbox_says_what_to_install(monkeypatch, asked):
    monkeypatch.setenv(PORTABLE_VARIABLE, "1")
    monkeypatch.setattr(sandboxes, "has_wasm", lambda: False)
    with pytest.raises(UserError, match=r'pip install "\.\[wasm\]"'):
        sandboxes.choose(asked)


def test_an_x64_python_that_reports_an_arm_processor_loads_wasmtime():
    """Python 3.12 does so on Windows on Arm."""
    require(sandboxes.has_wasm(), "the extra wasm")
    if platform.machine() not in ("x86_64", "AMD64"):
        pytest.skip("this is not an x64 Python")
    program = (
        "import platform; platform.machine = lambda: 'ARM64'; "
        "from grader.sandbox.wasm.machine import new_engine; new_engine(); "
        "from grader.classroom.sandboxes import _INSTALL; print(platform.machine(), _INSTALL)"
    )
    said = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert said.startswith("ARM64") and "with an x64 Python" in said


def test_only_linux_needs_the_extra_and_students_never_do():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for library in project["optional-dependencies"]["wasm"]:
        plain = next(Requirement(r) for r in project["dependencies"] if r.startswith(library))
        machines = {"linux": "x86_64", "darwin": "arm64", "win32": "AMD64"}
        for system, machine in machines.items():
            wanted = plain.marker.evaluate({"sys_platform": system, "platform_machine": machine})
            assert wanted == (system != "linux")
        assert library.startswith(ONLY_FOR_A_CLASS)


@pytest.mark.slow
def test_without_the_linux_sandbox_a_class_gets_the_same_grades(tmp_path):
    require(sandboxes.has_wasm(), "the extra wasm")
    wrong = FIRST_THREE.replace("popleft()", "pop()")
    source = write_files(tmp_path / "class", {"ann/maze.py": FIRST_THREE, "ben/maze.py": wrong})
    out = with_cases(tmp_path / "out")
    command, elsewhere = ("grade", source, "--out", out, "--jobs=1"), {PORTABLE_VARIABLE: "1"}
    assert "Sandbox:   Linux" in called(*command, code=0).stdout
    on_linux = (out / "grades.csv").read_text()
    said = gridwalk(*command, env=elsewhere, code=0).stdout
    assert "Sandbox:   WebAssembly" in said and "unchanged" not in said
    assert (out / "grades.csv").read_text() == on_linux
    tried = called("review", out, "ben", source / "ann", "--sandbox=wasm", code=0)
    assert "Total: 34/100" in tried.stdout


def test_names_suit_every_system():
    awkward = ["con", "AUX.py", "nul .txt", "COM¹", "conin$", "dot.", "end ", "a:b?", "Ann", "ann"]
    awkward += ["é", "e\u0301", "x" * 300]
    for names in (student_names(awkward), file_names(awkward)):
        paths = [PureWindowsPath(name) for name in names.values()]
        assert len(set(paths)) == len(awkward)
        for part in (part for path in paths for part in path.parts):
            assert not part.endswith((".", " ")) and not set(part) & set(":?") and len(part) < 100
            device = part.partition(".")[0].strip().upper()
            assert device not in ("CON", "AUX", "NUL", "COM¹", "CONIN$")


@pytest.mark.parametrize(
    ("plain", "extended"),
    [(r"C:\term", r"\\?\C:\term"), (r"\\server\share\term", r"\\?\UNC\server\share\term")],
)
def test_spelling_for_long_paths(plain, extended):
    assert storage.extended_spelling(plain) == storage.extended_spelling(extended) == extended


def hold_open(monkeypatch, name, tries):
    """As Windows refuses to replace a file that a program has open."""
    replace, refusals = os.replace, iter(range(tries))

    def refusing(source, target):
        if Path(target).name == name and next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr(storage, "_PAUSES", (0, 0))


def test_a_file_that_is_open_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    hold_open(monkeypatch, "file", tries=2)
    storage.write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_grades_open_in_excel_are_named_and_no_work_is_lost(tmp_path, monkeypatch):
    source = write_files(tmp_path / "class", {"ann/maze.py": FIRST_THREE})
    command = ("grade", source, "--out", with_cases(tmp_path / "out"))
    hold_open(monkeypatch, "grades.csv", tries=3)
    said = called(*command, code=2).stderr
    assert "grades.csv: Access is denied" in said and "close it" in said
    assert "1 unchanged since the last run" in called(*command, code=0).stdout


def test_console_that_is_not_utf8(tmp_path):
    source = write_files(tmp_path / "class", {"李雷/maze.pdf": "%PDF"})
    command = ("grade", source, "--out", with_cases(tmp_path / "out"))
    assert "\\u674e" in gridwalk(*command, env={"PYTHONIOENCODING": "cp437"}, code=0).stdout
    assert "李雷" in (tmp_path / "out/grades.csv").read_text("utf-8")


def test_time_left_does_not_count_the_build(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(grade, "time", SimpleNamespace(monotonic=lambda: now))
    with grade._log() as tell:
        now = 600
        tell(0, 4)
        now = 620
        tell(1, 4)
    assert capsys.readouterr().err == "1 of 4 graded, about 1.0 min left\n"
