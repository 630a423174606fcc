"""Running a job so that it leaves a Run, however it ends."""

import socket
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from django.db import DatabaseError, connection
from django.db.models.functions import Now

from voxloom.jobs.models import Run
from voxloom.jobs.progress import Progress, printable
from voxloom.jobs.registry import Job, Options, Outcome
from voxloom.speech.errors import VoxloomError

_HEARTBEAT_S = 2
_SILENT_TOO_LONG = timedelta(seconds=45)
_PACKAGES = ("voxloom", "av", "ctranslate2", "faster-whisper", "torch", "transformers", "whisperx")


def run_job[O: Options](
    job: Job[O], options: O, on_change: Callable[[str, float], None] = lambda stage, share: None
) -> tuple[Run, Outcome]:
    """Run `job` in this process."""
    reap_silent_runs()
    run = Run.objects.create(
        kind=job.kind, options=options.model_dump(mode="json"), host=socket.gethostname(), versions=_versions()
    )
    progress = Progress(run, on_change)
    try:
        with _heartbeat(progress):
            outcome = job.run(options, progress)
    except KeyboardInterrupt:
        _finish(progress, Run.State.CANCELLED)
        raise
    except Exception as error:
        with suppress(DatabaseError):
            if not isinstance(error, VoxloomError):
                progress.log(traceback.format_exc())
            _finish(progress, Run.State.FAILED, error=printable(str(error) or type(error).__name__))
        raise
    state = Run.State.PARTIAL if outcome.problems else Run.State.SUCCEEDED
    _finish(progress, state, result=outcome.report, error="\n".join(outcome.problems), progress=1, stage="")
    return run, outcome


def reap_silent_runs() -> None:
    Run.objects.filter(state=Run.State.RUNNING, heartbeat_at__lt=Now() - _SILENT_TOO_LONG).update(
        state=Run.State.FAILED, error="its process was killed or lost; run it again to go on", finished_at=Now()
    )


def _finish(progress: Progress, state: Run.State, /, **fields: Any) -> None:
    progress.held().update(state=state, finished_at=Now(), **fields)


@contextmanager
def _heartbeat(progress: Progress) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(_HEARTBEAT_S):
            try:
                progress.beat()
            except DatabaseError:
                connection.close()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def _versions() -> dict[str, str]:
    versions = {}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
