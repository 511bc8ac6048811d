"""The build runs this once and saves the interpreter's memory, from which each job then starts.

The rest of the grader's code comes with each job, so that a change to it needs no new build.
"""

import gc
import importlib
import json
import marshal
import pkgutil
import sys
import warnings
from base64 import b64decode, b64encode
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

import wit_world  # noqa: F401 (the host's functions, for the kit's code to call)

# These are programs that act when they are imported, and Python's own tools and tests.
_LEFT_OUT = {"__main__", "_pyrepl", "antigravity", "ensurepip", "idlelib", "pydoc_data", "test"}
_LEFT_OUT |= {"this", "turtledemo", "venv"}

_child: ModuleType


def _import_whole(name: str) -> None:
    """Import a package and all its modules. There are no files later to import them from."""
    if name.rpartition(".")[2] in _LEFT_OUT:
        return
    try:
        module = importlib.import_module(name)
    except Exception:  # it needs what WebAssembly lacks
        return
    for part in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}."):
        _import_whole(part.name)


class _BytecodeFinder:
    """Makes the grader's modules importable, as the instance has no files."""

    def __init__(self, modules: dict[str, CodeType]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "grader":
            return None
        return ModuleSpec(name, self, is_package=name not in self._modules)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in self._modules:
            exec(self._modules[module.__name__], vars(module))


class WitWorld:
    """The functions that `world.wit` exports."""

    def compile_sources(self, sources: str) -> str:
        """Compile modules, given as JSON by name, to this version of Python's bytecode."""
        code = {name: compile(text, name, "exec") for name, text in json.loads(sources).items()}
        return b64encode(marshal.dumps(code)).decode()

    def serve(self, bytecode: str, job: str) -> None:
        global _child
        gc.disable()
        sys.meta_path.insert(0, _BytecodeFinder(marshal.loads(b64decode(bytecode))))
        _child = importlib.import_module("grader.sandbox.wasm.guest.child")
        del sys.meta_path[0]
        _child.serve(b64decode(job))

    def interrupt(self) -> None:
        _child.interrupt()


with warnings.catch_warnings(action="ignore"):
    for _name in sorted(sys.stdlib_module_names):
        _import_whole(_name)
gc.collect()
gc.freeze()
