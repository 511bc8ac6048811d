"""What becomes of the work in the editor when a student opens files of their own."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.files import ARCHIVE_NAME, WORK_NAME, split_ending
from grader.intake.module import Module, read_module
from grader.intake.packs import files_to_pack
from grader.intake.submission import Wanted, other_assignments, read_path, stem_of
from grader.intake.written import ANSWERS_FILE, answer_files, answers_in
from grader.model.answers import listed
from grader.spec.course import Course


class Opened(NamedTuple):
    changes: dict[str, str | None]  # the new text of each file, or None for one that goes
    said: list[str]


def opened(given: Mapping[str, bytes], work: Mapping[str, str], course: Course) -> Opened:
    wanted = course.files
    modules: dict[str, Module] = {}
    said: list[str] = []
    written: list[bytes] = []
    for name, data in given.items():
        if course.marked_questions and answer_files({name: data}):
            written.append(data)
            continue
        try:
            for module in [*_scripts(name, data, course, said, written)]:
                if modules.setdefault(module.path, module).saved != module.saved:
                    said.append(f"Two files are called {module.path}. The first was opened.")
        except UserError as error:
            said.append(f"{name} was not opened. {error}")
    changes: dict[str, str | None] = {}
    for path, module in modules.items():
        name = _usual_name(path, wanted)
        name = path if name in modules or name in changes else name
        is_bare = not (module.attempted | module.imported) & wanted.keys()
        if is_bare and _is_begun(name, work.get(name, ""), wanted):
            said.append(f"{path} has no exercise begun, so the {name} that is here was kept.")
            continue
        changes[name] = decode(module.saved)
        if name != path:
            said.append(f"{path} is now called {name}.")
    if written and course.marked_questions:
        changes |= _answers(written, work, course, said)
    if changes:
        said.insert(0, f"Opened {listed([*changes])}.")
    brought = {id for module in modules.values() for id in module.attempted & wanted.keys()}
    for name in sorted(work.keys() - changes.keys() - {ANSWERS_FILE}):
        if _is_replaced(name, work[name], brought, wanted):
            changes[name] = None
            said.append(f"{name} was closed, since its exercises are in what you opened.")
    return Opened(changes, said)


def _answers(
    written: list[bytes], work: Mapping[str, str], course: Course, said: list[str]
) -> dict[str, str]:
    """Take the latest file that has an answer. One with none must not replace answers here."""
    ids = [question.id for question in course.marked_questions]
    begun = [data for data in written if answers_in({ANSWERS_FILE: data}, ids)]
    here = work.get(ANSWERS_FILE, "").encode(errors="replace")
    if not begun and answers_in({ANSWERS_FILE: here}, ids):
        said.append(f"No answer was found there, so the {ANSWERS_FILE} that is here was kept.")
        return {}
    if len({*begun}) > 1:
        said.append("Several files have written answers. The latest was opened.")
    return {ANSWERS_FILE: decode((begun or written)[-1])}


def _scripts(
    name: str, data: bytes, course: Course, said: list[str], written: list[bytes]
) -> Iterator[Module]:
    if ARCHIVE_NAME.search(name):
        files = _in_archive(name, data, course, said, written)
    elif WORK_NAME.search(name):
        files = {name: data}
    else:
        raise UserError("The editor takes .py files, or a zip of them.")
    for path, text in files.items():
        module = read_module(path, text)
        if module.is_notebook:
            raise UserError("The editor takes no notebook. Export it as a .py file, and open that.")
        if not text.strip() and len(files) == 1:
            raise UserError("It is empty.")
        yield module


def _in_archive(
    name: str, data: bytes, course: Course, said: list[str], written: list[bytes]
) -> dict[str, bytes]:
    """Return the work and what it imports, without their folders. Its answers go to `written`."""
    with TemporaryDirectory() as folder:
        archive = Path(folder, f"work{split_ending(name)[1]}")
        archive.write_bytes(data)
        try:
            work = read_path(archive, course.files)
        except UserError as error:
            raise UserError(str(error).replace(archive.name, name)) from None
    elsewhere = other_assignments(work, course.assignment)
    if elsewhere and not any(home.attempted & {*course.exercises} for home in work.homes.values()):
        # Opening it would replace this assignment's stubs.
        raise UserError(" ".join([*elsewhere, "To bring a function from it, copy and paste that."]))
    said += (note.replace(archive.name, name) for note in (*elsewhere, *work.notes))
    written += work.answers.values()
    files = files_to_pack(replace(work, answers={}), course.files)
    around = posixpath.commonpath([posixpath.dirname(path) for path in files])
    return {posixpath.relpath(path, around or "."): text for path, text in files.items()}


def _usual_name(path: str, wanted: Wanted) -> str:
    """Read `work (1).py` and `Work.py.txt` as `work.py`. A name that could be imported is kept."""
    stem = split_ending(path)[0]
    for usual in wanted.values():
        same = stem.lower() == PurePosixPath(usual).stem
        if same or (stem_of(path)[0] == stem_of(usual)[0] and not _is_importable(stem)):
            return usual
    return f"{stem}.py"


def _is_importable(stem: str) -> bool:
    return all(part.isidentifier() for part in stem.split("/"))


def _read(name: str, text: str) -> Module:
    try:
        return read_module(name, text.encode(errors="replace"))
    except UserError:
        return read_module(name, b"")


def _is_begun(name: str, text: str, wanted: Wanted) -> bool:
    return bool(_read(name, text).attempted & wanted.keys())


def _is_replaced(name: str, text: str, brought: set[str], wanted: Wanted) -> bool:
    """Whether the new work has all of this file's exercises, so that it would be in the way."""
    module = _read(name, text)
    exercises = (module.attempted | module.stubs) & wanted.keys()
    return bool(exercises) and exercises <= brought
