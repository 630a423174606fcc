import argparse
import signal
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.models import GPU, QUEUES
from voxloom.jobs.registry import Outcome
from voxloom.jobs.wording import printable
from voxloom.jobs.worker import new_worker, work
from voxloom.speech.errors import VoxloomError
from voxloom.speech.processor import die_with_parent


class Command(VoxloomCommand):
    help = "Run queued jobs, each in a fresh process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", action="append", choices=QUEUES, help="Serve only this one (default: both).")
        parser.add_argument(
            "--jobs", type=int, default=1, help="How many at once on each queue that uses no GPU (default: 1)."
        )
        parser.add_argument("--threads", type=int, help="CPU threads for each job (default: all).")
        parser.add_argument("--attached", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: str, **given: Any) -> None:
        if given["attached"]:
            die_with_parent(signal.SIGTERM)
        super().handle(*args, **given)
        with suppress(KeyboardInterrupt):
            work(self._worker, jobs=given["jobs"], say=self.stderr.write)

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        for name in ("jobs", "threads"):
            if given[name] is not None and not 1 <= given[name] <= 1024:
                raise VoxloomError(f"--{name} {given[name]}: give a number from 1 to 1024")
        self._worker = worker = new_worker(sorted(set(given["queue"] or QUEUES)), threads=given["threads"])
        return Outcome({"host": worker.host, "queues": worker.queues, "gpus": worker.devices, "unseen": worker.unseen})

    def show(self, report: dict[str, Any], console: Console) -> None:
        console.print(f"Worker on {report['host']}, serving {' and '.join(report['queues'])}.")
        if report["gpus"]:
            console.print(f"GPUs: {', '.join(report['gpus'])}")
        elif GPU in report["queues"]:
            console.print("No GPU was found, so gpu jobs run on the CPU here. To leave them to others: --queue cpu")
        for folder in report["unseen"]:
            console.print(
                f"The media root {printable(folder)} cannot be seen from here; no run that needs it is taken."
            )
