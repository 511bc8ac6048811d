"""One student's stored result, and other files tried on the same cases. Nothing is written."""

import csv
from collections.abc import Sequence
from pathlib import Path

from grader.classroom.grades import Account
from grader.classroom.outputs import digest, folded
from grader.classroom.sources import name_key
from grader.classroom.store import Entry
from grader.errors import UserError
from grader.intake.collect import read_handin
from grader.intake.files import Files, Unreadable, disk_folder, readable_name, some
from grader.spec.settings import Adjustment, guess
from grader.storage import unlimited


def entries_of_the_release(folder: Path) -> list[Entry]:
    """Version 0.1.0 kept no record of a run, so its grades.csv stands for one."""
    path = folder / "grades.csv"
    try:
        with path.open(encoding="utf-8-sig", newline="") as table:
            return [_entry(row) for row in csv.DictReader(table)]
    except FileNotFoundError:
        raise UserError(f"No run has finished in {folder}. Run `gridwalk grade` first.") from None
    except (ValueError, KeyError, AttributeError, csv.Error):
        raise UserError(f"{path} was changed or is damaged. Run `gridwalk grade` again.") from None


def _entry(row: dict[str, str]) -> Entry:
    total, penalty, change = (float(row[k] or 0) for k in ("total", "late_penalty", "adjustment"))
    earned = total + penalty - change
    return Entry(
        row["student"].removeprefix("'"),
        row["name"].removeprefix("'"),
        total=total if row["total"] else None,
        notes=(row["note"],) if row["note"] else (),
        standing=Account(100 * penalty / earned if earned > 0 else 0, Adjustment(change)),
        fingerprint=None if row["total"] else "",
    )


def find(entries: Sequence[Entry], asked: str) -> Entry:
    """By id, by another id, by a team, by the whole name, or by some of its words."""
    key, words = folded(asked), _words(asked)
    found = (
        [e for e in entries if e.student == asked]
        or [e for e in entries if key in map(folded, (e.student, *e.aliases))]
        or [e for e in entries if e.team and key == folded(e.team)]
        or [e for e in entries if words and words == _words(e.name)]
        or [e for e in entries if words and words < _words(e.name)]
        or [e for e in entries if _is_run_together(asked, e.name)]
    )
    if not found:
        known = {word for e in entries for word in (e.student, e.name)}
        raise UserError(f"No student has the id or name {asked!r}.{guess(asked, known)}")
    if len(found) > 1:
        who = some((f"{e.name} ({e.student})" for e in found), joint=" or ")
        raise UserError(f"{asked!r} may be {who}. Give the id.")
    return found[0]


def _words(name: str) -> set[str]:
    return set(folded(name).replace(",", " ").split())


def _is_run_together(asked: str, name: str) -> bool:
    """As `Ann Ash` is in Canvas's `ashann`."""
    words = _words(asked)
    return bool(words) and name_key(asked) == name_key(name) and all(w in name for w in words)


def kept_files(folder: Path, entry: Entry) -> tuple[Files, list[str]]:
    """The student's files in work/, and a note on each that is no longer as it was graded."""
    files, notes = Files(), []
    for kept in entry.files:
        path, stored = folder / kept.saved, unlimited(folder) / kept.saved
        if not stored.is_file():
            notes.append(f"{path} is gone. `gridwalk grade` writes it again.")
            continue
        files[kept.path] = stored.read_bytes()
        if digest(files[kept.path]) != kept.digest:
            notes.append(f"{path} was changed after it was graded.")
    files.uploads = {kept.path: kept.upload for kept in entry.files}
    return files, notes


def corrected_files(path: Path) -> Files:
    """A folder, an archive, or one file without its neighbours, which may be other people's."""
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    if path.is_dir():
        nodes = [disk_folder(path, follow_links=True)]
    else:
        beside = disk_folder(path.parent, follow_links=True).peek()
        nodes = [node for node in beside if node.name == readable_name(path.name)]
    try:
        return read_handin([nodes])
    except Unreadable as error:
        raise UserError(f"{path}: {error}.") from None
