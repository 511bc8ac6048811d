"""A made-up class in two sections, and two markers who mark it by groups in a browser."""

import csv

from tests.class_runs import FIRST_THREE
from tests.commands import called
from tests.conftest import write_files

CONFIG = "lessons = [1]\n[marked]\nqueue = 5\n"
PROGRAMS = (
    FIRST_THREE,
    FIRST_THREE.replace("{start: 1}", "{start: 0}") + "# </script><img src=x onerror=alert(1)>\n",
)
ANSWERS = ("The oldest cell comes out first.", "It is <b>faster</b>.")
MARKERS = {"Ann": "A", "Bo": "B"}


def write_class(folder, size):
    """Students 100, 102, ... are in section A. Of each four, the last two have a wrong `bfs`."""
    sheet = ["Student,ID,SIS User ID,SIS Login ID,Section,Gridwalk (902)", "Points Possible,,,,,"]
    for number in range(size):
        id, kind = 100 + number, number // 2 % 2
        stem = f"class/madeup{id}_{id}_{id}"
        answers = f"## queue\n\n{ANSWERS[kind]}\n"
        write_files(folder, {f"{stem}1_maze.py": PROGRAMS[kind], f"{stem}2_answers.md": answers})
        sheet.append(f"Made Up{id},{id},S{id},u{id},{'AB'[number % 2]},")
    write_files(folder, {"course.toml": CONFIG, "canvas.csv": "\n".join(sheet) + "\n"})


def grade(folder, *marks):
    options = ("--out", "out", "--config", "course.toml", "--sheet", "canvas.csv")
    given = ("--marks", *marks) if marks else ()
    return called("grade", "class", *options, *given, cwd=folder, code=0).stdout


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def export(page, folder):
    with page.expect_download() as download:
        page.click("#export")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def mark_section(page, marker):
    """Give the answers 5 and 5 - 2, and the wrong `bfs` 12."""
    page.fill("#marker", marker)
    page.select_option("#section", MARKERS[marker])
    press(page, "Escape", "p", "5", "Enter", "Escape", "a")
    page.keyboard.type("=Say why")
    press(page, "Tab", "-", "2", "Enter")
    page.select_option("#item", "bfs")
    press(page, "p", "1", "2", "Escape", "c")
    page.keyboard.type('Count cells, not "moves"')
    press(page, "Escape")


def uploaded(folder):
    with open(folder / "out/upload-canvas.csv", encoding="utf-8-sig", newline="") as file:
        return {row["ID"]: row["Gridwalk (902)"] for row in csv.DictReader(file) if row["ID"]}
