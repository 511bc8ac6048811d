"""Write the site: a page, the script that keeps it offline, and a folder with all the rest.

That folder is named by its digest, so no cache can mix two versions.
"""

import gzip
import hashlib
import importlib.metadata
import importlib.util
import io
import json
import re
import shutil
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path, PurePosixPath

from grader.config.writing import shipped_settings
from grader.errors import UserError
from grader.feedback import diagrams
from grader.feedback.pages import asset
from grader.site.packages import PINNED, Package
from grader.site.page import index_page
from grader.spec.course import Course
from grader.storage import write_atomically

_WEB = Path(__file__).with_name("web")
# Pyodide's package holds no notice. For a new version, compare what its cpython/Makefile links in.
_NOTICES = Path(__file__).with_name("pyodide-notices.txt")
_OFFLINE = "offline.js"  # a service worker reaches only the folder that it lies in
_APP = re.compile(r"app-[0-9a-f]{12}")
_FROM_FEEDBACK = ("lesson.css", "style.css", "replay.css", "replay.js")


def require_room(folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder.")
    names = [path.name for path in folder.glob("[!.]*")]
    if names and not any(map(_APP.fullmatch, names)):
        raise UserError(
            f"{folder} is not empty, and holds no earlier site. Name a new folder, so that "
            "nothing else is published."
        )


def build_site(
    folder: Path, course: Course, kit: Mapping[str, bytes], packages: Mapping[str, Package]
) -> int:
    """Write the site, and return its size. It replaces an earlier site, and no other file."""
    require_room(folder)
    editor = {name: package for name, package in packages.items() if name != "pyodide"}
    runtime = _runtime(course, kit, packages["pyodide"])
    modules = {name: f"editor/{name.lstrip('@').replace('/', '-')}.js" for name in editor}
    scripts = {each.replay.drawing_board for each in course.exercises.values() if each.replay}
    for_diagrams = diagrams.assets(diagrams.kinds_in(course.lessons))
    files = {
        **{name: text.encode() for name, text in for_diagrams.items()},
        **{path.name: path.read_bytes() for path in _WEB.glob("*.*") if path.name != _OFFLINE},
        **{script.name: script.read_bytes() for script in scripts if script},
        **{name: asset(name).encode() for name in _FROM_FEEDBACK},
        **{modules[name]: _module(package) for name, package in editor.items()},
        **runtime,
        # As .js, since some servers do not know .mjs.
        "python/pyodide.js": packages["pyodide"]["pyodide.mjs"],
        "python/pyodide.asm.js": packages["pyodide"]["pyodide.asm.mjs"],
        "licences.txt": _licences(editor).encode("utf-8-sig"),  # a server may name no encoding
    }
    digest = hashlib.sha256(b"".join(name.encode() + files[name] for name in sorted(files)))
    app = f"app-{digest.hexdigest()[:12]}"
    python = {
        "bytes": sum(map(len, runtime.values())),
        "info": json.loads(packages["pyodide"]["pyodide-lock.json"])["info"],
    }
    site = {f"{app}/{name}": data for name, data in files.items()}
    listing = f"const SITE = {json.dumps({'app': app, 'files': sorted(site)})};\n"
    site[_OFFLINE] = listing.encode() + (_WEB / _OFFLINE).read_bytes()
    site["index.html"] = index_page(course, app, modules, python).encode()
    for name, data in site.items():  # the page last, so that it never names what is not there
        write_atomically(folder / name, data)
    for earlier in folder.glob("app-*/"):
        if _APP.fullmatch(earlier.name) and earlier.name != app:
            shutil.rmtree(earlier)
    return sum(map(len, site.values()))


def _runtime(course: Course, kit: Mapping[str, bytes], pyodide: Package) -> dict[str, bytes]:
    return {
        # Packed here, since a server may not. Not as .gz, which some would unpack on the way.
        "python/interpreter.bin": gzip.compress(pyodide["pyodide.asm.wasm"], 6, mtime=0),
        "python/standard.zip": pyodide["python_stdlib.zip"],
        "python/grader.zip": for_the_grader(course, kit),
        "python/student.zip": for_the_student(kit),
    }


def _module(package: Package) -> bytes:
    return package[json.loads(package["package.json"])["exports"]["import"].removeprefix("./")]


def _licences(editor: Mapping[str, Package]) -> str:
    texts = {
        **{f"{name} {PINNED[name]}": files["LICENSE"].decode() for name, files in editor.items()},
        **{name: licence_of(name) for name in LIBRARIES},
    }
    sections = (f"==== {name}\n\n{text}" for name, text in texts.items())
    return "\n".join([_NOTICES.read_text("utf-8"), *sections])


LIBRARIES = ("charset_normalizer", "jinja2", "markupsafe")  # each works as plain Python
_NOT_IN_A_BROWSER = tuple(
    f"grader/{part}"
    for part in (
        "cli/",
        "config/handout/",
        "notebook/",
        "sandbox/wasm/",
        "site/web/",
        f"site/{_NOTICES.name}",
    )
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
    """Return the zip for the student's interpreter. It has no case and no expected value."""
    names = (name for name in kit if name.startswith(_WITH_THE_STUDENTS_CODE))
    files = {name: kit[name] for name in names if name.endswith(".py")}
    packages = {parent for name in files for parent in PurePosixPath(name).parents[:-1]}
    return _zipped(files | {f"{package}/__init__.py": b"" for package in packages})


def licence_of(library: str) -> str:
    files = importlib.metadata.files(library) or ()
    return "\n".join(file.read_text("utf-8") for file in files if file.name.startswith("LICENSE"))


def _zipped(files: Files) -> bytes:
    """Zip without times, so that a course that has not changed is not downloaded again."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return data.getvalue()
