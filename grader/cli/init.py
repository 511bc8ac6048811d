import shlex
from pathlib import Path

from grader.classroom.handout import lay_out
from grader.cli.console import say, show
from grader.feedback.text import Line


def run(folder: Path) -> int:
    for name, written in lay_out(folder).items():
        say(f"wrote  {folder / name}" if written else f"kept   {folder / name}, which was there")
    say()
    say("Read lesson-1.md and write `neighbours` in maze.py. To see where you stand:")
    show([Line(f"    cd {shlex.quote(str(folder))}", "cyan"), Line("    gridwalk", "cyan")])
    return 0
