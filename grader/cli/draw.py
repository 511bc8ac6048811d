"""`python -m grader.cli.draw` writes the public cases again, after a change to the lessons."""

from pathlib import Path

import grader.course
from grader.engine.answer_key import dump_key
from grader.engine.drawing import draw_public

if __name__ == "__main__":
    key = draw_public(grader.course.two_lessons().exercises.values())
    Path(grader.course.__file__).with_name("public-key.json").write_text(dump_key(key), "utf-8")
