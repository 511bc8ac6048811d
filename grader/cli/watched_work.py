"""The work under watch: notices each save, cancels the running check and starts the next."""

import queue
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from grader.engine.background_check import Check, Standing
from grader.errors import UserError
from grader.intake.collect import read_sources
from grader.intake.submission import work_folder
from grader.sandbox.launch import Cancellable, Sandbox
from grader.spec.course import Course

_LOOK_SECONDS = 0.03


class Watched:
    def __init__(self, course: Course, path: Path, ids: Sequence[str], sandbox: Sandbox) -> None:
        self.course, self.path, self.ids = course, path, ids
        self.folder = path.parent if path.is_file() else work_folder(path, course.files)
        self.id: str | None = None  # the exercise in hand; with none, the first that fails
        self.standing = Standing()
        self._sandbox = sandbox
        self._news: queue.SimpleQueue[tuple[Check, Standing | Exception]] = queue.SimpleQueue()
        self._check: Check | None = None
        self._last_read = Standing()
        self._contents: object = None
        self._stamps: dict[Path, tuple[int, int] | None] = {path: (-1, -1)}

    def check(self) -> None:
        self.cancel()
        self.standing = Standing()
        runner = Cancellable(self._sandbox)
        self._check = Check(self.course, self.path, self.ids, runner, lambda *n: self._news.put(n))
        self._check.start(self.id, self._last_read)

    def cancel(self) -> None:
        if self._check:
            self._check.runner.close()

    def advanced(self) -> bool:
        """Wait a moment for a save or for news of the check. Whether `standing` is new."""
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
        self.standing = news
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
