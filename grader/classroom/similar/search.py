"""Compare everyone's work, and write `similar.csv` and the side-by-side pages."""

import ast
import csv
import io
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from grader.classroom.exports import inert
from grader.classroom.outputs import digest
from grader.classroom.similar.authors import (
    MOST_PARTNERS,
    MOST_VIEWS,
    Author,
    Pair,
    Similarities,
    kit_of,
    returning,
)
from grader.classroom.similar.fingerprints import (
    LEAST_SHARE,
    LEAST_SHARED,
    RUN,
    Definition,
    Fingerprints,
    comparable,
    definitions_of,
    fingerprints,
    given_fingerprints,
    matches,
    share_of,
)
from grader.classroom.similar.same_files import SameFiles
from grader.classroom.store import Store
from grader.errors import UserError
from grader.feedback.pages import render
from grader.intake.files import Files, Unreadable, some
from grader.model.answers import counted
from grader.spec.course import Course
from grader.storage import write_atomically

_MOST_LINES = 200  # of one exercise
_LONGEST_LINE = 300
_MOST_SOLUTION_VIEWS = 10
_MOST_PARSED_BYTES = 500_000  # of source, whose syntax trees are a hundred times as large


class ViewLine(NamedTuple):
    number: int | None  # None for the heading that says where the lines stand
    text: str
    shared: bool = False


def view(pair: Pair, course: Course, cache: "FingerprintCache") -> str:
    sides = [cache.definitions(author.handin.read()) for author in (pair.a, pair.b)]
    handed_out = {line.strip() for text in course.stubs.values() for line in text.split("\n")}
    files: dict[str, dict[str, list[list[ViewLine]]]] = {}
    for file in sorted(sides[0], key=lambda file: file not in pair.shares):
        one, other = (fingerprints(side[file], cache.given) for side in sides)
        files[file] = {}
        for id in course.exercises:
            both = [
                [definition for definition in side[file] if definition.exercise == id]
                for side in sides
            ]
            if any(both):
                files[file][id] = [
                    _listing(definitions, one & other, handed_out) for definitions in both
                ]
    return render("alike-pair.html", pair=pair, files=files)


def _listing(
    definitions: Sequence[Definition], shared: set[int], handed_out: set[str]
) -> list[ViewLine]:
    every = chain.from_iterable(
        _lines(definition, shared, handed_out) for definition in definitions
    )
    lines = list(islice(every, _MOST_LINES))
    if next(every, None):
        lines.append(ViewLine(None, f"Only the first {_MOST_LINES} lines are shown."))
    return lines


def _lines(definition: Definition, shared: set[int], handed_out: set[str]) -> Iterator[ViewLine]:
    node = definition.statement.node
    starts = (
        start for found in definition.places.keys() & shared for start in definition.places[found]
    )
    covered = {place for start in starts for place in range(start, start + RUN)}
    differing = {
        token.line for place, token in enumerate(definition.tokens) if place not in covered
    }
    marked = {definition.tokens[place].line for place in covered} - differing
    docstring = range(0)
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
        docstring = range(node.body[0].lineno, (node.body[0].end_lineno or 0) + 1)
    yield ViewLine(None, definition.statement.file)
    texts = definition.text.split("\n")[node.lineno - 1 : node.end_lineno]
    for number, text in enumerate(texts, node.lineno):
        if number not in docstring or text.strip() not in handed_out:
            cut = "…" if len(text) > _LONGEST_LINE else ""
            yield ViewLine(number, text[:_LONGEST_LINE].expandtabs(4) + cut, number in marked)


class _StoredFingerprints(msgspec.Struct):
    format: int
    method: str
    prints: dict[str, dict[str, bytes]]  # by the submission's key, then by file


class FingerprintCache:
    def __init__(self, store: Store, course: Course) -> None:
        self._store, self._course = store, course
        self._path = store.folder / "private" / "similar.msgpack"
        code = [digest(path.read_bytes()) for path in sorted(Path(__file__).parent.glob("*.py"))]
        facts = [code, sys.version, version("copydetect"), course.stubs, course.lesson_texts]
        self.method = digest(repr(facts).encode())
        self._earlier: dict[str, dict[str, bytes]] = {}
        self._used: dict[str, dict[str, bytes]] = {}
        self._parsed: dict[str, tuple[int, dict[str, list[Definition]]]] = {}  # with the size
        with suppress(OSError, msgspec.MsgspecError):
            kept = msgspec.msgpack.decode(self._path.read_bytes(), type=_StoredFingerprints)
            if (kept.format, kept.method) == (1, self.method):
                self._earlier = kept.prints

    @cached_property
    def given(self) -> set[int]:
        return given_fingerprints(self._course)

    def of(self, files: Files) -> dict[str, Fingerprints]:
        """Return the fingerprints of each of the course's files. Raises UserError."""
        key = self._store.fingerprint(files)
        if key not in self._used:
            self._used[key] = self._earlier.get(key) or self._take(files)
        return {file: np.frombuffer(data, np.int64) for file, data in self._used[key].items()}

    def definitions(self, files: Files) -> dict[str, list[Definition]]:
        """The latest are kept, because one student's work may be in many views."""
        key = self._store.fingerprint(files)
        kept = self._parsed.pop(key, None)
        kept = kept or (sum(map(len, files.values())), definitions_of(files, self._course))
        while sum(size for size, _ in self._parsed.values()) > _MOST_PARSED_BYTES:
            del self._parsed[next(iter(self._parsed))]
        self._parsed[key] = kept
        return kept[1]

    def _take(self, files: Files) -> dict[str, bytes]:
        found = comparable(self.definitions(files), self.given, self._course)
        return {file: np.array(sorted(each), np.int64).tobytes() for file, each in found.items()}

    def save(self) -> None:
        if self._used != self._earlier:
            write_atomically(
                self._path, msgspec.msgpack.encode(_StoredFingerprints(1, self.method, self._used))
            )


_COLUMNS = "student_a student_b name_a name_b source_b files shared_percent group view"
Work = Mapping[Author, Mapping[str, Fingerprints]]


def search(store: Store, course: Course, authors: Sequence[Author]) -> Similarities:
    cache = FingerprintCache(store, course)
    work, unread, same = {}, [], SameFiles(course)
    for author in authors:
        try:
            files = author.handin.read()
            same.add(author, files)
            work[author] = cache.of(files)
        except (Unreadable, UserError, RecursionError):
            unread.append(author)
    like_solutions = _like_solutions(work, course, cache)
    cache.save()
    pairs, crowded = _pairs(work, course)
    pairs = _grouped(pairs)
    for pair in (*_to_view(pairs), *like_solutions[:_MOST_SOLUTION_VIEWS]):
        pair.view = _write_view(pair, store, course, cache)
    store.publish("similar.csv", _table(pairs).encode(errors="replace"))
    notes = [*_notes(work, unread, crowded), *_notes_on_short_work(work, course)]
    sizes = [len(each) for a in work if not a.source for each in work[a].values()]
    all_too_short = len(work) > 1 and max(sizes, default=LEAST_SHARED) < LEAST_SHARED
    return Similarities(pairs, notes, like_solutions, [*same.found()], all_too_short)


def _like_solutions(work: Work, course: Course, cache: FingerprintCache) -> list[Pair]:
    """Pair this class's students with the kit's solutions, by the same rule. Closest first."""
    kit = kit_of(course)
    solved = cache.of(kit.handin.read())
    pairs = []
    for author in (author for author in work if not author.source):
        shares = {}
        for file, own in work[author].items():
            shared = len(np.intersect1d(own, solved[file], assume_unique=True))
            if (share := share_of(shared, len(own), len(solved[file]))) >= LEAST_SHARE:
                shares[file] = share
        if shares:
            pairs.append(Pair(author, kit, shares))
    return sorted(pairs, key=lambda pair: -sum(pair.shares.values()))


def _pairs(work: Work, course: Course) -> tuple[list[Pair], bool]:
    """Return the alike pairs, and whether anyone had more partners than are listed."""
    authors = list(work)
    first = sum(bool(author.source) for author in authors)

    def related(one: int, other: int) -> bool:
        a, b = authors[one], authors[other]
        # Two sections may each have a team of one name, and one team may span two sections.
        one_team = a.handin.team and (a.source, a.handin.team) == (b.source, b.handin.team)
        same = one_team and all(np.array_equal(work[a][file], work[b][file]) for file in work[a])
        return bool(same) or not a.people.isdisjoint(b.people)

    files = list(dict.fromkeys(course.files.values()))
    found = [matches([work[a][file] for a in authors], first, related) for file in files]
    pairs, crowded = [], False
    for later, *by_file in zip(authors[first:], *found, strict=False):
        partners: dict[int, dict[str, float]] = defaultdict(dict)
        for file, alike in zip(files, by_file, strict=True):
            for number, share in alike.items():
                partners[number][file] = share
        crowded |= len(partners) > MOST_PARTNERS
        for number in sorted(partners, key=lambda n: -sum(partners[n].values()))[:MOST_PARTNERS]:
            earlier = authors[number]
            a, b = (later, earlier) if earlier.source else (earlier, later)
            pairs.append(Pair(a, b, partners[number]))
    return pairs, crowded


def _grouped(pairs: Sequence[Pair]) -> list[Pair]:
    """Pairs that are linked through their students get one number. The closest come first."""
    groups: dict[Author, list[Author]] = {}
    for pair in pairs:
        small, large = sorted((groups.setdefault(x, [x]) for x in (pair.a, pair.b)), key=len)
        if small is not large:
            large += small
            groups |= dict.fromkeys(small, large)
    closest = sorted(pairs, key=lambda pair: -sum(pair.shares.values()))
    numbers: dict[Author, int] = {}
    for pair in closest:
        pair.group = numbers.setdefault(groups[pair.a][0], len(numbers) + 1)
    return sorted(closest, key=lambda pair: pair.group)


def _to_view(pairs: Sequence[Pair]) -> list[Pair]:
    """Choose the pairs that get a page. Unseen students go first, and groups take turns."""
    shown: set[Author] = set()
    turns: Counter[tuple[bool, int]] = Counter()
    order = {}
    for pair in pairs:
        repeats = pair.a in shown and pair.b in shown
        shown |= {pair.a, pair.b}
        turns[repeats, pair.group] += 1
        order[pair] = repeats, turns[repeats, pair.group]
    return sorted(pairs, key=order.__getitem__)[:MOST_VIEWS]


def _write_view(pair: Pair, store: Store, course: Course, cache: FingerprintCache) -> str:
    """A page is named by all that it shows, so one that is there need not be made again."""
    sides = [(x.label, store.fingerprint(x.handin.read())) for x in (pair.a, pair.b)]
    name = f"similar/{digest(ascii([cache.method, sides, pair.shares]).encode())[:16]}.html"
    if (store.folder / name).is_file():
        store.publish(name, (store.folder / name).read_bytes())
    else:
        store.publish(name, view(pair, course, cache).encode(errors="replace"))
    return name


def _table(pairs: Sequence[Pair]) -> str:
    people = {x for pair in pairs for x in (pair.a, pair.b)}
    cells = {x: [*map(inert, (x.handin.student, x.handin.name, x.source))] for x in people}
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(_COLUMNS.split())
    for pair in pairs:
        (a, name_a, _), (b, name_b, source) = cells[pair.a], cells[pair.b]
        alike = " ".join(pair.shares), round(100 * pair.share)
        writer.writerow([a, b, name_a, name_b, source, *alike, pair.group, pair.view])
    return table.getvalue()


def _notes_on_short_work(work: Work, course: Course) -> Iterator[str]:
    students = [author for author in work if not author.source]
    for file in dict.fromkeys(course.files.values()):
        if short := [author.label for author in students if len(work[author][file]) < LEAST_SHARED]:
            yield (
                f"The code for {file} was too short to compare for {len(short)} of "
                f"{counted(len(students), 'student')}: {some(short, joint='; ')}."
            )


def _notes(work: Work, unread: Sequence[Author], crowded: bool) -> Iterator[str]:
    for source, count in Counter(author.source for author in work if author.source).items():
        yield f"Also compared with {counted(count, 'submission')} from {source}."
    if again := returning(list(work)):
        yield (
            "These have the id of a student in this class, so they were not compared with that "
            "student: "
            f"{some((author.label for author in again), joint='; ')}."
        )
    if unread:
        who = some((author.label for author in unread), joint="; ")
        yield f"Could not be read, and so not compared: {who}."
    if crowded:
        yield (
            f"More than {MOST_PARTNERS} students have alike code. Each is paired with at most "
            f"{MOST_PARTNERS} of those listed earlier, and the group's number joins the rest."
        )
