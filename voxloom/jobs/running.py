"""Running a job so that its Run says how it ended."""

import _thread
import functools
import os
import signal
import socket
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models.functions import Now

from voxloom.jobs.models import Run
from voxloom.jobs.progress import OnChange, Progress, RunLostError
from voxloom.jobs.queueing import stop_dependants
from voxloom.jobs.reaping import reap_silent_runs, record_death
from voxloom.jobs.registry import Job, Options, Outcome, job_named
from voxloom.jobs.steps import WaitingForSteps
from voxloom.jobs.wording import DATABASE_FAULTS, EXPECTED, explain

_PACKAGES = "voxloom accelerate av ctranslate2 faster-whisper nemo-toolkit peft torch transformers whisperx".split()


def run_job[O: Options](job: Job[O], options: O, on_change: OnChange | None = None) -> tuple[Run, Outcome]:
    """Run `job` in the foreground."""
    reap_silent_runs()
    run = Run.objects.create(
        kind=job.kind,
        options=options.model_dump(mode="json"),
        state=Run.State.RUNNING,
        attempt=1,
        host=socket.gethostname(),
        started_at=Now(),
    )
    progress = Progress(run, on_change)
    # Not SIGINT, which a process ignores if a script started it in the background.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGRTMIN, signal.default_int_handler)
    interrupt = functools.partial(_thread.interrupt_main, signal.SIGRTMIN)
    try:
        return run, _execute(progress, lambda: job.run(options, progress), on_lost=interrupt)
    except KeyboardInterrupt:
        if not _finish(progress, Run.State.CANCELLED):
            raise RunLostError(run) from None
        raise


def run_claimed(run: Run, *, on_lost: Callable[[], None]) -> None:
    """Run what a worker has claimed. It raises whatever the job raised, once that is recorded."""
    progress = Progress(run)

    def work() -> Outcome:
        job = job_named(run.kind)
        return job.run(job.options(**run.options), progress)

    try:
        _execute(progress, work, on_lost=on_lost)
    except WaitingForSteps:
        progress.held().update(state=Run.State.QUEUED, stage="", progress=0, seconds_left=None)


def _execute(progress: Progress, work: Callable[[], Outcome], *, on_lost: Callable[[], None]) -> Outcome:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT set_config('application_name', %s, false)", [progress.run.connection_name])
        progress.held().update(versions=_versions(), pid=os.getpid())
        with _heartbeat(progress, on_lost):
            outcome = work()
        state = Run.State.PARTIAL if outcome.problems else Run.State.SUCCEEDED
        problems = "\n".join(problem.replace("\n", " ") for problem in outcome.problems)
        if not _finish(progress, state, result=outcome.report, error=problems, progress=1, stage=""):
            raise RunLostError(progress.run)
    except Exception as error:
        # If even this cannot be written, the worker or the reaper records the death.
        with suppress(*EXPECTED):
            _record_failure(progress, error)
        raise
    return outcome


def _record_failure(progress: Progress, error: Exception) -> None:
    # A broken connection has no SQLSTATE, or one of these. A full disk has another, and would only recur.
    code = getattr(error.__cause__, "sqlstate", None)
    if isinstance(error, DATABASE_FAULTS) and (code is None or code.startswith(("08", "57P"))):
        connection.close()
        if progress.run.queue:
            record_death(progress.held(), "it lost its connection to the database")
            return
    if not isinstance(error, EXPECTED):
        progress.log("".join(traceback.format_exception(error)))
    _finish(progress, Run.State.FAILED, error=explain(error))


def _finish(progress: Progress, state: Run.State, /, **fields: Any) -> bool:
    with transaction.atomic():
        was_held = progress.held().update(state=state, finished_at=Now(), seconds_left=None, **fields)
        if state in {Run.State.FAILED, Run.State.CANCELLED}:
            stop_dependants()
    return bool(was_held)


@contextmanager
def _heartbeat(progress: Progress, on_lost: Callable[[], None]) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(settings.VOXLOOM_HEARTBEAT_S):
            try:
                # A Run made in a transaction that is still open cannot be seen from this thread.
                if not progress.beat() and Run.objects.filter(pk=progress.run.pk).exists():
                    on_lost()
                    break
            except EXPECTED:
                connection.close()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


@functools.cache
def _versions() -> dict[str, str]:
    versions = {}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
