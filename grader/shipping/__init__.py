"""Choose the files that leave an installation: for a handout, a site or Gradescope."""

import ast
import importlib.metadata
import io
import json
import re
import secrets
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

from grader import __version__, config
from grader.config import builtin
from grader.config.courses import only_stubs
from grader.engine.answer_key import draw_key
from grader.errors import UserError
from grader.feedback import diagrams
from grader.feedback.lesson import as_markdown, has_formulas
from grader.intake.module import is_stub
from grader.model.answers import listed
from grader.spec.course import Course
from grader.spec.lesson import Lesson
from grader.storage import write_atomically
from grader.workspace import public_config, starting_files

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("setup.sh", "run_autograder")
# Names of files and folders, anywhere in the package.
_NEVER_COPIED = {
    *("__pycache__", "_solutions", "_exercises", "_docs", config.INSTALLED.parent.name),
    *("node_modules", "biome.json", "tsconfig.json"),  # for linting the site's script
    *("sample-class.toml", "new-course"),  # these hold solutions
}
# Packages and modules, by the start of their path in the package.
_FOR_INSTRUCTORS = (
    *("classroom/", "lms/", "shipping/", "released/downloads", "engine/audit"),
    "quiz/templates/sheets",
    *(
        f"cli/{name}"
        for name in ("author", "build", "class_quiz", "demo", "draw", "grade", "review")
    ),
    *(f"notebook/{name}." for name in ("added_tests", "autograde", "cell_driver", "cells")),
    *(f"notebook/{name}." for name in ("course", "export", "feedback", "gradebook", "restore")),
    *("notebook/source.", "notebook/templates/opening", "notebook/templates/nbgrader"),
)
_HOLDS_WORKING_SEARCHES = ("/making/", "/making.py")
ONLY_FOR_A_CLASS = ("componentize-py", "dateparser", "tzdata", "wasmtime")
_UNUSED_BY_STUDENTS = (*ONLY_FOR_A_CLASS, "filelock", "hypothesis", "pyyaml")
_IMPORTS_GRIDS = re.compile(
    r"\bgrader\.(grids|course)\b|\bimport\b.*\b(grids|course)\b|MazeExercise"
)
_GUIDE_SECTION = re.compile(r"^<!-- if (.+) -->\n((?s:.*?))^<!-- end -->\n", re.M)


def write_handout(folder: Path, course: Course) -> None:
    """Write the stubs, the lessons, and a self-check to install that holds no solution."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty. Name a new folder, so that nothing else ships.")
    unused = () if any(map(has_formulas, course.lessons)) else ("latex2mathml",)
    project = _template("release-pyproject.toml").format(
        version=__version__,
        dependencies=json.dumps(requirements(without=(*_UNUSED_BY_STUDENTS, *unused)), indent=4),
        plot=json.dumps(requirements("plot")),
    )
    kit = student_package(course)
    files = {
        **{name: data for name, data in kit.items() if not name.startswith("grader/site/")},
        **{f"exercises/{name}": data for name, data in starting_files(course).items()},
        "docs/students.md": _for_course(builtin.GUIDE.read_text("utf-8"), course).encode(),
        "pyproject.toml": project.encode(),
        "README.md": _readme(course).encode(),
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def write_autograder(path: Path, course: Course) -> None:
    """Write Gradescope's zip. It holds the solutions and private cases."""
    if path.exists():
        raise UserError(f"{path} is there already, with its own private cases. Move it first.")
    solutions = (s for n in _builtin_numbers(course) for s in builtin.lesson(n).solutions)
    files = {
        **{name: _template(name).encode() for name in _SCRIPTS},
        "requirements.txt": "\n".join([*requirements(without=ONLY_FOR_A_CLASS), ""]).encode(),
        "key.json": draw_key(course, secrets.randbits(63)).encode(),
        **_package(course),
        **{f"grader/_solutions/{each.file}": each.text.encode() for each in solutions},
        **config.private_files(course, "config.toml"),
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count wherever the zip is made
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_atomically(path, packed.getvalue(), private=True)


def student_package(course: Course) -> dict[str, bytes]:
    """Return the package as students get it. It obeys the config wherever it is installed."""
    for number in _builtin_numbers(course):
        _refuse_filled_stubs(builtin.lesson(number))
    files = {
        name: data
        for name, data in _package(course).items()
        if not name.removeprefix("grader/").startswith(_FOR_INSTRUCTORS)
        and not any(part in name for part in _HOLDS_WORKING_SEARCHES)
    }
    home = config.INSTALLED.parent.relative_to(builtin.PACKAGE.parent).as_posix()
    return files | {f"{home}/{name}": data for name, data in public_config(course).items()}


def requirements(extra: str | None = None, without: tuple[str, ...] = ()) -> list[str]:
    """Return what a plain install of the kit requires, or what an extra adds to that."""
    found = []
    for line in importlib.metadata.requires("gridwalk") or ():
        marker = re.search(r"; *extra == .(\w+).", line)
        if (marker[1] if marker else None) == extra and not line.startswith(without):
            found.append(line[: marker.start()] if marker else line)
    return found


def _package(course: Course) -> dict[str, bytes]:
    """Return the kit's files, without the lessons that this course does not need."""
    unchosen = {*builtin.numbers()} - _builtin_numbers(course)
    left_out = [f"course/lesson{number}/" for number in unchosen]
    if not _has_grids(course):
        left_out += ["course/"] if diagrams.kinds_in(course.lessons) else ["course/", "grids/"]
    files = {f"grader/_exercises/{name}": text.encode() for name, text in _builtin_texts(course)}
    for path in sorted(builtin.PACKAGE.rglob("*")):
        inside = path.relative_to(builtin.PACKAGE)
        skipped = any(part in _NEVER_COPIED or part.startswith(".") for part in inside.parts)
        if path.is_file() and not skipped and not inside.as_posix().startswith((*left_out,)):
            files[f"grader/{inside.as_posix()}"] = path.read_bytes()
    return files


def _builtin_texts(course: Course) -> Iterator[tuple[str, str]]:
    yield "test_exercises.py", (builtin.STUBS / "test_exercises.py").read_text("utf-8")
    for lesson in (lesson for lesson in course.lessons if not lesson.source):
        yield f"lesson-{lesson.number}.md", lesson.text
        if lesson.questions:
            questions = "".join(question.without_answer() for question in lesson.questions)
            yield f"questions-{lesson.number}.md", questions
    for number in sorted(_builtin_numbers(course)):
        for file, text in builtin.lesson(number).stubs.items():
            if ids := [id for id in course.known if f"def {id}(" in course.stubs.get(file, "")]:
                yield file, "".join(only_stubs(ids, text)).rstrip() + "\n"


def _builtin_numbers(course: Course) -> set[int]:
    """Return the built-in lessons that are chosen, or whose functions students bring."""
    chosen = {lesson.number for lesson in course.lessons if not lesson.source}
    return chosen | {exercise.lesson for exercise in course.earlier.values() if exercise.lesson}


def _has_grids(course: Course) -> bool:
    imported = any(_IMPORTS_GRIDS.search(lesson.source) for lesson in course.lessons)
    return imported or bool(_builtin_numbers(course))


def _refuse_filled_stubs(lesson: Lesson) -> None:
    """In a checkout, it is easy to try an exercise in the very file that is handed out."""
    for file, text in lesson.stubs.items():
        path = builtin.STUBS / file
        try:
            functions = [n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef)]
        except SyntaxError as error:
            raise UserError(
                f"{path}, line {error.lineno} is not Python. Restore it before handing it out."
            ) from None
        wanted = {exercise.id for exercise in lesson.exercises if exercise.file == file}
        given = [node for node in functions if (ast.get_docstring(node) or "").startswith("Given:")]
        filled = {node.name for node in functions if not is_stub(node) and node not in given}
        if changed := filled | (wanted - {node.name for node in functions}):
            raise UserError(
                f"{path} is not a stub any more: {', '.join(sorted(changed))} has been "
                "filled in or changed. Restore it before handing it out."
            )


def _readme(course: Course) -> str:
    exercises = [course.exercises[id] for id in course.points]
    notices = [course.due_in_words, *map(course.to_bring, course.earlier)]
    return _for_course(_template("release-readme.md"), course).format(
        title=as_markdown(course.title),
        notices="".join(f"{notice}\n\n" for notice in notices if notice),
        files=listed(dict.fromkeys(f"`exercises/{exercise.file}`" for exercise in exercises)),
        lesson=next((lesson.number for lesson in course.lessons if lesson.text), 0),
        id=exercises[0].id,
        number=exercises[0].number,
        search=next((exercise.id for exercise in exercises if exercise.replay), ""),
    )


def _for_course(markdown: str, course: Course) -> str:
    """Keep the lines between `<!-- if X -->` and `<!-- end -->` only if the course has X."""
    facts = {
        "lessons": course.lesson_texts,
        "questions": course.marked_questions,
        "tables": course.has_tables,
        "replays": any(course.exercises[id].replay for id in course.points),
        "grids": _has_grids(course),
    }
    has: Collection[str] = {*course.points, *(name for name in facts if facts[name])}
    return _GUIDE_SECTION.sub(lambda found: found[2] if found[1] in has else "", markdown)


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")
