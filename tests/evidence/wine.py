"""Does Windows Python grade as Linux does? python -m tests.evidence.wine FOLDER

Run by hand on Linux, with the extra `wasm`, and with wine, x86_64-w64-mingw32-gcc and micromamba
on the PATH. FOLDER gets Windows Python and a Wine prefix, which a second run reuses.
"""

import csv
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from tests.tables import ROOT

# Wheels built with Rust call this function, which Wine 8 lacks.
RANDOM_BYTES = """
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *to, unsigned long long size) {
    return SystemFunction036(to, size);
}
"""
# The project comes last on the path, so that `grader` is the one that was installed.
TROUBLE = """
import sys
sys.path.append(sys.argv[1])
from grader.sandbox.wasm import WasmRunner
from tests.evidence.runners import NEED_CTYPES
from tests.grading import check_troubled
from tests.tables import TROUBLED
with WasmRunner() as wasm:
    for entry in TROUBLED:
        if entry not in NEED_CTYPES:
            print(entry, flush=True)
            check_troubled(entry, wasm)
"""
MAZE = (ROOT / "solutions/maze.py").read_text("utf-8")
AWKWARD_IDS = ("con", "AUX.txt", "COM¹", "dot.", "Ann", "ann", "a:b?", "李雷", "long" * 40)
AWKWARD_FILES = ("nul.py", "Notes.py", "notes.py", "end./a*.py", f"{'deep' * 30}/helper.py")
BUILDS = "prefix/drive_c/users/*/AppData/Local/gridwalk/gridwalk/Cache/wasm-*"
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine takes few other kinds


def run(*command, code=0, **options):
    done = subprocess.run([*map(str, command)], input=b"", capture_output=True, **options)
    said = (done.stdout + done.stderr).decode("cp1252", "replace")
    assert done.returncode == code, f"{command} ended with {done.returncode}:\n{said}"
    assert "Traceback" not in said, said
    return " ".join(said.split())


def linux(*arguments):
    return run(sys.executable, "-m", "grader", *arguments, env={**os.environ, "PYTHONPATH": ROOT})


def windows(*arguments, **options):
    return run("wine", SCRIPTS / "gridwalk.exe", *arguments, **options)


def install_python():
    python = HOME / "python"  # 3.12 crashes in Wine 8's WMI
    create = ("micromamba", "create", "-y", "-c", "conda-forge", "--platform", "win-64")
    run(*create, "-p", python, "python=3.11")
    run("wine", "wineboot", "--init")
    run("wine", "winecfg", "-v", "win10")
    library, source = HOME / "prefix/drive_c/windows/system32/bcryptprimitives.dll", HOME / "prng.c"
    source.write_text(RANDOM_BYTES)
    if not library.exists():
        run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, source, "-ladvapi32")
    run("wine", python / "python.exe", "-m", "venv", "venv", cwd=HOME)


def install_gridwalk():
    """Linux fetches the wheels. Windows's own pip chooses among them, and is told of no extra."""
    pip, wheels = (sys.executable, "-m", "pip"), HOME / "wheels"
    run(*pip, "wheel", "--no-deps", "-w", wheels, ROOT)
    kit = max(wheels.glob("gridwalk-*.whl"), key=os.path.getmtime)
    for_windows = ("--platform=win_amd64", "--python-version=3.11", "--only-binary=:all:")
    run(*pip, "download", *for_windows, "-d", wheels, f"{kit}[wasm]", "tzdata", "colorama")
    pip = ("wine", SCRIPTS / "python.exe", "-m", "pip", "--isolated")
    run(*pip, "uninstall", "-y", "gridwalk")
    run(*pip, "install", "--no-index", "--no-compile", "-f", "wheels", "gridwalk", cwd=HOME)


def a_student():
    windows("init", "José's work")
    windows("check", cwd="José's work", code=1)
    for file in ("maze.py", "knight.py"):
        shutil.copy(ROOT / "solutions" / file, "José's work")
    windows("pack", "José's work", "--out", "jose.zip")
    assert "100/100" in windows("check", "jose.zip")


def the_demo():
    linux("demo", "--out", "demo-linux")
    linux("demo", "--out", "demo-wasm", "--sandbox", "wasm")
    for build in HOME.glob(BUILDS):
        shutil.rmtree(build)
    said = windows("demo", "--out", "demo-wine")
    assert "Building the WebAssembly sandbox" in said and "Sandbox: WebAssembly" in said, said
    assert [path.suffix for path in HOME.glob(f"{BUILDS}/*") if path.name != "lock"] == [".cwasm"]
    same_grades("demo-linux", "demo-wasm", "demo-wine")


def troubled_programs():
    """Loops, recursion, memory bombs and the like, which each system stops in its own way."""
    assert "endless-loop" in run("wine", SCRIPTS / "python.exe", "-B", "-c", TROUBLE, ROOT)


def awkward_names():
    with zipfile.ZipFile("class.zip", "w") as download:
        for student in AWKWARD_IDS:
            download.writestr(f"{student}/maze.py", MAZE)
            for file in AWKWARD_FILES:
                download.writestr(f"{student}/{file}", f"# {file}\n")
    Path("course.toml").write_text('due = "2026-10-11 Europe/Berlin"\n')
    linux(*grading("class-linux"))
    windows(*grading("class-wine"))
    same_grades("class-linux", "class-wine")
    assert kept("class-linux") == kept("class-wine")
    assert returned("class-linux") == returned("class-wine")
    assert len(kept("class-wine")) == len(AWKWARD_IDS) * (1 + len(AWKWARD_FILES))
    assert "Nothing was stored" in windows("review", "class-wine", "con", "jose.zip")


def a_file_that_is_open():
    """Python, like Excel, lets nobody replace a file that it has open."""
    Path("course.toml").write_text("[points]\nneighbours = 20\n")
    hold = "file = open('class-wine/grades.csv'); print(flush=True); input()"
    command = ["wine", SCRIPTS / "python.exe", "-c", hold]
    with subprocess.Popen(command, **PIPES) as excel:
        excel.stdout.readline()
        said = windows(*grading("class-wine"), code=2)
        excel.communicate(b"\n")
    assert "grades.csv" in said and "close it" in said, said
    same_grades("class-linux", "class-wine")
    assert "0 run now" in windows(*grading("class-wine"))


def a_second_run_and_ctrl_c():
    command = ["wine", SCRIPTS / "python.exe", "-m", "grader", *grading("stopped"), "--jobs", "1"]
    with subprocess.Popen(command, start_new_session=True, **PIPES) as first:
        while first.poll() is None and not Path("stopped/private").exists():
            time.sleep(0.1)
        assert "Another run" in windows(*grading("stopped"), code=2)
        while first.poll() is None and not any(Path("stopped/private/results").glob("*.json")):
            time.sleep(0.1)
        os.killpg(first.pid, signal.SIGINT)
        said = first.communicate()[1].decode("cp1252")
    assert "interrupted" in said and "Traceback" not in said, said
    assert "unchanged since the last run" in windows(*grading("stopped"))
    same_grades("class-wine", "stopped")


def grading(out):
    return "grade", "class.zip", "--out", out, "--seed", "1", "--config", "course.toml"


def kept(out):
    files = filter(Path.is_file, Path(out, "work").rglob("*"))
    return {path.relative_to(out): path.read_bytes() for path in files}


def returned(out):
    with zipfile.ZipFile(Path(out, "return.zip")) as pages:
        return pages.namelist()


def same_grades(*folders):
    tables = {Path(folder, "grades.csv").read_bytes() for folder in folders}
    assert len(tables) == 1, f"grades.csv differs among {folders}"
    rows = list(csv.DictReader(tables.pop().decode().splitlines()))
    assert any(float(row["total"] or 0) for row in rows)
    assert {row["sandboxed"] for row in rows} == {"yes"}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    HOME = Path(sys.argv[1]).resolve()
    SCRIPTS = HOME / "venv/Scripts"
    shutil.rmtree(HOME / "wine-runs", ignore_errors=True)
    (HOME / "wine-runs").mkdir(parents=True)
    os.chdir(HOME / "wine-runs")
    os.environ |= {"WINEPREFIX": str(HOME / "prefix"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    os.environ.pop("PYTHONPATH", None)  # Windows is to run what it installed
    steps = [] if (SCRIPTS / "pip.exe").exists() else [install_python]
    steps += [install_gridwalk, a_student, the_demo, troubled_programs, awkward_names]
    for step in (*steps, a_file_that_is_open, a_second_run_and_ctrl_c):
        began = time.monotonic()
        step()
        print(f"{step.__name__}: ok, {time.monotonic() - began:.0f} s", flush=True)
