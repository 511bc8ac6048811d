"""Entry points of the interpreters that the sandbox starts."""

import contextlib
import importlib
import os
import sys
from typing import Any, NoReturn

from grader.model import limits
from grader.sandbox.inside.child import serve
from grader.sandbox.inside.loader import forget_packages

# The server imports these once, so that no exercise pays for them.
_COMMON_MODULES = ("collections", "dataclasses", "heapq", "itertools", "math", "queue", "typing")
_PR_SET_PDEATHSIG = 1
_NOBODY = 65534


def serve_once(own_paths: list[str]) -> NoReturn:
    """Serve one job over standard input and output. This works on every system."""
    requests, channel = os.dup(0), os.dup(1)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(requests, os.O_BINARY)
        msvcrt.setmode(channel, os.O_BINARY)
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    _forget_the_kit(own_paths)
    serve(requests, channel)


def serve_forks(own_paths: list[str], control_fd: int, may_drop_user: bool) -> None:
    """Confine this process, and fork a child for each request. This needs Linux.

    Jobs go straight to the children, so this process never holds anyone's code, and no child
    inherits any.
    """
    import ctypes
    import gc
    import json
    import signal
    import socket

    from grader.sandbox.inside import confine

    for name in (*_COMMON_MODULES, "resource"):
        importlib.import_module(name)
    control = socket.socket(fileno=control_fd)
    prctl = ctypes.CDLL(None).prctl
    missing, call_filter = {}, None
    try:
        call_filter = confine.system_call_filter()
        _try_in_a_child(call_filter)
    except Exception as error:
        missing["seccomp"], call_filter = str(error), None
    try:
        confine.restrict_files()
    except Exception as error:
        missing["Landlock"] = " ".join(str(error).split())
    drop_user = bool(missing) and may_drop_user and os.geteuid() == 0
    _forget_the_kit(own_paths)
    gc.freeze()
    control.send(json.dumps({"missing": missing, "unprivileged": drop_user}).encode())

    while True:
        request, pipes, _, _ = socket.recv_fds(control, 64, 2)
        if not request:
            return
        if not pipes:
            os.kill(int(request), signal.SIGKILL)
            reply = os.waitstatus_to_exitcode(os.waitpid(int(request), 0)[1])
        elif (reply := os.fork()) == 0:
            try:
                control.close()
                _lower_limits(drop_user)
                prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # after the user changes, which clears it
                if call_filter is not None:
                    call_filter.load()
                serve(*pipes)
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)
        control.send(str(reply).encode())


def _try_in_a_child(call_filter: Any) -> None:
    if (pid := os.fork()) == 0:
        try:
            call_filter.load()
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(pid, 0)[1]:
        raise OSError("the kernel refused the filter")


def _lower_limits(drop_user: bool) -> None:
    import resource

    wanted = {
        resource.RLIMIT_AS: limits.MEMORY_BYTES,
        resource.RLIMIT_CPU: limits.SUBMISSION_SECONDS + 10,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: 0,
        resource.RLIMIT_NOFILE: limits.OPEN_FILES,
    }
    if drop_user:
        os.setgroups([])
        os.setgid(_NOBODY)
        os.setuid(_NOBODY)
    for limit, value in wanted.items():
        with contextlib.suppress(ValueError):  # it is lower already
            resource.setrlimit(limit, (value, value))


def _forget_the_kit(own_paths: list[str]) -> None:
    """Leave only the standard library importable, and clear the environment."""
    del sys.path[-len(own_paths) :]
    forget_packages("grader")
    if sys.platform != "win32":
        os.environ.clear()
