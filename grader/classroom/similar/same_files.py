"""Find the files that several people handed in byte for byte, however short they are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from grader.classroom.outputs import digest
from grader.classroom.similar.authors import Author, SameFile
from grader.errors import UserError
from grader.intake.files import ANSWERS_NAME, Files
from grader.intake.module import read_module
from grader.intake.submission import is_the_kits
from grader.intake.written import answers_in
from grader.spec.course import Course


class SameFiles:
    """Holds only digests, since a class's files need not fit in memory."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._holders: defaultdict[str, dict[Author, str]] = defaultdict(dict)  # with the path

    def add(self, author: Author, files: Files) -> None:
        code = {path: data for path, data in files.items() if not is_the_kits(path, files)}
        for path, data in {**code, **files.attachments}.items():
            if data.strip():
                self._holders[digest(data)].setdefault(author, path)

    def found(self) -> Iterator[SameFile]:
        for holders in self._holders.values():
            author, path = next(iter(holders.items()))
            if _are_strangers([*holders]) and self._is_own_work(author.handin.read(), path):
                yield SameFile(PurePosixPath(path).name, [*holders])

    def _is_own_work(self, files: Files, path: str) -> bool:
        """Whether it is more than what was handed out."""
        course = self._course
        if path in files:
            with suppress(UserError, RecursionError):
                return bool(read_module(path, files[path]).attempted & course.exercises.keys())
            return False
        data = files.attachments[path]
        if ANSWERS_NAME.search(path) and course.marked_questions:
            return bool(answers_in({path: data}, (q.id for q in course.marked_questions)))
        return not any(data in lesson.pictures.values() for lesson in course.lessons)


def _are_strangers(authors: Sequence[Author]) -> bool:
    """Whether one of them is of this class, and another is neither they nor of their team."""
    one = next((author for author in authors if not author.source), None)
    return one is not None and any(
        one.people.isdisjoint(other.people)
        and not (one.handin.team and not other.source and one.handin.team == other.handin.team)
        for other in authors
    )
