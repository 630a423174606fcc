from typing import Any

from rich.console import Console

from corpus.display import show_dataset, show_table
from simulation import display, jobs
from voxloom.jobs.commands import JobCommand
from voxloom.jobs.wording import printable


class Command(JobCommand):
    help = "Make a dataset of conversations, with chosen gaps and overlaps, from single speakers' utterances."
    job = jobs.simulate

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        console.print(
            printable(f"{'Froze' if report['is_new'] else 'Unchanged:'} {report['name']}@{report['version']}.")
        )
        if report["theta"]:
            console.print(f"θ = {display.numbers(report['theta'])}; φ = {display.numbers(report['phi'])}.")
        show_table(console, display.simulation_rows(report))
        show_dataset(report, console)
