"""What WebAssembly lacks. Importing it is harmless, and using it is noted as the grader's limit."""

import _thread
import os
import signal
import sys
from collections.abc import Collection
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

_NOT_ON_LINUX_EITHER = ("msilib", "msvcrt", "nt", "winreg", "winsound")
_NAMES = {
    os: "dup2 geteuid getlogin getppid getrandom getuid kill nice pipe sched_getaffinity umask",
    signal: "ITIMER_REAL SIGALRM alarm getitimer pause setitimer",
    _thread: "start_new_thread",
}
_TOO_LARGE = ("index-sized integer", "to C ssize_t", "to C long", "<= sys.maxsize")

asked_for: list[str] = []


class Unavailable(Exception):
    pass


def refuse(what: str) -> NoReturn:
    asked_for.append(what)
    raise Unavailable(what)


def note_an_overflow(error: BaseException) -> None:
    if type(error) in (OverflowError, ValueError) and any(t in str(error) for t in _TOO_LARGE):
        asked_for.append("sizes beyond 32 bits")


class _Lacking:
    """Any name from a module that is not there."""

    def __init__(self, what: str) -> None:
        self._what = what

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        refuse(self._what)

    __call__ = __getattr__ = __getitem__ = __iter__ = __mro_entries__ = _refuse
    __bool__ = __index__ = __add__ = __mul__ = __or__ = _refuse


class _LackingModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        what = f"the module {self.__name__}"
        if name == "__all__":  # `import *` cannot say which names will be missed
            refuse(what)
        if name.startswith("__"):
            raise AttributeError(name)
        return _Lacking(what)


class _Finder:
    """Asked last, so only about modules that are not there."""

    def __init__(self, standard: Collection[str]) -> None:
        self._lacking = {name for name in standard if name not in sys.modules and name[0] != "_"}
        self._lacking.difference_update(_NOT_ON_LINUX_EITHER)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._lacking:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _LackingModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def install(standard: Collection[str]) -> None:
    sys.meta_path.append(_Finder(standard))
    for module, names in _NAMES.items():
        for name in names.split():
            setattr(module, name, _Lacking(f"{module.__name__}.{name}"))
