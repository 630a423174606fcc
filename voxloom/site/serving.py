"""The web server, and the worker that makes one machine a whole system."""

import copy
import subprocess
import sys
import threading
import time
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from voxloom.speech.errors import VoxloomError

_LOOPBACK = {"127.0.0.1", "::1"}
_RESTART_S = 3
_LARGEST_BODY, _LARGEST_UPLOAD = 10**7, 4 * 10**9


class _Parser(HTTPRequestParser):
    """waitress stores a whole body before Django sees the request, and has one limit for every address."""

    path: str

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None and self.path == reverse("admin:corpus_session_upload"):
            self.adj = copy.copy(self.adj)
            self.adj.max_request_body_size = _LARGEST_UPLOAD


class _Channel(HTTPChannel):
    parser_class = _Parser


def web_server(host: str, port: int) -> Any:
    if not 0 <= port < 2**16:
        raise VoxloomError(f"--port {port}: give a number up to 65535")
    if host not in _LOOPBACK and not settings.VOXLOOM_URL:
        raise VoxloomError(f"to listen on {host}, set VOXLOOM_URL to the address that people will use")
    proxy: dict[str, Any] = {
        "trusted_proxy": settings.VOXLOOM_PROXY,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    listeners: dict[int, Any] = {}
    try:
        server = create_server(
            get_wsgi_application(),
            map=listeners,
            host=host,
            port=port,
            threads=8,
            max_request_body_size=_LARGEST_BODY,
            ident="",
            **(proxy if settings.SECURE_SSL_REDIRECT else {}),
        )
    except (OSError, ValueError) as error:
        raise VoxloomError(
            f"{host} port {port} cannot be used ({error}); choose another with --port or --host"
        ) from error
    for listener in listeners.values():
        listener.channel_class = _Channel
    return server


def keep_a_worker() -> None:
    """Start a worker, and again whenever it ends. It ends with this process."""

    def keep() -> None:
        while True:
            command = [sys.executable, "-P", "-m", "voxloom.site.console", "worker", "--attached"]
            subprocess.run(command, stdout=sys.stderr, check=False)
            time.sleep(_RESTART_S)

    threading.Thread(target=keep, daemon=True).start()
