from typing import Any

from rich.console import Console

from corpus.display import show_table
from simulation import display, jobs
from voxloom.jobs.commands import JobCommand
from voxloom.jobs.wording import printable


class Command(JobCommand):
    help = "Search for the timing of simulated conversations that trains the best model."
    job = jobs.study

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        if report.get("is_paused"):
            console.print(printable(f"Paused. To go on: voxloom study {report['name']}"))
            return
        for rows in display.study_tables(report):
            show_table(console, rows)
        console.print(*map(printable, display.study_lines(report)), sep="\n")
