"""One student's files, as they were handed in."""

import re
from collections.abc import Mapping
from types import MappingProxyType

# Some systems refuse scripts, so people add or swap in `.txt`.
WORK_NAME = re.compile(
    r"\.(?:py(?:\.txt)?|ipynb(?:\.txt|\.json)?)\Z|(?:(?<=maze)|(?<=knight))\.txt\Z", re.I
)


class Files(dict[str, bytes]):
    """Scripts and notebooks by relative path, oldest first."""

    # What only reading reveals, such as a damaged zip beside readable work.
    notes: tuple[str, ...] = ()
    # Where the LMS tells: the number of the upload that each file came in, counted from the first.
    uploads: Mapping[str, int] = MappingProxyType({})
