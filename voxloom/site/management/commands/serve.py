from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser
from django.core.wsgi import get_wsgi_application
from rich.console import Console

from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.registry import Outcome
from voxloom.site.accounts import FIRST_ADMINISTRATOR, create_first_administrator
from voxloom.speech.errors import VoxloomError

_HOST = "127.0.0.1"


class Command(VoxloomCommand):
    help = "Serve the admin on this machine."
    _server: Any

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="(default: 8000; 0 takes any that is free)")

    def handle(self, *args: str, **given: Any) -> None:
        super().handle(*args, **given)
        self._server.run()

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        from waitress.server import create_server

        port = given["port"]
        if not 0 <= port < 2**16:
            raise VoxloomError(f"--port {port}: give a number up to 65535")
        try:
            self._server = create_server(get_wsgi_application(), host=_HOST, port=port, threads=8, ident="")
        except OSError as error:
            raise VoxloomError(f"port {port} cannot be used ({error.strerror}); choose another with --port") from error
        password = create_first_administrator()
        return Outcome(
            {
                "url": f"http://{_HOST}:{self._server.effective_port}/admin/",
                "administrator": password and {"username": FIRST_ADMINISTRATOR, "password": password},
            }
        )

    def show(self, report: dict[str, Any], console: Console) -> None:
        if account := report["administrator"]:
            console.print(
                f"Created an administrator.\n  Username: {account['username']}\n  Password: {account['password']}"
            )
            console.print(f"It is shown only once. To set another: voxloom changepassword {account['username']}")
        console.print(f"Serving on {report['url']} (Ctrl+C ends it)")
