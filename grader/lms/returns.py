"""The feedback pages as one zip, laid out as the download's system takes them back."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from grader.intake.files import some
from grader.lms import folders
from grader.lms.handins import Handin
from grader.lms.known import BY_CONTENTS, BY_NAMES
from grader.lms.system import System, label

_NAMES_PER_NOTE = 20


@dataclass(frozen=True)
class Returned:
    pages: int  # with none, nothing was written and the target is not to be kept
    notes: tuple[str, ...]  # sentences: why there is no zip, who was left out, how to upload it


def return_zip(pages: Sequence[tuple[Handin, Path]], target: IO[bytes]) -> Returned:
    """Writes each hand-in's page to its `address`, one at a time. `target` is an open file."""
    system = _system([one for one, _ in pages])
    if not system.returning:
        none = f"There is no return.zip: {system.name} takes no zip of feedback."
        return Returned(0, (f"{none} The pages are in feedback/.",))
    readers: defaultdict[str, list[tuple[Handin, Path]]] = defaultdict(list)
    left_out = []
    for one, page in pages:
        if one.address and one.address.system == system.name and one.address.path:
            readers[one.address.path].append((one, page))
        else:
            left_out.append(label(one.name, one.student))
    notes = [f"return.zip: {system.returning}" if readers else "There is no return.zip."]
    if left_out:
        notes.append(
            f"{system.name} has no place in a zip for the feedback of "
            f"{some(left_out, _NAMES_PER_NOTE, '; ')}. Send their pages from feedback/."
        )
    if not readers:
        return Returned(0, tuple(notes))
    shared = []
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path, group in readers.items():
            # A member whose work was replaced by their own has no team.
            one, page = min(group, key=lambda reader: not reader[0].team)
            archive.write(page, path)
            if any(other != page for _, other in group):
                shared.append(label(one.name, one.student))
    if shared:
        notes.append(
            "A team gets one member's page, with any note or adjustment that is theirs alone: "
            f"{some(shared, _NAMES_PER_NOTE, '; ')}."
        )
    return Returned(len(readers), tuple(notes))


def _system(handins: Sequence[Handin]) -> System:
    """The one that most came from. Plain folders beside a download are e-mailed work."""
    uses = Counter(one.address.system for one in handins if one.address)
    used = [system for system in (*BY_NAMES, *BY_CONTENTS) if uses[system.name]]
    return max(used, key=lambda system: uses[system.name], default=folders.SYSTEM)
