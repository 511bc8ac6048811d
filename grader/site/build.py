"""Write the site: a page, the script that keeps it offline, and a folder with all the rest.

That folder is named by its digest, so no cache can mix two versions.
"""

import gzip
import hashlib
import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from grader.errors import UserError
from grader.feedback.pages import asset
from grader.site import bundles
from grader.site.packages import PINNED, Package
from grader.site.page import index_page
from grader.spec.course import Course
from grader.storage import write_atomically

_WEB = Path(__file__).with_name("web")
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
    """Returns its size in bytes. An earlier site is replaced, and other files are left."""
    require_room(folder)
    editor = {name: package for name, package in packages.items() if name != "pyodide"}
    runtime = _runtime(course, kit, packages["pyodide"])
    modules = {name: f"editor/{name.lstrip('@').replace('/', '-')}.js" for name in editor}
    files = {
        **{path.name: path.read_bytes() for path in _WEB.glob("*.*") if path.name != _OFFLINE},
        **{name: asset(name).encode() for name in _FROM_FEEDBACK},
        **{modules[name]: _module(package) for name, package in editor.items()},
        **runtime,
        # As .js, since some servers do not know .mjs.
        "python/pyodide.js": packages["pyodide"]["pyodide.mjs"],
        "python/pyodide.asm.js": packages["pyodide"]["pyodide.asm.mjs"],
        "licences.txt": _licences(editor).encode(),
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
        "python/grader.zip": bundles.for_the_grader(course, kit),
        "python/student.zip": bundles.for_the_student(kit),
    }


def _module(package: Package) -> bytes:
    return package[json.loads(package["package.json"])["exports"]["import"].removeprefix("./")]


def _licences(editor: Mapping[str, Package]) -> str:
    texts = {
        f"Pyodide {PINNED['pyodide']}": (
            "Unchanged, from the npm package `pyodide`, under the Mozilla Public License 2.0. "
            "Its source is at https://github.com/pyodide/pyodide. It holds CPython, under the "
            "Python Software Foundation License.\n"
        ),
        **{f"{name} {PINNED[name]}": files["LICENSE"].decode() for name, files in editor.items()},
        **{name: bundles.licence_of(name) for name in bundles.LIBRARIES},
    }
    return "\n".join(f"==== {name}\n\n{text}" for name, text in texts.items())
