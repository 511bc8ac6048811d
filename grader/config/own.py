"""An instructor's own exercise: read as text from its folder, and joined to a course."""

import ast
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

from grader.engine.answer_key import load_key
from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.module import is_stub
from grader.spec.course import Course
from grader.spec.diagnosis import Mistakes
from grader.spec.driver import Driver
from grader.spec.exercise import Exercise
from grader.spec.reference import reference

FILES = {
    "module": "exercise.py",
    "stub": "stub.py",
    "solution": "solution.py",
    "driver": "driver.py",
    "lesson": "lesson.md",
}
# An exercise's id names its column in grades.csv.
_COLUMNS = "student name status note total bonus late_penalty adjustment sandboxed".split()  # noqa: SIM905


@dataclass(frozen=True)
class Own:
    module: str
    stub: str
    solution: str = ""  # a handout has the public cases instead
    driver: str = ""
    lesson: str = ""
    cases: str = ""
    folder: str = field(default="", compare=False)  # for messages

    def texts(self) -> dict[str, str]:
        return {part: getattr(self, part) for part in (*FILES, "cases")}

    def path(self, part: str) -> str:
        return str(Path(self.folder, FILES[part]))


def read_folder(folder: Path) -> Own:
    texts = {
        part: decode((folder / name).read_bytes())
        for part, name in FILES.items()
        if (folder / name).is_file()
    }
    for part in ("module", "stub", "solution"):
        if not texts.get(part):
            raise UserError(
                f"{folder / FILES[part]} is missing or empty. An exercise's folder holds "
                "exercise.py, stub.py and solution.py."
            )
    return Own(**texts, folder=str(folder))


def join(course: Course, own: Own) -> Course:
    """The course with one more exercise, at its end."""
    exercise = _exercise(own)
    if flaw := next(_flaws(exercise, course), None):
        name, problem = flaw
        raise UserError(f"{_where_set(own, name)}: `{name}` {problem}.")
    _check_code(own, exercise)
    exercise.number = max(other.number for other in course.exercises.values()) + 1
    lessons = dict(course.lessons)
    if own.lesson:
        exercise.lesson = len(lessons) + 1
        lessons[f"lesson-{exercise.lesson}.md"] = own.lesson
    solved = bool(own.solution and course.solutions)
    solutions = _added(dict(course.solutions), exercise.file, own.solution) if solved else {}
    exercise.solutions = solutions
    exercise.recorded = lambda: own.cases or "{}"
    if solved:
        exercise.reference = _reference(own, course, exercise.file)
    public_keys = dict(course.public_keys)
    if own.cases or not solved:
        public_keys[f"{exercise.id}.json"] = _cases(own, exercise)
    return replace(
        course,
        exercises={**course.exercises, exercise.id: exercise},
        stubs=_added(dict(course.stubs), exercise.file, own.stub),
        solutions=solutions,
        lessons=lessons,
        public_keys=public_keys,
    )


def _added(texts: dict[str, str], file: str, text: str) -> dict[str, str]:
    return texts | {file: f"{texts[file]}\n\n{text}" if file in texts else text}


def _cases(own: Own, exercise: Exercise) -> str:
    if not own.cases:
        raise UserError(
            f"The cases of {own.folder} are worked out with the reference solutions, and this is "
            "the student release, which does not have them."
        )
    try:
        load_key(own.cases)[exercise.id]
    except (ValueError, KeyError):
        raise UserError(f"The cases in {own.folder} are damaged. Get the handout again.") from None
    return own.cases


def _exercise(own: Own) -> Exercise:
    module = _run(own, "module")
    if hasattr(module, "drive"):
        raise UserError(f"{own.path('module')} defines `drive`, which belongs in driver.py.")
    found = getattr(module, "EXERCISE", None)
    if not isinstance(found, Exercise):
        raise UserError(
            f"{own.path('module')} must end with a line such as `EXERCISE = Wire()`, where Wire "
            "is your subclass of grader.Exercise."
        )
    exercise = copy(found)
    if own.driver:
        exercise.driver = _driver(own)
    return exercise


def _driver(own: Own) -> Driver:
    drive = getattr(_run(own, "driver"), "drive", None)
    if not callable(drive):
        raise UserError(f"{own.path('driver')} must define drive(function, bench, *arguments).")
    # In the sandbox such an import would fail, and every student would be blamed for it.
    for node in ast.parse(own.driver).body:
        match node:
            case ast.Import(names=[ast.alias(name=name), *_]) | ast.ImportFrom(module=str(name)):
                if name.partition(".")[0] not in sys.stdlib_module_names:
                    raise UserError(
                        f"{own.path('driver')}, line {node.lineno}: a driver runs in the "
                        f"student's process, so it cannot import {name}, only the standard library."
                    )
    return Driver(own.driver, drive)


def _reference(own: Own, course: Course, file: str) -> ModuleType:
    """The solution runs under its own name, so that an error in it has its file and line."""
    above = reference({file: "", **course.solutions}, file)
    return _run(own, "solution", vars(above))


def _run(own: Own, part: str, names: Mapping[str, object] | None = None) -> ModuleType:
    module = ModuleType("")
    vars(module).update(names or {}, __name__=f"gridwalk_own_{part}")
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    with _blaming(own.path(part)), redirect_stdout(sys.stderr):  # stdout may be for JSON
        exec(compile(getattr(own, part), own.path(part), "exec"), vars(module))
    return module


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise UserError(f"{where}: {type(error).__name__}: {error}") from None


def _flaws(exercise: Exercise, course: Course) -> Iterator[tuple[str, str]]:
    """Attributes that are wrong, and how. Each test relies on those before it."""
    for name in ("id", "file"):
        if not isinstance(getattr(exercise, name, None), str):
            yield name, "must be set, to text in quotes"
    if not exercise.id.isidentifier():
        yield "id", "must be the name of the function to write"
    if exercise.id in (*course.exercises, *_COLUMNS):
        yield "id", f"is {exercise.id!r}, which is taken"
    if not re.fullmatch(r"(?!test_)[A-Za-z]\w*\.py", exercise.file):
        yield "file", 'must be a plain name such as "wire.py"'
    if type(getattr(exercise, "points", None)) not in (int, float) or exercise.points <= 0:
        yield "points", "must be set, to a number above 0"
    if type(exercise.step_points) not in (int, float) or not (
        0 <= exercise.step_points < exercise.points
    ):
        yield "step_points", "must be 0 or more, and less than `points`"
    for name in ("needs", "hints"):
        if not isinstance(getattr(exercise, name), tuple | list):
            yield name, 'must be a tuple. One of a single text needs a comma: ("this",)'
    for needed in exercise.needs:
        if needed not in course.exercises:
            yield "needs", f"names {needed!r}, which is not an exercise before this one"
    if not isinstance(exercise.mistakes, Mistakes | tuple | list):
        yield "mistakes", "must be a grader.Mistakes()"


def _where_set(own: Own, name: str) -> str:
    """The line that sets a class's attribute, or else that of the class."""
    classes = [node for node in ast.parse(own.module).body if isinstance(node, ast.ClassDef)]
    settings = [
        node.lineno
        for each in classes
        for node in each.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name
    ]
    lines = settings or [each.lineno for each in classes]
    return f"{own.path('module')}, line {lines[-1]}" if lines else own.path("module")


def _check_code(own: Own, exercise: Exercise) -> None:
    stub = _function(own, "stub", exercise.id)
    if not is_stub(stub):
        raise UserError(
            f"{own.path('stub')}, line {stub.lineno}: students get this file, so {exercise.id} "
            "must hold only a docstring and `raise NotImplementedError`."
        )
    if own.solution and is_stub(solution := _function(own, "solution", exercise.id)):
        raise UserError(
            f"{own.path('solution')}, line {solution.lineno}: {exercise.id} is still a stub."
        )


def _function(own: Own, part: str, name: str) -> ast.FunctionDef:
    with _blaming(own.path(part)):
        body = ast.parse(getattr(own, part)).body
    for node in reversed(body):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return node
    raise UserError(f"{own.path(part)} must define {name}, the `id` in {own.path('module')}.")
