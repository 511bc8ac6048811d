"""Build the WebAssembly interpreter once, and keep it in the user's cache."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import filelock
import wasmtime
from platformdirs import user_cache_path
from wasmtime.component import Component

from grader.errors import UserError
from grader.sandbox.wasm.machine import load, new_engine

Progress = Callable[[str], None]  # told each stage as it begins

_RECIPE = [Path(__file__).parent / "guest" / name for name in ("image.py", "world.wit")]
_COMPONENTIZE = "import componentize_py; componentize_py.script()"
_COMPILE = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parents[3])!r}); "
    "from grader.sandbox.wasm.build import compile_here; compile_here()"
)


def prepare(progress: Progress = lambda stage: None) -> Path:
    """The compiled interpreter's file. It is built if it is missing or damaged."""
    folder = user_cache_path("gridwalk") / f"wasm-{_version()}"
    try:
        _clear_workshops(folder)
        return _sound_build(folder) or _build_alone(folder, progress)
    except (OSError, wasmtime.WasmtimeError) as error:
        raise UserError(f"The WebAssembly sandbox cannot be built in {folder}: {error}") from None


def _version() -> str:
    parts = [version(name).encode() for name in ("wasmtime", "componentize-py")]
    parts += [file.read_bytes() for file in _RECIPE]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:24]


def _clear_workshops(folder: Path) -> None:
    """One is left by a run that was killed, or on Windows while any of its files is still open."""
    for left in folder.glob("workshop-*"):
        with suppress(OSError), filelock.FileLock(folder / "lock", blocking=False):  # or in use
            shutil.rmtree(left, ignore_errors=True)


def _sound_build(folder: Path) -> Path | None:
    """It is machine code, which wasmtime runs unchecked, so it is named by its digest."""
    for file in folder.glob("*.cwasm"):
        # wasmtime refuses what was compiled for another processor or with other settings.
        with suppress(OSError, wasmtime.WasmtimeError):
            if file.stem == _digest(file):
                load(new_engine(), file).close()
                return file
    return None


def _build_alone(folder: Path, progress: Progress) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        progress("waiting for another run, which is building it")
        lock.acquire()
    try:
        return _sound_build(folder) or _build(folder, progress)
    finally:
        lock.release()


def _build(folder: Path, progress: Progress) -> Path:
    workshop = Path(tempfile.mkdtemp(prefix="workshop-", dir=folder))
    try:
        compiled = _make(workshop, progress)
        load(new_engine(), compiled).close()  # or every worker would build it again, in vain
        for unsound in folder.glob("*.cwasm"):
            unsound.unlink()
        return compiled.replace(folder / f"{_digest(compiled)}.cwasm")
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


def _make(workshop: Path, progress: Progress) -> Path:
    # componentize-py looks for an environment's packages, and is given one that has none.
    (workshop / "empty" / "site-packages").mkdir(parents=True)
    for file in _RECIPE:
        shutil.copyfile(file, workshop / file.name)
    progress("step 1 of 2, gathering Python and its standard library")
    _run(workshop, _COMPONENTIZE, "-d", "world.wit", "-w", "sandbox", "componentize", "image")
    progress("step 2 of 2, compiling it for this machine")
    _run(workshop, _COMPILE)
    return workshop / "compiled"


def _run(workshop: Path, program: str, *arguments: str) -> None:
    """In a process of its own, which Ctrl-C can end, and which gives its memory back."""
    temporary = dict.fromkeys(("TMPDIR", "TMP"), str(workshop))
    done = subprocess.run(
        [sys.executable, "-P", "-c", program, *arguments],
        cwd=workshop,
        env={**os.environ, **temporary, "VIRTUAL_ENV": str(workshop / "empty")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-1000:]
        raise OSError(said or f"a step ended with code {done.returncode}")


def compile_here() -> None:
    Path("compiled").write_bytes(Component.from_file(new_engine(), "index.wasm").serialize())
