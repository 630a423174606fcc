from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from corpus.display import comparison_rows, show_dataset, show_table
from corpus.models import Dataset
from corpus.services.naming import dataset_named
from corpus.services.reports import dataset_report
from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.registry import Outcome


class Command(VoxloomCommand):
    help = "List the datasets, show one, or compare two."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", help="NAME, or NAME@VERSION.")
        parser.add_argument("other", nargs="?", help="A later one to compare it with.")

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        if given["other"]:
            from corpus.services.comparing import compare_datasets

            return Outcome(compare_datasets(dataset_named(given["name"]), dataset_named(given["other"])))
        if given["name"]:
            dataset = dataset_named(given["name"])
            return Outcome(dataset_report(dataset) | {"recipe": dataset.recipe})
        return Outcome({"datasets": [dataset_report(dataset) for dataset in Dataset.objects.all()]})

    def show(self, report: dict[str, Any], console: Console) -> None:
        if "before" in report:
            console.print(f"{report['before']} to {report['after']}" + ": the same digest" * report["same_digest"])
            show_table(console, comparison_rows(report))
        elif "datasets" not in report:
            console.print(f"{report['name']}@{report['version']}")
            show_dataset(report, console)
        elif report["datasets"]:
            rows = [
                (f"{row['name']}@{row['version']}", f"{row['cuts']:,}", f"{row['hours']:.2f}", row["digest"][:12])
                for row in report["datasets"]
            ]
            show_table(console, [("Dataset", "Cuts", "Hours", "Digest"), *rows])
        else:
            console.print("There are no datasets; make one with `voxloom dataset`.")
