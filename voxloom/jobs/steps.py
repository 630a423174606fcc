"""Fanning a large job out into steps."""

import json
from collections.abc import Sequence
from typing import Any

from voxloom.jobs.models import Run
from voxloom.jobs.progress import Progress
from voxloom.jobs.queueing import queued_run, wake
from voxloom.jobs.registry import Job, Options, Outcome
from voxloom.speech.errors import VoxloomError


class WaitingForSteps(BaseException):
    """The job gives up its worker, and starts again from its beginning when its steps have ended."""


def fan_out[O: Options](
    job: Job[O], steps: Sequence[O], progress: Progress, *, must_succeed: bool = True
) -> list[Outcome]:
    """The outcome of `job` on each of `steps`.

    In the foreground they run here, in turn. On a worker each becomes a Run of its own, and the caller
    is run again later, so all that it does before this call must be safe to repeat. If all of them fail,
    so does the caller, unless it says that none `must_succeed`.
    """
    parent = progress.run
    if not parent.queue:
        return [job.run(step, progress) for step in steps]
    known = {_key(run.options): run for run in parent.children.filter(kind=job.kind).defer("log")}
    keys = [_key(step.model_dump(mode="json")) for step in steps]
    new = [
        queued_run(job, step, gpus=parent.gpus, parent=parent)
        for key, step in dict(zip(keys, steps, strict=True)).items()
        if key not in known
    ]
    if new or not all(known[key].is_finished for key in keys):
        with progress.commit():
            Run.objects.bulk_create(new)
            for queue in {run.queue for run in new}:
                wake(queue)
        raise WaitingForSteps
    runs = [known[key] for key in keys]
    if must_succeed and runs and all(run.state == Run.State.FAILED for run in runs):
        raise VoxloomError(runs[0].error)
    return [_outcome(run) for run in runs]


def has_fanned_out(job: Job[Any], progress: Progress) -> bool:
    return progress.run.children.filter(kind=job.kind).exists()


def _outcome(run: Run) -> Outcome:
    if run.state in {Run.State.SUCCEEDED, Run.State.PARTIAL}:
        return Outcome(run.result or {}, run.error.splitlines())
    return Outcome({}, [f"run {run.pk} ({run.stage or run.kind}) is {run.state}: {run.error or 'retry to finish it'}"])


def _key(options: dict[str, Any]) -> str:
    return json.dumps(options, sort_keys=True)
