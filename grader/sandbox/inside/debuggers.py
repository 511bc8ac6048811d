"""A call to a debugger that was left in the code does nothing, and so costs nothing."""

import sys
from types import ModuleType
from typing import Any, Self

_MODULES = ("pdb", "ipdb", "pudb", "pdbp", "web_pdb", "debugpy", "IPython.core.debugger")


class _Idle:
    """Any debugger's function, class or object. `doctest` makes a subclass of `pdb.Pdb`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Self:
        return self


class _IdleModule(ModuleType):
    __all__ = ("Pdb", "post_mortem", "set_trace")

    def __getattr__(self, name: str) -> type[_Idle]:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Idle


def switch_off_debuggers() -> None:
    sys.breakpointhook = _Idle()
    sys.modules.update({name: _IdleModule(name) for name in _MODULES})
