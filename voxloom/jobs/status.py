"""How runs stand, in the same words for the command line and the admin."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Count, Min, Q
from django.utils import timezone

from voxloom.jobs.models import GPU, Run, Worker
from voxloom.jobs.wording import clock


@dataclass(frozen=True, slots=True)
class Status:
    doing: str
    """Its stage, what it waits for, or why it failed."""
    progress: float | None = None
    seconds_left: float | None = None
    has_running_steps: bool = False

    def state_of(self, run: Run) -> Run.State:
        """A run that waits for its steps holds no worker, but to a person it is under way."""
        return Run.State.RUNNING if self.has_running_steps else Run.State(run.state)

    @property
    def progress_words(self) -> str:
        left = "" if self.seconds_left is None else f", {clock(self.seconds_left)} left"
        return "" if self.progress is None else f"{self.progress:.0%}{left}"


@dataclass(frozen=True, slots=True)
class _Steps:
    total: int
    ended: int
    running: int
    first_start: datetime | None
    first_queued: int | None


def statuses(runs: Sequence[Run]) -> dict[int, Status]:
    workers = list(Worker.objects.alive())
    queued = [run.pk for run in runs if run.state == Run.State.QUEUED]
    is_queued, is_running = Q(state=Run.State.QUEUED), Q(state=Run.State.RUNNING)
    rows = (
        Run.objects.filter(parent__in=queued)
        .values_list("parent")
        .annotate(
            Count("pk"),
            ended=Count("pk", filter=~is_queued & ~is_running),
            running=Count("pk", filter=is_running),
            first_start=Min("started_at"),
            first_queued=Min("pk", filter=is_queued),
        )
    )
    steps = {parent: _Steps(*figures) for parent, *figures in rows}
    next_steps = Run.objects.defer("log").in_bulk([step.first_queued for step in steps.values()])
    awaited = dict(Run.objects.unfinished().filter(dependants__in=queued).values_list("dependants", "pk"))

    def status(run: Run) -> Status:
        if run.is_finished:
            first, *more = run.error.splitlines() or [""]
            return Status(first + (f" (and {len(more)} more)" if more else ""))
        if run.state == Run.State.RUNNING:
            return Status(run.stage or "starting", run.progress, run.seconds_left)
        if run.pk in awaited:
            return Status(f"waiting for run {awaited[run.pk]}")
        if (own := steps.get(run.pk)) and own.ended < own.total:
            doing = f"{own.ended:,} of {own.total:,} steps done"
            if not own.running and own.first_queued in next_steps:
                doing += f"; {_obstacle(next_steps[own.first_queued], workers)}"
            spent = (timezone.now() - own.first_start).total_seconds() if own.first_start and own.ended else None
            left = spent and max(spent, 0) * (own.total / own.ended - 1)
            return Status(doing, own.ended / own.total, left, has_running_steps=bool(own.running))
        return Status(_obstacle(run, workers))

    return {run.pk: status(run) for run in runs}


def place(run: Run) -> str:
    """The host and devices of its latest attempt."""
    devices = ", ".join(device[:12] for device in run.devices) or ("CPU" if run.queue else "foreground")
    return f"{run.host} ({devices})" if run.host else ""


def _obstacle(run: Run, workers: Sequence[Worker]) -> str:
    serving = [worker for worker in workers if run.queue in worker.queues]
    if not serving:
        return f"no worker serves the {run.queue} queue; start one with `voxloom worker`"
    large = [worker for worker in serving if run.queue != GPU or not worker.devices or run.gpus <= len(worker.devices)]
    if not large:
        return f"no worker has {run.gpus} GPUs"
    lacking = [{*run.folders, str(settings.VOXLOOM_HOME)}.intersection(worker.unseen) for worker in large]
    if all(lacking):
        return f"no worker can see {min(lacking[0])}; mount it, or run `voxloom doctor --relink FOLDER`"
    return f"waiting for its turn on the {run.queue} queue"
