"""Find the work among a student's files by what each defines, not by what it is called."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from grader.errors import UserError
from grader.intake.collect import Collector, read_sources
from grader.intake.decoding import ascii_view, decode
from grader.intake.files import (
    ARCHIVE_NAME,
    WORK_NAME,
    Assignment,
    Files,
    disk_folder,
    readable_name,
    some,
)
from grader.intake.module import MAX_CODE_BYTES, MAX_NOTEBOOK_BYTES, Module, needed_by, read_module
from grader.intake.notebooks import code_cells, looks_like_notebook
from grader.intake.written import answer_files
from grader.model import limits

Wanted = Mapping[str, str]  # each exercise, and the file that it belongs in

_REFERENCE_FOLDERS = {"solutions", "_solutions"}
_KIT_FOLDERS = {"grader": "grader/__init__.py", "tests": "tests/tables.py"}
_KIT_MARKS = tuple(_KIT_FOLDERS.values())  # each marks its folder as the kit's
_COPY_NUMBER = re.compile(r"(?:[ _-]v?(\d+)| ?\((\d+)\))$")
_IMPORT = re.compile(r"^.*import[^(\n]*(?:\([^)]*)?", re.MULTILINE)
_TOKEN = re.compile(r"\w+|\S|\n")

_MOST_NOTES = 10
# "Copy of ..." is no backup: it is Colab's name for the notebook that a student works in.
_SET_ASIDE = re.compile(
    r"(?:^|[\W_])(?:tests?|old|backup|bak|copy(?![ _+]of)|draft|scratch)(?:[\W_\d]|$)"
)

_EXERCISES = "exercises"


class NoSubmission(UserError):
    """None of the files is the work."""


@dataclass(frozen=True)
class Submission:
    homes: Mapping[str, Module]  # the module that each exercise is taken from, or looked for in
    modules: tuple[Module, ...]  # all that were read: the work may import other files
    unreadable: Mapping[str, str]  # by exercise: why the file that it belongs in was not read
    notes: tuple[str, ...]
    packed_for: tuple[Assignment, ...] = ()
    answers: Mapping[str, bytes] = field(default_factory=dict)  # the files of written answers


def read_files(files: Mapping[str, bytes], wanted: Wanted, only: str | None = None) -> Submission:
    """Find each exercise in `files`, or raise UserError if no file can be the work.

    With `only`, that file is the work, and the others can only be imported.
    """
    modules, problems = _parse_files(files, wanted, only)
    candidates = [module for module in modules if only in (None, module.path)]
    homes: dict[str, Module] = {}
    unreadable: dict[str, str] = {}
    notes = list(dict.fromkeys(problems.values()))
    uploads = files.uploads if isinstance(files, Files) else {}
    for file in dict.fromkeys(wanted.values()):
        functions = [name for name in wanted if wanted[name] == file]
        homes |= _choose_modules(candidates, wanted, file, uploads, notes)
        for path, problem in problems.items():
            if stem_of(path)[0] == stem_of(file)[0]:
                unreadable |= {name: problem for name in functions if name not in homes}
    packed_for = files.packed_for if isinstance(files, Files) and only is None else ()
    if only and candidates:
        homes = {name: homes.get(name, candidates[0]) for name in wanted}
    if not homes or (problems and not any(m.attempted & wanted.keys() for m in homes.values())):
        if problems:
            raise UserError(" ".join(_first_notes([*problems.values()])))
        others = (
            _packed_for(each) for each in packed_for if wanted.keys().isdisjoint(each.exercises)
        )
        raise NoSubmission(" ".join([*others, _nothing_found(files, wanted)]))
    notes = _first_notes(notes)
    oddly_named = (home.path for home in homes.values() if not WORK_NAME.search(home.path))
    notes += (f"Work was taken from {path}." for path in oddly_named)
    unanswered = [name for name in wanted if name not in homes or name not in homes[name].attempted]
    notes += _notes_on_solutions_folder(files, unanswered)
    if isinstance(files, Files) and only is None:
        notes += _notes_on_other_formats(
            files.others, {wanted[name] for name in wanted if name not in homes}
        )
    said = tuple(dict.fromkeys(notes))
    return Submission(homes, tuple(modules), unreadable, said, packed_for, answer_files(files))


def other_assignments(work: Submission, this: Assignment) -> list[str]:
    """Return notes if the work was packed for another assignment, or looks as if it is for one."""
    if others := [each for each in work.packed_for if each.differs_from(this)]:
        return [f"{_packed_for(each)} This is {this}." for each in others]
    homes = work.homes.values()
    present = {name for home in homes for name in home.attempted | home.stubs | home.imported}
    if present.isdisjoint([*this.exercises, "*"]) and present & work.homes.keys():
        return ["This work has only functions of an earlier lesson. It may be another week's."]
    return []


def _packed_for(assignment: Assignment) -> str:
    return f"This work was packed for another assignment, {assignment}."


def _first_notes(notes: list[str]) -> list[str]:
    notes = list(dict.fromkeys(notes))
    more = [f"{len(notes) - _MOST_NOTES:,} more notes on files are not shown."]
    return notes[:_MOST_NOTES] + more if len(notes) > _MOST_NOTES else notes


def named_like(files: Iterable[str], others: Iterable[str]) -> list[str]:
    """Return those of `others` that may be one of these files in another form."""
    stems = {stem_of(file)[0] for file in files}
    return [path for path in others if any(stem in stem_of(path)[0] for stem in stems)]


def _notes_on_other_formats(others: tuple[str, ...], missing: set[str]) -> list[str]:
    """Return notes on missing files that may have come in another form, such as a PDF."""
    named = named_like(missing, others)
    return [f"{path} was not read: only scripts and notebooks are." for path in named[:2]]


def _notes_on_solutions_folder(files: Mapping[str, bytes], unanswered: list[str]) -> list[str]:
    """Return a note if a folder called `solutions` may hold the student's own work."""
    if any(path.endswith(_KIT_MARKS) for path in files):
        return []
    return [
        f"{path} defines {name}, but nothing under solutions/ is graded."
        for path, data in files.items()
        if is_the_kits(path, files)
        for name in unanswered
        if f"def {name}(".encode() in ascii_view(data)
    ][:1]


def _choose_modules(
    modules: list[Module],
    wanted: Wanted,
    file: str,
    uploads: Mapping[str, int],
    notes: list[str],
) -> dict[str, Module]:
    """Choose the module to grade for each exercise of `file`, and add a note for any rival."""
    functions = [name for name in wanted if wanted[name] == file]

    def work(module: Module) -> frozenset[str]:
        return module.attempted.intersection(functions)

    def is_for_another_file(module: Module) -> bool:
        """Whether it only has helpers that happen to be named like this file's exercises."""
        if not 0 < 2 * len(work(module)) < len(functions):
            return False
        others = wanted.keys() - functions
        by_name = stem_of(module.path)[0] in {stem_of(wanted[name])[0] for name in others}
        return by_name or work(module) <= needed_by(others, module.statements)

    def rank(module: Module) -> tuple[int, ...]:
        stem, copy_number = stem_of(module.path)
        return (
            bool(work(module)),
            bool(WORK_NAME.search(module.path)) or stem == stem_of(file)[0],
            not _SET_ASIDE.search(module.path.lower()),
            not is_for_another_file(module),
            uploads.get(module.path, 0),
            stem == stem_of(file)[0],
            len(work(module)),
            copy_number,
            not any(map(ARCHIVE_NAME.search, module.path.split("/"))),
            -module.path.count("/"),
        )

    def belongs(module: Module) -> bool:
        named = stem_of(module.path)[0] == stem_of(file)[0]
        return named or module.is_notebook or bool(work(module) or module.stubs & {*functions})

    # Among equals the later file wins, because files come oldest first.
    ranked = sorted(filter(belongs, modules), key=rank)[::-1]
    homes: dict[str, Module] = {}
    for module in ranked:
        rivals = sorted(work(module) & homes.keys())
        only_here = [name for name in functions if name in work(module) and name not in homes]
        homes |= dict.fromkeys(only_here, module)
        if (
            rivals
            and not is_for_another_file(module)
            and [*module.texts.values()] != [*homes[rivals[0]].texts.values()]
        ):
            taken = homes[rivals[0]].path
            notes.append(f"{taken} was taken, not {module.path}, which also defines {rivals[0]}.")
            if (
                taken.count("/")
                and PurePosixPath(taken).parent != PurePosixPath(module.path).parent
            ):
                notes.append("If these are different people's, grade their folder by itself.")
            if only_here:
                notes.append(f"Only {module.path} has {', '.join(only_here)}, so that was used.")
    for name in functions if ranked else ():
        homes.setdefault(name, next((m for m in ranked if name in m.imported), ranked[0]))
    return homes


def _nothing_found(files: Mapping[str, bytes], wanted: Wanted) -> str:
    expected = ", ".join(dict.fromkeys(wanted.values()))
    message = f"No submission file: there is no {expected} or notebook"
    if not files:
        return f"{message}."
    if all(is_the_kits(path, files) for path in files):
        return f"{message} outside solutions/, which is never graded."
    return f"{message}, and no exercise is defined in {some(files)}."


def read_path(path: Path, wanted: Wanted) -> Submission:
    """Read the work in a script, a notebook, an archive, a folder or a folder's `exercises/`."""
    if not path.exists():
        advice = f" For that exercise alone, use --only {path}." if str(path) in wanted else ""
        raise UserError(f"There is no file or folder {path}.{advice}")
    if path.is_file() and not ARCHIVE_NAME.search(path.name):
        return read_files(_with_siblings(path), wanted, only=path.name)
    files = _in_archive(path) if path.is_file() else read_sources(path)
    if {file.partition("/")[0] for file in _likely_work(files, wanted)} == {_EXERCISES}:
        files = _below(_EXERCISES, files)
    notes = [f"{note}." for note in files.notes]
    try:
        work = read_files(files, wanted)
    except NoSubmission as error:
        raise NoSubmission(" ".join([str(error), *notes])) from None
    if path.is_dir():
        _refuse_several_people(path, work)
        if far := sorted({home.path for home in work.homes.values() if _is_further_down(home)}):
            notes.append(f"Work was taken from {some(far)}.")
    return replace(work, notes=tuple(dict.fromkeys([*notes, *work.notes])))


def work_folder(path: Path, wanted: Wanted) -> Path:
    """Return `path`, or its `exercises/` folder if the work is there instead."""
    here = any((path / file).exists() for file in wanted.values())
    there = any(WORK_NAME.search(file.name) for file in (path / _EXERCISES).glob("[!.]*"))
    return path / _EXERCISES if there and not here else path


def _with_siblings(path: Path) -> Files:
    """Read a file, whatever it is called, and the files beside it that it may import."""
    files = read_sources(path.parent)
    try:
        with path.open("rb") as file:
            files[path.name] = file.read(MAX_NOTEBOOK_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return files


def _in_archive(path: Path) -> Files:
    beside = disk_folder(path.parent, follow_links=True).peek()
    return Collector().collect([[node for node in beside if node.name == readable_name(path.name)]])


def _below(folder: str, files: Files) -> Files:
    prefix = f"{folder}/"
    inside = Files({p.removeprefix(prefix): files[p] for p in files if p.startswith(prefix)})
    inside.notes, inside.others = files.notes, files.others
    inside.attachments = {
        path if path.removeprefix(prefix) in files.attachments else path.removeprefix(prefix): data
        for path, data in files.attachments.items()
    }
    return inside


def _is_further_down(module: Module) -> bool:
    return module.path.rpartition("/")[0] not in ("", _EXERCISES)


def _refuse_several_people(path: Path, work: Submission) -> None:
    """Raise UserError if the work is in a subfolder, and another one holds the same exercise."""
    far = [m for m in work.modules if _is_further_down(m) and not _SET_ASIDE.search(m.path.lower())]
    for name, home in work.homes.items():
        folders = {f"{m.path.rpartition('/')[0]}/" for m in far if name in m.attempted | m.stubs}
        if _is_further_down(home) and len(folders) > 1:
            raise UserError(
                f"{path.resolve()} holds work in several folders: {some(sorted(folders))}. "
                "Name the one to check. For a class, use `gridwalk grade`."
            )


def _parse_files(
    files: Mapping[str, bytes], wanted: Wanted, only: str | None
) -> tuple[list[Module], dict[str, str]]:
    """Parse the files that could be the work, likeliest first, and those that they may import.

    Return the modules, and by path the reason why any file was not read. All share one size limit.
    """
    likely = [only] if only else _likely_work(files, wanted)
    waiting, seen = deque(likely), set(likely)
    importable = _by_import_name(files)
    usual = {stem_of(file)[0] for file in wanted.values()}
    oddly_named = {path for path in likely if path != only and stem_of(path)[0] not in usual}
    modules: dict[str, Module] = {}
    problems, room = {}, limits.CODE_TOKENS
    while waiting:
        path = waiting.popleft()
        try:
            if path not in modules:
                room -= _count_tokens(path, files[path], room)
                modules[path] = read_module(path, files[path])
        except UserError as error:
            problems[path] = str(error)
            continue
        if path in oddly_named and not (
            modules[path].is_notebook or modules[path].attempted & {*wanted}
        ):
            continue  # it only mentions an exercise, so its imports need not be parsed yet
        named = {p for word in _imported_words(modules[path]) for p in importable.pop(word, ())}
        waiting += sorted((named - seen) | (named & oddly_named), key=lambda p: (len(files[p]), p))
        seen |= named
        oddly_named -= named
    return [modules[path] for path in files if path in modules], problems


def imported_by(module: Module, files: Mapping[str, bytes]) -> list[Module]:
    """Return those of `files` that a module from elsewhere may import."""
    imports = f"import {', '.join(sorted(_imported_words(module)))}".encode()
    modules, _ = _parse_files({**files, module.path: imports}, {}, only=module.path)
    return [found for found in modules if found.path != module.path]


def _likely_work(files: Mapping[str, bytes], wanted: Wanted) -> list[str]:
    """Return the files that are named like the work or mention an exercise, likeliest first."""
    usual = {stem_of(file)[0] for file in wanted.values()}
    names = [name.encode() for name in wanted]

    def is_likely(path: str) -> bool:
        if is_the_kits(path, files):
            return False
        # A notebook that names no exercise may be damaged work, unless it is in a subfolder.
        if ".ipynb" in path.lower() and ("/" not in path or len(files) == 1):
            return True
        text = ascii_view(files[path])
        present = (re.escape(name) for name in names if name in text)
        return stem_of(path)[0] in usual or any(re.search(rb"\b%b\b" % n, text) for n in present)

    def unlikeliness(path: str) -> tuple[bool, bool, int, int]:
        stem, copy_number = stem_of(path)
        return stem not in usual, copy_number > 0, path.count("/"), len(files[path])

    return sorted(filter(is_likely, files), key=unlikeliness)


def is_the_kits(path: str, files: Mapping[str, bytes]) -> bool:
    """Whether the file is part of a copy of the kit or its reference, and so not the work."""
    folders = path.split("/")[:-1]
    return any(
        name.lower() in _REFERENCE_FOLDERS
        or (name in _KIT_FOLDERS and "/".join([*folders[:depth], _KIT_FOLDERS[name]]) in files)
        for depth, name in enumerate(folders)
    )


def stem_of(path: str) -> tuple[str, int]:
    """Return a file's lower-case stem and its copy number: `Work (2).py` gives ("work", 2)."""
    stem = path.rpartition("/")[2].lower().split(".")[0]
    number = _COPY_NUMBER.search(stem)
    return (stem[: number.start()], int((number[1] or number[2])[:9])) if number else (stem, 0)


def _by_import_name(files: Mapping[str, bytes]) -> dict[str, list[str]]:
    """Index the scripts by each name that an import could reach them by, or their package by."""
    index = defaultdict(list)
    for path in files:
        if ".ipynb" not in path.lower() and not is_the_kits(path, files):
            file = PurePosixPath(path.lower())
            for name in {file.stem, stem_of(path)[0], file.parent.name}:
                index[name].append(path)
    return index


def _imported_words(module: Module) -> set[str]:
    """Return the words on import lines. It reads the text, as those lines may not parse."""
    text = "\n".join(module.texts.values()).replace("\\\n", " ").lower()
    return set(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))


def _count_tokens(path: str, data: bytes, room: int) -> int:
    """Count the tokens of a file's code. Raise UserError if they exceed `room`."""
    code = decode(data) if len(data) <= MAX_NOTEBOOK_BYTES else ""
    if looks_like_notebook(code):
        code = "\n".join(cell.source for cell in code_cells(code, PurePosixPath(path).name))
    if len(code) > MAX_CODE_BYTES:
        return 0  # it is refused for its size, unparsed
    _, count = _TOKEN.subn("", code, count=room + 1)
    if count > room:
        raise UserError(
            f"{path} was not read: the limit for all of a submission's code is "
            f"{limits.CODE_TOKENS:,} tokens."
        )
    return count
