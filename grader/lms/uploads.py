"""Work that came in several uploads: the latest version of each file, and when it was complete."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.collect import Upload, read_handin
from grader.intake.files import Files, Unreadable
from grader.intake.submission import Wanted, imported_by, read_files
from grader.lms.handins import Handin, handin


class Timed(NamedTuple):
    time: datetime | None
    nodes: Upload


def merged(student: str, name: str, uploads: Sequence[Timed], wanted: Wanted) -> Handin:
    """Each upload adds to the earlier ones. The time is that of the last one that is graded."""
    # A replaced file is never read, so that it cannot get its student refused.
    latest = {node.name: node for upload in uploads for node in upload.nodes}
    kept = [[n for n in upload.nodes if n.is_folder or latest[n.name] is n] for upload in uploads]
    whole = handin(student, name, kept, submitted=uploads[-1].time, later_replaces=True)
    if len(uploads) == 1:
        return whole
    notes = [f"the latest version of each file was taken from {len(uploads)} uploads"]
    last = max(graded_uploads(whole, [upload.nodes for upload in uploads], wanted))
    if last < len(uploads) - 1:
        notes.append("the last upload changed no graded file, so its time does not count")
    return replace(whole, submitted=uploads[last].time, notes=tuple(notes))


def graded_uploads(whole: Handin, uploads: Sequence[Upload], wanted: Wanted) -> set[int]:
    """The uploads that first brought a graded file, byte for byte. All, where that is not known."""
    try:
        awaited = _graded(whole.read(), wanted)
    except (Unreadable, UserError):
        return set(range(len(uploads)))
    bringing = set()
    for number, upload in enumerate(uploads):
        with suppress(Unreadable):  # such as a PDF by itself
            if brought := awaited.intersection(read_handin([upload]).values()):
                awaited -= brought
                bringing.add(number)
    return bringing if bringing and not awaited else set(range(len(uploads)))


def _graded(files: Files, wanted: Wanted) -> set[bytes]:
    homes = {home.path: home for home in read_files(files, wanted).homes.values()}
    helpers = {module.path for home in homes.values() for module in imported_by(home, files)}
    return {files[path] for path in {*homes, *helpers}}
