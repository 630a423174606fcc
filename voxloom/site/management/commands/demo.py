from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from augmentation.display import ablation_rows
from corpus import jobs
from corpus.display import show_table
from corpus.management.commands.build import show_build
from simulation.display import study_tables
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
        parser.add_argument(
            "--full",
            action="store_true",
            help="Augment, simulate and train too, to fill the dashboard. It needs the tts extra.",
        )

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        built = run_in_foreground(jobs.build, demo.sample_options(given["recogniser"]))
        done = {
            job.kind: run_in_foreground(job, job.options(**own))
            for job, own in (demo.full_steps() if given["full"] else ())
        }
        problems = [problem for outcome in (built, *done.values()) for problem in outcome.problems]
        results = {kind: done[kind].report for kind in done.keys() & {"ablate", "study"}}
        return Outcome(built.report | {"examples": demo.examples()} | results, problems)

    def show(self, report: dict[str, Any], console: Console) -> None:
        console.print("The sample is synthetic: a made-up meeting, spoken by Piper's public-domain voices.\n")
        show_build(report, console)
        console.print("\nSome segments:")
        for example in report["examples"]:
            console.print(f"  {example['offset']:6.1f} s  {example['speaker']}: {example['text']}")
        if "study" in report:
            console.print(
                "\nThe readers are synthetic too, and their ages made up. "
                "The scores are real, and far too small to go by.\n"
            )
            for rows in (ablation_rows(report["ablate"]), *study_tables(report["study"])[:2]):
                show_table(console, rows)
            console.print("\nThe dashboard is at /dashboard/, beside the admin.")
        console.print(f"\nTo hear them in the admin:\n  {own_name()} serve\n  and open http://127.0.0.1:8000/admin/")
        console.print(f"To build from your own folder:\n  {own_name()} build FOLDER --corpus NAME --language en")
