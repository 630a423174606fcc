"""Putting a Run on a queue, taking it off, and putting it back."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now
from pydantic import ValidationError

from voxloom.jobs.models import Run, RunQuerySet
from voxloom.jobs.progress import logged
from voxloom.jobs.registry import Job, Options, job_named
from voxloom.speech.errors import VoxloomError


def queued_run[O: Options](job: Job[O], options: O, *, gpus: int = 1, parent: Run | None = None) -> Run:
    """A Run that is not yet saved."""
    needs = job.needs(options)
    return Run(
        kind=job.kind,
        options=options.model_dump(mode="json"),
        parent=parent,
        gpus=gpus,
        queue=needs.queue,
        folders=sorted(map(str, needs.folders)),
        model=needs.model,
    )


def enqueue[O: Options](job: Job[O], options: O, *, gpus: int = 1, after: Collection[int] = ()) -> Run:
    if not 1 <= gpus <= 1024:
        raise VoxloomError(f"a run cannot ask for {gpus} GPUs; ask for 1 to 1024")
    with transaction.atomic():
        earlier = [run_numbered(number) for number in after]
        if stopped := next((run for run in earlier if run.state in {Run.State.FAILED, Run.State.CANCELLED}), None):
            raise VoxloomError(f"run {stopped.pk} is {stopped.state}, so nothing can wait for it; retry it first")
        if not earlier and (lack := job.needs(options).lack):
            raise VoxloomError(lack)
        run = queued_run(job, options, gpus=gpus)
        run.save()
        run.after.set(earlier)
        wake(run.queue)
    return run


def wake(queue: str) -> None:
    """Send a worker to look for a ready Run, unless such a message is already waiting."""
    from django_q.brokers import get_broker
    from django_q.tasks import async_task

    broker = get_broker(queue)
    if not broker.queue_size():
        async_task("voxloom.jobs.supervising.serve_queue", queue, broker=broker)


def run_numbered(number: int) -> Run:
    if run := Run.objects.filter(pk=number).first():
        return run
    raise VoxloomError(f"there is no run {number}; `voxloom runs` lists them")


def cancel(run: Run) -> None:
    """Whoever is running it sees the change within seconds, and ends its processes."""
    with transaction.atomic():
        change = {"state": Run.State.CANCELLED, "finished_at": Now(), "log": logged("Cancelled.")}
        if not Run.objects.unfinished().filter(pk=run.pk).update(**change):
            raise VoxloomError(f"run {run.pk} has already ended; there is nothing to cancel")
        stop_dependants()


def retry(run: Run) -> None:
    """Queue it again, with its steps that did not succeed and the runs that were stopped for its sake."""
    with transaction.atomic():
        if not _retriable(Run.objects.filter(pk=run.pk)):
            raise VoxloomError(
                f"run {run.pk} is {run.state}; only one that failed, had problems or was cancelled can be retried"
            )
        if blocker := run.after.stopped().first():
            raise VoxloomError(f"run {run.pk} waits for run {blocker.pk}, which is {blocker.state}; retry that one")
        if run.parent and run.parent.is_finished:
            raise VoxloomError(f"run {run.pk} is a step of run {run.parent.pk}, which has ended; retry that one")
        runs: Sequence[Run] = [run]
        while runs:
            for each in runs:
                _requeue(each)
            unstarted = Q(after__in=runs, attempt=0, state=Run.State.FAILED)
            runs = _retriable(
                Run.objects.filter(pk__in=Run.objects.filter(Q(parent__in=runs) | unstarted).values("pk"))
            )


def stop_dependants() -> None:
    """End the steps of runs that failed or were cancelled, and the runs that waited for those."""
    while True:
        stopped = Run.objects.stopped()
        orphans = Run.objects.unfinished().filter(parent__in=stopped)
        count = orphans.update(
            state=Run.State.CANCELLED, error="the run that it is a step of was stopped", finished_at=Now()
        )
        for link in Run.after.through.objects.filter(
            from_run__state=Run.State.QUEUED, to_run__in=stopped
        ).select_related("to_run"):
            earlier = link.to_run
            why = f"failed: {earlier.error}" if earlier.state == Run.State.FAILED else "was cancelled"
            count += Run.objects.filter(pk=link.from_run_id, state=Run.State.QUEUED).update(
                state=Run.State.FAILED,
                error=f"not started, because run {earlier.pk} ({earlier.kind}) {why}",
                finished_at=Now(),
            )
        if not count:
            return


def _retriable(runs: RunQuerySet) -> list[Run]:
    states = Run.State.FAILED, Run.State.CANCELLED, Run.State.PARTIAL
    return list(runs.filter(state__in=states).select_for_update().defer("log", "result"))


def _requeue(run: Run) -> None:
    job = job_named(run.kind)
    try:
        fresh = queued_run(job, job.options(**run.options))
    except ValidationError as error:
        raise VoxloomError(f"this Voxloom does not take the options of run {run.pk}; start the job anew") from error
    Run.objects.filter(pk=run.pk).update(
        state=Run.State.QUEUED,
        queue=fresh.queue,
        folders=fresh.folders,
        model=fresh.model,
        deaths=0,
        error="",
        result=None,
        finished_at=None,
        log=logged("Queued again."),
    )
    wake(fresh.queue)
