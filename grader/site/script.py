"""The driver behind "Run file": it runs a file as `python FILE` would."""

import linecache
import random
import sys
import time
import traceback
from collections.abc import Mapping
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Files:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        is_package = any(file.startswith(f"{stem}/") for file in self._texts)
        file = f"{stem}/__init__.py" if is_package else f"{stem}.py"
        if is_package or file in self._texts:
            return ModuleSpec(name, self, origin=file, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        self.run(module.__spec__.origin, module)

    def run(self, file: str, module: ModuleType) -> None:
        text, module.__file__ = self._texts.get(file, ""), file
        linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))


def _is_ours(file: str) -> bool:
    return file == "<gridwalk>" or "/grader/sandbox/" in file


def drive(
    function: Any,
    bench: Any,
    texts: Mapping[str, str],
    file: str,
    loader: str,
    stand_ins: Mapping[str, str | None],
) -> None:
    # A pasted "Try it" imports `grader.stand_in`, and the kit is not in the student's interpreter.
    kit = sys.modules["grader"] = ModuleType("grader")
    exec(loader, vars(kit))
    vars(kit)["stand_in"] = partial(kit.standing_in, stand_ins)
    files = _Files(texts)
    sys.meta_path.insert(0, files)
    sys.argv = [file]
    random.seed(time.time_ns())  # a check fixes the seed
    main = sys.modules["__main__"] = ModuleType("__main__")
    try:
        files.run(file, main)
    except SystemExit as leaving:
        if not isinstance(leaving.code, int | None):
            print(leaving.code)
    except MemoryError:
        raise
    except Exception as error:
        told = traceback.TracebackException.from_exception(error)
        told.stack[:] = [frame for frame in told.stack if not _is_ours(frame.filename)]
        print(*told.format(), sep="", end="")
        if isinstance(error, SyntaxError) and error.filename in texts and error.lineno:
            # Its traceback lacks the faulty line, which never ran. Raising it from there adds it.
            at_its_line = "\n" * (error.lineno - 1) + "raise error"
            raising = compile(at_its_line, str(error.filename), "exec")
            exec(raising, {"error": error.with_traceback(None)})
        raise
    finally:
        sys.stdout.flush()
