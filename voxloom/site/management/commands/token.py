from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.registry import Outcome
from voxloom.site.accounts import revoke_token, token_for


class Command(VoxloomCommand):
    help = "Print a user's token for the API, or revoke it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--group", help="Create the user if need be, with no password, and put them in this group.")
        parser.add_argument("--revoke", action="store_true", help="End it. The next one will be new.")

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        if given["revoke"]:
            revoke_token(given["user"])
            return Outcome({"user": given["user"], "token": None})
        return Outcome({"user": given["user"], "token": token_for(given["user"], group=given["group"])})

    def show(self, report: dict[str, Any], console: Console) -> None:
        console.print(report["token"] or "Revoked.")
