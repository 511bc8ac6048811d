"""Which sandbox other people's code runs in."""

import platform
from collections.abc import Callable
from importlib.util import find_spec
from typing import Literal

from grader.errors import UserError
from grader.sandbox.launch import Sandbox
from grader.sandbox.runner import Runner

SandboxKind = Literal["linux", "wasm", "none"]
Building = Callable[[str], None]  # told each stage of the one-time build

_INSTALL = (
    'Install gridwalk again with the extra `wasm` (from its folder, pip install ".[wasm]"'
    f"{', with an x64 Python' if platform.machine() == 'ARM64' else ''})"
)


def has_wasm() -> bool:
    return all(map(find_spec, ("wasmtime", "componentize_py")))


def choose(
    asked: SandboxKind | None, may_go_without: bool = False, flag: str = "--no-sandbox"
) -> SandboxKind:
    """Return the sandbox asked for. The default is Linux's own, or else WebAssembly."""
    if asked == "wasm":
        if not has_wasm():
            raise UserError(f"The wasm sandbox needs wasmtime and componentize-py. {_INSTALL}")
        return "wasm"
    with Sandbox() as native:
        lacking = native.confinement.lacking
    if not lacking:
        return "linux"
    if may_go_without:
        return "none"
    if asked is None and has_wasm():
        return "wasm"
    instead = "Use the wasm sandbox" if has_wasm() else f"{_INSTALL} for the wasm sandbox"
    raise UserError(
        f"The Linux sandbox is not available here: {lacking}.\n{instead}, or accept with {flag} "
        "that student code can read the solutions and your files."
    )


def prepare(kind: SandboxKind | None, building: Building) -> None:
    """Do once what each runner of this kind would otherwise wait for."""
    if kind == "wasm":
        from grader.sandbox.wasm import build

        build.prepare(lambda stage: building(f"Building the WebAssembly sandbox, once: {stage}."))


def start(kind: SandboxKind) -> Runner:
    if kind == "wasm":
        from grader.sandbox.wasm import WasmRunner

        return WasmRunner()
    return Sandbox()
