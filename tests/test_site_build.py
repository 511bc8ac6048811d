"""`gridwalk site`: what it writes, and what it needs."""

import ast
import io
import os
import re
import shutil
import socket
import zipfile

import pytest
from platformdirs import user_cache_path

from grader.site.packages import PINNED
from tests.commands import called
from tests.conftest import write_files
from tests.releases import PRIVATE
from tests.tables import SOLUTIONS


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def unzipped(folder):
    files = contents(folder)
    for name in [name for name in files if name.endswith(".zip")]:
        with zipfile.ZipFile(io.BytesIO(files.pop(name))) as archive:
            files |= {f"{name}/{inner}": archive.read(inner) for inner in archive.namelist()}
    return files


def test_it_is_small_and_the_same_each_time(site, tmp_path):
    called("site", tmp_path, code=0)
    assert contents(tmp_path) == contents(site[0])
    assert sum(map(len, contents(tmp_path).values())) < 15_000_000


def test_it_holds_no_solution_and_nothing_private(site, tmp_path):
    write_files(tmp_path, {"course.toml": PRIVATE})
    called("site", "out", "--config", "course.toml", cwd=tmp_path, code=0)
    files = unzipped(tmp_path / "out")
    everything = b"\n".join(files.values())
    assert b"def neighbours(" in everything
    assert b"a-private" not in everything
    assert os.fsencode(tmp_path) not in everything
    for text in SOLUTIONS.values():
        for function in (n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef)):
            body = text.splitlines()[function.body[1].lineno - 1 : function.end_lineno]
            assert max((line.strip() for line in body), key=len).encode() not in everything
    with_their_code = [name for name in files if "student.zip/" in name]
    assert with_their_code and all(name.endswith(".py") for name in with_their_code)


def test_the_licences_are_whole_and_of_the_pyodide_that_is_shipped(site):
    (app,) = site[0].glob("app-*")
    sections = re.split(r"^==== (.+)\n", (app / "licences.txt").read_text("utf-8-sig"), flags=re.M)
    notices = dict(zip(sections[1::2], sections[2::2], strict=True))
    python = re.search(r'"python": "([\d.]+)"', (site[0] / "index.html").read_text("utf-8"))[1]
    says = {
        f"Pyodide {PINNED['pyodide']}": "Exhibit B",
        f"Python {python}": "PYTHON SOFTWARE FOUNDATION LICENSE VERSION 2",
        "Software that Python incorporates": "Stefan Krah",
        **dict.fromkeys(("Emscripten", "musl", "libffi", "HACL*"), "Permission is hereby granted"),
        **dict.fromkeys(("bzip2", "Zstandard", "jinja2"), "Redistribution and use"),
        **{f"{name} {PINNED[name]}": "Copyright" for name in PINNED if name != "pyodide"},
    }
    for name, words in says.items():
        assert any(title.startswith(name) and words in notices[title] for title in notices), name


def test_a_new_build_replaces_the_old_and_leaves_the_rest(site, tmp_path):
    out = write_files(shutil.copytree(site[0], tmp_path / "out"), {"CNAME": "kept"})
    write_files(tmp_path, {"course.toml": "[points]\nbfs = 20"})
    called("site", out, "--config", tmp_path / "course.toml", code=0)
    (app,) = out.glob("app-*")
    assert not (site[0] / app.name).exists()
    assert app.name in (out / "index.html").read_text("utf-8")
    assert (out / "CNAME").read_text() == "kept"


def test_packages_from_another_machine_need_no_npm(site, tmp_path, monkeypatch):
    brought = shutil.copytree(user_cache_path("gridwalk") / "npm", tmp_path / "brought")
    monkeypatch.setenv("PATH", "")
    called("site", tmp_path / "out", "--packages", brought, code=0)
    assert contents(tmp_path / "out") == contents(site[0])


def test_a_damaged_package_is_fetched_again(site, tmp_path):
    brought = shutil.copytree(user_cache_path("gridwalk") / "npm", tmp_path / "brought")
    (archive,) = brought.glob("crelt-*")
    archive.write_bytes(archive.read_bytes()[:-9])
    assert "Fetching 1 of" in called("site", tmp_path / "out", "--packages", brought).stderr
    assert contents(tmp_path / "out") == contents(site[0])


@pytest.mark.parametrize(
    ("npm", "says"),
    [(None, "needs npm"), ("#!/bin/sh\necho 'no route' >&2; exit 1", "no route")],
)
def test_without_npm_or_a_network_it_says_what_to_do(npm, says, tmp_path, monkeypatch):
    if npm:
        (write_files(tmp_path, {"npm": npm}) / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    said = called("site", "out", "--packages", "none", cwd=tmp_path, code=2).stderr
    assert says in said and "--packages" in said
    assert not (tmp_path / "out").exists()


def test_a_folder_with_other_things_is_refused(tmp_path):
    write_files(tmp_path, {"index.html": "mine", "grades.csv": ""})
    assert "is not empty" in called("site", tmp_path, code=2).stderr
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_port_in_use_is_named(site, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port}" in called("site", tmp_path, "--serve", "--port", port, code=2).stderr
