"""Written answers, as students type them, and the other files that come with their code."""

import io
import json
import pickle
import re
import zipfile

import pytest

from grader.classroom.roster import overlay
from grader.classroom.store import kept_files, read_last_run
from grader.intake.collect import read_folder
from grader.intake.files import Unreadable
from grader.intake.written import answers_in, blank_section
from grader.model import limits
from grader.workspace import starting_files
from tests.class_runs import FIRST_TWO, stored
from tests.commands import called, checked, loaded, with_cases
from tests.conftest import write_files
from tests.site_visit import Visit

IDS = ["model", "memory"]
BOTH = {"model": "A cell.", "memory": "The route."}
BLANK = "# Answers\n\n" + "".join(blank_section(id, 5, "Say why.\n\nAnd how?") for id in IDS)


@pytest.mark.parametrize(
    "text",
    [
        "## model\nA cell.\n## memory\nThe route.",
        "\ufeffAl's homework\r\n\r\n# MODEL #\r\nA cell.\r\n####Memory:\r\nThe route.\r\n",
        "**Model**\nA cell.\n\n**memory (5 points)**\nThe route.",
        "**model:** A cell.\n**Memory**: The route.",
        "1. model - A cell.\n2) memory: The route.",
        "## Question 2 (memory)\nThe route.\n## Q1: `model` [5 pts]\n**Answer:** A cell.",
        "Model\n=====\nA cell.\n\nMemory\n------\nThe route.",
        "### model (5 points)\nWhy?\nAnswer: A cell.\n## queue (5 pts)\nNo.\n#memory\nThe route.",
        BLANK.replace("Answer:\n", "Answer: A cell.", 1) + "The route.",
        BLANK.replace("Answer:\n", "A cell.\n", 1).replace("Answer:", "The route.\nAnswer:"),
    ],
)
@pytest.mark.parametrize("name", ["answers.md", "hw/Answers (1).TXT", "al_answers.md.txt"])
def test_answers_are_read_however_they_are_typed(text, name):
    assert answers_in({name: text.encode()}, IDS) == BOTH


def test_an_untouched_template_has_no_answer_and_hides_none():
    assert answers_in({"answers.md": BLANK.encode("utf-16")}, IDS) == {}
    files = {"answers.txt": b"model: A cell.", "answers.md": BLANK.encode()}
    assert answers_in(files, IDS) == {"model": "A cell."}


def test_an_answer_may_mention_another_question():
    answer = "Memory: less.\n```\n# memory\n```"
    files = {"answers.md": f"# model\n{answer}\n# memory\nThe route.".encode()}
    assert answers_in(files, IDS) == BOTH | {"model": answer}


def test_a_notebooks_answer_cells_are_read():
    cells = [
        {"metadata": {"nbgrader": {"grade_id": "written-model"}}, "source": ["A ", "cell."]},
        {"id": "written-memory", "source": "YOUR ANSWER HERE"},
    ]
    files = {"hw.ipynb": json.dumps({"cells": cells}).encode(), "bad.ipynb": b"{"}
    assert answers_in(files, IDS) == {"model": "A cell."}


def folder_of(folder, files):
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / "hw.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return folder


def test_other_files_are_read_within_the_limit_but_not_the_handouts(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ATTACHMENT_BYTES", 100)
    kit = ["grader/__init__.py", "grader/a.css", "README.md", "exercises/lesson-1.md", ".git/HEAD"]
    own = {"exercises/maze.py": "", "a.pdf": "%PDF", "film.mov": "x" * 200}
    files = read_folder(folder_of(tmp_path, dict.fromkeys(kit, "") | own))
    assert files.attachments == {"hw.zip/a.pdf": b"%PDF"}
    assert files.unkept == ("hw.zip/film.mov",)
    assert b"%PDF" not in pickle.dumps(files.code_only())


def test_a_correction_without_code_replaces_only_its_namesake(tmp_path):
    first = read_folder(folder_of(tmp_path / "a", {"maze.py": "", "a.pdf": "1", "b.pdf": "1"}))
    with pytest.raises(Unreadable) as raised:
        read_folder(folder_of(tmp_path / "b", {"new/A.pdf": "2"}))
    files, _ = overlay(first, raised.value.files, {"bfs": "maze.py"})
    assert files == first
    assert files.attachments == {"hw.zip/b.pdf": b"1", "hw.zip/new/A.pdf": b"2"}


MARKED = "[marked]\nqueue = 4\nmodel = 5\nstyle = 3\n"
ANSWERED = "## Queue\nWave by wave.\n"


def test_a_student_answers_packs_and_is_told_what_is_left(tmp_path):
    write_files(tmp_path, {"c.toml": MARKED})
    called("init", "hw", "--config", "c.toml", cwd=tmp_path, code=0)
    work = tmp_path / "hw"
    blank = (work / "answers.md").read_text()
    assert re.findall("^## .*", blank, re.M) == ["## queue (4 points)", "## model (5 points)"]
    assert "(2 points)" not in blank  # as the model answers have
    (work / "answers.md").write_text(blank.replace("Answer:", "Answer: Wave by wave.", 1))
    said = called("pack", cwd=work, code=0).stdout
    assert "Not answered yet: model." in said and "marked by hand" in said
    packed = zipfile.ZipFile(work / "gridwalk.zip").read("answers.md")
    assert packed == (work / "answers.md").read_bytes()
    data = checked(cwd=work)
    assert (data["max_score"], sum(data["marked"].values())) == (100, 12)
    assert "marked by hand" in data["notes"][-1]
    assert "marked by hand" in called("check", cwd=work).stdout


def test_only_marked_questions_change_what_is_handed_out():
    course = loaded("[marked]\nstyle = 5\n").course
    assert "answers.md" not in starting_files(course)
    assert [question.id for question in course.questions] == ["model", "memory", "ordering"]


def test_a_class_run_keeps_attachments_and_reruns_nothing_for_them(tmp_path, confined):
    files = {"al/maze.py": FIRST_TWO, "al/a.html": "<script>", "bo/answers.md": ANSWERED}
    write_files(tmp_path / "class", files)
    write_files(tmp_path / "mail", {"al/answers.md": ANSWERED})
    out = with_cases(tmp_path / "out")
    called("grade", "class", "--out", out, cwd=tmp_path)
    before = stored(out)
    called("grade", "class", "mail", "--out", out, cwd=tmp_path)
    assert before and stored(out) == before
    kept = {path.relative_to(out / "work").as_posix() for path in out.glob("work/*/*")}
    assert kept == {"al/maze.py", "al/a.html.txt", "al/answers.md", "bo/answers.md"}
    for grade in read_last_run(out).entries:
        assert answers_in(kept_files(out, grade)[0], ["queue"]) == {"queue": "Wave by wave."}
        assert "answers.md" in (out / f"feedback/{grade.student}.html").read_text()


@pytest.mark.slow
def test_answers_on_the_site_survive_a_reload_and_travel_in_a_pack(site, profile, tmp_path):
    write_files(tmp_path, {"c.toml": MARKED})
    called("site", site[0].with_name("marked"), "--config", "c.toml", cwd=tmp_path, code=0)
    visit = Visit(profile, f"{site[1]}../marked/")
    blank, text = visit.code("answers.md"), f"{ANSWERED}bfs opens it's caf\u00e9.\n"
    visit.write("maze.py", FIRST_TWO)
    visit.write("answers.md", text)
    visit.page.reload()
    pack = visit.download("pack")
    assert "Not answered yet: model." in visit.text("message")
    assert zipfile.ZipFile(io.BytesIO(pack)).read("answers.md") == text.encode()
    assert "was kept" in visit.open({"answers.md": blank})
    visit.write("answers.md", "")
    visit.open({"gridwalk.zip": pack})
    assert visit.code("answers.md") == text
    visit.press("check-all")
    assert visit.text("score") == "Score: 18/100" and "marked by hand" in visit.text("overview")
    assert visit.problems == []
