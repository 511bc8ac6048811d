"""What was recorded of the reference, so that a handout can do without it. Read when needed."""

import json
from functools import cache
from pathlib import Path

from grader.course.drivers import stand_ins
from grader.spec.reference import excerpt

FOLDER = Path(__file__).with_name("recorded")
_LOOKUPS = {
    "neighbours": stand_ins.maze_entry,
    "knight_moves": stand_ins.board_entry,
    "warnsdorff_order": stand_ins.ranked_entry,
}


@cache
def stand_in(id: str, file: str) -> str | None:
    if id not in _LOOKUPS:
        return None
    name = _LOOKUPS[id].__name__
    lookup = excerpt(Path(stand_ins.__file__).read_text("utf-8"), name)
    recording = json.loads((FOLDER / "edges.json").read_text("utf-8"))[file]
    # Under the helper's name, as an error about its arguments should call it.
    return f"{lookup.replace(name, id)}\nRECORDING = {recording}"
