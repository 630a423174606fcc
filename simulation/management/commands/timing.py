from collections.abc import Mapping
from typing import Any

from rich.console import Console

from corpus.display import show_table
from simulation import display, jobs
from voxloom.jobs.commands import JobCommand
from voxloom.jobs.flags import parse_flags
from voxloom.jobs.registry import Outcome
from voxloom.jobs.wording import printable


class Command(JobCommand):
    help = "Measure the gaps and overlaps of conversations, and fit a timing profile to them."
    job = jobs.timing

    def uses_database(self, given: Mapping[str, Any]) -> bool:
        return any(given[name] for name in ("corpus", "dataset", "name", "queue", "after", "gpus"))

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        from simulation.services.timing import measure

        if self.uses_database(given):
            return super().perform(given)
        return Outcome(measure(parse_flags(self.job.options, given))[0])

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        together = {"All": report} if len(report["corpora"]) > 1 else {}
        show_table(console, display.statistics_rows(report["corpora"] | together))
        if profile := report.get("profile"):
            console.print(printable(f"Stored as the profile {profile['name']}."))
            for rows in display.profile_tables(profile):
                show_table(console, rows)
