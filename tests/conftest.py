import gc
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from uuid import uuid4

import hypothesis
import pytest

from grader.classroom import workers
from grader.cores import cores
from grader.engine.cache import FOLDER_VARIABLE
from grader.model import limits
from grader.sandbox.launch import Sandbox
from tests import impatient
from tests.site_visit import Visit, served
from tests.tables import ROOT

# As if the environment were activated: nbgrader looks for `alembic` on the PATH.
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])

# Otherwise each command under test would compile the whole kit again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return cores() + 1  # some tests sleep


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file's tests share what they build, so they stay on one worker. The tables fill gaps."""
    if config.pluginmanager.has_plugin("xdist"):
        for item in items:
            if item.path.name in ("test_sandbox.py", "test_wasm.py"):  # one worker builds for both
                item.add_marker(pytest.mark.xdist_group("sandboxes"))
            elif item.path.name.startswith("test_site"):
                item.add_marker(pytest.mark.xdist_group("site"))
            elif item.path.name != "test_tables.py":
                item.add_marker(pytest.mark.xdist_group(item.path.stem))
    gc.freeze()  # or each collection of garbage would walk all that has been imported


def require(available, what):
    """A user may lack a program. CI may not."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require_module(name):
    require(importlib.util.find_spec(name), f"the Python package {name}")


def gridwalk(*arguments, cwd=ROOT, env=(), code=None, timeout=300):
    """Run the command as a user would. With `code`, insist on that exit code."""
    done = subprocess.run(
        [sys.executable, "-m", "grader", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **dict(env)},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert code in (None, done.returncode), done.stdout + done.stderr
    return done


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv(FOLDER_VARIABLE, str(tmp_path_factory.mktemp("checks")))  # on any system
        yield


@pytest.fixture(autouse=True)
def _no_earlier_checks(tmp_path_factory, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path_factory.getbasetemp() / f"checks/{uuid4()}"))


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as started:
        yield started


@pytest.fixture(scope="session")
def wasm():
    """Built once, into the session's cache. A test that uses it is marked `slow`."""
    require_module("wasmtime")
    require_module("componentize_py")
    from grader.sandbox.wasm import WasmRunner

    with WasmRunner() as started:
        yield started


@pytest.fixture(params=["confined", pytest.param("wasm", marks=pytest.mark.slow)])
def either(request):
    """Each runner that confines."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def short_limits(monkeypatch):
    for name, seconds in impatient.SHORT.items():
        monkeypatch.setattr(limits, name, seconds)
    monkeypatch.setattr(workers, "_start_worker", impatient.start_worker)


@pytest.fixture
def confined(sandbox):
    require(not sandbox.confinement.lacking, f"the sandbox: {sandbox.confinement.lacking}")
    return sandbox


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "chromium on PATH")
    require_module("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Built once, in a subfolder of a web space. Gives its folder and its address."""
    require(shutil.which("npm"), "npm on PATH")
    space = tmp_path_factory.mktemp("web")
    gridwalk("site", space / "~a teacher/course", code=0)
    with served(space) as address:
        yield space / "~a teacher/course", f"{address}~a%20teacher/course/"


@pytest.fixture(scope="module")
def shared(site, browser):
    """One visit for all the tests of a file, since Python takes seconds to load."""
    with browser.new_context() as context:
        yield Visit(context, site[1])


@pytest.fixture
def profile(browser):
    """A browser that has stored nothing."""
    with browser.new_context() as context:
        yield context


@pytest.fixture
def visit(browser):
    page = browser.new_page()
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("dialog", lambda dialog: problems.append("a dialog") or dialog.dismiss())
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url),
    )

    def go(path):
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert problems == []


class Notebook:
    def __init__(self, shell):
        self.shell = shell

    def run(self, source, cell_id=None):
        return self.shell.run_cell(source, store_history=True, cell_id=cell_id).result

    def call(self, call='check("neighbours")'):
        return self.run(f"import grader.notebook\ngrader.notebook.{call}", "the check")


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    require_module("IPython")
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    from grader.notebook import kernel, live

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    monkeypatch.setattr(live, "_log", kernel.CellLog(shell))
    yield Notebook(shell)
    InteractiveShell.clear_instance()


@pytest.fixture
def cluster(tmp_path, confined):
    """The scheduler's address, and a function that starts a worker."""
    require_module("distributed")
    with ExitStack() as stack:

        def dask(*arguments, **environment):
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host=127.0.0.1",
                "--no-dashboard",
                "--dashboard-address=127.0.0.1:0",
            ]
            process = subprocess.Popen(
                command, cwd=tmp_path, env=os.environ | environment, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        card = tmp_path / "scheduler.json"
        dask("scheduler", "--port=0", f"--scheduler-file={card}")
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        yield address, lambda **env: dask("worker", address, "--nthreads=1", "--no-nanny", **env)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value
