"""Write in a student's work folder: the first files, the progress made, and a stub put back."""

import ast
import json
import textwrap
from collections.abc import Container, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from grader import config
from grader.config import builtin
from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.module import Module, read_module
from grader.intake.submission import NoSubmission, read_path, work_folder
from grader.intake.written import ANSWERS_FILE, answers_in, blank_section
from grader.model.answers import listed
from grader.spec.course import Course
from grader.spec.settings import Settings
from grader.storage import write_atomically

FORMAT = 1
FOLDER = ".gridwalk"
_FILE = Path(FOLDER, "progress.json")
_CURRENT = Path(FOLDER, "current")  # an exercise's id. Anything else in it is passed over.
_ABOUT_ANSWERS = """\
# Written answers

A person marks these. Keep the headings, and write each answer below its question.
"""


def remembered_exercise(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        return (folder / _CURRENT).read_text("utf-8").strip()
    return None


def remember_exercise(folder: Path, id: str) -> None:
    with suppress(OSError):  # it only decides what `watch` checks first
        write_atomically(folder / _CURRENT, id.encode())


def next_hint_number(
    folder: Path, id: str, count: int, skipped: Container[int] = ()
) -> tuple[int, str]:
    """Return the hint to show now, counted from 1, and any trouble with remembering that."""
    path = folder / _FILE
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            return count, f"{path} is from a newer gridwalk, so all the hints are shown."
        seen = {name: max(int(number), 0) for name, number in stored["hints"].items()}
    except (OSError, ValueError, TypeError, KeyError, AttributeError, OverflowError):
        seen = {}
    seen[id] = next((n for n in range(seen.get(id, 0) + 1, count) if n not in skipped), count)
    try:
        write_atomically(path, json.dumps({"format": FORMAT, "hints": seen}).encode())
    except OSError as error:
        return count, f"{path} cannot be written ({error.strerror}), so all the hints are shown."
    return seen[id], ""


class Reset(NamedTuple):
    file: Path
    copy: Path | None  # none where nothing was replaced


def reset_exercise(course: Course, id: str, path: Path) -> Reset:
    stubs = course.stubs.get(course.files[id], "")
    given = read_module(course.files[id], stubs.encode())
    if not given.versions(id):
        raise UserError(f"{id} has no stub to go back to.")
    file = _file_of(course, id, path)
    if not file.exists():
        write_atomically(file, stubs.encode())
        return Reset(file, None)
    lines = _lines_of(id, given)[-1]
    stub = stubs.encode().splitlines()[lines.start - 1 : lines.stop - 1]
    before = file.read_bytes()
    after = _with_stub(read_module(file.name, before), id, stub)
    if after == before:
        return Reset(file, None)
    # Hidden folders are never searched for work.
    copies = (file.parent / FOLDER / "kept" / f"{file.stem}-{n}{file.suffix}" for n in count(1))
    copy = next(copy for copy in copies if not copy.exists())
    write_atomically(copy, before)
    write_atomically(file.resolve(), after)
    return Reset(file, copy)


def _file_of(course: Course, id: str, path: Path) -> Path:
    folders = [path.parent] if path.is_file() else [work_folder(path, course.files), path]
    try:
        home = read_path(path, course.files).homes.get(id)
    except NoSubmission as error:
        raise UserError(f"{error} To start afresh, use `gridwalk init`.") from None
    if home is None:
        return folders[0] / course.files[id]
    files = [folder / home.path for folder in folders if (folder / home.path).is_file()]
    if home.is_notebook or not files:
        raise UserError(f"{id} is in {home.path}, and only a plain .py file can be reset.")
    return files[0]


def _lines_of(id: str, module: Module) -> list[range]:
    """Return the lines of each definition of the function, even one that is not Python."""
    found = [piece.lines for piece in module.broken if piece.function == id and piece.lines]
    for node in (s.node for s in module.versions(id) if s.file == module.path):
        assert isinstance(node, ast.FunctionDef) and node.end_lineno
        first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        found.append(range(first, node.end_lineno + 1))
    return sorted(found, key=lambda lines: lines.start)


def _with_stub(module: Module, id: str, stub: list[bytes]) -> bytes:
    """Put the stub in as bytes, so that the file keeps its encoding and its line ends."""
    data = decode(module.saved).encode() if b"\0" in module.saved else module.saved
    end = b"\r\n" if b"\r\n" in data else b"\n"
    rows, new = data.splitlines(keepends=True), [row + end for row in stub]
    places = _lines_of(id, module)
    if not places:
        return b"".join([data.rstrip(), end * 3, *new])
    for lines in reversed(places):
        old = rows[lines.start - 1 : lines.stop - 1]
        written = len(b"".join(old).rstrip().splitlines())  # the blank lines below it stay
        rows[lines.start - 1 : lines.start - 1 + written] = new if lines is places[0] else []
    return b"".join(rows)


def starting_stubs(course: Course) -> dict[str, str]:
    """Return the files to fill in, with a comment at each function that the student is to bring."""
    needed = {name for id in course.points for name in course.exercises[id].needs}
    files = {course.files[id] for id in (*course.points, *needed)}
    stubs = {file: text for file, text in course.stubs.items() if file in files}
    for id, exercise in course.earlier.items():
        if text := stubs.get(exercise.file):
            comment = textwrap.fill(
                course.to_bring(id), 98, initial_indent="# ", subsequent_indent="# "
            )
            above, found, below = text.partition(f"\ndef {id}(")
            stubs[exercise.file] = (
                f"{above}\n{comment}{found}{below}" if found else f"{text}\n\n{comment}\n"
            )
    return stubs


def starting_answers(course: Course) -> dict[str, str]:
    """Return the file for written answers, or none if the config has no question marked."""
    sections = [blank_section(q.id, q.points, q.text) for q in course.marked_questions]
    return {ANSWERS_FILE: "\n".join([_ABOUT_ANSWERS, *sections])} if sections else {}


def note_on_unanswered(course: Course, files: Mapping[str, bytes]) -> str:
    """Return a sentence on the marked questions that these files do not answer, or nothing."""
    ids = [question.id for question in course.marked_questions]
    answered = answers_in(files, ids)
    if missing := [id for id in ids if id not in answered]:
        return f"Not answered yet: {listed(missing)}. Write under each heading in {ANSWERS_FILE}."
    return ""


def starting_files(course: Course) -> dict[str, bytes]:
    """Return all the files of a new work folder."""
    from grader.feedback.lesson import as_files  # a check does without Markdown

    files: dict[str, bytes] = {}
    for lesson in (lesson for lesson in course.lessons if lesson.text):
        files |= as_files(lesson, beside=files)
    texts = starting_stubs(course) | starting_answers(course)
    files |= {name: text.encode() for name, text in texts.items()}
    files["test_exercises.py"] = (builtin.STUBS / "test_exercises.py").read_bytes()
    return files | public_config(course)


def public_config(course: Course) -> dict[str, bytes]:
    return {} if course.settings == Settings() else config.public_files(course)


def lay_out(folder: Path, files: Mapping[str, bytes]) -> dict[str, bool]:
    """Write the files that are not there yet. Return whether each was written, by name."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder.")
    written = {}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        written[name] = True
        try:
            with (folder / name).open("xb") as file:
                file.write(data)
        except FileExistsError:
            written[name] = False
    return written
