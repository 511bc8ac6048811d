"""An instructor's own lesson: read from its folder, checked, and packed for shipping."""

import ast
import json
import re
import sys
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import asdict, replace
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from urllib.parse import quote

from grader.config import builtin, hooks
from grader.engine.answer_key import load_key
from grader.errors import LessonError, UserError, authors_error
from grader.intake.decoding import decode
from grader.intake.module import bound_names, is_stub
from grader.spec.driver import Driver
from grader.spec.exercise import Exercise
from grader.spec.lesson import Lesson, read_questions
from grader.spec.mistakes import Mistakes
from grader.spec.reference import Solution, run_module
from grader.spec.settings import FOLDER_FILES, LessonFolder

PACKED_FORMAT = 2  # version 1 had no questions and no pictures
_PICTURE_TYPES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_MOST_PICTURE_BYTES = 10 << 20
# An exercise's id names its column in grades.csv.
COLUMNS = (
    *("student", "name", "status", "note", "total", "bonus", "late_penalty", "adjustment"),
    *("sandboxed", "page", "section", "look", "total_explained"),
)


def read_folder(folder: Path) -> LessonFolder:
    texts = {
        part: decode((folder / name).read_bytes()).replace("\r\n", "\n")
        for part, name in FOLDER_FILES.items()
        if (folder / name).is_file()
    }
    for part in ("module", "stub", "solution"):
        if not texts.get(part):
            raise UserError(
                f"{folder / FOLDER_FILES[part]} is missing or empty. The folder of a lesson or an "
                "exercise holds exercise.py, stub.py and solution.py."
            )
    prose = texts.get("lesson", "") + texts.get("questions", "")
    return LessonFolder(**texts, pictures=dict(_pictures(folder, prose)), folder=str(folder))


def _pictures(folder: Path, prose: str) -> Iterator[tuple[str, str]]:
    """Only pictures that the text names are read, since the others may show an answer."""
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        named = rf"[(<:\"'] *(\./)?({re.escape(name)}|{re.escape(quote(name))})"
        if path.suffix.lower() in _PICTURE_TYPES and re.search(named, prose):
            if path.stat().st_size > _MOST_PICTURE_BYTES:
                raise UserError(f"{path} is larger than {_MOST_PICTURE_BYTES >> 20} MB.")
            yield name, b64encode(path.read_bytes()).decode()


def pack(own: LessonFolder) -> bytes:
    """Return the folder as JSON, in which form it is never taken for a student's work."""
    return json.dumps(
        {"format": PACKED_FORMAT, **asdict(replace(own, folder=""))}, indent=1
    ).encode()


def unpack(path: Path) -> LessonFolder:
    import msgspec  # a browser has none, and unpacks nothing

    try:
        packed = msgspec.json.decode(path.read_bytes(), type=dict[str, object])
        if packed.get("format") not in range(1, PACKED_FORMAT + 1):
            raise UserError(f"{path} is not an exercise that this version of gridwalk packed.")
        return replace(msgspec.convert(packed, LessonFolder), folder=str(path))
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise UserError(f"{path} is damaged ({error}). Get the handout again.") from None


def own_lesson(own: LessonFolder, before: Sequence[Lesson]) -> Lesson:
    """Run the folder's `exercise.py`, and number its lesson and exercises after those `before`."""
    with _blaming(own.path("module")):
        module = run_module(own.module, own.path("module"))
    exercises = _exercises(own, module)
    number = max((lesson.number for lesson in before), default=0) + 1 if own.lesson else 0
    taken = {exercise.id: exercise for lesson in before for exercise in lesson.exercises}
    for exercise in exercises:
        if flaw := next(_flaws(exercise, taken, exercises[0], own.module), None):
            name, problem = flaw
            raise LessonError(f"{_where_set(own, exercise, name)}: `{name}` {problem}.")
        _check_code(own, exercise)
        hooks.guard(exercise)
        exercise.number = max((other.number for other in taken.values()), default=0) + 1
        exercise.lesson, exercise.recorded = number, lambda: own.cases or "{}"
        if own.driver:
            exercise.driver = _driver(own, exercise.id, [each.id for each in exercises])
        taken[exercise.id] = exercise
    _check_needs(own, exercises, taken)
    _check_cases(own, exercises)
    file = exercises[0].file
    return Lesson(
        number,
        module,
        exercises,
        {file: own.stub},
        [Solution(file, own.solution, own.path("solution"))] if own.solution else [],
        own.lesson,
        read_questions(own.questions, own.path("questions")),
        {name: b64decode(data) for name, data in own.pictures.items()},
        own.cases,
        own.module,
        own.path("lesson"),
    )


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        raise LessonError(f"{path}, line {error.lineno}: {error.msg}.") from None
    except (Exception, SystemExit) as error:
        raise LessonError(authors_error(error, otherwise=path)) from None


def _exercises(own: LessonFolder, module: ModuleType) -> list[Exercise]:
    if hasattr(module, "drive"):
        raise LessonError(f"{own.path('module')} defines `drive`, which belongs in driver.py.")
    match getattr(module, "EXERCISES", [getattr(module, "EXERCISE", None)]):
        case [*found] if found and all(isinstance(each, Exercise) for each in found):
            return list(map(copy, found))
    raise LessonError(
        f"{own.path('module')} must end with a line such as `EXERCISES = [First(), Second()]` or "
        "`EXERCISE = First()`, with objects of your subclasses of grader.Exercise."
    )


def _driver(own: LessonFolder, id: str, ids: Collection[str]) -> Driver:
    """An exercise takes `drive_<id>` if there is one, or else `drive`, or else the plain call."""
    path = own.path("driver")
    with _blaming(path):
        names = vars(run_module(own.driver, path))
    if not any(name == "drive" or name.startswith("drive_") for name in names):
        raise LessonError(f"{path} must define drive(function, bench, *arguments).")
    # In the sandbox such an import would fail, and every student would be blamed for it.
    for node in ast.parse(own.driver).body:
        match node:
            case ast.FunctionDef(name=name) if name.startswith("drive_"):
                if name.removeprefix("drive_") not in ids and own.driver.count(name) == 1:
                    raise LessonError(
                        f"{path}, line {node.lineno}: {name} is never used, since the lesson's "
                        f"exercises are {', '.join(ids)}."
                    )
            case ast.Import(names=[ast.alias(name=name), *_]) | ast.ImportFrom(module=str(name)):
                if name.partition(".")[0] not in sys.stdlib_module_names:
                    raise LessonError(
                        f"{path}, line {node.lineno}: a driver runs in the student's process, so "
                        f"it cannot import {name}, only the standard library."
                    )
    if f"drive_{id}" in names:
        return Driver(f"{own.driver.rstrip()}\n\n\ndrive = drive_{id}\n", path)
    return Driver(own.driver, path) if "drive" in names else Driver()


def _flaws(
    exercise: Exercise, taken: Collection[str], first: Exercise, source: str
) -> Iterator[tuple[str, str]]:
    """Yield each attribute that is wrong, and how. Each test relies on those before it."""
    for name in ("id", "file", "returns", "step_is"):
        if not isinstance(getattr(exercise, name, None), str):
            yield name, "must be set, to text in quotes"
    if not exercise.id.isidentifier():
        yield "id", "must be the name of the function to write"
    if exercise.id in (*taken, *COLUMNS):
        yield "id", f"is {exercise.id!r}, which is taken"
    if not re.fullmatch(r"(?!test_)[A-Za-z]\w*\.py", exercise.file):
        yield "file", 'must be a plain name such as "wire.py"'
    if exercise.file != first.file:
        yield "file", f"must be {first.file!r}, because the exercises of a lesson share one file"
    if type(getattr(exercise, "points", None)) not in (int, float) or exercise.points <= 0:
        yield "points", "must be set, to a number above 0"
    if type(exercise.step_points) not in (int, float) or not (
        0 <= exercise.step_points < exercise.points
    ):
        yield "step_points", "must be 0 or more, and less than `points`"
    for name in ("needs", "hints"):
        if not isinstance(getattr(exercise, name), tuple | list):
            yield name, 'must be a tuple. One of a single text needs a comma: ("this",)'
        if not all(isinstance(each, str) for each in getattr(exercise, name)):
            yield name, "must hold texts in quotes"
    if not isinstance(exercise.mistakes, Mistakes | tuple | list):
        yield "mistakes", "must be a grader.Mistakes()"
    for name in ("fixed_inputs", "draw", "read", "accepts", "step_range"):
        if not callable(getattr(exercise, name)):
            yield name, "must be a method, written with `def`"
    # A misspelling of one of these would go unnoticed, and fail students who are right.
    for name in ("accepts", "step_range"):
        if getattr(type(exercise), name) is getattr(Exercise, name):
            for typed in get_close_matches(name, {*dir(exercise)} - {name}, cutoff=0.85):
                if f".{typed}" not in source:
                    yield typed, f"is never used. It may be a slip for `{name}`"


def _where_set(own: LessonFolder, exercise: Exercise, name: str) -> str:
    """Return the line that sets an attribute of the exercise's class, or else that of the class."""
    family = [each.__name__ for each in type(exercise).__mro__]
    classes = [
        node
        for node in ast.parse(own.module).body
        if isinstance(node, ast.ClassDef) and node.name in family
    ]
    settings = [node.lineno for each in classes for node in each.body if name in bound_names(node)]
    lines = settings or [each.lineno for each in classes]
    return f"{own.path('module')}, line {lines[-1]}" if lines else own.path("module")


def _check_needs(own: LessonFolder, exercises: Sequence[Exercise], known: Collection[str]) -> None:
    """A helper is an exercise before this one, a built-in one, or one that the solution brings."""
    order = list(known)

    def is_helper(name: str, caller: str) -> bool:
        if name in order:
            return order.index(name) < order.index(caller)
        return not own.solution or bool(_function(own, "solution", name)) or name in builtin.ids()

    for exercise in exercises:
        for name in exercise.needs:
            if not is_helper(name, exercise.id):
                raise LessonError(
                    f"{_where_set(own, exercise, 'needs')}: `needs` names {name!r}, which is not "
                    "an exercise before this one. If students wrote it in an earlier week, "
                    "define it in solution.py too."
                )


def _check_cases(own: LessonFolder, exercises: Sequence[Exercise]) -> None:
    if not own.cases:
        return
    with suppress(ValueError):
        if all(map(load_key(own.cases).get, (exercise.id for exercise in exercises))):
            return
    raise UserError(f"The cases in {own.folder} are damaged. Get the handout again.")


def _check_code(own: LessonFolder, exercise: Exercise) -> None:
    for part in ("stub", "solution") if own.solution else ("stub",):
        function = _function(own, part, exercise.id)
        if function is None:
            raise LessonError(
                f"{own.path(part)} must define {exercise.id}, the `id` in {own.path('module')}."
            )
        where = f"{own.path(part)}, line {function.lineno}"
        if part == "stub" and not is_stub(function):
            raise LessonError(
                f"{where}: students get this file, so {exercise.id} must hold only a docstring "
                "and `raise NotImplementedError`."
            )
        if part == "solution" and is_stub(function):
            raise LessonError(f"{where}: {exercise.id} is still a stub.")
    stub, solution = (_function(own, part, exercise.id) for part in ("stub", "solution"))
    if stub and solution and not _arities(stub) & _arities(solution):
        raise LessonError(
            f"{own.path('stub')}, line {stub.lineno}: {exercise.id} takes "
            f"({ast.unparse(stub.args)}), but the solution takes ({ast.unparse(solution.args)})."
        )


def _arities(function: ast.FunctionDef) -> set[int]:
    """Return the numbers of positional arguments that it can be called with."""
    named = len(function.args.posonlyargs + function.args.args)
    return {*range(named - len(function.args.defaults), 256 if function.args.vararg else named + 1)}


def _function(own: LessonFolder, part: str, name: str) -> ast.FunctionDef | None:
    with _blaming(own.path(part)):
        body = ast.parse(getattr(own, part)).body
    functions = (node for node in reversed(body) if isinstance(node, ast.FunctionDef))
    return next((node for node in functions if node.name == name), None)
