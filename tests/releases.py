"""Helpers for testing what the kit ships: wheels, handouts and the Gradescope autograder."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.conftest import write_files
from tests.tables import ROOT

PRIVATE = """
# a-private-comment
due = 2026-10-11T23:59:00+02:00
add_bonus = true
[extensions]
a-private-id = 2
[adjustments]
a-private-id = { points = 0, reason = "a-private-reason" }
"""


def run(*command, cwd, code=0, **options):
    if command[0] != sys.executable or "pip" in command:  # another installation stands alone
        options["env"] = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def copy_of_the_kit(folder):
    for name in ("grader", "exercises", "solutions", "docs"):
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "node_modules")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def unpack_autograder(root):
    with zipfile.ZipFile(root / "autograder.zip") as archive:
        archive.extractall(root / "source")
        scripts = map(archive.getinfo, ("setup.sh", "run_autograder"))
        assert all(script.external_attr >> 16 & 0o111 for script in scripts)
    (root / "autograder.zip").unlink()
    Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
    return root


def gradescope_results(root, files, *wrapper):
    shutil.rmtree(root / "submission", ignore_errors=True)
    write_files(root / "submission", files)
    log = run(*wrapper, root / "run_autograder", cwd=root)
    return json.loads((root / "results/results.json").read_text()), log
