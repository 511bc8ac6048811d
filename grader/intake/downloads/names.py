"""What a file's name says about it."""

import re

from grader.intake.files import WORK_NAME

RESULTS_MARKER = "gridwalk-results.json"

_OTHER_ARCHIVE = re.compile(r"\.(?:rar|7z|tar|tgz|(?:tar\.)?(?:gz|bz2|xz|zst))\Z", re.I)
_LITTER = frozenset(
    {
        "__macosx",
        "__pycache__",
        "desktop.ini",
        "dist-packages",
        "icon\r",
        "node_modules",
        "site-packages",
        "thumbs.db",
    }
)


def is_work(name: str) -> bool:
    return WORK_NAME.search(name) is not None


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_other_archive(name: str) -> bool:
    return _OTHER_ARCHIVE.search(name) is not None


def is_litter(name: str) -> bool:
    """Hidden names cover `.git`, `.venv`, `.ipynb_checkpoints` and macOS's `._maze.py`."""
    # A student with one name may be enrolled as `. Sukarno` or `.Sukarno`, which hides nothing.
    enrolled = name.startswith(". ") or ("_assignsubmission_" in name and name[:2] != "._")
    hidden = name.startswith(".") and not name.startswith("..")
    return (hidden and not enrolled) or name.lower() in _LITTER


def split_ending(name: str) -> tuple[str, str]:
    """The stem and the ending, where `.py.txt` and `.tar.gz` are one ending."""
    ending = WORK_NAME.search(name) or _OTHER_ARCHIVE.search(name) or re.search(r"\.\w+\Z", name)
    return (name[: ending.start()], ending[0]) if ending else (name, "")
