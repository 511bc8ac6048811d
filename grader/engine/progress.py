"""What is remembered of a student between commands: how many hints they have seen."""

import json
from pathlib import Path

from grader.storage import write_atomically

FORMAT = 1
_FILE = Path(".gridwalk", "progress.json")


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
