"""One student's files, as they were handed in, and what a file's name says about it."""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType

# Some systems refuse scripts, so people add `.txt`.
WORK_NAME = re.compile(r"\.(?:py(?:\.txt)?|ipynb(?:\.txt|\.json)?)\Z", re.I)
ARCHIVE_NAME = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)\Z", re.I)
OTHER_ARCHIVE_NAME = re.compile(r"\.(?:rar|7z|gz|bz2|xz|(?:tar\.)?zst)\Z", re.I)
# The comment of a zip that `gridwalk pack` made, and so its last bytes.
PACK_MARK = b"gridwalk pack, format 1"


class Unreadable(Exception):
    """One student's work cannot be read. The message says why."""


class Files(dict[str, bytes]):
    """Scripts and notebooks by relative path, oldest first."""

    # What only reading reveals, such as a damaged zip beside readable work.
    notes: tuple[str, ...] = ()
    # The paths of the files that are neither scripts nor notebooks.
    others: tuple[str, ...] = ()
    # Where the LMS tells: the number of the upload that each file came in, counted from the first.
    uploads: Mapping[str, int] = MappingProxyType({})


def split_ending(name: str) -> tuple[str, str]:
    """The stem and the ending, where `.py.txt` and `.tar.gz` are one ending."""
    ending = WORK_NAME.search(name) or ARCHIVE_NAME.search(name) or re.search(r"\.\w+\Z", name)
    return (name[: ending.start()], ending[0]) if ending else (name, "")


def some(names: Iterable[str], most: int = 5, joint: str = ", ") -> str:
    """The first few, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return joint.join(names[:most]) + more
