"""What `sandbox.wasm.guest` asks of its host, over the device that `interpreters.js` provides.

It runs in the student's interpreter only. The first letter of a write says what the rest is.
"""

import os
import time
from binascii import a2b_base64
from typing import NoReturn

_write = os.write  # the guest replaces it
_device = os.open("/dev/grader", os.O_WRONLY)


def send(encoded: str) -> None:
    _write(_device, b"m" + a2b_base64(encoded))


def echo(printed: bytes) -> None:
    _write(_device, b"p" + printed)


def sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        _write(_device, b"n")


def leave() -> NoReturn:
    while True:
        _write(_device, b"x")  # which does not return
