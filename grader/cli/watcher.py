"""Notice each save of the work, cancel the running check, and start the next in a thread."""

import queue
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from grader.engine.checking import grading_of, proven, threads, with_reminders
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.intake.collect import read_sources
from grader.intake.submission import work_folder
from grader.model.result import ExerciseResult, Result
from grader.sandbox.launch import Cancellable, Sandbox
from grader.sandbox.runner import Runner
from grader.spec.course import Course


@dataclass(frozen=True)
class CheckState:
    """What one check knows so far."""

    current: ExerciseResult | None = None
    searched: bool = False  # for a repair of the current exercise
    result: Result | None = None  # of all the exercises
    own_code: Mapping[str, str] | None = None  # of each exercise, from its fingerprint
    turned_to: str | None = None  # the exercise that was edited, told before its slow verdict
    problem: str = ""  # why the work could not be read


@dataclass(frozen=True)
class BackgroundCheck:
    course: Course
    path: Path
    ids: Sequence[str]
    runner: Runner  # closing it cancels the check
    report: Callable[["BackgroundCheck", CheckState | Exception], None]

    def start(self, id: str | None, before: CheckState) -> None:
        threading.Thread(target=self._run, args=(id, before), daemon=True).start()

    def _run(self, id: str | None, before: CheckState) -> None:
        try:
            self._check(grading_of(self.course, self.path, self.runner, cached=True), id, before)
        except UserError as error:
            self.report(self, CheckState(problem=str(error)))
        except Exception as error:  # for the thread that listens to raise
            self.report(self, error)

    def _check(self, grading: Grading, id: str | None, before: CheckState) -> None:
        own_code = {n: grading.fingerprint(n).own for n in self.ids}
        edited = [n for n in own_code if before.own_code and own_code[n] != before.own_code[n]]
        if len(edited) == 1 and edited[0] != id:
            id = edited[0]
            self.report(self, CheckState(own_code=own_code, turned_to=id))
        unfinished = (n for n in self.ids if grading.verdict(n).status != "passed")
        id = id or next(unfinished, self.ids[-1])
        verdict = grading.result([id])
        state = CheckState(verdict[id], own_code=own_code)
        self.report(self, state)
        state = replace(state, current=proven(grading, verdict)[id], searched=True)
        self.report(self, state)
        self.report(
            self,
            replace(state, result=with_reminders(grading, grading.result(self.ids, threads()))),
        )


_LOOK_SECONDS = 0.03


class Watcher:
    def __init__(self, course: Course, path: Path, ids: Sequence[str], sandbox: Sandbox) -> None:
        self.course, self.path, self.ids = course, path, ids
        self.folder = path.parent if path.is_file() else work_folder(path, course.files)
        self.id: str | None = None  # the exercise in hand; with none, the first that fails
        self.state = CheckState()
        self._sandbox = sandbox
        self._news: queue.SimpleQueue[tuple[BackgroundCheck, CheckState | Exception]] = (
            queue.SimpleQueue()
        )
        self._check: BackgroundCheck | None = None
        self._last_read = CheckState()
        self._contents: object = None
        self._stamps: dict[Path, tuple[int, int] | None] = {path: (-1, -1)}

    def check(self) -> None:
        self.cancel()
        self.state = CheckState()
        runner = Cancellable(self._sandbox)
        self._check = BackgroundCheck(
            self.course, self.path, self.ids, runner, lambda *n: self._news.put(n)
        )
        self._check.start(self.id, self._last_read)

    def cancel(self) -> None:
        if self._check:
            self._check.runner.close()

    def advanced(self) -> bool:
        """Wait a moment for a save or for news of the check. Return whether `state` is new."""
        if self._was_saved():
            self.check()
            return True
        try:
            check, news = self._news.get(timeout=_LOOK_SECONDS)
        except queue.Empty:
            return False
        if check is not self._check:
            return False
        if isinstance(news, Exception):
            raise news
        self.state = news
        if in_hand := news.current.id if news.current else news.turned_to:
            self.id, self._last_read = in_hand, news
        return True

    def _was_saved(self) -> bool:
        """Stamps are cheap to look at. What decides is the content, however an editor saves."""
        stamps = _stamps(self._stamps)
        if stamps == self._stamps:
            return False
        places = {self.path, self.folder, *self.folder.glob("[!.]*/")}
        try:
            files = read_sources(self.folder)
            places |= {self.folder / p for name in files for p in (Path(name), *Path(name).parents)}
            contents: object = files, stamps[self.path] if self.path.is_file() else None
        except UserError as error:
            contents = str(error)
        # A place that is new has no stamp from before the reading, so it is read once more.
        self._stamps = {place: stamps.get(place) for place in places}
        changed, self._contents = contents != self._contents, contents
        return changed


def _stamps(places: Iterable[Path]) -> dict[Path, tuple[int, int] | None]:
    stamps: dict[Path, tuple[int, int] | None] = dict.fromkeys(places)
    for place in stamps:
        with suppress(OSError):  # it is gone, or lies inside an archive
            status = place.stat()
            stamps[place] = status.st_mtime_ns, status.st_size
    return stamps
