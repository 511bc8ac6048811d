"""Write a course's config afresh from its settings, so that nothing else in the file can ship."""

import json
from dataclasses import asdict, replace

from grader.config.folders import pack
from grader.config.reading import FORMAT
from grader.engine.answer_key import dump_key, public_key
from grader.engine.recording import record
from grader.spec.course import Course
from grader.spec.lesson import Lesson
from grader.spec.settings import LessonFolder, Settings


def shipped_settings(course: Course, with_solutions: bool) -> Settings:
    """Return settings whose own lessons bring their public cases, and name no real folder."""
    lessons = iter(lesson for lesson in course.lessons if lesson.source)

    def shipped(own: LessonFolder) -> LessonFolder:
        lesson = next(lessons)
        own = replace(own, cases=_cases(course, lesson), folder=lesson.exercises[0].id)
        questions = "".join(question.without_answer() for question in lesson.questions)
        return own if with_solutions else replace(own, solution="", questions=questions)

    return replace(
        course.settings,
        lessons=[n if isinstance(n, int) else shipped(n) for n in course.settings.lessons],
        exercises=[shipped(own) for own in course.settings.exercises],
    )


def files(course: Course, name: str, with_solutions: bool) -> dict[str, bytes]:
    """Return the config under this name, and a file for each own lesson that it names."""
    settings = shipped_settings(course, with_solutions)
    keys = {"format": FORMAT, **asdict(settings)}
    keys["lessons"] = [n if isinstance(n, int) else _packed_name(n) for n in settings.lessons]
    keys["exercises"] = list(map(_packed_name, settings.exercises))
    lines = (f"{key} = {_toml(value)}\n" for key, value in keys.items() if value != "")
    return {name: "".join(lines).encode()} | {_packed_name(o): pack(o) for o in settings.folders}


def _packed_name(own: LessonFolder) -> str:
    return f"gridwalk-{own.folder}.json"


def _cases(course: Course, lesson: Lesson) -> str:
    """Return the lesson's public key, with the right searches on it for the replay."""
    key = {exercise.id: public_key(course)[exercise.id] for exercise in lesson.exercises}
    searches = {exercise.id: record(exercise, key[exercise.id]) for exercise in lesson.exercises}
    return json.dumps(json.loads(dump_key(key)) | {"searches": searches})


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_toml(key)} = {_toml(item)}' for key, item in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)
