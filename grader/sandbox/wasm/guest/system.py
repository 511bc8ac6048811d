"""What a process gets from its system, made to behave as it does in the Linux sandbox."""

import builtins
import errno
import io
import os
import sys
from binascii import b2a_base64
from typing import Any

import wit_world as host

CHANNEL = 3

_LONGEST_CHUNK = 1 << 16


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


def install() -> None:
    os.environ.clear()
    vars(os).update(write=_write, _exit=lambda status: host.leave())
    vars(builtins)["open"] = vars(io)["open"] = _open_nothing
    vars(sys).update(__stdout__=_open_nothing(1), __stderr__=_open_nothing(2))
