"""Every call to wasmtime: what an instance may use, and how it is stopped."""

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
_TICKS_TO_REPORT = 5000
_MARSHAL_VERSION = 4  # for plain data, which every Python since 3.4 reads alike
# Each of these would block the thread where no tick reaches it.
_WAITS = ("subscribe-duration", "subscribe-instant")

_running = threading.local()  # its `host` belongs to this thread's instance
_starting = threading.Lock()


class Stop(wasmtime.WasmtimeError):
    """A host's method raises this to end the instance. No code inside can catch it."""

    def __init__(self) -> None:
        super().__init__("stopped")


class Host(Protocol):
    """The grader's side of the functions that an instance can call."""

    def send(self, data: bytes) -> None: ...

    def sleep(self, seconds: float) -> None: ...

    def on_tick(self) -> None:
        """Check the limits. This is called in the middle of whatever the instance is doing."""


def new_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.epoch_interruption = True
    config.wasm_exceptions = True
    config.max_wasm_stack = _WASM_STACK_BYTES
    ffi.wasmtime_config_async_stack_size_set(config.ptr(), _THREAD_STACK_BYTES)  # must be larger
    return wasmtime.Engine(config)


def load(engine: wasmtime.Engine, compiled: Path) -> Component:
    """Map the file so that workers share it, or else read it: Wine will not run a mapped file."""
    try:
        return Component.deserialize_file(engine, str(compiled))
    except wasmtime.WasmtimeError:
        return Component.deserialize(engine, compiled.read_bytes())


def start_thread(target: Callable[[], None]) -> threading.Thread:
    """Start a thread whose stack has room for an instance's."""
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
        self._bytecode = ""
        self._compiling = threading.Lock()

    def tick(self) -> None:
        self.engine.increment_epoch()

    def bytecode(self, host: Host) -> str:
        """Return our code for the inside, compiled once by an instance that runs nothing else."""
        with self._compiling:
            if not self._bytecode:
                with Instance(self, host) as compiler:
                    self._bytecode = compiler.call("compile-sources", json.dumps(_kit_sources()))
        return self._bytecode


class Instance:
    """One fresh interpreter, with no folder, environment variable, stream or network."""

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

    def serve(self, job: dict[str, Any]) -> FaultKind:
        """Run the job, and return the fault to report if any call was left unanswered."""
        job = {**job, "standard_modules": sys.stdlib_module_names}
        data = b64encode(marshal.dumps(job, _MARSHAL_VERSION)).decode()
        bytecode = self._machine.bytecode(self._host)
        try:
            self.call("serve", bytecode, data)
        except wasmtime.WasmtimeError as trap:
            if "call stack exhausted" in str(trap):
                return "recursion"
        return "died"

    def interrupt(self) -> None:
        """Make the instance report where it is. The interrupted call must never continue."""
        self._store.set_epoch_deadline(_TICKS_TO_REPORT)
        with suppress(wasmtime.WasmtimeError):
            self.call("interrupt")


def _kit_sources() -> dict[str, str]:
    files = [_KIT / "model/limits.py", *_KIT.glob("sandbox/inside/*.py")]
    files += (_KIT / f"sandbox/wasm/guest/{name}.py" for name in ("child", "system", "threads"))
    return {
        ".".join(file.relative_to(_KIT.parent).with_suffix("").parts): file.read_text("utf-8")
        for file in files
    }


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
        _running.host.on_tick()
        return 0
    return ctypes.cast(Stop()._consume(), ctypes.c_void_p).value or 0
