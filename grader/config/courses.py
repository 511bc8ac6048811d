"""Put the lessons that a config chooses together into a course."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from grader.config import builtin
from grader.errors import UserError
from grader.intake.module import is_stub
from grader.spec.course import Course
from grader.spec.exercise import Exercise
from grader.spec.lesson import Lesson
from grader.spec.reference import Reference
from grader.spec.settings import Settings

_BUILT: dict[str, Course] = {}


def default_course() -> Course:
    return build(Settings())


def build(settings: Settings) -> Course:
    """Return the course. This runs the `exercise.py` of its own lessons, once for each process."""
    name = repr(settings)
    if name not in _BUILT:
        _BUILT[name] = _build(settings)
    return _BUILT[name]


def _build(settings: Settings) -> Course:
    lessons = [_builtin(n) for n in sorted({n for n in settings.lessons if isinstance(n, int)})]
    if {1, 2} <= {lesson.number for lesson in lessons}:
        # Gradebooks hold the points of this notebook, which has lesson 2's questions only.
        named = [question for question in lessons[0].questions if question.id in settings.marked]
        lessons[0] = replace(lessons[0], questions=named)
    if settings.folders:
        from grader.config.folders import own_lesson  # a check with no config does without it

        for folder in settings.folders:
            lessons.append(own_lesson(folder, lessons))
    lessons = [_with_marked_points(lesson, settings) for lesson in lessons]
    exercises = {exercise.id: exercise for lesson in lessons for exercise in lesson.exercises}
    needed = _earlier([name for e in exercises.values() for name in e.needs], exercises)
    earlier = needed | _earlier([name for each in lessons for name in each.uses], exercises)
    homes = [builtin.lesson(n) for n in sorted({e.lesson for e in earlier.values() if e.lesson})]
    own = [lesson for lesson in lessons if lesson.source]
    ours = [*homes, *(lesson for lesson in lessons if not lesson.source)]

    stubs = _builtin_stubs(ours, [*needed.values(), *exercises.values()])
    solutions = list(dict.fromkeys(s for lesson in (*ours, *own) for s in lesson.solutions))
    is_solved = all(lesson.solutions for lesson in (*ours, *own))
    reference = Reference(solutions) if is_solved else None
    for lesson in own:
        for exercise in lesson.exercises:
            exercise.solutions = reference
            for name in exercise.needs:
                if name not in exercises:
                    earlier.setdefault(name, _brought(name, exercise.file))
    counted = (e for e in exercises.values() if e.id not in settings.leave_out)
    return Course(
        settings,
        build,
        lessons,
        exercises,
        {e.id: settings.points.get(e.id, e.points) for e in counted},
        earlier,
        _joined([*stubs.items(), *(stub for lesson in own for stub in lesson.stubs.items())]),
        _joined((s.file, s.text) for s in solutions) if is_solved else {},
        [lesson.cases for lesson in (*ours, *own) if lesson.cases],
    )


def _with_marked_points(lesson: Lesson, settings: Settings) -> Lesson:
    questions = [replace(q, points=settings.marked.get(q.id, q.points)) for q in lesson.questions]
    return lesson if questions == [*lesson.questions] else replace(lesson, questions=questions)


def _builtin(number: int) -> Lesson:
    if number not in builtin.numbers():
        known = ", ".join(map(str, builtin.numbers())) or "none"
        raise UserError(
            f"`lessons` names lesson {number}, but the built-in ones here are: {known}."
        )
    return builtin.lesson(number)


def _earlier(names: Sequence[str], chosen: Collection[str]) -> dict[str, Exercise]:
    """Find the built-in exercises of these names that the course lacks, and all that they need."""
    wanted = {*names} - {*chosen}
    found = {}
    for number in reversed(builtin.numbers()) if wanted else ():
        for exercise in reversed(builtin.lesson(number).exercises):
            if exercise.id in wanted and exercise.id not in chosen:
                found[exercise.id] = exercise
                wanted.update(exercise.needs)
    return dict(reversed(found.items()))


def _brought(name: str, file: str) -> Exercise:
    """Return a function of an earlier own lesson. It has no cases here, so it is taken on trust."""
    exercise = Exercise()
    exercise.id, exercise.file, exercise.points = name, file, 1
    return exercise


def _builtin_stubs(lessons: Sequence[Lesson], to_write: Sequence[Exercise]) -> dict[str, str]:
    """Two lessons may share a file, so the stubs of those that were not chosen are cut out."""
    ours = [exercise for lesson in lessons for exercise in lesson.exercises if exercise in to_write]
    ids, files = {e.id for e in ours}, {e.file for e in ours}
    texts = {file: text for each in lessons for file, text in each.stubs.items() if file in files}
    return {file: "".join(only_stubs(ids, text)).rstrip() + "\n" for file, text in texts.items()}


def only_stubs(ids: Collection[str], stub: str) -> Iterator[str]:
    """Yield the lines of a stub file, without the stubs of other functions than these."""
    lines, done = stub.splitlines(keepends=True), 0
    with suppress(SyntaxError):  # someone is trying an exercise in a checkout
        for node in ast.parse(stub).body:
            if isinstance(node, ast.FunctionDef) and node.name not in ids and is_stub(node):
                yield from lines[done : node.lineno - 1]
                done = (node.end_lineno or 0) + 2  # with the two blank lines below it
    yield from lines[done:]


def _joined(parts: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Join the texts that belong in the same file."""
    texts: dict[str, str] = {}
    for file, text in parts:
        texts[file] = f"{texts[file]}\n\n{text}" if file in texts else text
    return texts
