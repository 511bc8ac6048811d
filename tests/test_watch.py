"""`gridwalk watch`: its keys on a terminal, and a save during a check."""

import os
import subprocess
import sys

import pytest

from grader.cli.watch_screen import Screen
from grader.cli.watcher import Watcher
from grader.config.courses import default_course
from grader.feedback.text import Commands, as_text
from tests.conftest import write_files
from tests.grading import edited
from tests.tables import SOLUTIONS


def test_a_save_cancels_the_running_check_and_the_edited_exercise_is_followed(tmp_path, sandbox):
    def next_verdict():
        while not (watched.advanced() and watched.state.current):
            pass
        return watched.state.current.id, watched.state.current.status

    write_files(tmp_path, {"maze.py": "def neighbours(cell, grid):\n    while True: pass"})
    watched = Watcher(default_course(), tmp_path, ["neighbours", "waves", "bfs"], sandbox)
    assert watched.advanced() and watched.state.current is None
    hanging = watched._check
    write_files(tmp_path, SOLUTIONS)
    assert next_verdict() == ("bfs", "passed") and hanging.runner.closed
    write_files(tmp_path, edited("maze.py", ("    found = []\n", "    found = 1\n")))
    while watched.id == "bfs":
        watched.advanced()
    assert (watched.id, watched.state.current) == ("waves", None)  # named before its verdict
    assert next_verdict() == ("waves", "failed")
    watched.cancel()


@pytest.mark.skipif(os.name != "posix", reason="uses a pseudo-terminal")
def test_keys_and_the_terminal_afterwards(tmp_path):
    import pty
    import termios

    def press(key, until):
        os.write(screen, key.encode())
        seen = b""
        while until.encode() not in seen:
            seen += os.read(screen, 10_000)

    write_files(tmp_path, {"maze.py": "def neighbours(cell, grid):\n    mine = 42\n    grid[99]"})
    screen, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)
    command = [sys.executable, "-m", "grader", "watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=terminal, stdout=terminal) as watching:
        try:
            press("", "neighbours: failed")
            press("h", "hint 1 of")
            press("d", "(Pdb)")
            press("p mine + 1\n", "43")
            press("q\n", "Press a key")
            press(" ", "q:quit")
            press("x", "y/n")
            press("y", "neighbours: todo")
            press("n", "waves: todo")
            press("l6\n", "knight_moves: todo")
            os.write(screen, b"q")
            assert watching.wait(30) == 0
        finally:
            watching.kill()
    assert termios.tcgetattr(terminal) == before
    assert "mine = 42" in (tmp_path / ".gridwalk/kept/maze-1.py").read_text()


def test_old_hints_never_push_the_new_failure_off_a_small_screen(tmp_path, sandbox):
    def saved(*edit):
        write_files(tmp_path, edited("maze.py", edit))
        while not watcher.advanced():
            pass
        screen._take_news()
        while not watcher.state.result:
            if watcher.advanced():
                screen._take_news()

    def page():
        rows = as_text(screen._page(80, 24)).split("\n")
        assert len(rows) + sum(len(row) > 80 for row in rows) < 24
        assert rows[0].startswith("bfs  ") and rows[-1].endswith("q:quit")
        return " ".join(" ".join(rows).split())

    watcher = Watcher(default_course(), tmp_path, ["bfs"], sandbox)
    screen = Screen(watcher, Commands())
    saved("{start: 1}", "{start: 0}")
    for _ in range(9):
        screen._press("h")
        newest = [line.text for line in screen._aside if line.text][-2]
        assert " ".join(newest.split()) in page()
    saved("queue.popleft()", "queue.pop()")
    assert "a path of 3 cells exists" in page() and "cell = queue.pop()" in page()
    assert "last hint" not in page()
