"""`python -m grader.cli.draw` writes the public cases and the recordings again."""

import json

from grader.course import recordings, two_lessons
from grader.course.making.edges import record_edges
from grader.engine.answer_key import FORMAT, dump_key
from grader.engine.drawing import draw_public
from grader.engine.recording import record

if __name__ == "__main__":
    course = two_lessons()
    key = draw_public(course.exercises.values())
    searches = {id: record(exercise, key[id]) for id, exercise in course.exercises.items()}
    texts = {
        recordings.FOLDER.with_name("public-key.json"): dump_key(key),
        recordings.FOLDER / "edges.json": json.dumps(record_edges(course)),
        recordings.FOLDER / "searches.json": json.dumps(
            {"format": FORMAT, "searches": searches}, indent=0
        ),
    }
    for path, text in texts.items():
        path.write_text(text, "utf-8")
