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

_SOURCES = [Path(__file__).parent / "guest" / name for name in ("image.py", "world.wit")]
_COMPONENTIZE = "import componentize_py; componentize_py.script()"
_COMPILE = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parents[3])!r}); "
    "from grader.sandbox.wasm.build import compile_here; compile_here()"
)


def prepare(progress: Progress = lambda stage: None) -> Path:
    """Return the compiled interpreter's file, building it if it is missing or damaged."""
    folder = user_cache_path("gridwalk") / f"wasm-{_version()}"
    try:
        _clear_scratch_folders(folder)
        return _valid_build(folder) or _build_under_lock(folder, progress)
    except (OSError, wasmtime.WasmtimeError) as error:
        raise UserError(f"The WebAssembly sandbox cannot be built in {folder}: {error}") from None


def _version() -> str:
    parts = [version(name).encode() for name in ("wasmtime", "componentize-py")]
    parts += [file.read_bytes() for file in _SOURCES]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:24]


def _clear_scratch_folders(folder: Path) -> None:
    """Remove what builds left behind: after a kill, or on Windows while a file was open."""
    for left in folder.glob("workshop-*"):
        # A build that is under way holds the lock, so its folder stays.
        with suppress(OSError), filelock.FileLock(folder / "lock", blocking=False):
            shutil.rmtree(left, ignore_errors=True)


def _valid_build(folder: Path) -> Path | None:
    """Return a build whose digest matches its name. wasmtime runs this machine code unchecked."""
    for file in folder.glob("*.cwasm"):
        # wasmtime refuses what was compiled for another processor or with other settings.
        with suppress(OSError, wasmtime.WasmtimeError):
            if file.stem == _digest(file):
                load(new_engine(), file).close()
                return file
    return None


def _build_under_lock(folder: Path, progress: Progress) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        progress("waiting for another run, which is building it")
        lock.acquire()
    try:
        return _valid_build(folder) or _build(folder, progress)
    finally:
        lock.release()


def _build(folder: Path, progress: Progress) -> Path:
    scratch = Path(tempfile.mkdtemp(prefix="workshop-", dir=folder))
    try:
        compiled = _make(scratch, progress)
        load(new_engine(), compiled).close()  # or every worker would build it again, in vain
        for invalid in folder.glob("*.cwasm"):
            invalid.unlink()
        return compiled.replace(folder / f"{_digest(compiled)}.cwasm")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _make(scratch: Path, progress: Progress) -> Path:
    # componentize-py looks for an environment's packages, and is given one that has none.
    (scratch / "empty" / "site-packages").mkdir(parents=True)
    for file in _SOURCES:
        shutil.copyfile(file, scratch / file.name)
    progress("step 1 of 2, gathering Python and its standard library")
    _run(scratch, _COMPONENTIZE, "-d", "world.wit", "-w", "sandbox", "componentize", "image")
    progress("step 2 of 2, compiling it for this machine")
    _run(scratch, _COMPILE)
    return scratch / "compiled"


def _run(scratch: Path, program: str, *arguments: str) -> None:
    """Run a build step in its own process, which Ctrl-C can end and which frees its memory."""
    temporary = dict.fromkeys(("TMPDIR", "TMP"), str(scratch))
    done = subprocess.run(
        [sys.executable, "-P", "-c", program, *arguments],
        cwd=scratch,
        env={**os.environ, **temporary, "VIRTUAL_ENV": str(scratch / "empty")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-1000:]
        raise OSError(said or f"a step ended with code {done.returncode}")


def compile_here() -> None:
    Path("compiled").write_bytes(Component.from_file(new_engine(), "index.wasm").serialize())
