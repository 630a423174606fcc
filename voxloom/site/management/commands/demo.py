from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from corpus import jobs
from corpus.management.commands.build import show_build
from voxloom.jobs.commands import VoxloomCommand, run_in_foreground
from voxloom.jobs.registry import Outcome
from voxloom.site import demo
from voxloom.site.console import own_name


class Command(VoxloomCommand):
    help = "Build a corpus from a small synthetic sample, and say where to look."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--recogniser", default="openai/whisper-base", help="(default: %(default)s, a small download)"
        )

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        built = run_in_foreground(jobs.build, demo.sample_options(given["recogniser"]))
        return Outcome(built.report | {"examples": demo.examples()}, built.problems)

    def show(self, report: dict[str, Any], console: Console) -> None:
        console.print("The sample is synthetic: a made-up meeting, spoken by Piper's public-domain voices.\n")
        show_build(report, console)
        console.print("\nSome segments:")
        for example in report["examples"]:
            console.print(f"  {example['offset']:6.1f} s  {example['speaker']}: {example['text']}")
        console.print(f"\nTo hear them in the admin:\n  {own_name()} serve\n  and open http://127.0.0.1:8000/admin/")
        console.print(f"To build from your own folder:\n  {own_name()} build FOLDER --corpus NAME --language en")
