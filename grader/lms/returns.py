"""The feedback pages as one zip, laid out as the download's system takes them back."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from grader.lms.handins import Handin


@dataclass(frozen=True)
class Returned:
    pages: int  # with none, nothing was written and the target is not to be kept
    notes: tuple[str, ...]  # sentences: why there is no zip, who was left out, how to upload it


def return_zip(pages: Sequence[tuple[Handin, Path]], target: IO[bytes]) -> Returned:
    """Writes each hand-in's page to its `address`, one at a time. `target` is an open file."""
    addressed = {one.address.path: page for one, page in pages if one.address and one.address.path}
    if not addressed:
        return Returned(0, ("This download's system takes no zip of feedback.",))
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, page in addressed.items():
            archive.write(page, path)
    return Returned(len(addressed), ())
