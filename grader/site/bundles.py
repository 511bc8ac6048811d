"""The Python that goes to the browser, as a zip for each of its two interpreters."""

import importlib.metadata
import importlib.util
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path, PurePosixPath

from grader.config.writing import shipped_settings
from grader.spec.course import Course

LIBRARIES = ("charset_normalizer", "jinja2", "markupsafe")  # each works as plain Python
_NOT_IN_A_BROWSER = tuple(
    f"grader/{part}/"
    for part in ("_docs", "cli", "config/handout", "lms", "notebook", "sandbox/wasm", "site/web")
)
_WITH_THE_STUDENTS_CODE = tuple(
    f"grader/{part}" for part in ("model/limits.py", "sandbox/inside/", "sandbox/wasm/guest/")
)

Files = Mapping[str, bytes]


def for_the_grader(course: Course, kit: Files) -> bytes:
    """`kit` is the handout's, so it holds no solution."""
    files = {name: data for name, data in kit.items() if not name.startswith(_NOT_IN_A_BROWSER)}
    settings = asdict(shipped_settings(course, with_solutions=False))
    files["grader/site/settings.json"] = json.dumps(settings).encode()
    for library in LIBRARIES:
        spec = importlib.util.find_spec(library)
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        sources = folder.rglob("*.py")
        files |= {path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in sources}
    return _zipped(files)


def for_the_student(kit: Files) -> bytes:
    """No case and no expected value is in it."""
    names = (name for name in kit if name.startswith(_WITH_THE_STUDENTS_CODE))
    files = {name: kit[name] for name in names if name.endswith(".py")}
    packages = {parent for name in files for parent in PurePosixPath(name).parents[:-1]}
    return _zipped(files | {f"{package}/__init__.py": b"" for package in packages})


def licence_of(library: str) -> str:
    files = importlib.metadata.files(library) or ()
    return "\n".join(file.read_text("utf-8") for file in files if file.name.startswith("LICENSE"))


def _zipped(files: Files) -> bytes:
    """With no times, so that the same course gives the same bytes, and is not downloaded again."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return data.getvalue()
