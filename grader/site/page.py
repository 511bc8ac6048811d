"""The site's one page. It holds the lessons and the stubs, so both are there before Python is."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from grader.engine.answer_key import public_key
from grader.feedback.pages import environment_with
from grader.model import limits
from grader.spec.course import Course
from grader.spec.exercise import Exercise
from grader.spec.replay import Options
from grader.workspace import starting_answers, starting_stubs

_FOR_A_TERMINAL = {"run `gridwalk check`": "press Check", "`gridwalk show`": "Watch"}


def index_page(
    course: Course, app: str, modules: Mapping[str, str], python: Mapping[str, Any]
) -> str:
    from grader.feedback.diagrams import kinds_in  # a browser has no Markdown library
    from grader.feedback.lesson import as_html

    exercises = [course.exercises[id] for id in course.points]
    imports = {name: f"./{app}/{path}" for name, path in modules.items()}
    import_map = htmlsafe_json_dumps({"imports": imports})
    data = {
        "exercises": [
            {
                "id": exercise.id,
                "file": exercise.file,
                "lesson": exercise.lesson,
                "bonus": exercise.bonus,
                "sketch": _sketch(course, exercise),
            }
            for exercise in exercises
        ],
        "stubs": stubs(course),
        "storage": _storage_name(course),
        "python": python,
        "silentSeconds": limits.CPU_SECONDS * limits.WASM_SLOWNESS,
        "memoryBytes": limits.MEMORY_BYTES,
    }
    page = environment_with(Path(__file__).with_name("templates")).get_template("index.html")
    return page.render(
        app=app,
        import_map=import_map,
        scripts=modules.values(),
        import_map_digest=base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode(),
        data=data,
        course=course,
        has_diagrams=bool(kinds_in(course.lessons)),
        exercises=exercises,
        lessons={each.number: as_html(each) for each in course.lessons if each.text},
    )


def stubs(course: Course) -> dict[str, str]:
    """Return the files that a student starts from, with their advice put in the page's terms."""
    texts = starting_stubs(course)
    for command, button in _FOR_A_TERMINAL.items():
        texts = {name: text.replace(command, button) for name, text in texts.items()}
    return texts | starting_answers(course)


def _storage_name(course: Course) -> str:
    """Name the lessons, so that a later week at the same address does not open this week's work.

    A new title, points or text keep the name. The default lessons have none, as when released.
    """
    chosen = course.lessons[: max(len({*map(repr, course.settings.lessons)}), 1)]
    names = [each.exercises[0].id if each.source else str(each.number) for each in chosen]
    return "" if names == ["1", "2"] else f" {' '.join(names)}"


def _sketch(course: Course, exercise: Exercise) -> Options | None:
    """Return what the drawing board starts from: nothing without one, and None without a replay."""
    if exercise.replay is None:
        return None
    drawn = exercise.replay.drawing_board
    return exercise.replay.sketch(public_key(course)[exercise.id]) if drawn else {}
