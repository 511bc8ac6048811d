"""The file that is handed in, and going back to a stub."""

import zipfile

import pytest

from grader.config.courses import default_course
from grader.intake.collect import read_folder
from grader.intake.packs import packed
from grader.intake.submission import read_files, read_path
from tests.commands import called, checked
from tests.conftest import write_files
from tests.tables import SOLUTIONS

COURSE = default_course()
NEIGHBOURS = SOLUTIONS["maze.py"].split("def waves")[0]
WORK = {
    "maze.py": "from mine.grids import *\n",
    "mine/__init__.py": "",
    "mine/grids.py": NEIGHBOURS,
}


def test_a_pack_holds_the_work_and_its_imports_and_scores_what_it_prints(tmp_path):
    clutter = {"solutions/maze.py": SOLUTIONS["maze.py"], "venv/lib/a.py": "", "notes.py": "x = 1"}
    write_files(tmp_path, WORK | clutter)
    assert "Score: 8/100" in called("pack", "--out", "ann.zip", cwd=tmp_path, code=0).stdout
    assert sorted(zipfile.ZipFile(tmp_path / "ann.zip").namelist()) == sorted(WORK)
    assert checked("ann.zip", "--only", "1", cwd=tmp_path)["score"] == 8
    assert (
        packed(read_path(tmp_path, COURSE.files), COURSE.files, COURSE.assignment)
        == (tmp_path / "ann.zip").read_bytes()
    )


def test_an_old_pack_never_shadows_newer_work(tmp_path):
    write_files(tmp_path, SOLUTIONS)
    (tmp_path / "gridwalk.zip").write_bytes(
        packed(read_path(tmp_path, COURSE.files), COURSE.files, COURSE.assignment)
    )
    write_files(tmp_path, COURSE.stubs)
    (tmp_path / "knight.py").unlink()
    assert {home.path for home in read_path(tmp_path, COURSE.files).homes.values()} == {"maze.py"}
    handed_in = read_files(read_folder(tmp_path), COURSE.files).homes
    assert handed_in["bfs"].path == "maze.py"
    assert handed_in["find_tour"].path == "gridwalk.zip/knight.py"


@pytest.mark.parametrize("out, says", [("maze.py", "ends in .zip"), ("own.zip", "did not make")])
def test_pack_overwrites_only_a_pack(tmp_path, out, says):
    write_files(tmp_path, WORK | {"own.zip": "mine"})
    before = (tmp_path / out).read_bytes()
    assert says in called("pack", "--out", out, cwd=tmp_path, code=2).stderr
    assert (tmp_path / out).read_bytes() == before


@pytest.mark.parametrize(
    "mine", ["@print\ndef waves(g, s):\n    return 1\n", "def waves(g, s)\n    return 1\n", ""]
)
@pytest.mark.parametrize("encoding, end", [("utf-8", "\n"), ("cp1252", "\r\n"), ("utf-16", "\r\n")])
def test_reset_replaces_one_function_and_keeps_a_copy(tmp_path, mine, encoding, end):
    source = f"# caf\xe9\ndef neighbours(c, g):\n    return 2\n\n{mine}\ndef bfs():\n    return 3\n"
    saved = source.replace("\n", end).encode(encoding)
    called("reset", "2", cwd=write_files(tmp_path, {"maze.py": saved}), code=0)
    (module,) = read_path(tmp_path, COURSE.files).modules
    assert (module.stubs, module.written, module.broken) == ({"waves"}, {"neighbours", "bfs"}, ())
    assert "None of your text" in called("reset", "waves", cwd=tmp_path, code=0).stdout
    assert [copy.read_bytes() for copy in (tmp_path / ".gridwalk/kept").iterdir()] == [saved]
