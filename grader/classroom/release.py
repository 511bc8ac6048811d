"""What students get: stubs, lessons, and a self-check to install that holds no solution."""

import ast
import importlib.metadata
import json
import re
from collections.abc import Iterator
from pathlib import Path

from grader import __version__
from grader.course import FILES, materials
from grader.errors import UserError
from grader.intake.module import is_stub, read_module

_TEMPLATES = Path(__file__).parent / "templates"
# Its edits quote the solutions.
_INSTRUCTORS_ONLY = ("sample-class.toml",)
_UNUSED_BY_STUDENTS = ("hypothesis",)


def build_release(folder: Path) -> None:
    refuse_filled_stubs()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty. Name a new folder, so that nothing else ships.")
    wanted = [r for r in requirements() if not r.startswith(_UNUSED_BY_STUDENTS)]
    project = template("release-pyproject.toml").format(
        version=__version__,
        dependencies=json.dumps(wanted, indent=4),
        plot=json.dumps(requirements("plot")),
    )
    files = {
        **{name: data for name, data in package_files() if not name.endswith(_INSTRUCTORS_ONLY)},
        **{f"exercises/{file.name}": file.read_bytes() for file in materials.handouts()},
        "pyproject.toml": project.encode(),
        "README.md": template("release-readme.md").encode(),
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def refuse_filled_stubs() -> None:
    for file in dict.fromkeys(FILES.values()):
        path = materials.STUBS / file
        module = read_module(file, path.read_bytes())
        nodes = (statement.node for statement in module.statements)
        filled = [n.name for n in nodes if isinstance(n, ast.FunctionDef) and not is_stub(n)]
        filled += [id for id in FILES if FILES[id] == file and id not in module.stubs]
        if filled:
            raise UserError(
                f"{path} is not a stub any more: {', '.join(dict.fromkeys(filled))} has been "
                "filled in or changed. Restore it before handing it out."
            )


def package_files() -> Iterator[tuple[str, bytes]]:
    """The `grader` package as it is installed, without the solutions."""
    for path in sorted(materials.PACKAGE.rglob("*")):
        parts = path.relative_to(materials.PACKAGE).parts
        skipped = {"__pycache__", "_solutions", "_exercises"}.intersection(parts)
        if path.is_file() and not skipped and not any(part.startswith(".") for part in parts):
            yield "/".join(("grader", *parts)), path.read_bytes()
    for path in materials.handouts():
        yield f"grader/_exercises/{path.name}", path.read_bytes()


def requirements(extra: str | None = None) -> list[str]:
    """The kit's own, as installed: those of a plain install, or those that an extra adds."""
    found = []
    for line in importlib.metadata.requires("gridwalk") or ():
        marker = re.search(r"; *extra == .(\w+).", line)
        if (marker[1] if marker else None) == extra:
            found.append(line[: marker.start()] if marker else line)
    return found


def template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")
