"""`gridwalk watch` on a terminal: one exercise on the screen, and a key for each thing to do."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from rich.console import Console

import grader
from grader.cli import keyboard
from grader.cli.console import say, show
from grader.cli.files import reset_in_words
from grader.cli.hint import next_hint
from grader.cli.progress import progress_bar
from grader.cli.watcher import Watcher
from grader.errors import UserError
from grader.feedback import text
from grader.feedback.text import Commands, Line, shown_status, wrapped
from grader.model.result import ExerciseResult, Result
from grader.workspace import remember_exercise

_MOVES = {keyboard.UP: -1, "k": -1, keyboard.DOWN: 1, "j": 1}


class Screen:
    def __init__(self, watcher: Watcher, commands: Commands) -> None:
        self._watcher, self._commands, self._course = watcher, commands, watcher.course
        self._mode: Literal["exercise", "list", "reset"] = "exercise"
        self._cursor = 0
        self._aside: list[Line] = []  # a hint, or what a key has done
        self._aside_is_old = False  # a check has begun since
        self._result: Result | None = None  # of the last check that ended
        self._shown: str | None = None

    def run(self) -> None:
        while (command := self._until_a_command()) != "quit":
            self._hand_over(command)

    def _until_a_command(self) -> str:
        """Handle keys until one asks for a command that needs the terminal for itself."""
        with keyboard.single_keys():
            self._draw()
            while True:
                if self._watcher.advanced():
                    self._take_news()
                    self._draw()
                if key := keyboard.pressed():
                    if command := self._press(key):
                        return command
                    self._draw()

    def _take_news(self) -> None:
        watcher = self._watcher
        self._result = watcher.state.result or self._result
        self._aside_is_old |= watcher.state.current is None
        if watcher.id and watcher.id != self._shown:
            self._shown, self._aside, self._mode = watcher.id, [], "exercise"
            remember_exercise(watcher.folder, watcher.id)

    def _press(self, key: str) -> str | None:
        id, mode = self._watcher.id, self._mode
        if mode == "list":
            self._press_in_list(key)
        elif key == "q":
            return "quit"
        elif mode == "reset":
            self._mode = "exercise"
            if key == "y" and id:
                self._reset(id)
        elif key == "l":
            self._mode, self._cursor = "list", self._watcher.ids.index(id) if id else 0
        elif id:
            return self._press_on(id, key)
        return None

    def _press_on(self, id: str, key: str) -> str | None:
        if key == "d":
            return "debug"
        if key == "r" and self._course.exercises[id].replay:
            return "show"
        if key == "h":
            exercise = self._watcher.state.current
            self._aside = [*next_hint(self._course, id, self._watcher.folder, exercise), Line()]
            self._aside_is_old = False
        elif key == "n":
            self._turn_to(self._next_after(id))
        elif key == "x":
            self._mode = "reset"
        else:
            self._aside = []
        return None

    def _press_in_list(self, key: str) -> None:
        ids = self._watcher.ids
        if key in _MOVES:
            self._cursor = (self._cursor + _MOVES[key]) % len(ids)
        elif key == keyboard.ENTER:
            self._turn_to(ids[self._cursor])
        elif (id := self._course.id_for(key)) and id in ids:
            self._cursor = ids.index(id)
        elif key in (keyboard.ESCAPE, "l", "q"):
            self._mode = "exercise"

    def _next_after(self, id: str) -> str:
        """Return the next exercise that does not pass, starting again after the last."""
        ids = [*self._watcher.ids]
        around = ids[ids.index(id) + 1 :] + ids[: ids.index(id) + 1]
        exercises = self._result.exercises if self._result else ()
        passed = {exercise.id for exercise in exercises if exercise.status == "passed"}
        return next((other for other in around if other not in passed), around[0])

    def _turn_to(self, id: str) -> None:
        self._mode, self._watcher.id = "exercise", id
        self._watcher.check()
        self._take_news()

    def _reset(self, id: str) -> None:
        try:
            said = reset_in_words(self._course, id, self._watcher.path)
        except (UserError, OSError) as error:
            said = str(error)
        self._aside, self._aside_is_old = [*wrapped(said, style="yellow"), Line()], False

    def _hand_over(self, command: str) -> None:
        """Run a command in a process of its own, so that a student's code cannot end the watch."""
        Console().clear()
        words = self._commands.words(command, self._watcher.id or "")
        # With -P, a student's `random.py` in this folder cannot hide Python's.
        paths = [str(Path(grader.__file__).parents[1]), os.environ.get("PYTHONPATH")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is meant for the command
        try:
            subprocess.run([sys.executable, "-P", "-m", "grader", *words], env=environment)
        finally:
            signal.signal(signal.SIGINT, before)
        with keyboard.single_keys():
            say()
            say("Press a key to go back.", "dim")
            while not keyboard.pressed():
                time.sleep(0.03)

    def _draw(self) -> None:
        console = Console()
        lines = [*self._list()] if self._mode == "list" else self._page(*console.size)
        console.clear()
        show(lines)

    def _page(self, width: int, height: int) -> list[Line]:
        """Fit the screen. A hint that was just asked for comes first, and then the failure."""

        def fits(lines: Sequence[Line]) -> bool:
            rows = sum((len(line.text) - 1) // width + 1 or 1 for line in (*lines, *footer))
            return rows < height  # the cursor takes the last row

        def tight(lines: Iterable[Line]) -> list[Line]:
            return [line for line in lines if line.text]

        footer, aside, result = [*self._footer()], self._aside, self._watcher.state.result
        news, notes = [*self._exercise()], [*text.note_lines(result)] if result else []
        if fits([*news, *notes, *aside]):
            return [*news, *notes, *aside, *footer]
        aside = [] if self._aside_is_old else tight(aside)
        rest = [Line("(Cut to fit. A taller window, or `gridwalk check`, shows it all.)", "dim")]
        brief = tight(self._exercise(with_pictures=False))
        for body in (
            [*news, *notes],
            tight([*news, *notes]),
            [*tight(news), *rest],
            [*brief, *notes, *rest],
        ):
            if fits([*body, *aside]):
                return [*body, *aside, *footer]
        # Whole paragraphs go: the failure's from its end, and then the hints from the oldest.
        for start in reversed(_paragraph_starts(brief)):
            brief = brief if fits([*brief, *rest, *aside]) else brief[:start]
        starts = [0, *_paragraph_starts(aside)]
        aside = next((aside[n:] for n in starts if fits([*brief, *rest, *aside[n:]])), aside)
        return [*brief, *rest, *aside, *footer]

    def _list(self) -> Iterator[Line]:
        rows = [Line(f"{self._course.numbers[id]:>2} {id}") for id in self._watcher.ids]
        if self._result:
            rows = [*text.overview(self._result, numbers=self._course.numbers, margin=2)]
        for place, row in enumerate(rows):
            chosen = place == self._cursor
            yield Line(f"> {row.text}", "reverse") if chosen else Line(f"  {row.text}", row.style)
        yield Line()
        yield Line("up/down or a number: choose   Enter: go there   l: back", "bold")

    def _exercise(self, with_pictures: bool = True) -> Iterator[Line]:
        state = self._watcher.state
        if state.problem:
            yield from (*wrapped(state.problem, style="yellow"), Line())
        elif state.current is None:
            yield from (Line(f"Checking {self._watcher.id or 'your work'}...", "yellow"), Line())
        else:
            bare = replace(state.current, details=replace(state.current.details, pictures=()))
            yield from text.opening(state.current if with_pictures else bare)
            yield from self._advice(state.current)

    def _advice(self, exercise: ExerciseResult) -> Iterator[Line]:
        about, result = self._course.exercises[exercise.id], self._watcher.state.result
        if shown_status(exercise) == "todo":
            lesson = f" To read first: gridwalk lesson {about.lesson}" if about.lesson else ""
            words = f"Write it in {about.file}. Each save is checked.{lesson}"
            yield from (*wrapped(words), Line())
        elif exercise.status == "passed" and result and result.passed:
            yield from (Line("All that is required passes. To hand in:  gridwalk pack"), Line())
        elif exercise.status == "passed":
            yield from (Line("It passes. Press n for the next exercise.", "green"), Line())
        elif self._watcher.state.searched:
            # The d key does what the "Try it" lines are for, and the screen is small.
            brief = replace(exercise, details=replace(exercise.details, try_it=()))
            yield from text.closing(brief, None)

    def _footer(self) -> Iterator[Line]:
        state, id = self._watcher.state, self._watcher.id
        if result := self._result:
            score = f"{result.score:g}/{result.max_score:g}"
            yield Line(f"{progress_bar(result).text}, {score}", "" if state.result else "dim")
        if exercise := state.current:
            busy = "checking the others" if state.searched else "looking for the line at fault"
            status = shown_status(exercise)
            label = f"{self._course.numbers[exercise.id]}. {exercise.id}: {status}"
            style = text.STATUS_STYLES[status]
            yield Line(label if state.result else f"{label} ({busy}...)", style)
        if self._mode == "reset":
            yield Line(f"Put the stub of {id} back? A copy of your text is kept. y/n", "yellow")
        else:
            replay = "r:replay  " if id and self._course.exercises[id].replay else ""
            yield Line(f"h:hint  {replay}d:debug  l:list  n:next  x:reset  q:quit", "bold")


def _paragraph_starts(lines: Sequence[Line]) -> list[int]:
    """Return where each paragraph but the first begins."""
    return [place for place, line in enumerate(lines) if place and not line.runs_on]
