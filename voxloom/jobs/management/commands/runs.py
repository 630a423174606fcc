import time
from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console
from rich.table import Table

from voxloom.jobs import queueing
from voxloom.jobs.commands import VoxloomCommand, result_text
from voxloom.jobs.models import Run
from voxloom.jobs.reaping import reap_silent_runs
from voxloom.jobs.registry import Outcome
from voxloom.jobs.status import Status, place, statuses
from voxloom.speech.errors import VoxloomError

_FOLLOW_S = 0.5


class Command(VoxloomCommand):
    help = "List runs, or show, follow, cancel or retry one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", nargs="?", type=int, help="Show this one, with its steps, its log and its result.")
        order = parser.add_mutually_exclusive_group()
        order.add_argument("--cancel", action="store_true", help="Stop it, its steps, and the runs that wait for it.")
        order.add_argument("--retry", action="store_true", help="Queue it again; it goes on from what it had saved.")
        parser.add_argument(
            "--follow", action="store_true", help="Print its log until it ends; fail unless it succeeds."
        )
        parser.add_argument("--limit", type=int, default=20, help="How many to list, newest first (default: 20).")

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        reap_silent_runs()
        runs, limit = Run.objects.defer("log", "result"), max(given["limit"], 0)
        if given["run"] is None:
            if given["cancel"] or given["retry"] or given["follow"]:
                raise VoxloomError("name the run, as in `voxloom runs 12 --cancel`")
            return Outcome({"runs": _rows(list(runs.filter(parent=None)[:limit]))})
        run = queueing.run_numbered(given["run"])
        if given["cancel"]:
            queueing.cancel(run)
        if given["retry"]:
            queueing.retry(run)
        self._is_log_shown = given["follow"]
        if given["follow"]:
            self._follow(run)
        run.refresh_from_db()
        details = {name: getattr(run, name) for name in ("options", "result", "log", "versions")}
        steps = _rows(list(runs.filter(parent=run).order_by("finished_at").reverse()[:limit]))
        problems = (
            (run.error.splitlines() or [f"run {run.pk} was cancelled"])
            if given["follow"] and run.state != Run.State.SUCCEEDED
            else []
        )
        return Outcome(_rows([run])[0] | details | {"steps": steps}, problems)

    def explain_problems(self, count: int) -> str:
        return "the run did not succeed"

    def show(self, report: dict[str, Any], console: Console) -> None:
        rows = report["runs"] if "runs" in report else [report, *report["steps"]]
        table = Table("Run", "Job", "Of", "State", "Done", "Where", "Doing", box=None, pad_edge=False)
        for row in rows:
            done = Status(row["doing"], row["progress"], row["seconds_left"]).progress_words
            table.add_row(
                str(row["id"]),
                "  " * bool(row["parent"]) + row["kind"],
                row["subject"],
                row["state"],
                done,
                row["where"],
                row["doing"],
            )
        console.print(table if rows else "No job has been run yet.", soft_wrap=False)
        if report.get("log") and not self._is_log_shown:
            console.print(f"\n{report['log']}{report['error']}".rstrip())
        if report.get("result"):
            console.print(f"\n{result_text(report['kind'], report['result'], width=console.width)}".rstrip())

    def _follow(self, run: Run) -> None:
        shown, doing = "", ""
        while True:
            reap_silent_runs()
            run.refresh_from_db()
            # A long log loses its beginning, so look for where the part already shown ends.
            fresh = run.log.removeprefix(shown) if run.log.startswith(shown) else run.log.rpartition(shown[-500:])[2]
            self.stderr.write(fresh, style_func=str, ending="")
            shown = run.log
            if run.is_finished:
                return
            if run.state == Run.State.QUEUED and doing != (doing := statuses([run])[run.pk].doing):
                self.stderr.write(doing, style_func=str)
            time.sleep(_FOLLOW_S)


def _rows(runs: list[Run]) -> list[dict[str, Any]]:
    found = statuses(runs)
    plain = "id", "kind", "subject", "queue", "gpus", "attempt", "host", "pid", "devices", "error"
    return [
        {name: getattr(run, name) for name in plain}
        | {
            "state": found[run.pk].state_of(run).value,
            "parent": run.parent_id,
            "where": place(run),
            "doing": found[run.pk].doing,
        }
        | {"progress": found[run.pk].progress, "seconds_left": found[run.pk].seconds_left}
        | {name: (at := getattr(run, name)) and at.isoformat() for name in ("created_at", "started_at", "finished_at")}
        for run in runs
    ]
