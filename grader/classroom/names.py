"""Names for pages and kept files that are safe on any system, and differ where case is ignored."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from grader.intake.files import split_ending

_RESERVED = re.compile(r"(?i)(|con|con(in|out)\$|nul|aux|prn|(com|lpt)[\d¹²³]) *(\..*)?")
_FORBIDDEN = re.compile(r'[<>:"\\|?*\0-\x1f\x7f-\x9f\ud800-\udfff]|[. ]\Z')
_LONGEST_PATH = 150  # in bytes; Windows allows 260 characters with the folders above


def student_names(students: Iterable[str]) -> dict[str, str]:
    """What each student's page and work folder are called."""
    plain = {id: re.sub(r"[^\w@.-]+", "_", id).lstrip(".-")[:50] for id in students}
    uses = Counter(map(folded, plain.values()))

    def distinct(student: str, name: str) -> str:
        if uses[folded(name)] > 1 or _RESERVED.fullmatch(name) or name.endswith("."):
            return f"{name.replace('.', '_')}_{_tag(student)}"
        return name

    return {student: distinct(student, name) for student, name in plain.items()}


def file_names(paths: Collection[str]) -> dict[str, str]:
    """Where each of a student's files is kept. One that clashes gets a folder of its own."""
    safe = {path: "/".join(map(_safe_part, path.split("/"))) for path in paths}
    folders = {folded(p[: cut.start()]) for p in safe.values() for cut in re.finditer("/", p)}
    uses = Counter(map(folded, safe.values()))

    def distinct(path: str, name: str) -> str:
        clashes = uses[folded(name)] > 1 or folded(name) in folders
        if clashes or len(name.encode()) > _LONGEST_PATH:
            stem, ending = split_ending(name.rpartition("/")[2])
            return f"{_tag(path)}/{stem[:30]}{ending[:12]}"
        return name

    return {path: distinct(path, name) for path, name in safe.items()}


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _safe_part(part: str) -> str:
    part = _FORBIDDEN.sub("_", part)
    return f"_{part}" if _RESERVED.fullmatch(part) else part


def _tag(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:8]
