from typing import Any

from rich.console import Console

from corpus import jobs
from corpus.display import show_notes
from voxloom.jobs.commands import JobCommand
from voxloom.jobs.wording import printable

_COUNTS = {
    "added": "added",
    "unchanged": "already there",
    "replaced": "replaced by a corrected row",
    "curated": "left as a person edited them",
}


class Command(JobCommand):
    help = "Take in a corpus that is already in segments, such as Common Voice or a Kaldi folder."
    job = jobs.ingest

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        if report["formats"]:
            counts = "; ".join(f"{report[name]:,} {words}" for name, words in _COUNTS.items() if report[name])
            console.print(f"Read as {' and '.join(report['formats'])}. Segments: {counts}.")
        for path in report["passed_over"][:20]:
            console.print(f"Passed over: {printable(path)}")
        console.print(
            f"Corpus {report['corpus']} ({report['language']}): {report['hours']:.2f} usable hours "
            f"in {report['segments']:,} segments; {report['speakers']:,} speakers."
        )
        show_notes(report, console)
