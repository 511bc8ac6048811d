"""What a process gets from its system, made to behave as it does in the Linux sandbox."""

import builtins
import errno
import io
import multiprocessing
import os
import subprocess
import sys
import time
from binascii import b2a_base64
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NoReturn

import wit_world as host

CHANNEL = 3

_LONGEST_CHUNK = 1 << 16
_COMMAND_NOT_RUN = 127 << 8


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
    """Only the wording is ours. With no folder given to the instance, every open would fail."""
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
