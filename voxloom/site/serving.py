"""The web server, and the worker that makes one machine a whole system."""

import subprocess
import sys
import threading
import time
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from voxloom.speech.errors import VoxloomError

_LOOPBACK = {"127.0.0.1", "::1"}
_RESTART_S = 3
_LARGEST_UPLOAD = 4 * 10**9


def web_server(host: str, port: int) -> Any:
    if not 0 <= port < 2**16:
        raise VoxloomError(f"--port {port}: give a number up to 65535")
    if host not in _LOOPBACK and not settings.VOXLOOM_URL:
        raise VoxloomError(f"to listen on {host}, set VOXLOOM_URL to the address that people will use")
    proxy: dict[str, Any] = {
        "trusted_proxy": settings.VOXLOOM_PROXY,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    try:
        return create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=8,
            max_request_body_size=_LARGEST_UPLOAD,
            ident="",
            **(proxy if settings.SECURE_SSL_REDIRECT else {}),
        )
    except (OSError, ValueError) as error:
        raise VoxloomError(
            f"{host} port {port} cannot be used ({error}); choose another with --port or --host"
        ) from error


def keep_a_worker() -> None:
    """Start a worker, and again whenever it ends. It ends with this process."""

    def keep() -> None:
        while True:
            command = [sys.executable, "-P", "-m", "voxloom.site.console", "worker", "--attached"]
            subprocess.run(command, stdout=sys.stderr, check=False)
            time.sleep(_RESTART_S)

    threading.Thread(target=keep, daemon=True).start()
