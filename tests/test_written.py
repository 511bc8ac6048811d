"""Written answers, as students type them, and the other files that come with their code."""

import json
import pickle
import zipfile

import pytest

from grader.classroom.roster import overlay
from grader.intake.collect import read_folder
from grader.intake.files import Unreadable
from grader.intake.written import answers_in, blank_section
from grader.model import limits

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
