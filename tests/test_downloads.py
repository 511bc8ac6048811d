"""Downloads from each system, as a zip, as a tar and unpacked. Every student is made up."""

import os
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from grader.intake.downloads import Download, Unreadable, open_download, read_folder
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import UserError
from grader.lms.download import open_download as open_download_for
from grader.lms.times import parse_spoken_time, parse_timestamp
from grader.model import limits
from tests.lms import Link, Tree, tarred, with_field, write_folder, write_tar, write_zip, zipped

Work = dict[str, dict[str, bytes] | str]
Load = Callable[[Tree], tuple[Download, Work]]

MAZE = {"maze.py": b"m"}
quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def read_all(source: Path) -> tuple[Download, Work]:
    """The download, and each student's files or the reason why they are unreadable."""
    work: Work = {}
    with open_download(source) as download:
        for handin in download.handins:
            try:
                work[handin.student] = handin.read()
            except Unreadable as reason:
                work[handin.student] = str(reason)
    return download, work


@pytest.fixture(params=[write_zip, write_tar, write_folder])
def load(request: pytest.FixtureRequest, tmp_path: Path) -> Load:
    return lambda files: read_all(request.param(tmp_path, files))


@pytest.mark.parametrize("wrapper", ["", "Fall/week 3/"])
def test_canvas(load: Load, wrapper: str) -> None:
    files = {
        "doejane_4821_99310_maze.py": b"old",
        "doejane_LATE_4821_100002_maze-1.py": b"new",
        "doejane_4821_99311_knight.py": b"k",
        "doejane_4822_99312_part-1.py": b"1",
        "doejane_4822_99313_part-2.py": b"2",
        "team_1_4823_99314_2026_10_all.py": b"a",
        "李明_4824_text.html": b"<p>",
        "LATE_anon_Ab3x9_99315_work.zip": zipped(MAZE),
        "rubric.pdf": b"",
    }
    download, work = load({wrapper + name: data for name, data in files.items()})
    assert (download.system, download.ignored) == ("Canvas", (wrapper + "rubric.pdf",))
    assert work == {
        "4821": {"knight.py": b"k", "maze.py": b"new"},
        "4822": {"part-1.py": b"1", "part-2.py": b"2"},
        "4823": {"2026_10_all.py": b"a"},
        "4824": "no .py file or notebook was handed in, only text.html",
        "Ab3x9": {"work.zip/maze.py": b"m"},
    }
    assert list(work["4821"]) == ["knight.py", "maze.py"]
    assert download.handins[0].notes == ("maze-1.py was taken, the latest of 2 uploads",)
    assert [(handin.name, handin.late) for handin in download.handins] == [
        ("doejane", True),
        ("doejane", False),
        ("team_1", False),
        ("李明", False),
        ("Ab3x9", True),
    ]


def test_moodle(load: Load) -> None:
    download, work = load(
        {
            "Jane Doe_12_assignsubmission_file_/maze.py": b"a",
            "Jane Doe_12_assignsubmission_onlinetext_/onlinetext.html": b"",
            ". Sari_13_assignsubmission_file/sub/MAZE.PY": b"b",
            "Ли_Ан_14_assignsubmission_file_my_maze.py.txt": b"c",
        }
    )
    assert download.system == "Moodle"
    assert [handin.name for handin in download.handins] == ["Jane Doe", ". Sari", "Ли_Ан"]
    assert work == {
        "12": {"maze.py": b"a"},
        "13": {"sub/MAZE.PY": b"b"},
        "14": {"my_maze.py.txt": b"c"},
    }


def test_blackboard(load: Load) -> None:
    download, work = load(
        {
            "HW_3_j_doe_attempt_2026-10-10-08-00-00_knight.py": b"old",
            "HW_3_j_doe_attempt_2026-10-11-20-03-09_maze.py": b"m",
            "HW_3_j_doe_attempt_2026-10-11-20-03-09.txt": b"Naam: Jane Doe (j_doe)\r\n",
            "HW_3_j_roe_poging_2026-10-11-20-03-09.txt": b"",
        }
    )
    jane = download.handins[0]
    assert (download.system, jane.name) == ("Blackboard", "Jane Doe")
    assert jane.submitted == datetime(2026, 10, 11, 20, 3, 9)
    assert jane.notes == ("the latest version of each file was taken from 2 uploads",)
    assert work["j_doe"] == MAZE | {"knight.py": b"old"}
    assert "only Blackboard's receipt" in work["j_roe"]


def test_blackboard_without_receipts(load: Load) -> None:
    stem = "HW_3_{}_attempt_2026-10-11-20-03-09_maze.py"
    _, work = load({stem.format(name): b"m" for name in ("j_doe", "sam")})
    assert work == {"j_doe": MAZE, "sam": MAZE}


@pytest.mark.parametrize("joint", [" - ", "/"])
def test_brightspace(load: Load, joint: str) -> None:
    download, work = load(
        {
            f"11-456 - Jane Doe - Oct 9, 2026 1159 PM{joint}maze.py": b"old",
            f"11-456 - Jane Doe - Oct 9, 2026 1159 PM{joint}knight.py": b"k",
            f"11-456 - Jane Doe - Oct 11, 2026 803 PM{joint}a - b.zip": zipped(MAZE),
            f"12-456 - Jane Doe - Oct 11, 2026 1203 AM{joint}maze.py": b"m",
            "index.html": b"",
        }
    )
    assert (download.system, download.ignored) == ("Brightspace", ("index.html",))
    assert work == {"11-456": {"knight.py": b"k", "a - b.zip/maze.py": b"m"}, "12-456": MAZE}
    assert [handin.submitted for handin in download.handins] == [
        datetime(2026, 10, 11, 20, 3),
        datetime(2026, 10, 11, 0, 3),
    ]


BFS, TOUR = b"import tools\ndef bfs(): return 1", b"def find_tour(): return 1"


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("T_ann_attempt_2026-10-09-09-15-00_", "T_ann_attempt_2026-10-15-09-15-00_"),
        ("4-77 - Ann Ash - Oct 9, 2026 915 AM/", "4-77 - Ann Ash - Oct 15, 2026 915 AM/"),
        ("4-77 - A01_Ann_Ash_Oct 9, 2026 915 AM_", "4-77 - A01_Ann_Ash_Oct 15, 2026 915 AM_"),
        ("ashann_4821_99310_", "ashann_LATE_4821_99311_"),
    ],
)
@pytest.mark.parametrize(
    ("name", "data", "counts"),
    [
        ("notes.pdf", b"%PDF", False),
        ("notes.zip", zipped({"notes.pdf": b"%PDF"}), False),
        ("plot.py", b"from maze import bfs", False),
        ("maze.py", BFS, False),
        ("maze.py", BFS + b"0", True),
        ("knight.py", TOUR, True),
        ("tools.py", b"X = 1", True),
    ],
)
def test_the_time_is_that_of_the_graded_files(tmp_path, early, late, name, data, counts) -> None:
    download, _ = read_all(write_zip(tmp_path, {f"{early}maze.py": BFS, late + name: data}))
    [ann] = download.handins
    assert (ann.submitted.day == 15 if ann.submitted else ann.late) == counts


def test_brightspace_with_underscores(load: Load) -> None:
    download, work = load({"10-17 - A00901_Ann_Ash_Nov 26, 2025 933 PM_my_maze - 2025.py": b"m"})
    [ann] = download.handins
    assert (ann.name, ann.aliases) == ("Ann Ash", ("A00901",))
    assert ann.submitted == datetime(2025, 11, 26, 21, 33)
    assert work == {"10-17": {"my_maze - 2025.py": b"m"}}


def test_canvas_quiz(load: Load) -> None:
    names = ("ash_ann10001", "de_la_cruz_bo10002", "student_2110003")
    download, work = load({f"{name}_question_815_4738_maze.py": b"m" for name in names})
    assert work == {"10001": MAZE, "10002": MAZE, "2110003": MAZE}
    assert download.handins[0].name == "Ann Ash"
    assert [bool(handin.doubts) for handin in download.handins] == [False, False, True]


@pytest.mark.parametrize("title", ["", "Lab 3/", "bulk/Lab 3/"])
def test_sakai(load: Load, title: str) -> None:
    files = {
        "Ash, Ann (Annie)(aash)/Submission attachment(s)/maze.py": b"m",
        "Ash, Ann (Annie)(aash)/Feedback Attachment(s)/knight.py": b"the teacher's",
        "Ash, Ann (Annie)(aash)/timestamp.txt": b"2026-10-10T20:03:09Z",
        "Sari,(sari)/Adjuntos del envío/maze.py": b"m",
        "Sari,(sari)/timestamp.txt": b"20261010200309000",
        "Cho, Cy(cy)_Submission attachment(s)_maze.py": b"m",
        "Doe, Di(di)/comments.txt": b"",
        "grades.csv": b"",
    }
    download, work = load({title + name: data for name, data in files.items()})
    ann, _, _, sari = download.handins
    assert (download.system, download.ignored) == ("Sakai", ())
    assert work == {"aash": MAZE, "cy": MAZE, "di": "no files were handed in", "sari": MAZE}
    assert (ann.name, sari.name) == ("Ann (Annie) Ash", "Sari")
    assert ann.submitted == sari.submitted == datetime(2026, 10, 10, 20, 3, 9, tzinfo=UTC)


METADATA = b"""---
submission_2:
  :submitters:
  - :name: Jane Doe
    :sid: 0042
    :email: jane@example.org
  - :name: !binary 5p2O5piO
    :sid:
    :email: li@example.org
  :created_at: &1 2026-10-11 06:58:05.746365000 Z
  :history:
  - :created_at: *1
submission_1:
  :submitters:
  - :name: Jane Doe
    :sid: 0042
    :email: jane@example.org
  :created_at: 2026-10-10 06:58:05.000000000 -07:00
"""


def test_gradescope(load: Load) -> None:
    download, work = load(
        {
            "export/submission_metadata.yml": METADATA,
            "export/submission_1/maze.py": b"old",
            "export/submission_2/maze.py": b"m",
            "export/submission_3/maze.py": b"m",
        }
    )
    jane, li, _ = download.handins
    assert download.system == "Gradescope"
    assert work == {"0042": MAZE, "li@example.org": MAZE, "submission_3": MAZE}
    assert (jane.aliases, li.name) == (("jane@example.org",), "李明")
    assert jane.submitted == datetime(2026, 10, 11, 6, 58, 5, 746365, UTC)
    assert jane.notes == ("handed in as a group of 2", "the latest of 2 attempts was taken")


@pytest.mark.parametrize("inside", ["", "submitted"])
@pytest.mark.parametrize("zone", [b" UTC", b" ", b""])
def test_nbgrader(tmp_path: Path, inside: str, zone: bytes) -> None:
    files = {
        "nbgrader_config.py": b"",
        "source/gridwalk/gridwalk.ipynb": b"solution",
        "submitted/ann/gridwalk/gridwalk.ipynb": b"a",
        "submitted/ann/gridwalk/timestamp.txt": b"2026-10-11 20:03:09.000000" + zone,
        "submitted/ann/ps1/maze.py": b"other",
        "submitted/bob/ps1/ps1.ipynb": b"other",
    }
    download, work = read_all(write_folder(tmp_path, files) / inside)
    assert download.system == "nbgrader"
    assert download.handins[0].submitted == datetime(2026, 10, 11, 20, 3, 9, tzinfo=UTC)
    assert work == {"ann": {"gridwalk.ipynb": b"a"}, "bob": "gridwalk was not handed in, only ps1/"}


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        ("ann/maze.py bob/exercises/maze.py", "ann bob"),
        ("a/b/ann/maze.py a/b/bob/maze.py", "ann bob"),
        ("ann/maze.py bob/maze.py maze.py", "ann bob"),
        ("ann/maze.py bob/maze.py late_4821_99310_maze.py", "ann bob late_4821_99310"),
        ("ann/maze.py ann/helper.py", "ann"),
        ("ann/everything.py", "ann"),
        ("ann/exercises/maze.py ann/solutions/maze.py ann/pictures/a.png", "ann"),
        ("ann/maze/a.py ann/knight/b.py", "ann"),
        ("class/ann/project/maze.py", "ann"),
        ("download/ab123/exercises/maze.py", "ab123"),
        ("ann/essay.pdf", "ann"),
        ("maze.py knight.py", "download"),
        ("ann_maze.py ann_knight.py maze-bob.py cy.ipynb di.pdf ed.rar", "ann bob cy di ed"),
        ("ann_2026_10_maze.py bob_2026_10_maze.py", "ann_2026_10 bob_2026_10"),
        ("ann.zip bob.zip", "ann bob"),
        ("ann.zip", "ann"),
        ("submission_1/maze.py submission_2/maze.py", "submission_1 submission_2"),
        ("ann/maze.py out/gridwalk-results.json out/feedback/ann.html", "ann"),
        ("x/a_1_11_maze.py x/b_2_12_maze.py y/c_3_13_maze.py", "1 2 3"),
    ],
)
def test_who_the_students_are(load: Load, paths: str, students: str) -> None:
    _, work = load({path: zipped(MAZE) for path in paths.split()})
    assert list(work) == students.split()


@pytest.mark.parametrize(
    ("work", "students"),
    [
        ({"hw.py": "bfs"}, 1),
        ({"maze.py": "bfs", "maze_old.py": "bfs"}, 1),
        ({"hw.py": "bfs", "horse.py": "find_tour"}, 1),
        ({"ann.py": "bfs", "bob.py": "bfs"}, 12),
    ],
)
def test_helpers_in_the_only_folder_are_no_students(load: Load, work, students) -> None:
    files = {f"s1/{name}": f"def {function}(): ...".encode() for name, function in work.items()}
    _, found = load(files | {f"s1/maze_util{number}.py": b"X = 1" for number in range(10)})
    assert len(found) == students


def test_a_download_inside_a_folder_is_opened(load: Load) -> None:
    inner = zipped({"doejane_4821_99310_maze.py": b"m"})
    download, work = load({"submissions.zip": inner, "grades.csv": b""})
    assert (work, download.ignored) == ({"4821": MAZE}, ("grades.csv",))


def test_litter_is_skipped_and_not_counted(load: Load, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "ENTRIES", 8)
    download, work = load(
        {
            "ann/venv/maze.py": b"m",
            "ann/venv/bin/python": Link(b"nowhere"),
            "ann/py3/pyvenv.cfg": b"",
            "ann/py3/lib64": Link(b"lib"),
            "ann/solutions/maze.py": b"s",
            "ann/._maze.py": b"",
            "ann/.ipynb_checkpoints/a.ipynb": b"",
            "__MACOSX/ann/maze.py": b"",
            **{f"ann/.git/{number}.py": b"" for number in range(20)},
        }
    )
    assert work == {"ann": {"solutions/maze.py": b"s", "venv/maze.py": b"m"}}
    assert download.ignored == ()


def nested(depth: int) -> bytes:
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else MAZE)


def lying(method: int) -> bytes:
    return with_field(zipped({"maze.py": bytes(2**20)}, method), 24, b"\x09\0\0\0")


REFUSED = {
    "no files were handed in": {"": b""},
    "only essay.pdf": {"essay.pdf": b""},
    "work.7z was not opened": {"work.7z": b""},
    "damaged or not a zip": {"work.zip": zipped(MAZE)[:-9]},
    "encrypted": {"work.zip": with_field(zipped(MAZE), 8, b"\x01\0")},
    "unusual method": {"work.zip": with_field(zipped(MAZE), 10, b"\x09\0")},
    "knight.py is a symbolic link": {**MAZE, "knight.py": Link(b"../bob/maze.py")},
    "work.zip/a is a symbolic link": {"work.zip": zipped({"a": Link(b"b")})},
    "work.tgz/a.py is a symbolic link": {"work.tgz": tarred({**MAZE, "a.py": Link(b"b")})},
    "work.tgz was left out: it is damaged": {"work.tgz": tarred(MAZE)[:-9]},
    "../x.py is a path that climbs out": {**MAZE, "work.zip": zipped({"a/../x.py": b""})},
    "/x.py is a path that climbs out": {"work.zip": zipped({"/x.py": b""})},
    "limit of 3 archives": {"work.zip": nested(4)},
    "limit of 32 levels": {"work.zip": zipped({"a/" * 5000 + "maze.py": b""})},
    "limit of 100,000 entries": {"work.zip": b"PK\x01\x02" * 100_001},
    "not the size that it claims": {"work.zip": lying(zipfile.ZIP_DEFLATED)},
    "maze.py is damaged": {"work.zip": lying(zipfile.ZIP_BZIP2)},
    "is damaged, or": {"work.zip": lying(zipfile.ZIP_LZMA)},
}


@pytest.mark.parametrize("reason", REFUSED)
def test_only_that_student_is_unreadable(load: Load, reason: str) -> None:
    _, work = load({"bob/maze.py": b"m"} | {f"ann/{n}": d for n, d in REFUSED[reason].items()})
    assert isinstance(work["ann"], str)
    assert reason in work["ann"]
    assert work["bob"] == MAZE


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_other_compression(tmp_path: Path, method: int) -> None:
    folder = write_folder(tmp_path, {"a.zip": zipped({"b.zip": nested(2)}, method)})
    assert read_folder(folder) == {"a.zip/b.zip/in.zip/maze.py": b"m"}


@pytest.mark.parametrize("packing", ["", "gz", "bz2", "xz"])
def test_a_tar_is_read_whatever_its_name_says(tmp_path: Path, packing: str) -> None:
    folder = write_folder(tmp_path, {"a.tar.gz": tarred({"é/": b"", "é/maze.py": b"m"}, packing)})
    assert read_folder(folder) == {"a.tar.gz/é/maze.py": b"m"}


@pytest.mark.parametrize(
    ("limit", "value", "excess", "note"),
    [
        ("ENTRIES", 4, {f"data/{n}.py": b"" for n in range(4)}, "data/ could not be read"),
        ("WORK_BYTES", 99, {"data.py": bytes(99)}, "data.py could not be read"),
        ("ARCHIVE_BYTES", 99, {"a.zip": zipped(MAZE)}, "a.zip was left out: it is past the limit"),
        ("ARCHIVE_BYTES", 999, {"a.tgz": tarred(MAZE)}, "a.tgz was left out: it unpacks to more"),
        ("ARCHIVE_ENTRIES", 1, {"a.tgz": tarred({"a": b"", "b": b""})}, "a.tgz was left out"),
    ],
)
def test_a_limit_costs_only_the_excess(tmp_path, monkeypatch, limit, value, excess, note) -> None:
    monkeypatch.setattr(limits, limit, value)
    files = read_folder(write_folder(tmp_path, {"work/maze.py": b"m", **excess}))
    assert files == {"work/maze.py": b"m"}
    assert files.notes[0].startswith(note)
    assert "limit" in files.notes[0]


def test_a_zips_second_name_in_utf8_is_preferred(tmp_path: Path) -> None:
    info, name = zipfile.ZipInfo("_/maze.py"), "Νίκος/maze.py".encode()
    info.extra = struct.pack("<2sHBL", b"up", 5 + len(name), 1, zlib.crc32(b"_/maze.py")) + name
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(info, b"m")
    assert read_all(tmp_path / "a.zip")[1] == {"Νίκος": MAZE}


def test_loose_files_are_told_apart_by_the_courses_own_names(tmp_path: Path) -> None:
    folder = write_folder(
        tmp_path, dict.fromkeys(["ann_wire.py", "ann_maze.py", "wire-bo.py"], b"")
    )
    with open_download_for(folder, {"route": "wire.py"}) as download:
        assert [handin.student for handin in download.handins] == ["ann", "ann_maze", "bo"]


def test_a_damaged_zip_beside_work_is_noted(tmp_path: Path) -> None:
    files = read_folder(write_folder(tmp_path, {**MAZE, "knight.zip": b"?"}))
    assert files == MAZE
    assert files.notes == ("knight.zip was left out: it is damaged or not a zip or tar",)


def test_files_come_oldest_first(tmp_path: Path) -> None:
    folder = write_folder(tmp_path, dict.fromkeys(["a.py", "maze (1).py", "maze.py"], b""))
    for name, time in {"a.py": 2000, "maze (1).py": 1000, "maze.py": 1000}.items():
        os.utime(folder / name, (time, time))
    assert list(read_folder(folder)) == ["maze.py", "maze (1).py", "a.py"]


def test_pipes_and_linked_students_are_not_opened(tmp_path: Path) -> None:
    folder = write_folder(tmp_path, {"ann/": b"", "bob": Link(b"cy"), "cy/maze.py": b"m"})
    os.mkfifo(folder / "ann" / "maze.py")
    assert read_all(folder)[1] == {
        "ann": "maze.py is a pipe or device, not a file",
        "bob": "bob is a symbolic link, and links are not followed",
        "cy": MAZE,
    }


def test_climbing_in_the_download_itself(tmp_path: Path) -> None:
    files = {"a_1_11_maze.py": b"m", "../b_2_12_maze.py": b"", "c_3_13_../x.py": b"", "/x.py": b""}
    download, work = read_all(write_zip(tmp_path, files))
    assert (work["1"], download.ignored) == (MAZE, ("/x.py",))
    assert "climbs out" in work["2"]
    assert "climbs out" in work["3"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("李明", "utf-8"),
        (unicodedata.normalize("NFD", "José"), "utf-8"),
        ("José Müller", "cp437"),
        ("José Müller", "cp1252"),
        ("Gonçalves João", "cp850"),
        ("Иванов Дмитрий", "cp866"),
    ],
)
def test_zip_names_without_the_utf8_flag(tmp_path: Path, name: str, encoding: str) -> None:
    raw = name.encode(encoding)
    source = write_zip(tmp_path, {"X" * len(raw) + "\\maze.py": b"m", "./0/maze.py": b"m"})
    source.write_bytes(source.read_bytes().replace(b"X" * len(raw), raw))
    assert read_all(source)[1] == {"0": MAZE, unicodedata.normalize("NFC", name): MAZE}


def test_folders_that_look_alike_stay_apart(tmp_path: Path) -> None:
    files = {f"{unicodedata.normalize(form, 'Zoë')}/maze.py": b"m" for form in ("NFC", "NFD")}
    assert list(read_all(write_folder(tmp_path, files | {"a/": b""}))[1]) == ["Zoë", "Zoë (2)", "a"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "no folder or zip"),
        (b"", "cannot be read as a zip"),
        (zipped({}), "found nothing"),
        (zipped({"a.pdf": b""}), "found only a.pdf"),
        (zipped({"submission_metadata.yml": b"a: ["}), "is damaged"),
    ],
)
def test_unusable_source(tmp_path: Path, data: bytes | None, cause: str) -> None:
    if data is not None:
        (tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(UserError, match=cause):
        read_all(tmp_path / "a.zip")


@pytest.mark.parametrize(
    "text",
    [
        "October 11, 2026 8_03\u202fPM",
        "11 oct. 2026 20 h 03",
        "11 October, 2026 2003",
        "2026-10-11 803 p.m.",
    ],
)
def test_spoken_times(text: str) -> None:
    assert parse_spoken_time(text) == datetime(2026, 10, 11, 20, 3)


@pytest.mark.parametrize("text", ["03-04-2026 803 PM", "Oct 2026 803 PM", "Oct 3, 2026 2503"])
def test_a_doubtful_time_is_not_guessed(text: str) -> None:
    assert parse_spoken_time(text) is None


@pytest.mark.parametrize(
    ("zone", "hours"), [(" PDT", -7), (" +0200", 2), (" ", None), (" XY", None)]
)
def test_zones(zone: str, hours: int | None) -> None:
    expected = datetime(2026, 1, 2, 3, tzinfo=timezone(timedelta(hours=hours)) if hours else None)
    assert parse_timestamp(f"2026-01-02 03:00:00.000000{zone}") == expected


PIECES = [
    *("/", "\\", "..", "_", "12", "maze.py", ".zip", ".txt", "ann", "submitted/", "timestamp.txt"),
    *("a_1_2_", "_LATE_", "anon_Ab3x9_", "_text.html", "J_1_assignsubmission_file", "T_u"),
    *("_attempt_2026-13-11-20-03-09", "1-2 - J - ", "Oct 41, 2026 803 PM", " - "),
    *("submission_metadata.yml", ".", " ", "é", "李", "\n", "a\0", ":", "٣", "\U0001f600"),
]
names = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)
contents = st.sampled_from([b"", METADATA, b"a: [*x, {b: c}]", zipped(MAZE)]) | st.binary()


def check_result_or_clear_error(source: Path) -> None:
    try:
        download, work = read_all(source)
    except UserError:
        return
    assert list(work) == sorted(handin.student for handin in download.handins)
    assert all(work) and all(work.values())
    paths = [path for files in work.values() if isinstance(files, dict) for path in files]
    assert not any(path.startswith("/") or ".." in path.split("/") for path in paths)


@quick
@given(files=st.dictionaries(names, contents, max_size=5))
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_any_names(tmp_path_factory: pytest.TempPathFactory, files: Tree) -> None:
    check_result_or_clear_error(write_zip(tmp_path_factory.getbasetemp(), files))


@quick
@given(changes=st.dictionaries(st.integers(0, 999), st.integers(0, 255), max_size=4))
def test_any_damage(tmp_path_factory: pytest.TempPathFactory, changes: dict[int, int]) -> None:
    data = bytearray(zipped({"a/maze.py": b"m", "b/é.zip": zipped(MAZE, zipfile.ZIP_LZMA)}, 0))
    for place, value in changes.items():
        data[place % len(data)] = value
    source = tmp_path_factory.getbasetemp() / "damaged.zip"
    source.write_bytes(data)
    check_result_or_clear_error(source)


def test_moodle_name_that_begins_with_a_dot_is_a_student(load: Load) -> None:
    names = ("Jane Doe_11", ".Madeup_12", "._Jane Doe_11")
    _, work = load({f"{name}_assignsubmission_file_maze.py": b"m" for name in names})
    assert work == {"11": MAZE, "12": MAZE}


def test_text_file_is_read_if_it_holds_code(load: Load) -> None:
    code = "def bfs(): pass".encode("utf-16")
    _, work = load({"a/answers.txt": code, "a/readme.txt": b"hello", "b/maze.py": b"m"})
    assert work["a"] == {"answers.txt": code}
