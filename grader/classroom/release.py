"""What students get: stubs, lessons, and a self-check to install that holds no solution."""

import importlib.metadata
import json
import re
from collections.abc import Mapping
from pathlib import Path

from grader import __version__
from grader.errors import UserError
from grader.spec.course import Course

_TEMPLATES = Path(__file__).parent / "templates"
ONLY_FOR_A_CLASS = ("componentize-py", "dateparser", "tzdata", "wasmtime")
_UNUSED_BY_STUDENTS = (*ONLY_FOR_A_CLASS, "hypothesis")


def build_release(
    folder: Path, course: Course, work: Mapping[str, bytes], kit: Mapping[str, bytes]
) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty. Name a new folder, so that nothing else ships.")
    wanted = requirements(without=_UNUSED_BY_STUDENTS)
    project = template("release-pyproject.toml").format(
        version=__version__,
        dependencies=json.dumps(wanted, indent=4),
        plot=json.dumps(requirements("plot")),
    )
    to_hand_in = dict.fromkeys(course.files[id] for id in course.points)
    readme = template("release-readme.md").format(
        files=" and ".join(f"`exercises/{file}`" for file in to_hand_in)
    )
    files = {
        **kit,
        **{f"exercises/{name}": data for name, data in work.items()},
        "pyproject.toml": project.encode(),
        "README.md": readme.encode(),
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def requirements(extra: str | None = None, without: tuple[str, ...] = ()) -> list[str]:
    """The kit's own, as installed: those of a plain install, or those that an extra adds."""
    found = []
    for line in importlib.metadata.requires("gridwalk") or ():
        marker = re.search(r"; *extra == .(\w+).", line)
        if (marker[1] if marker else None) == extra and not line.startswith(without):
            found.append(line[: marker.start()] if marker else line)
    return found


def template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")
