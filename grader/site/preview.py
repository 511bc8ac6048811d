"""Serve a built site to this machine alone."""

import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from grader.errors import UserError


class _Handler(SimpleHTTPRequestHandler):
    # Windows's registry may call a script plain text, and a browser then refuses it.
    extensions_map = {".js": "text/javascript", ".css": "text/css"}  # noqa: RUF012

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # a browser asks for many files at once

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a tab was closed
            super().handle_error(request, client_address)


def server(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return _Server(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except (OSError, OverflowError) as error:
        raise UserError(f"Port {port} cannot be used ({error}). Name another --port.") from None
