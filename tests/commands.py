"""Quick ways to run the commands: in this process, and on cases that are drawn once."""

import io
import json
import shutil
import subprocess
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.classroom.store import open_store
from grader.cli.main import main
from grader.config import load
from grader.config.courses import default_course
from tests.tables import ROOT


def called(*arguments, cwd=ROOT, code=None):
    """Like `conftest.gridwalk`, without the time that a new Python takes to start."""
    out, err = io.StringIO(), io.StringIO()
    with chdir(cwd), redirect_stdout(out), redirect_stderr(err):
        try:
            returned = main([*map(str, arguments)])
        except SystemExit as exit:
            returned = exit.code
    assert code in (None, returned), out.getvalue() + err.getvalue()
    return subprocess.CompletedProcess(arguments, returned, out.getvalue(), err.getvalue())


def checked(*arguments, cwd=ROOT):
    return json.loads(called("check", "--json", *arguments, cwd=cwd).stdout)


def with_cases(out):
    """A results folder that has its private seed and cases, and no result yet."""
    return shutil.copytree(_drawn().name, out)


@cache
def _drawn():
    folder = TemporaryDirectory()
    with open_store(Path(folder.name), default_course()) as store:
        store.key_text(None)
    return folder


def loaded(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "course.toml").write_text(text)
        return load(Path(folder, "course.toml"))
