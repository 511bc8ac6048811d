"""Find the work among a student's files by what each defines, not by what it is called."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from grader.errors import UserError
from grader.intake.module import MAX_NOTEBOOK_BYTES, Module, read_module

Files = Mapping[str, bytes]  # by relative path, oldest first where that is known
Wanted = Mapping[str, str]  # each exercise, and the file that it belongs in

_REFERENCE_FOLDERS = {"solutions", "solution", "_solutions"}
_SET_ASIDE = re.compile(r"(?:^|[\W_])(?:tests?|old|backup|bak|copy|draft|scratch)(?:[\W_\d]|$)")
_COPY_NUMBER = re.compile(r"(?:[ _-]v?(\d+)| ?\((\d+)\))$")


class NoSubmission(UserError):
    """None of the files is the work."""


@dataclass(frozen=True)
class Submission:
    homes: Mapping[str, Module]  # the module that each exercise is taken from, or looked for in
    modules: tuple[Module, ...]  # all that were read: the work may import its neighbours
    unreadable: Mapping[str, str]  # by exercise: why the file that it belongs in was not read
    notes: tuple[str, ...]


def read_path(path: Path, wanted: Wanted) -> Submission:
    """The work at `path`: a file, a notebook, a folder, or a folder's `exercises/`."""
    if path.is_file():
        files = _read_bytes([*_sources_in(path.parent, (".py",)), path])
        return read_files(files, wanted, only=path.name)
    if not path.is_dir():
        raise UserError(f"There is no file or folder {path}.")
    return read_files(read_sources(work_folder(path, wanted)), wanted)


def read_sources(folder: Path) -> Files:
    return _read_bytes(_sources_in(folder))


def work_folder(path: Path, wanted: Wanted) -> Path:
    """`path`, unless the work is not there and it has an `exercises/`."""
    here = any((path / file).exists() for file in wanted.values())
    return path / "exercises" if not here and _sources_in(path / "exercises") else path


def _sources_in(
    folder: Path, endings: tuple[str, ...] = (".py", ".ipynb", ".py.txt")
) -> list[Path]:
    return sorted(
        file
        for file in folder.glob("[!.]*")
        if file.name.lower().endswith(endings) and file.is_file()
    )


def _read_bytes(paths: Iterable[Path]) -> Files:
    files = {}
    for path in paths:
        try:
            with path.open("rb") as file:
                files[path.name] = file.read(MAX_NOTEBOOK_BYTES + 1)
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return files


def read_files(files: Files, wanted: Wanted, only: str | None = None) -> Submission:
    """Raises UserError when no file can be the work. With `only`, the rest are just importable."""
    modules, problems = [], {}
    for path, data in files.items():
        if _is_the_kits(path, files):
            continue
        try:
            modules.append(read_module(path, data))
        except UserError as error:
            if only in (None, path):
                problems[path] = str(error)

    candidates = [module for module in modules if only in (None, module.path)]
    homes: dict[str, Module] = {}
    unreadable: dict[str, str] = {}
    notes = list(problems.values())
    for file in dict.fromkeys(wanted.values()):
        functions = [name for name in wanted if wanted[name] == file]
        homes |= _choose(candidates, functions, file, notes)
        for path, problem in problems.items():
            if _stem(path)[0] == _stem(file)[0]:
                unreadable |= {name: problem for name in functions if name not in homes}
    if only and candidates:
        homes = {name: homes.get(name, candidates[0]) for name in wanted}
    if not homes or (problems and not any(m.attempted & wanted.keys() for m in homes.values())):
        if problems:
            raise UserError(" ".join(problems.values()))
        raise NoSubmission(_nothing_found(files, wanted))
    return Submission(homes, tuple(modules), unreadable, tuple(dict.fromkeys(notes)))


def _is_the_kits(path: str, files: Files) -> bool:
    """Whether the file is part of a copy of the kit or its reference, and so not the work."""
    return any(
        folder.name.lower() in _REFERENCE_FOLDERS
        or (folder.name == "grader" and f"{folder}/__init__.py" in files)
        for folder in PurePosixPath(path).parents
    )


def _choose(
    modules: list[Module], functions: list[str], file: str, notes: list[str]
) -> dict[str, Module]:
    def work(module: Module) -> frozenset[str]:
        return module.attempted.intersection(functions)

    def merit(module: Module) -> tuple[int, ...]:
        stem, copy_number = _stem(module.path)
        return (
            bool(work(module)),
            not _SET_ASIDE.search(module.path.lower()),
            stem == _stem(file)[0],
            copy_number,
            len(work(module)),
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
        if not rivals:
            homes |= dict.fromkeys(work(module), module)
        elif [*module.texts.values()] != [*homes[rivals[0]].texts.values()]:
            taken = homes[rivals[0]].path
            notes.append(f"{taken} was taken, not {module.path}, which also defines {rivals[0]}.")
    for name in functions if ranked else ():
        homes.setdefault(name, next((m for m in ranked if name in m.imported), ranked[0]))
    return homes


def _stem(path: str) -> tuple[str, int]:
    """`Maze (2).py` is copy 2 of `maze`."""
    stem = PurePosixPath(path).name.lower().split(".")[0]
    number = _COPY_NUMBER.search(stem)
    return (stem[: number.start()], int((number[1] or number[2])[:9])) if number else (stem, 0)


def _nothing_found(files: Files, wanted: Wanted) -> str:
    expected = ", ".join(dict.fromkeys(wanted.values()))
    message = f"No submission file: there is no {expected} or notebook"
    if not files:
        return f"{message}."
    if all(_is_the_kits(path, files) for path in files):
        return f"{message} outside solutions/, which is never taken for the work."
    return f"{message}, and no exercise is defined in {', '.join(list(files)[:5])}."
