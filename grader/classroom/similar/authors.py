"""Whose work is compared: this class, and the earlier ones given with --compare."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.classroom.identity import Directory, has_name, same_name
from grader.classroom.store import MANIFEST
from grader.errors import UserError, require_extra
from grader.intake.collect import read_sources
from grader.intake.files import Files
from grader.lms.download import open_download
from grader.lms.handins import Handin
from grader.model.answers import counted
from grader.spec.course import Course

MOST_PARTNERS = 50  # that a student is paired with, among those listed earlier
MOST_VIEWS = 200


@dataclass(frozen=True, eq=False)
class Author:
    handin: Handin
    source: str  # the name of its --compare source; empty in this class
    people: frozenset[tuple[int, str]]  # whose own work this is: the student's, and their team's

    @property
    def label(self) -> str:
        return f"{self.handin.label} [{self.source}]" if self.source else self.handin.label


@dataclass(slots=True, eq=False)
class Pair:
    a: Author  # always of this class
    b: Author
    shares: Mapping[str, float]  # by file, for those that are alike
    group: int = 0
    view: str = ""  # the path of its page in the results folder, if it has one

    @property
    def share(self) -> float:
        return max(self.shares.values())


class SameFile(NamedTuple):
    """A file that several people handed in, byte for byte."""

    name: str
    authors: Sequence[Author]


@dataclass(frozen=True)
class Similarities:
    pairs: Sequence[Pair]
    notes: Sequence[str]
    like_solutions: Sequence[Pair] = ()  # each of a student and the kit's own solutions
    same_files: Sequence[SameFile] = ()
    all_too_short: bool = False

    @property
    def headline(self) -> list[str]:
        found = f"Alike code: {counted(len(self.pairs), 'pair')}."
        lines = [f"{found} See similar.csv and the report."] if self.pairs else []
        if self.like_solutions:
            who = counted(len(self.like_solutions), "student")
            lines.append(f"Code like the kit's own solutions: {who}. See the report.")
        if self.same_files:
            files = counted(len(self.same_files), "file")
            lines.append(f"Identical in several submissions: {files}. See the report.")
        if self.all_too_short:
            lines.append("The programs were too short to compare, so disguised copies are missed.")
        return lines


_THIS_CLASS = 0


class EarlierClass(NamedTuple):
    name: str
    handins: Sequence[Handin]


def open_earlier(
    sources: Sequence[Path], out: Path, course: Course, stack: ExitStack
) -> list[EarlierClass]:
    """Open the earlier classes. Each is a download, plain folders or a results folder."""
    if sources:
        require_extra("similar", "copydetect", "--compare")
    found = []
    for path, source in {source.resolve(): source for source in sources}.items():
        if path == out.resolve():
            raise UserError("--compare takes an earlier class, and not this run's --out.")
        if (source / MANIFEST).is_file():
            handins = _kept_in(source)
        else:
            handins = stack.enter_context(open_download(source, course.files)).handins
        unique = sum(other.resolve().name == path.name for other in sources) == 1
        found.append(EarlierClass(path.name if unique else str(source), handins))
    return found


def _kept_in(results: Path) -> list[Handin]:
    if not (results / "work").is_dir():
        raise UserError(
            f"{results} has no work/ folder, so it holds no code to compare with. "
            "Give --compare that class's download."
        )
    listed = {}
    if (grades := results / "grades.csv").is_file():
        with grades.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            listed = {
                PurePosixPath(row.get("page") or "").stem: row for row in csv.DictReader(file)
            }

    def handin(folder: Path) -> Handin:
        row = listed.get(folder.name, {})
        student = row.get("student") or folder.name
        name = row.get("name") or student
        return Handin(student, name, None, False, (), (), partial(read_sources, folder))

    return [handin(folder) for folder in sorted((results / "work").iterdir()) if folder.is_dir()]


def authors_of(handins: Sequence[Handin], earlier: Sequence[EarlierClass]) -> list[Author]:
    """Return the authors of the earlier classes, followed by those of this class."""
    current = Directory[Handin]()
    for one in handins:
        current.add(one, (one.student, *one.aliases), one.name)
    authors: list[Author] = []
    for number, source in enumerate(earlier, _THIS_CLASS + 1):
        people = [_person(handin, number, current) for handin in source.handins]
        authors += _with_teams(source, people)
    people = [(_THIS_CLASS, handin.student) for handin in handins]
    return [*authors, *_with_teams(EarlierClass("", handins), people)]


def kit_of(course: Course) -> Author:
    """Return the kit's own solutions, as if someone had handed them in."""
    files = Files({file: text.encode() for file, text in course.solutions.items()})
    name = "the kit's solutions"
    return Author(Handin(name, name, None, False, (), (), lambda: files), "", frozenset())


def returning(authors: Sequence[Author]) -> list[Author]:
    """The earlier work that was taken for that of a student of this class."""
    return [a for a in authors if a.source and any(n == _THIS_CLASS for n, _ in a.people)]


def _person(handin: Handin, source: int, current: Directory[Handin]) -> tuple[int, str]:
    """An id can be given out again, so the names must agree too where both are known."""
    for id in (handin.student, *handin.aliases):
        for same in current.meant_by(id):
            if not (has_name(handin) and has_name(same)) or same_name(handin.name, same.name):
                return _THIS_CLASS, same.student
    return source, handin.student


def _with_teams(source: EarlierClass, people: Sequence[tuple[int, str]]) -> Iterator[Author]:
    members = defaultdict(set)
    for handin, person in zip(source.handins, people, strict=True):
        members[handin.section, handin.team].add(person)
    teams = {team: frozenset(each) for team, each in members.items()}
    for handin, person in zip(source.handins, people, strict=True):
        team = teams[handin.section, handin.team] if handin.team else frozenset([person])
        yield Author(handin, source.name, team)
