"""The site's one page. It holds the lessons and the stubs, so both are there before Python is."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from grader.feedback.lesson import as_html
from grader.feedback.pages import environment_with
from grader.model import limits
from grader.spec.course import Course

_ENVIRONMENT = environment_with(Path(__file__).with_name("templates"))
_FOR_A_TERMINAL = {"run `gridwalk check`": "press Check", "`gridwalk show`": "Watch"}


def render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(**values)


def index_page(
    course: Course, app: str, modules: Mapping[str, str], python: Mapping[str, Any]
) -> str:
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
                "sketch": exercise.request_to_edit() if exercise.replayable else None,
            }
            for exercise in exercises
        ],
        "stubs": stubs(course),
        "python": python,
        "silentSeconds": limits.CPU_SECONDS * limits.WASM_SLOWNESS,
        "memoryBytes": limits.MEMORY_BYTES,
    }
    return render(
        "index.html",
        app=app,
        import_map=import_map,
        scripts=modules.values(),
        import_map_digest=base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode(),
        data=data,
        course=course,
        exercises=exercises,
        lessons=[Markup(as_html(text)) for text in course.lesson_texts.values()],
    )


def stubs(course: Course) -> dict[str, str]:
    """The files that a student starts from, with their advice put in the page's terms."""
    texts = {course.files[id]: course.stubs[course.files[id]] for id in course.points}
    for command, button in _FOR_A_TERMINAL.items():
        texts = {name: text.replace(command, button) for name, text in texts.items()}
    return texts
