"""Importing this lets an x64 Python load wasmtime on Windows on Arm.

From 3.12, such a Python gives the processor, ARM64, as its machine. wasmtime would then look for an
Arm library, which its x64 wheel does not have.
"""

import platform
import sysconfig

if platform.machine() == "ARM64" and sysconfig.get_platform().endswith(("amd64", "x86_64")):
    from unittest.mock import patch

    with patch("platform.machine", return_value="AMD64"):
        import wasmtime  # noqa: F401
