"""Single keys from the terminal, without Enter. The terminal is always left as it was found."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

UP, DOWN, ENTER, ESCAPE = "up", "down", "enter", "escape"
_NAMES = {"\r": ENTER, "\n": ENTER, "\x1b": ESCAPE, "\x04": "q", "\x03": "q"}


def is_there() -> bool:
    """A job in a shell's background would be stopped if it touched the terminal."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    if sys.platform == "win32":
        return True
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # a terminal that does not control this process can be read freely
        return True


if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def single_keys() -> Iterator[None]:
        yield

    def pressed() -> str | None:
        if not msvcrt.kbhit():
            return None
        key = msvcrt.getwch()
        if key in "\0\xe0":
            return {"H": UP, "P": DOWN}.get(msvcrt.getwch())
        return _NAMES.get(key, key.lower())

else:
    import select
    import termios
    import tty

    @contextmanager
    def single_keys() -> Iterator[None]:
        before = termios.tcgetattr(sys.stdin)
        # After Ctrl-Z and `fg`, the shell has put its own settings back.
        resumed = signal.signal(signal.SIGCONT, lambda *_: tty.setcbreak(sys.stdin))
        try:
            tty.setcbreak(sys.stdin, termios.TCSANOW)
            yield
        finally:
            signal.signal(signal.SIGCONT, resumed)
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)

    def pressed() -> str | None:
        key = _read(1)
        if key == "\x1b" and (rest := _read(16)):
            return {"A": UP, "B": DOWN}.get(rest[1:2])
        return key and _NAMES.get(key, key.lower())

    def _read(size: int) -> str | None:
        if not select.select([sys.stdin], [], [], 0)[0]:
            return None
        return os.read(sys.stdin.fileno(), size).decode("latin-1") or "\x04"
