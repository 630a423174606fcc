from typing import Any

from rich.console import Console

from corpus import jobs
from corpus.display import show_notes
from voxloom.jobs.commands import JobCommand


class Command(JobCommand):
    help = "Write a corpus's usable segments, or a dataset, for a training toolkit."
    job = jobs.export

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        if "turns" in report:
            console.print(f"Wrote {report['turns']:,} turns to {report['manifest']}")
        else:
            console.print(
                f"Wrote {report['segments']:,} segments ({report['hours']:.2f} hours) to {report['manifest']}"
            )
        show_notes(report, console)
