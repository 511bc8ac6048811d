import shlex
from pathlib import Path

from grader.classroom.handout import lay_out
from grader.cli.console import say, show
from grader.cli.shipping import work_files
from grader.feedback.text import Line
from grader.spec.course import Course


def run(course: Course, folder: Path) -> int:
    for name, written in lay_out(folder, work_files(course)).items():
        say(f"wrote  {folder / name}" if written else f"kept   {folder / name}, which was there")
    say()
    first = course.exercises[next(iter(course.points))]
    task = f"write `{first.id}` in {first.file}"
    say(f"Read `gridwalk lesson {first.lesson}` and {task}. To see where you stand:")
    show([Line(f"    cd {shlex.quote(str(folder))}", "cyan"), Line("    gridwalk", "cyan")])
    return 0
