"""Run once, by the build. The interpreter's memory is then saved, and each job starts from it.

The kit's own code comes with each job, so that a change to it needs no new build.
"""

import gc
import importlib
import json
import marshal
import pkgutil
import sys
import warnings
from base64 import b64decode, b64encode
from typing import Any

import wit_world  # noqa: F401 (the host's functions, for the kit's code to call)

# Programs that act when they are imported, and Python's own tools and tests.
_LEFT_OUT = {"__main__", "_pyrepl", "antigravity", "ensurepip", "idlelib", "pydoc_data", "test"}
_LEFT_OUT |= {"this", "turtledemo", "venv"}

_entry: dict[str, Any] = {"__name__": "entry"}


def _import_whole(name: str) -> None:
    """There are no files later, so a module that is not imported now never can be."""
    if name.rpartition(".")[2] in _LEFT_OUT:
        return
    try:
        module = importlib.import_module(name)
    except Exception:  # it needs what WebAssembly lacks
        return
    for part in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}."):
        _import_whole(part.name)


class WitWorld:
    def translate(self, sources: str) -> str:
        """Modules' sources by name, as this version of Python's bytecode."""
        kit = {name: compile(text, name, "exec") for name, text in json.loads(sources).items()}
        return b64encode(marshal.dumps(kit)).decode()

    def serve(self, kit: str, orders: str) -> None:
        modules = marshal.loads(b64decode(kit))
        exec(modules.pop("entry"), _entry)
        _entry["serve"](modules, b64decode(orders))

    def interrupt(self) -> None:
        _entry["interrupt"]()


with warnings.catch_warnings(action="ignore"):
    for _name in sorted(sys.stdlib_module_names):
        _import_whole(_name)
gc.collect()
gc.freeze()
