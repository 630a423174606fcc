from typing import Any

from rich.console import Console

from augmentation import display, jobs
from corpus.display import show_dataset, show_table
from voxloom.jobs.commands import JobCommand
from voxloom.jobs.wording import printable


class Command(JobCommand):
    help = "Add synthetic speech to a dataset: paraphrase, synthesise and verify."
    job = jobs.augment

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        if report.get("is_dry_run"):
            self._show_preview(report, console)
            return
        console.print(
            printable(f"{'Froze' if report['is_new'] else 'Unchanged:'} {report['name']}@{report['version']}.")
        )
        console.print(*map(printable, display.augmentation_lines(report)), sep="\n")
        for rows in display.augmentation_tables(report):
            show_table(console, rows)
        show_dataset(report, console)

    def _show_preview(self, report: dict[str, Any], console: Console) -> None:
        for rows in display.preview_tables(report):
            show_table(console, rows)
        console.print(*map(printable, display.model_lines(report)), sep="\n")
        console.print(
            "Estimate, before any clip is dropped: {clips:,} clips from {sentences:,} sentences, "
            "{tokens:,} tokens and {megabytes:,} MB.".format_map(report["estimate"])
        )
