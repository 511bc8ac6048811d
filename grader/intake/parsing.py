"""Parses those of a student's files that matter, the likeliest first, under one budget."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.errors import UserError
from grader.intake import limits
from grader.intake.decoding import decode
from grader.intake.gathering import ascii_view
from grader.intake.module import MAX_CODE_BYTES, MAX_NOTEBOOK_BYTES, Module, read_module
from grader.intake.notebooks import code_cells

Wanted = Mapping[str, str]  # each exercise, and the file that it belongs in

_REFERENCE_FOLDERS = {"solutions", "_solutions"}
_KIT_FOLDERS = {"grader": "grader/__init__.py", "tests": "tests/tables.py"}
KIT_MARKS = tuple(_KIT_FOLDERS.values())  # each marks its folder as the kit's
_COPY_NUMBER = re.compile(r"(?:[ _-]v?(\d+)| ?\((\d+)\))$")
_IMPORT = re.compile(r"^.*import[^(\n]*(?:\([^)]*)?", re.MULTILINE)
_TOKEN = re.compile(r"\w+|\S|\n")


def parse_files(
    files: Mapping[str, bytes], wanted: Wanted, only: str | None
) -> tuple[list[Module], dict[str, str]]:
    """What could be the work and what that could import; and why a file was not read, by path."""
    likely = [only] if only else likely_work(files, wanted)
    waiting, seen = deque(likely), set(likely)
    importable = _by_import_name(files)
    usual = {stem_of(file)[0] for file in wanted.values()}
    strays = {path for path in likely if path != only and stem_of(path)[0] not in usual}
    modules: dict[str, Module] = {}
    problems, room = {}, limits.CODE_TOKENS
    while waiting:
        path = waiting.popleft()
        try:
            if path not in modules:
                room -= _tokens(path, files[path], room)
                modules[path] = read_module(path, files[path])
        except UserError as error:
            problems[path] = str(error)
            continue
        if path in strays and not (
            modules[path].is_notebook or modules[path].attempted & {*wanted}
        ):
            continue  # it only mentions an exercise, so what it imports is of no concern yet
        named = {p for word in _imported_words(modules[path]) for p in importable.pop(word, ())}
        waiting += sorted((named - seen) | (named & strays), key=lambda p: (len(files[p]), p))
        seen |= named
        strays -= named
    return [modules[path] for path in files if path in modules], problems


def imported_by(module: Module, files: Mapping[str, bytes]) -> list[Module]:
    """The files that a module may import, where it is not one of them itself."""
    imports = f"import {', '.join(sorted(_imported_words(module)))}".encode()
    modules, _ = parse_files({**files, module.path: imports}, {}, only=module.path)
    return [found for found in modules if found.path != module.path]


def likely_work(files: Mapping[str, bytes], wanted: Wanted) -> list[str]:
    """The files that are named like the work or name an exercise, the likeliest first."""
    usual = {stem_of(file)[0] for file in wanted.values()}
    names = [name.encode() for name in wanted]

    def is_likely(path: str) -> bool:
        if is_the_kits(path, files):
            return False
        # A notebook that names no exercise may be the work, damaged. Further down it is a stray.
        if ".ipynb" in path.lower() and ("/" not in path or len(files) == 1):
            return True
        text = ascii_view(files[path])
        present = (re.escape(name) for name in names if name in text)
        return stem_of(path)[0] in usual or any(re.search(rb"\b%b\b" % n, text) for n in present)

    def doubt(path: str) -> tuple[bool, bool, int, int]:
        stem, copy_number = stem_of(path)
        return stem not in usual, copy_number > 0, path.count("/"), len(files[path])

    return sorted(filter(is_likely, files), key=doubt)


def is_the_kits(path: str, files: Mapping[str, bytes]) -> bool:
    """Whether the file is part of a copy of the kit or its reference, and so not the work."""
    folders = path.split("/")[:-1]
    return any(
        name.lower() in _REFERENCE_FOLDERS
        or (name in _KIT_FOLDERS and "/".join([*folders[:depth], _KIT_FOLDERS[name]]) in files)
        for depth, name in enumerate(folders)
    )


def stem_of(path: str) -> tuple[str, int]:
    """`Work (2).py` is copy 2 of `work`."""
    stem = path.rpartition("/")[2].lower().split(".")[0]
    number = _COPY_NUMBER.search(stem)
    return (stem[: number.start()], int((number[1] or number[2])[:9])) if number else (stem, 0)


def _by_import_name(files: Mapping[str, bytes]) -> dict[str, list[str]]:
    """A file is reached by its own name, or by that of its package."""
    index = defaultdict(list)
    for path in files:
        if ".ipynb" not in path.lower() and not is_the_kits(path, files):
            file = PurePosixPath(path.lower())
            for name in {file.stem, stem_of(path)[0], file.parent.name}:
                index[name].append(path)
    return index


def _imported_words(module: Module) -> set[str]:
    """From the text, since an import may stand in lines that do not parse as they are."""
    text = "\n".join(module.texts.values()).replace("\\\n", " ").lower()
    return set(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))


def _tokens(path: str, data: bytes, room: int) -> int:
    """The words, signs and lines in the file's code. Raises UserError if they exceed `room`."""
    code = decode(data) if len(data) <= MAX_NOTEBOOK_BYTES else ""
    if code.lstrip().startswith("{") and '"cell_type"' in code:
        code = "\n".join(cell.source for cell in code_cells(code, PurePosixPath(path).name))
    if len(code) > MAX_CODE_BYTES:
        return 0  # it is refused for its size, unparsed
    _, count = _TOKEN.subn("", code, count=room + 1)
    if count > room:
        raise UserError(
            f"{path} was not read: the limit for all of a submission's code is "
            f"{limits.CODE_TOKENS:,} words, signs and lines."
        )
    return count
