"""What is remembered of a student between commands: the hints seen, and the exercise in hand."""

import json
from contextlib import suppress
from pathlib import Path

from grader.storage import write_atomically

FORMAT = 1
FOLDER = ".gridwalk"
_FILE = Path(FOLDER, "progress.json")
_CURRENT = Path(FOLDER, "current")  # an exercise's id. Anything else in it is passed over.


def remembered_exercise(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        return (folder / _CURRENT).read_text("utf-8").strip()
    return None


def remember_exercise(folder: Path, id: str) -> None:
    with suppress(OSError):  # it only decides what `watch` checks first
        write_atomically(folder / _CURRENT, id.encode())


def next_hint_number(folder: Path, id: str, count: int) -> tuple[int, str]:
    """The hint to show now, counted from 1, and any trouble with remembering that."""
    path = folder / _FILE
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            return count, f"{path} is from a newer gridwalk, so all the hints are shown."
        seen = {name: max(int(number), 0) for name, number in stored["hints"].items()}
    except (OSError, ValueError, TypeError, KeyError, AttributeError, OverflowError):
        seen = {}
    seen[id] = min(seen.get(id, 0) + 1, count)
    try:
        write_atomically(path, json.dumps({"format": FORMAT, "hints": seen}).encode())
    except OSError as error:
        return count, f"{path} cannot be written ({error.strerror}), so all the hints are shown."
    return seen[id], ""
