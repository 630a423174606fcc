from typing import Any

from rich.console import Console

from corpus import jobs
from voxloom.jobs.commands import JobCommand


class Command(JobCommand):
    help = "Write a corpus's usable segments for a training toolkit."
    job = jobs.export

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        console.print(f"Wrote {report['segments']:,} segments ({report['hours']:.2f} hours) to {report['manifest']}")
