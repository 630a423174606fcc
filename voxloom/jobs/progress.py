"""A running job's link to its Run."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat, Now, Right

from voxloom.jobs.models import Run, RunQuerySet
from voxloom.jobs.wording import printable
from voxloom.speech.errors import VoxloomError

type OnChange = Callable[[str, float], None]

_LONGEST_LOG = 200_000


class RunLostError(VoxloomError):
    """The Run was cancelled, or given up as dead, while this process was still at work."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"run {run.pk} was cancelled or given up while it was going; run it again to go on")


class Progress:
    def __init__(self, run: Run, on_change: OnChange | None = None) -> None:
        self.run = run
        self._on_change = on_change or (lambda stage, share: None)
        self._stage, self._done, self._total, self._begun = "", 0.0, 1.0, time.monotonic()

    @property
    def share(self) -> float:
        return min(self._done / self._total, 1) if self._total else 1

    def begin(self, stage: str, total: float = 1) -> None:
        self._stage, self._done, self._total, self._begun = printable(stage), 0, total, time.monotonic()
        self.held().update(stage=self._stage, progress=0, seconds_left=None, log=logged(stage))
        self._on_change(self._stage, 0)

    def advance(self, amount: float = 1) -> None:
        if amount:
            self._done += amount
            self._on_change(self._stage, self.share)

    def log(self, line: str) -> None:
        self.held().update(log=logged(line))

    def beat(self) -> bool:
        """Say that the job is alive. False if the Run is no longer this attempt's."""
        share = self.share
        left = (time.monotonic() - self._begun) * (1 - share) / share if share else None
        return bool(self.held().update(heartbeat_at=Now(), progress=share, seconds_left=left))

    def confirm(self) -> None:
        """Call it before putting a file in place."""
        if not self.beat():
            raise RunLostError(self.run)

    @contextmanager
    def commit(self) -> Iterator[None]:
        """The transaction in which a job writes. It is refused once the Run is no longer this attempt's."""
        with transaction.atomic():
            yield
            self.confirm()

    def held(self) -> RunQuerySet:
        """The Run, for as long as this attempt holds it."""
        return Run.objects.running().filter(pk=self.run.pk, attempt=self.run.attempt)


def logged(line: str) -> Right:
    """A Run's log with one more line."""
    return Right(Concat(F("log"), Value(f"{printable(line)}\n"), output_field=TextField()), _LONGEST_LOG)
