"""Replace the operating system, so that code behaves as it does in the Linux sandbox.

What WebAssembly cannot provide is harmless to import. Using it is reported as the grader's limit.
"""

import _thread
import builtins
import errno
import io
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from binascii import b2a_base64
from collections.abc import Collection
from concurrent.futures import ProcessPoolExecutor
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

import wit_world as host

CHANNEL = 3

_LONGEST_CHUNK = 1 << 16
_COMMAND_NOT_RUN = 127 << 8

_NOT_ON_LINUX_EITHER = ("msilib", "msvcrt", "nt", "winreg", "winsound")
_MISSING_NAMES = {
    os: "dup2 geteuid getlogin getppid getrandom getuid kill nice pipe sched_getaffinity umask",
    signal: "ITIMER_REAL SIGALRM alarm getitimer pause setitimer",
    _thread: "start_new_thread",
}
_TOO_LARGE = ("index-sized integer", "to C ssize_t", "to C long", "<= sys.maxsize")

unavailable: list[str] = []  # the missing features that the student's code has tried to use


class _Null(io.BytesIO):
    def write(self, data: Any) -> int:
        return len(data)


def _write(descriptor: int, data: bytes) -> int:
    if descriptor == CHANNEL:
        data = data[:_LONGEST_CHUNK]
        host.send(b2a_base64(data, newline=False).decode())
    elif descriptor not in (1, 2):
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    return len(data)


def _open_nothing(file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
    """Fail as the Linux sandbox would. The instance has no folder, so every open fails anyway."""
    if file in (os.devnull, 0, 1, 2):
        return _Null() if "b" in mode else io.TextIOWrapper(_Null(), "utf-8", "replace")
    if set(mode) & set("wax"):
        raise PermissionError(13, "Permission denied", os.fspath(file))
    raise FileNotFoundError(2, "No such file or directory", os.fspath(file))


def _denied(*arguments: Any, **keywords: Any) -> NoReturn:
    raise PermissionError(13, "Permission denied")


def _no_terminal(descriptor: int = 1) -> NoReturn:
    raise OSError(25, "Inappropriate ioctl for device")


def install() -> None:
    os.environ.clear()
    vars(os).update(write=_write, _exit=lambda status: host.leave())
    vars(os).update(system=lambda command: _COMMAND_NOT_RUN, get_terminal_size=_no_terminal)
    vars(os).update(fork=_denied, mkdir=_denied)
    vars(multiprocessing)["Pool"] = _denied
    for starter in (subprocess.Popen, multiprocessing.Process, ProcessPoolExecutor):
        starter.__init__ = _denied  # type: ignore[method-assign]
    vars(time).update(thread_time=time.process_time, thread_time_ns=time.process_time_ns)
    vars(builtins)["open"] = vars(io)["open"] = _open_nothing
    vars(sys).update(__stdout__=_open_nothing(1), __stderr__=_open_nothing(2))


class Unavailable(Exception):
    pass


def refuse(what: str) -> NoReturn:
    unavailable.append(what)
    raise Unavailable(what)


def note_an_overflow(error: BaseException) -> None:
    if type(error) in (OverflowError, ValueError) and any(t in str(error) for t in _TOO_LARGE):
        unavailable.append("sizes beyond 32 bits")


class _Missing:
    """Stands for a name that WebAssembly does not have, and refuses any use of it."""

    def __init__(self, what: str) -> None:
        self._what = what

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        refuse(self._what)

    __call__ = __getattr__ = __getitem__ = __iter__ = __mro_entries__ = _refuse
    __bool__ = __index__ = __add__ = __mul__ = __or__ = _refuse


class _MissingModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        what = f"the module {self.__name__}"
        if name == "__all__":  # `import *` cannot say which names will be missed
            refuse(what)
        if name.startswith("__"):
            raise AttributeError(name)
        return _Missing(what)


class _MissingModuleFinder:
    """The last import hook, so it is asked only about modules that were not found."""

    def __init__(self, standard: Collection[str]) -> None:
        self._missing = {name for name in standard if name not in sys.modules and name[0] != "_"}
        self._missing.difference_update(_NOT_ON_LINUX_EITHER)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._missing:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _MissingModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def replace_what_is_missing(standard: Collection[str]) -> None:
    sys.meta_path.append(_MissingModuleFinder(standard))
    for module, names in _MISSING_NAMES.items():
        for name in names.split():
            setattr(module, name, _Missing(f"{module.__name__}.{name}"))
