"""What django-q2 calls when a worker is woken: claim a Run, and see its process through."""

import os
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from django.db import connection

from voxloom.jobs.claiming import claim
from voxloom.jobs.models import Run, RunQuerySet, Worker
from voxloom.jobs.processes import MARK, kill_tree
from voxloom.jobs.progress import logged
from voxloom.jobs.reaping import record_death
from voxloom.jobs.wording import EXPECTED

WORKER = "VOXLOOM_WORKER"
"""In the environment of a worker's own processes: the id of its row."""

_POLL_S = 0.5
_IDLE_POLLS = 4
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def serve_queue(queue: str) -> None:
    """Work until no Run is ready. A message that is late or repeated finds none, and does nothing."""
    with suppress(*EXPECTED):
        while (worker := Worker.objects.filter(pk=uuid.UUID(os.environ[WORKER])).first()) and (
            run := claim(worker, queue)
        ):
            try:
                _supervise(run, worker)
            except OSError as error:
                record_death(Run.objects.filter(process=run.process), f"its process could not be run ({error})")


def _supervise(run: Run, worker: Worker) -> None:
    mark = str(run.process)
    held = Run.objects.running().filter(process=mark)
    environment = os.environ | {MARK: mark, "CUDA_VISIBLE_DEVICES": ",".join(run.devices)}
    environment |= dict.fromkeys(_THREAD_VARIABLES if worker.threads else (), str(worker.threads))
    with subprocess.Popen(
        [sys.executable, "-u", "-P", "-m", "voxloom.jobs.child"],
        env=environment,
        start_new_session=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdout
        output = _Output(process.stdout, mark)
        try:
            _watch(process, held, output)
        finally:
            kill_tree(mark)
            process.wait()
        _patiently(output.forward)
    if process.returncode < 0:
        number = -process.returncode
        cause = f"its process was killed by signal {number} ({signal.strsignal(number)})"
        cause += ", perhaps for lack of memory" if number == signal.SIGKILL else ""
    else:
        cause = f"its process ended with status {process.returncode} ({output.last_line or 'and no message'})"
    _patiently(lambda: record_death(held, cause))


class _Output:
    """Moves what a process prints into the log of the Run that it is on."""

    def __init__(self, pipe: IO[bytes], mark: str) -> None:
        os.set_blocking(pipe.fileno(), False)
        self._pipe, self._mark, self._waiting = pipe, mark, b""
        self.last_line = ""

    def forward(self) -> None:
        self._waiting += self._pipe.read() or b""
        whole, _, rest = self._waiting.replace(b"\r", b"\n").rpartition(b"\n")
        if text := whole.decode(errors="replace").strip():
            latest = Run.objects.filter(process=self._mark).order_by("-started_at").values("pk")[:1]
            Run.objects.filter(pk__in=latest).update(log=logged(text))
            self.last_line = text.rpartition("\n")[2][:300].replace("\0", "")
        self._waiting = rest


def _watch(process: "subprocess.Popen[bytes]", held: RunQuerySet, output: _Output) -> None:
    """Return when the process ends, or has held no Run for a while: it was cancelled, or given to another."""
    idle = 0
    while idle < _IDLE_POLLS and process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_S)
        try:
            output.forward()
            idle = 0 if held.exists() else idle + 1
        except EXPECTED:
            connection.close()


def _patiently(write: Callable[[], None]) -> None:
    """Wait for the database, if it is away."""
    while True:
        try:
            return write()
        except EXPECTED:
            connection.close()
            time.sleep(1)
