"""`python -m grader.cli.draw` writes the built-in lessons' public cases and recordings again.

Inputs that were drawn before are kept. Delete a lesson's `cases.json` to draw new ones.
"""

import json
from contextlib import redirect_stderr
from io import StringIO

from grader.config import builtin
from grader.engine.answer_key import FORMAT, dump_key, load_key
from grader.engine.case_generation import draw_public
from grader.engine.recording import record

if __name__ == "__main__":
    for lesson in map(builtin.lesson, builtin.numbers()):
        earlier = load_key(lesson.cases) if lesson.cases else {}
        with redirect_stderr(StringIO()):  # it logs each input, to name one that hangs
            key = {e.id: draw_public(e, earlier.get(e.id, ())) for e in lesson.exercises}
        searches = {e.id: record(e, key[e.id]) for e in lesson.exercises}
        folder = builtin.PACKAGE / "course" / f"lesson{lesson.number}"
        (folder / "cases.json").write_text(dump_key(key), "utf-8")
        recorded = json.dumps({"format": FORMAT, "searches": searches}, indent=0)
        (folder / "searches.json").write_text(recorded, "utf-8")
