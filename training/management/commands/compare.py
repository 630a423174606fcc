from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from corpus.display import show_notes, show_table
from training.display import comparison_lines, comparison_rows
from training.options import CompareOptions
from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.flags import add_flags, parse_flags
from voxloom.jobs.registry import Outcome
from voxloom.jobs.wording import printable


class Command(VoxloomCommand):
    help = "Give the difference between two evaluated models, with its interval."

    def add_arguments(self, parser: CommandParser) -> None:
        add_flags(parser, CompareOptions)

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        from training.services.comparing import compare_systems

        return Outcome(compare_systems(parse_flags(CompareOptions, given)))

    def show(self, report: dict[str, Any], console: Console) -> None:
        console.print(*map(printable, comparison_lines(report)), sep="\n")
        show_table(console, comparison_rows(report))
        show_notes(report, console)
