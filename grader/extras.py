"""Libraries that are left out of a plain install, to keep a student's small."""

import importlib.util

from grader.errors import UserError


def require_extra(extra: str, module: str, purpose: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UserError(
            f"{purpose} needs {module}, which is not installed. Install it with\n"
            f"    pip install {module}\n"
            f'or, in the folder that you installed gridwalk from, pip install ".[{extra}]"'
        )
