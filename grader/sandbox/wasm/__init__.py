"""The runner that needs no help from the system: CPython in WebAssembly. See docs/sandbox.md."""

from grader.sandbox.wasm.runner import WasmRunner

__all__ = ["WasmRunner"]
