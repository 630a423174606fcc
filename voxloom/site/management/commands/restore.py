from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.registry import Outcome


class Command(VoxloomCommand):
    help = "Load a backup into an empty database, private or external."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="A file that `voxloom backup` wrote.")

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        from voxloom.site.backups import restore

        return restore(given["file"])

    def explain_problems(self, count: int) -> str:
        return f"the backup is restored, but recordings that it left out are missing: {count}"

    def show(self, report: dict[str, Any], console: Console) -> None:
        console.print(f"Restored. Corpora: {report['corpora']:,}. Recordings: {report['recordings']:,}.")
