"""The one file that a student hands in: a zip of the work, its imports and written answers."""

import io
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.errors import UserError
from grader.intake.collect import read_folder
from grader.intake.files import Assignment, Unreadable
from grader.intake.imports import imports_of
from grader.intake.submission import Submission, Wanted, read_files

PACK_NAME = "gridwalk.zip"
_FIRST_TIME = 946_684_800  # the year 2000: with no real time, the same work gives the same bytes


def files_to_pack(work: Submission, wanted: Wanted) -> dict[str, bytes]:
    """Return the work and the files that it imports, oldest first, and then the answers."""
    homes, needed = {home.path for home in work.homes.values()}, set()
    for module in work.modules:
        # A file of the usual name may do no more than import the work.
        if module.path in homes or module.path in wanted.values():
            imported = {each.path for each in imports_of(module, work.modules).modules.values()}
            if imported & homes:
                needed |= imported
    code = {module.path: module.saved for module in work.modules if module.path in needed}
    return {**code, **work.answers}


def packed(work: Submission, wanted: Wanted, assignment: Assignment) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.comment = assignment.as_comment()
        for place, (path, text) in enumerate(files_to_pack(work, wanted).items()):
            # Of two files that define the same exercise the later is taken, so the order is kept.
            member = zipfile.ZipInfo(path, time.gmtime(_FIRST_TIME + 2 * place)[:6])
            member.external_attr = 0o100644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def as_handed_in(packed: bytes, wanted: Wanted) -> Submission:
    """Read a pack as `grade` will: alone in a student's folder."""
    with TemporaryDirectory() as folder:
        Path(folder, PACK_NAME).write_bytes(packed)
        try:
            return read_files(read_folder(Path(folder)), wanted)
        except Unreadable as error:
            raise UserError(f"The packed file could not be graded: {error}.") from None
