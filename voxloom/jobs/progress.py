"""A running job's link to its Run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, QuerySet, TextField, Value
from django.db.models.functions import Concat, Now

from voxloom.jobs.models import Run
from voxloom.speech.errors import VoxloomError


class RunLostError(VoxloomError):
    """The Run was given up as dead while this process was still at work."""


class Progress:
    def __init__(self, run: Run, on_change: Callable[[str, float], None] = lambda stage, share: None) -> None:
        self.run = run
        self._on_change = on_change
        self._stage, self._done, self._total = "", 0.0, 1.0

    @property
    def share(self) -> float:
        return min(self._done / self._total, 1) if self._total else 1

    def begin(self, stage: str, total: float = 1) -> None:
        self._stage, self._done, self._total = stage, 0, total
        self._on_change(stage, 0)

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        self._on_change(self._stage, self.share)

    def log(self, line: str) -> None:
        self.held().update(log=Concat(F("log"), Value(f"{printable(line)}\n"), output_field=TextField()))

    def beat(self) -> None:
        self.held().update(heartbeat_at=Now(), stage=printable(self._stage), progress=self.share)

    @contextmanager
    def commit(self) -> Iterator[None]:
        """The transaction in which a job writes. It is refused once the Run is no longer this attempt's."""
        with transaction.atomic():
            yield
            if not self.held().update(heartbeat_at=Now()):
                raise RunLostError(f"run {self.run.pk} was given up while it was still going; run it again")

    def held(self) -> QuerySet[Run]:
        """The Run, for as long as this attempt holds it."""
        return Run.objects.filter(pk=self.run.pk, attempt=self.run.attempt, state=Run.State.RUNNING)


def printable(text: str) -> str:
    """Text that PostgreSQL and a terminal both take, whatever bytes a file's name held."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
