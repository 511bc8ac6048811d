"""Find the work among a student's files by what each defines, not by what it is called."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.files import WORK_NAME, Files
from grader.intake.module import Module, read_module
from grader.intake.uses import needed_by

Wanted = Mapping[str, str]  # each exercise, and the file that it belongs in

_REFERENCE_FOLDERS = {"solutions", "_solutions"}
_KIT_FOLDERS = {"grader": "__init__.py", "tests": "tables.py"}  # each with a file that marks it
# "Copy of ..." is no backup: it is Colab's name for the notebook that a student works in.
_SET_ASIDE = re.compile(
    r"(?:^|[\W_])(?:tests?|old|backup|bak|copy(?![ _+]of)|draft|scratch)(?:[\W_\d]|$)"
)
_COPY_NUMBER = re.compile(r"(?:[ _-]v?(\d+)| ?\((\d+)\))$")


class NoSubmission(UserError):
    """None of the files is the work."""


@dataclass(frozen=True)
class Submission:
    homes: Mapping[str, Module]  # the module that each exercise is taken from, or looked for in
    modules: tuple[Module, ...]  # all that were read: the work may import its neighbours
    unreadable: Mapping[str, str]  # by exercise: why the file that it belongs in was not read
    notes: tuple[str, ...]


def read_files(files: Mapping[str, bytes], wanted: Wanted, only: str | None = None) -> Submission:
    """Raises UserError when no file can be the work. With `only`, the rest are just importable."""
    modules, problems = [], {}
    for path in _worth_parsing(files, wanted, only):
        try:
            modules.append(read_module(path, files[path]))
        except UserError as error:
            if only in (None, path):
                problems[path] = str(error)

    candidates = [module for module in modules if only in (None, module.path)]
    homes: dict[str, Module] = {}
    unreadable: dict[str, str] = {}
    notes = list(problems.values())
    uploads = files.uploads if isinstance(files, Files) else {}
    for file in dict.fromkeys(wanted.values()):
        functions = [name for name in wanted if wanted[name] == file]
        homes |= _choose(candidates, wanted, file, uploads, notes)
        for path, problem in problems.items():
            if _stem(path)[0] == _stem(file)[0]:
                unreadable |= {name: problem for name in functions if name not in homes}
    if only and candidates:
        homes = {name: homes.get(name, candidates[0]) for name in wanted}
    if not homes or (problems and not any(m.attempted & wanted.keys() for m in homes.values())):
        if problems:
            raise UserError(" ".join(problems.values()))
        raise NoSubmission(_nothing_found(files, wanted))
    strays = (home.path for home in homes.values() if not WORK_NAME.search(home.path))
    notes += (f"Work was taken from {path}." for path in strays)
    unanswered = [name for name in wanted if name not in homes or name not in homes[name].attempted]
    notes += _passed_over(files, unanswered)
    return Submission(homes, tuple(modules), unreadable, tuple(dict.fromkeys(notes)))


def _worth_parsing(files: Mapping[str, bytes], wanted: Wanted, only: str | None) -> list[str]:
    """Those that could be the work, or that it could import. A stray library is not parsed."""
    texts = {path: decode(data) for path, data in files.items() if not _is_the_kits(path, files)}
    usual = {_stem(file)[0] for file in wanted.values()}
    unread = [
        path
        for path, text in texts.items()
        if path == only
        or (_stem(path)[0] in usual and path.lower().endswith((".py", ".py.txt")))
        or ".ipynb" in path.lower()
        or any(name in text for name in wanted)
    ]
    kept = set(unread)
    while unread and len(kept) < len(texts):
        words = set(re.findall(r"\w+", texts[unread.pop()].lower()))
        imported = [
            path
            for path in texts.keys() - kept
            if PurePosixPath(path).stem.lower() in words or _stem(path)[0] in words
        ]
        kept.update(imported)
        unread += imported
    return [path for path in texts if path in kept]


def _is_the_kits(path: str, files: Mapping[str, bytes]) -> bool:
    """Whether the file is part of a copy of the kit or its reference, and so not the work."""
    return any(
        folder.name.lower() in _REFERENCE_FOLDERS
        or (folder.name in _KIT_FOLDERS and f"{folder}/{_KIT_FOLDERS[folder.name]}" in files)
        for folder in PurePosixPath(path).parents
    )


def _passed_over(files: Mapping[str, bytes], unanswered: list[str]) -> list[str]:
    """A note where a folder that is called solutions may hold the student's own."""
    marks = tuple(f"{folder}/{file}" for folder, file in _KIT_FOLDERS.items())
    if any(path.endswith(marks) for path in files):
        return []
    return [
        f"{path} defines {name}, but nothing under solutions/ is taken for the work."
        for path, data in files.items()
        if _is_the_kits(path, files)
        for name in unanswered
        if f"def {name}(" in decode(data)
    ][:1]


def _choose(
    modules: list[Module],
    wanted: Wanted,
    file: str,
    uploads: Mapping[str, int],
    notes: list[str],
) -> dict[str, Module]:
    functions = [name for name in wanted if wanted[name] == file]

    def work(module: Module) -> frozenset[str]:
        return module.attempted.intersection(functions)

    def is_for_another_lesson(module: Module) -> bool:
        """As a knight.py is that has a helper called `neighbours`."""
        if not 0 < 2 * len(work(module)) < len(functions):
            return False
        others = wanted.keys() - functions
        by_name = _stem(module.path)[0] in {_stem(wanted[name])[0] for name in others}
        return by_name or work(module) <= needed_by(others, module.statements)

    def merit(module: Module) -> tuple[int, ...]:
        stem, copy_number = _stem(module.path)
        return (
            bool(work(module)),
            bool(WORK_NAME.search(module.path)),
            not _SET_ASIDE.search(module.path.lower()),
            not is_for_another_lesson(module),
            uploads.get(module.path, 0),
            stem == _stem(file)[0],
            len(work(module)),
            copy_number,
            -module.path.count("/"),
        )

    def belongs(module: Module) -> bool:
        named = _stem(module.path)[0] == _stem(file)[0]
        return named or module.is_notebook or bool(work(module) or module.stubs & {*functions})

    # Among equals the later file wins, because files come oldest first.
    ranked = sorted(filter(belongs, modules), key=merit)[::-1]
    homes: dict[str, Module] = {}
    for module in ranked:
        rivals = sorted(work(module) & homes.keys())
        only_here = [name for name in functions if name in work(module) and name not in homes]
        homes |= dict.fromkeys(only_here, module)
        if (
            rivals
            and not is_for_another_lesson(module)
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


def _stem(path: str) -> tuple[str, int]:
    """`Maze (2).py` is copy 2 of `maze`."""
    stem = PurePosixPath(path).name.lower().split(".")[0]
    number = _COPY_NUMBER.search(stem)
    return (stem[: number.start()], int((number[1] or number[2])[:9])) if number else (stem, 0)


def _nothing_found(files: Mapping[str, bytes], wanted: Wanted) -> str:
    expected = ", ".join(dict.fromkeys(wanted.values()))
    message = f"No submission file: there is no {expected} or notebook"
    if not files:
        return f"{message}."
    if all(_is_the_kits(path, files) for path in files):
        return f"{message} outside solutions/, which is never taken for the work."
    return f"{message}, and no exercise is defined in {', '.join(list(files)[:5])}."
