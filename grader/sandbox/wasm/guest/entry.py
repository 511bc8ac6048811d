"""The first of the kit's code to run in an instance. It makes the rest importable."""

import gc
import marshal
import sys
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, NoReturn

_child: Any = None


class _Kit:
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


def serve(modules: dict[str, CodeType], orders: bytes) -> NoReturn:
    global _child
    gc.disable()
    job = marshal.loads(orders)
    sys.meta_path.insert(0, _Kit(modules))
    from grader.sandbox.wasm.guest import lacks, system, threads

    system.install()
    threads.install()
    # Only now, because it binds functions that those replace.
    from grader.sandbox.inside.child import work
    from grader.sandbox.wasm.guest.child import Guest

    del sys.meta_path[0]
    for name in [name for name in sys.modules if name.partition(".")[0] == "grader"]:
        del sys.modules[name]
    sys.path.clear()
    del sys.modules["zoneinfo"]  # it needs files
    lacks.install(job["standard_modules"])
    _child = Guest(job, system.CHANNEL)
    gc.enable()
    work(_child)


def interrupt() -> None:
    """The host calls this in the middle of the stuck call, whose frames lie below this one."""
    gc.disable()
    sys.settrace(None)
    _child.stop_at(sys._getframe())
