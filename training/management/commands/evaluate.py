from typing import Any

from rich.console import Console

from corpus.display import show_notes, show_table
from training import jobs
from training.display import evaluation_rows
from voxloom.jobs.commands import JobCommand


class Command(JobCommand):
    help = "Decode and score a dataset's test split, or score a file of hypotheses on it."
    job = jobs.evaluate

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        evaluations = report["evaluations"]
        show_table(console, evaluation_rows(evaluations))
        spaces = "counts" if report["counts_spaces"] else "does not count"
        console.print(
            f"On the {report['split']} split, with the normaliser {report['normaliser']}. CER {spaces} spaces."
        )
        for own in evaluations:
            show_notes({"notes": [f"{own['model']} on {own['dataset']}: {note}" for note in own["notes"]]}, console)
