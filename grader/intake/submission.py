"""Find the work among a student's files by what each defines, not by what it is called."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.errors import UserError
from grader.intake.files import ARCHIVE_NAME, WORK_NAME, Files, some
from grader.intake.gathering import ascii_view
from grader.intake.module import Module
from grader.intake.parsing import KIT_MARKS, is_the_kits, parse_files, stem_of
from grader.intake.parsing import Wanted as Wanted
from grader.intake.uses import needed_by

_MOST_NOTES = 10
# "Copy of ..." is no backup: it is Colab's name for the notebook that a student works in.
SET_ASIDE = re.compile(
    r"(?:^|[\W_])(?:tests?|old|backup|bak|copy(?![ _+]of)|draft|scratch)(?:[\W_\d]|$)"
)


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
    modules, problems = parse_files(files, wanted, only)
    candidates = [module for module in modules if only in (None, module.path)]
    homes: dict[str, Module] = {}
    unreadable: dict[str, str] = {}
    notes = list(dict.fromkeys(problems.values()))
    uploads = files.uploads if isinstance(files, Files) else {}
    for file in dict.fromkeys(wanted.values()):
        functions = [name for name in wanted if wanted[name] == file]
        homes |= _choose(candidates, wanted, file, uploads, notes)
        for path, problem in problems.items():
            if stem_of(path)[0] == stem_of(file)[0]:
                unreadable |= {name: problem for name in functions if name not in homes}
    if only and candidates:
        homes = {name: homes.get(name, candidates[0]) for name in wanted}
    if not homes or (problems and not any(m.attempted & wanted.keys() for m in homes.values())):
        if problems:
            raise UserError(" ".join(_first([*problems.values()])))
        raise NoSubmission(_nothing_found(files, wanted))
    notes = _first(notes)
    strays = (home.path for home in homes.values() if not WORK_NAME.search(home.path))
    notes += (f"Work was taken from {path}." for path in strays)
    unanswered = [name for name in wanted if name not in homes or name not in homes[name].attempted]
    notes += _passed_over(files, unanswered)
    if isinstance(files, Files) and only is None:
        notes += _not_source(files.others, {wanted[name] for name in wanted if name not in homes})
    return Submission(homes, tuple(modules), unreadable, tuple(dict.fromkeys(notes)))


def _first(notes: list[str]) -> list[str]:
    notes = list(dict.fromkeys(notes))
    more = [f"{len(notes) - _MOST_NOTES:,} more notes on files are not shown."]
    return notes[:_MOST_NOTES] + more if len(notes) > _MOST_NOTES else notes


def _not_source(others: tuple[str, ...], missing: set[str]) -> list[str]:
    """A note where a missing file may have come in another form, such as a PDF."""
    stems = [stem_of(file)[0] for file in missing]
    named = [path for path in others if any(stem in stem_of(path)[0] for stem in stems)]
    return [f"{path} was not read: only scripts and notebooks are." for path in named[:2]]


def _passed_over(files: Mapping[str, bytes], unanswered: list[str]) -> list[str]:
    """A note where a folder that is called solutions may hold the student's own."""
    if any(path.endswith(KIT_MARKS) for path in files):
        return []
    return [
        f"{path} defines {name}, but nothing under solutions/ is taken for the work."
        for path, data in files.items()
        if is_the_kits(path, files)
        for name in unanswered
        if f"def {name}(".encode() in ascii_view(data)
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
        """As a file is that has a helper with the name of another file's exercise."""
        if not 0 < 2 * len(work(module)) < len(functions):
            return False
        others = wanted.keys() - functions
        by_name = stem_of(module.path)[0] in {stem_of(wanted[name])[0] for name in others}
        return by_name or work(module) <= needed_by(others, module.statements)

    def merit(module: Module) -> tuple[int, ...]:
        stem, copy_number = stem_of(module.path)
        return (
            bool(work(module)),
            bool(WORK_NAME.search(module.path)) or stem == stem_of(file)[0],
            not SET_ASIDE.search(module.path.lower()),
            not is_for_another_lesson(module),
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


def _nothing_found(files: Mapping[str, bytes], wanted: Wanted) -> str:
    expected = ", ".join(dict.fromkeys(wanted.values()))
    message = f"No submission file: there is no {expected} or notebook"
    if not files:
        return f"{message}."
    if all(is_the_kits(path, files) for path in files):
        return f"{message} outside solutions/, which is never taken for the work."
    return f"{message}, and no exercise is defined in {some(files)}."
