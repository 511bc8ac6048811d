"""All that touches wasmtime: what an instance may call, and how it is stopped."""

import ctypes
import json
import marshal
import sys
import threading
import time
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, Protocol, Self

import wasmtime
from wasmtime import _ffi as ffi
from wasmtime.component import Component, Linker

from grader.model import limits
from grader.model.observation import FaultKind

_KIT = Path(__file__).parents[2]
_WASM_STACK_BYTES = 16 << 20
_THREAD_STACK_BYTES = _WASM_STACK_BYTES + (4 << 20)
_TICKS_FOR_LAST_WORDS = 5000
_MARSHAL_VERSION = 4  # for plain data, which every Python since 3.4 reads alike
# Each of these would block the thread where no tick reaches it.
_WAITS = ("subscribe-duration", "subscribe-instant")

_running = threading.local()  # `host` is that of this thread's instance
_starting = threading.Lock()


class Stop(wasmtime.WasmtimeError):
    """Ends the instance, when a host's method raises it. No code inside can catch it."""

    def __init__(self) -> None:
        super().__init__("stopped")


class Host(Protocol):
    def send(self, data: bytes) -> None: ...

    def sleep(self, seconds: float) -> None: ...

    def attend(self) -> None:
        """Called after each tick, in the middle of whatever the instance is doing."""


def new_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.epoch_interruption = True
    config.wasm_exceptions = True
    config.max_wasm_stack = _WASM_STACK_BYTES
    ffi.wasmtime_config_async_stack_size_set(config.ptr(), _THREAD_STACK_BYTES)  # must be larger
    return wasmtime.Engine(config)


def load(engine: wasmtime.Engine, compiled: Path) -> Component:
    """Mapped, so that workers share it, or else read: Wine will not run a mapped file."""
    try:
        return Component.deserialize_file(engine, str(compiled))
    except wasmtime.WasmtimeError:
        return Component.deserialize(engine, compiled.read_bytes())


def start_thread(target: Callable[[], None]) -> threading.Thread:
    """With room for an instance's stack."""
    thread = threading.Thread(target=target, daemon=True)
    with _starting:
        usual = threading.stack_size(_THREAD_STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread


class Machine:
    """The compiled interpreter, which a runner's instances share and none can change."""

    def __init__(self, compiled: Path) -> None:
        self.engine = new_engine()
        self.component = load(self.engine, compiled)
        self.linker = _linker(self.engine, self.component)
        self._kit = ""
        self._translating = threading.Lock()

    def tick(self) -> None:
        self.engine.increment_epoch()

    def kit(self, host: Host) -> str:
        """Our code for the inside, compiled once, by an instance that runs nothing else."""
        with self._translating:
            if not self._kit:
                with Instance(self, host) as translator:
                    self._kit = translator.call("translate", json.dumps(_kit_sources()))
        return self._kit


class Instance:
    """It has no folder, variable, argument or stream, and no address that it may reach."""

    def __init__(self, machine: Machine, host: Host) -> None:
        self._machine, self._host = machine, host
        _running.host = host
        self._store = wasmtime.Store(machine.engine)
        self._store.set_wasi(wasmtime.WasiConfig())
        self._store.set_limits(memory_size=limits.MEMORY_BYTES)
        self._store.set_epoch_deadline(1)
        ffi.wasmtime_store_epoch_deadline_callback(self._store.ptr(), _on_tick, None, _NO_FINALIZER)
        self._exports = machine.linker.instantiate(self._store, machine.component)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def call(self, name: str, *arguments: str) -> Any:
        function = self._exports.get_func(self._store, name)
        assert function
        return function(self._store, *arguments)

    def serve(self, orders: dict[str, Any]) -> FaultKind:
        """Returns what it means if the instance has ended with calls unanswered."""
        orders = {**orders, "standard_modules": sys.stdlib_module_names}
        data = b64encode(marshal.dumps(orders, _MARSHAL_VERSION)).decode()
        kit = self._machine.kit(self._host)
        try:
            self.call("serve", kit, data)
        except wasmtime.WasmtimeError as trap:
            if "call stack exhausted" in str(trap):
                return "recursion"
        return "died"

    def interrupt(self) -> None:
        """Have it report where it is. The call that this breaks into must never go on."""
        self._store.set_epoch_deadline(_TICKS_FOR_LAST_WORDS)
        with suppress(wasmtime.WasmtimeError):
            self.call("interrupt")


def _kit_sources() -> dict[str, str]:
    files = [_KIT / "model/limits.py", *_KIT.glob("sandbox/inside/*.py")]
    files += _KIT.glob("sandbox/wasm/guest/*.py")
    sources = {
        ".".join(file.relative_to(_KIT.parent).with_suffix("").parts): file.read_text("utf-8")
        for file in files
    }
    sources["entry"] = sources.pop("grader.sandbox.wasm.guest.entry")
    return sources


def _linker(engine: wasmtime.Engine, component: Component) -> Linker:
    imports = component.type.imports(engine)
    (clock_name,) = (name for name in imports if name.startswith("wasi:clocks/monotonic-clock"))
    linker = Linker(engine)
    linker.add_wasip2()
    linker.allow_shadowing = True
    with linker.root() as root:
        root.add_func("send", _send)
        root.add_func("sleep", lambda _, seconds: _running.host.sleep(seconds))
        root.add_func("leave", _leave)
        with root.add_instance(clock_name) as clock:
            clock.add_func("now", lambda _: time.monotonic_ns())
            clock.add_func("resolution", lambda _: 1)
            for name in _WAITS:
                clock.add_func(name, _wait_for_ever)
    return linker


def _send(_: object, data: str) -> None:
    try:
        decoded = b64decode(data)
    except ValueError:
        raise Stop from None
    _running.host.send(decoded)


def _leave(_: object) -> NoReturn:
    raise Stop


def _wait_for_ever(*_: object) -> None:
    _running.host.sleep(float("inf"))


# wasmtime's Python classes can only trap at a deadline. Its C interface can call back.
_NO_FINALIZER = ctypes.cast(0, ctypes.CFUNCTYPE(None, ctypes.c_void_p))


@ctypes.CFUNCTYPE(  # type: ignore[untyped-decorator]
    ctypes.c_size_t,
    ctypes.POINTER(ffi.wasmtime_context_t),
    ctypes.c_void_p,
    ctypes.POINTER(ctypes.c_uint64),
    ctypes.POINTER(ffi.wasmtime_update_deadline_kind_t),
)
def _on_tick(context: Any, data: Any, ticks_to_next: Any, kind: Any) -> int:
    ticks_to_next[0] = 1
    with suppress(Exception):  # ctypes would only print it, and the instance would run on
        _running.host.attend()
        return 0
    return ctypes.cast(Stop()._consume(), ctypes.c_void_p).value or 0
