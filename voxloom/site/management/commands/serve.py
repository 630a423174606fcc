from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from rich.console import Console

from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.datahome import require_data_home
from voxloom.jobs.registry import Outcome
from voxloom.site.accounts import FIRST_ADMINISTRATOR, create_first_administrator
from voxloom.site.serving import keep_a_worker, web_server


class Command(VoxloomCommand):
    help = "Serve the admin, with the database and a worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="(default: 8000; 0 takes any that is free)")
        parser.add_argument("--host", default="127.0.0.1", help="Any other than this default needs VOXLOOM_URL.")
        parser.add_argument("--no-worker", action="store_true", help="Leave queued jobs to other workers.")

    def handle(self, *args: str, **given: Any) -> None:
        super().handle(*args, **given)
        if not given["no_worker"]:
            keep_a_worker()
        self._server.run()

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        require_data_home()
        self._server = web_server(given["host"], given["port"])
        password = create_first_administrator()
        host = f"[{given['host']}]" if ":" in given["host"] else given["host"]
        site = settings.VOXLOOM_URL or f"http://{host}:{self._server.effective_port}"
        administrator = password and {"username": FIRST_ADMINISTRATOR, "password": password}
        return Outcome({"url": f"{site}/admin/", "administrator": administrator})

    def show(self, report: dict[str, Any], console: Console) -> None:
        if account := report["administrator"]:
            console.print(
                f"Created an administrator.\n  Username: {account['username']}\n  Password: {account['password']}"
            )
            console.print(f"It is shown only once. To set another: voxloom changepassword {account['username']}")
        console.print(f"Serving on {report['url']} (Ctrl+C ends it)")
