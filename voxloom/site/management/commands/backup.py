from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.registry import Outcome


class Command(VoxloomCommand):
    help = "Write the database, the data home and the source recordings to one file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="The tar file to write.")
        parser.add_argument("--no-sources", action="store_true", help="Leave out recordings outside the data home.")

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        from voxloom.site.backups import back_up

        return back_up(given["file"].resolve(), with_sources=not given["no_sources"])

    def show(self, report: dict[str, Any], console: Console) -> None:
        console.print(
            f"Wrote {report['file']}: the database and {report['files']:,} files, {report['bytes'] / 1e6:,.1f} MB."
        )
        if report["recordings_left_out"]:
            console.print(f"Source recordings left out: {report['recordings_left_out']:,}")
