"""A real Dask scheduler and real workers, on loopback."""

import shutil
import socket

import pytest

from grader.config import builtin
from tests.class_runs import make_class, rows_in, start, stored
from tests.commands import called, with_cases
from tests.conftest import require_module, wait_until, write_files
from tests.own_exercise import EXAMPLE, RIGHT


@pytest.mark.slow
def test_same_grades_as_a_local_run_though_a_worker_is_killed(tmp_path, cluster):
    address, start_worker = cluster
    first = start_worker()
    source = make_class(tmp_path / "class", 30, ["raise SystemExit", "return []"] * 5)
    write_files(source / "made-up-29", {"wire.py": RIGHT["wire.py"]})
    config = ("--config", write_files(tmp_path / "own", EXAMPLE) / "course.toml")
    called("grade", source, "--out", with_cases(tmp_path / "local"), *config, code=0)
    shutil.copytree(tmp_path / "local", tmp_path / "far", ignore=shutil.ignore_patterns("results"))
    (tmp_path / "far/grades.csv").unlink()
    run = start(source, "--out", tmp_path / "far", *config, "--scheduler", address)
    wait_until(lambda: len(stored(tmp_path / "far")) >= 5 or run.poll() is not None)
    first.kill()
    shutil.rmtree(tmp_path / "own")
    start_worker()  # it can get the own exercise only from the jobs
    assert len(stored(tmp_path / "far")) < 30
    output = run.communicate(timeout=120)
    assert run.returncode == 0, output
    assert rows_in(tmp_path / "far")["made-up-29"]["wire"] == "12"
    assert (tmp_path / "far/grades.csv").read_bytes() == (
        tmp_path / "local/grades.csv"
    ).read_bytes()


@pytest.mark.parametrize("flaw", ["another version", "cannot confine"])
def test_unfit_worker_is_refused(tmp_path, cluster, flaw):
    address, start_worker = cluster
    if flaw == "another version":
        for folder in (builtin.PACKAGE, builtin.SOLUTIONS, builtin.STUBS):
            shutil.copytree(folder, tmp_path / "other" / folder.name)
        with open(tmp_path / "other/grader/model/limits.py", "a") as file:
            file.write("CPU_SECONDS = 1.0\n")
        start_worker(PYTHONPATH=str(tmp_path / "other"))
    else:
        start_worker(GRIDWALK_PORTABLE="1")
    command = ("grade", make_class(tmp_path / "class", 1), "--out", with_cases(tmp_path / "out"))
    assert flaw in called(*command, "--sandbox=linux", "--scheduler", address, code=2).stderr
    assert not stored(tmp_path / "out")


def test_unreachable_scheduler(tmp_path, monkeypatch):
    require_module("distributed")
    monkeypatch.setattr("grader.classroom.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        command = ("grade", make_class(tmp_path / "class", 1), "--out", tmp_path / "out")
        error = called(*command, "--scheduler", address, code=2).stderr
    assert f"Cannot reach a Dask scheduler at {address}" in error
