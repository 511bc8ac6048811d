"""Provide threads and asyncio on the one thread that WebAssembly has.

A started thread runs from its beginning to its end when someone first waits. That serves work in a
worker thread, but not threads that must take turns, which are reported as the grader's limit.
"""

import asyncio
import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from math import inf
from typing import Any

import wit_world as host

from grader.sandbox.wasm.guest import system

_AT_ONCE = "threads that run at the same time"

_started: set[threading.Thread] = set()
_waiting: deque[threading.Thread] = deque()
_running: list[threading.Thread] = []
_is_alive = threading.Thread.is_alive


def note_the_unfinished() -> None:
    if _waiting:
        system.unavailable.append(_AT_ONCE)


def _run(thread: threading.Thread) -> None:
    _waiting.remove(thread)
    _running.append(thread)
    with suppress(Exception, SystemExit):  # which end a real thread, and nothing else
        thread.run()
    _running.pop()


def _wait(done: Callable[[], bool], seconds: float | None) -> bool:
    while _waiting and not done():
        _run(_waiting[0])
    if done():
        return True
    if _running and seconds is None:
        system.refuse(_AT_ONCE)
    if _running:  # whoever started it might have ended the wait
        system.unavailable.append(_AT_ONCE)
    host.sleep(inf if seconds is None else float(seconds))
    return False


def _sleep(seconds: float) -> None:
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    _wait(lambda: False, seconds)


def _start(thread: threading.Thread) -> None:
    if thread in _started:
        raise RuntimeError("threads can only be started once")
    _started.add(thread)
    _waiting.append(thread)


def _join(thread: threading.Thread, timeout: float | None = None) -> None:
    if thread not in _started:
        raise RuntimeError("cannot join thread before it is started")
    _wait(lambda: thread not in _waiting and thread not in _running, timeout)


def _still_alive(thread: threading.Thread) -> bool:
    if thread in _waiting:
        _run(thread)
    return thread in _running or _is_alive(thread)


class _Lock:
    """Replaces a real lock, where waiting would block the only thread and not count as sleep."""

    def __init__(self) -> None:
        self._held = False

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._held and not (
            blocking and _wait(lambda: not self._held, None if timeout < 0 else timeout)
        ):
            return False
        self._held = True
        return True

    def release(self) -> None:
        if not self._held:
            raise RuntimeError("release unlocked lock")
        self._held = False

    def locked(self) -> bool:
        return self._held

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self._held = False


def _submit(pool: object, function: Any, /, *arguments: Any, **keywords: Any) -> Future[Any]:
    future: Future[Any] = Future()

    def work() -> None:
        try:
            future.set_result(function(*arguments, **keywords))
        except BaseException as error:
            future.set_exception(error)

    worker = threading.Thread(target=work)
    _start(worker)
    _run(worker)
    return future


class _EventLoop(asyncio.BaseEventLoop):
    """An event loop with no sockets to watch, so waiting for an event is just sleeping."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> None:
        if timeout != 0:
            _wait(lambda: bool(vars(self)["_ready"]), timeout)

    def _process_events(self, events: object) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def install() -> None:
    replacements = {"start": _start, "join": _join, "is_alive": _still_alive}
    for name, method in replacements.items():
        setattr(threading.Thread, name, method)
    vars(threading).update(Lock=_Lock, _allocate_lock=_Lock, stack_size=lambda size=0: 0)
    vars(threading)["active_count"] = lambda: 1 + len(_waiting) + len(_running)
    vars(queue)["SimpleQueue"] = vars(queue)["_PySimpleQueue"]
    vars(time)["sleep"] = _sleep
    ThreadPoolExecutor.submit = _submit  # type: ignore[method-assign]
    for module in (asyncio, asyncio.events):
        vars(module)["new_event_loop"] = _EventLoop
