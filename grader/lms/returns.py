"""The feedback pages as a zip for each system, laid out as it takes them back."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from grader.intake.files import some
from grader.lms import folders
from grader.lms.download import BY_CONTENTS, BY_NAMES
from grader.lms.handins import Handin
from grader.lms.system import System

_NAMES_PER_NOTE = 20
_MAIN_ZIP = "return.zip"

Pages = Sequence[tuple[Handin, Path]]


@dataclass(frozen=True)
class ReturnZip:
    name: str  # of the zip
    pages: int  # with none, nothing was written and the target is not to be kept
    notes: tuple[str, ...]  # sentences: why there is no zip, who was left out, how to upload it


def by_zip(pages: Pages) -> dict[str, Pages]:
    """Group the pages by zip name. Work that came from no LMS goes with the main zip."""
    others = {one.name for one in _systems([one for one, _ in pages])[1:]}
    zips: dict[str, list[tuple[Handin, Path]]] = {_MAIN_ZIP: []}
    for one, page in pages:
        system = one.address.system if one.address else ""
        name = f"return-{system.lower()}.zip" if system in others else _MAIN_ZIP
        zips.setdefault(name, []).append((one, page))
    return {**zips}


def return_zip(pages: Pages, target: IO[bytes], name: str = _MAIN_ZIP) -> ReturnZip:
    """Writes each hand-in's page to its `address`, one at a time. `target` is an open file."""
    system = _systems([one for one, _ in pages])[0]
    if not system.returning:
        none = f"There is no {name}: {system.name} takes no zip of feedback."
        return ReturnZip(name, 0, (f"{none} The pages are in feedback/.",))
    readers: defaultdict[str, list[tuple[Handin, Path]]] = defaultdict(list)
    left_out = []
    for one, page in pages:
        if one.address and one.address.system == system.name and one.address.path:
            readers[one.address.path].append((one, page))
        else:
            left_out.append(one.label)
    notes = [f"{name}: {system.returning}" if readers else f"There is no {name}."]
    if left_out:
        notes.append(
            "A zip has no place for the feedback of "
            f"{some(left_out, _NAMES_PER_NOTE, '; ')}. Send their pages from feedback/."
        )
    if not readers:
        return ReturnZip(name, 0, tuple(notes))
    shared = []
    with zipfile.ZipFile(target, "w") as archive:
        for path, group in readers.items():
            # A member whose work was replaced by their own has no team.
            one, page = min(group, key=lambda reader: not reader[0].team)
            entry = zipfile.ZipInfo.from_file(page, page.name, strict_timestamps=False)
            entry.filename = path  # as it is: Windows would take the `a:` of a name for a drive
            archive.writestr(entry, page.read_bytes(), zipfile.ZIP_DEFLATED)
            if any(other != page for _, other in group):
                shared.append(one.label)
    if shared:
        notes.append(
            "A team gets one member's page, with any note or adjustment that is theirs alone: "
            f"{some(shared, _NAMES_PER_NOTE, '; ')}."
        )
    return ReturnZip(name, len(readers), tuple(notes))


def _systems(handins: Sequence[Handin]) -> list[System]:
    """Return the systems used, commonest first. Plain folders count only if no LMS was used."""
    uses = Counter(one.address.system for one in handins if one.address)
    used = [system for system in (*BY_NAMES, *BY_CONTENTS) if uses[system.name]]
    return sorted(used, key=lambda system: -uses[system.name]) or [folders.SYSTEM]
