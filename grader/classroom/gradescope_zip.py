"""The zip that sets up Gradescope's autograder."""

import io
import secrets
import zipfile
from collections.abc import Mapping
from pathlib import Path

from grader.classroom.release import ONLY_FOR_A_CLASS, requirements, template
from grader.engine.answer_key import draw_key
from grader.errors import UserError
from grader.spec.course import Course
from grader.storage import write_atomically

_SCRIPTS = ("setup.sh", "run_autograder")


def build_autograder(path: Path, course: Course, kit: Mapping[str, bytes]) -> None:
    """The zip holds the solutions and private cases: it is for Gradescope, not for students."""
    if path.exists():
        raise UserError(f"{path} is there already, with its own private cases. Move it first.")
    files = {
        **{name: template(name).encode() for name in _SCRIPTS},
        "requirements.txt": "\n".join([*requirements(without=ONLY_FOR_A_CLASS), ""]).encode(),
        "key.json": draw_key(course, secrets.randbits(63)).encode(),
        **kit,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count wherever the zip is made
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_atomically(path, packed.getvalue(), private=True)
