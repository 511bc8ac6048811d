"""Compare everyone's work, and write `similar.csv` and the side-by-side pages."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from grader.classroom.exports import inert
from grader.classroom.outputs import digest
from grader.classroom.similar.authors import returning
from grader.classroom.similar.findings import MOST_PARTNERS, MOST_VIEWS, Author, Findings, Pair
from grader.classroom.similar.pairs import Fingerprints, matches
from grader.classroom.similar.prints import Prints
from grader.classroom.similar.views import view
from grader.classroom.store import Store
from grader.errors import UserError
from grader.intake.files import Unreadable, some
from grader.model.answers import counted
from grader.spec.course import Course

_COLUMNS = "student_a student_b name_a name_b source_b files shared_percent group view"
Work = Mapping[Author, Mapping[str, Fingerprints]]


def search(store: Store, course: Course, authors: Sequence[Author]) -> Findings:
    prints = Prints(store, course)
    work, unread = {}, []
    for author in authors:
        try:
            work[author] = prints.of(author.handin.read())
        except (Unreadable, UserError, RecursionError):
            unread.append(author)
    prints.save()
    pairs, crowded = _pairs(work, course)
    pairs = _grouped(pairs)
    for pair in _to_view(pairs):
        pair.view = _write_view(pair, store, course, prints)
    store.publish("similar.csv", _table(pairs).encode(errors="replace"))
    return Findings(pairs, list(_notes(work, unread, crowded)))


def _pairs(work: Work, course: Course) -> tuple[list[Pair], bool]:
    """Also tells whether anyone had more partners than are listed."""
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
    """First those that show a new student. Groups take turns, so a large one hides no other."""
    shown: set[Author] = set()
    turns: Counter[tuple[bool, int]] = Counter()
    order = {}
    for pair in pairs:
        repeats = pair.a in shown and pair.b in shown
        shown |= {pair.a, pair.b}
        turns[repeats, pair.group] += 1
        order[pair] = repeats, turns[repeats, pair.group]
    return sorted(pairs, key=order.__getitem__)[:MOST_VIEWS]


def _write_view(pair: Pair, store: Store, course: Course, prints: Prints) -> str:
    """A page is named by all that it shows, so one that is there need not be made again."""
    sides = [(x.label, store.fingerprint(x.handin.read())) for x in (pair.a, pair.b)]
    name = f"similar/{digest(ascii([prints.method, sides, pair.shares]).encode())[:16]}.html"
    if (store.folder / name).is_file():
        store.publish(name, (store.folder / name).read_bytes())
    else:
        store.publish(name, view(pair, course, prints.given).encode(errors="replace"))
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


def _notes(work: Work, unread: Sequence[Author], crowded: bool) -> Iterator[str]:
    for source, count in Counter(author.source for author in work if author.source).items():
        yield f"Also compared with {counted(count, 'submission')} from {source}."
    if again := returning(list(work)):
        yield (
            "Taken by the id for a student's own earlier work, and so not paired with them: "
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
