from typing import Any

from rich.console import Console

from corpus import jobs
from corpus.display import show_dataset
from voxloom.jobs.commands import JobCommand


class Command(JobCommand):
    help = "Filter, split and freeze usable segments as a dataset."
    job = jobs.dataset

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        if report["version"] is None:
            console.print("A dry run: nothing was stored.")
        else:
            name = f"{report['name']}@{report['version']}"
            console.print(f"Froze {name}." if report["is_new"] else f"Nothing has changed since {name}.")
        show_dataset(report, console)
