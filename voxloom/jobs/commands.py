"""What every Voxloom command shares: `--json`, one-line errors, and a progress bar for jobs."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any, ClassVar, NoReturn

from django.conf import settings
from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.module_loading import import_string
from rich.console import Console

from voxloom.jobs.flags import add_flags, parse_flags
from voxloom.jobs.models import Run
from voxloom.jobs.progress import OnChange
from voxloom.jobs.queueing import enqueue
from voxloom.jobs.registry import Job, Options, Outcome
from voxloom.jobs.running import run_job
from voxloom.jobs.status import statuses
from voxloom.jobs.wording import EXPECTED, explain, printable
from voxloom.speech.errors import VoxloomError


class VoxloomCommand(BaseCommand):
    needs_database: ClassVar[bool] = True
    requires_system_checks = ()
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def uses_database(self, given: Mapping[str, Any]) -> bool:
        return self.needs_database

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        raise NotImplementedError

    def show(self, report: dict[str, Any], console: Console) -> None:
        """Print the report for a person."""
        raise NotImplementedError

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="Print one JSON document.")

        def refuse(message: str) -> NoReturn:
            parser.exit(2, f"{message}; see `{parser.prog} --help`\n")

        if parser.called_from_command_line:
            parser.error = refuse  # type: ignore[method-assign]
        return parser

    def handle(self, *args: str, **given: Any) -> None:
        try:
            # Libraries print, and standard output is for the result alone.
            with redirect_stdout(sys.stderr):
                if self.uses_database(given):
                    import_string(settings.VOXLOOM_PREPARE_DATABASE)()
                outcome = self.perform(given)
        except EXPECTED as error:
            message = explain(error)
            if given["json"]:
                self.stdout.write(json.dumps({"error": message}))
            raise CommandError(message) from error
        self.print_outcome(outcome, as_json=given["json"])
        if count := len(outcome.problems):
            raise CommandError(self.explain_problems(count))

    def explain_problems(self, count: int) -> str:
        return f"{count} {'input' if count == 1 else 'inputs'} could not be used; the rest is done"

    def as_text(self, report: dict[str, Any], *, width: int | None = None) -> str:
        """For the terminal, or with a `width`, as plain text."""
        # With markup off, a user's "[bold]" stays text.
        console = Console(
            markup=False, emoji=False, highlight=False, soft_wrap=True, force_terminal=False if width else None
        )
        console.width = width or (console.width if console.is_terminal else 200)
        with console.capture() as capture:
            self.show(report, console)
        return capture.get()

    def print_outcome(self, outcome: Outcome, *, as_json: bool) -> None:
        if as_json:
            self.stdout.write(json.dumps(outcome.report | {"problems": list(outcome.problems)}, ensure_ascii=False))
        else:
            self.stdout.write(self.as_text(outcome.report), ending="")
        self.stdout.flush()
        for problem in outcome.problems:
            self.stderr.write(problem)


class JobCommand(VoxloomCommand):
    job: ClassVar[Job[Any]]

    def add_arguments(self, parser: CommandParser) -> None:
        add_flags(parser, self.job.options)
        group = parser.add_argument_group("on a worker")
        group.add_argument("--queue", action="store_true", help="Leave it to a worker, and return at once.")
        group.add_argument("--gpus", type=int, help="How many each part on the gpu queue reserves (default: 1).")
        group.add_argument("--after", type=int, action="append", metavar="RUN", help="Wait for this run to finish.")

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        options = parse_flags(self.job.options, given)
        if given["queue"]:
            run = enqueue(
                self.job, options, gpus=1 if given["gpus"] is None else given["gpus"], after=given["after"] or ()
            )
            return Outcome({"run": run.pk, "state": run.state, "doing": statuses([run])[run.pk].doing})
        if given["after"] or given["gpus"] is not None:
            raise VoxloomError("--after and --gpus are for a queued run; add --queue")
        return run_in_foreground(self.job, options)

    def show(self, report: dict[str, Any], console: Console) -> None:
        if report.get("state") == Run.State.QUEUED:
            console.print(f"Queued as run {report['run']}: {report['doing']}.")
            console.print(f"To watch it: voxloom runs {report['run']} --follow")
        else:
            self.show_result(report, console)

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        raise NotImplementedError


def result_text(kind: str, result: dict[str, Any], *, width: int) -> str:
    """As the job's command prints it. A step has none."""
    command = load_command_class(app, kind) if (app := get_commands().get(kind)) else None
    return command.as_text(result, width=width) if isinstance(command, JobCommand) else ""


def run_in_foreground[O: Options](job: Job[O], options: O) -> Outcome:
    with _progress_bar() as on_change:
        run, outcome = run_job(job, options, on_change)
    return Outcome({"run": run.pk, **outcome.report}, outcome.problems)


@contextmanager
def _progress_bar() -> Iterator[OnChange]:
    from rich import progress

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    name = progress.TextColumn("{task.description}", markup=False)
    columns = name, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def on_change(stage: str, share: float) -> None:
            if share:
                bar.update(task, completed=share)
            elif console.is_terminal:
                bar.reset(task, description=printable(stage))
            else:
                console.print(printable(stage))

        yield on_change
