from collections.abc import Mapping
from typing import Any

from django.conf import settings
from rich.console import Console

from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.registry import Outcome
from voxloom.site.postgres import Cluster


class Command(VoxloomCommand):
    help = "Stop the private database. The next command that needs it starts it again."
    needs_database = False

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        return Outcome({"stopped": Cluster(settings.VOXLOOM_HOME).stop()})

    def show(self, report: dict[str, Any], console: Console) -> None:
        console.print("Stopped the private database." if report["stopped"] else "The private database was not running.")
