from typing import Any

from rich.console import Console

from augmentation import display, jobs
from corpus.display import show_notes, show_table
from voxloom.jobs.commands import JobCommand
from voxloom.jobs.wording import printable


class Command(JobCommand):
    help = "Train and score a model with each kind of augmentation, and with none."
    job = jobs.ablate

    def explain_problems(self, count: int) -> str:
        return f"{count} of its trainings did not finish; run it again to go on"

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        show_table(console, display.ablation_rows(report))
        console.print(*map(printable, display.ablation_lines(report)), sep="\n")
        show_notes(report, console)
