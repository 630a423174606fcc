from collections.abc import Mapping
from typing import Any

from rich.console import Console

from corpus.display import show_notes
from training import jobs
from training.display import percent
from training.engines.launching import outer_world
from voxloom.jobs.commands import JobCommand
from voxloom.jobs.flags import parse_flags
from voxloom.jobs.registry import Outcome


class Command(JobCommand):
    help = "Fine-tune Whisper or a NeMo FastConformer on a dataset."
    job = jobs.train

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        if not outer_world()[0]:
            return super().perform(given)
        from training.services.training import train_alongside

        train_alongside(parse_flags(self.job.options, given))
        return Outcome({})

    def print_outcome(self, outcome: Outcome, *, as_json: bool) -> None:
        if not outer_world()[0]:
            super().print_outcome(outcome, as_json=as_json)

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        console.print(
            f"Trained {report['name']} on {report['dataset']}: {report['steps']:,} steps"
            + ", stopped early" * report["stopped_early"]
            + "."
        )
        if report["dev_error"] is not None:
            before, after, best = percent(report["dev_error_before"]), percent(report["dev_error"]), report["best_step"]
            console.print(f"Dev {report['metric'].upper()}: {before} before, and {after} as kept, at step {best:,}.")
        show_notes(report, console)
        console.print(report["folder"])
