import uuid
from datetime import timedelta
from typing import Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.expressions import CombinedExpression
from django.db.models.functions import Now

CPU, GPU = QUEUES = ("cpu", "gpu")


def too_long_ago() -> CombinedExpression:
    """Whoever has not been heard from since then is taken for dead. Only the database's clock is used."""
    return Now() - timedelta(seconds=settings.VOXLOOM_SILENCE_S)


class RunQuerySet(models.QuerySet["Run"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING])

    def running(self) -> Self:
        return self.filter(state=Run.State.RUNNING)

    def stopped(self) -> Self:
        return self.filter(state__in=[Run.State.FAILED, Run.State.CANCELLED])

    def ready(self) -> Self:
        """Queued, with all that it waits for done and none of its own steps still to come."""
        undone = Run.objects.exclude(state__in=[Run.State.SUCCEEDED, Run.State.PARTIAL])
        return self.filter(
            ~Exists(undone.filter(dependants=OuterRef("pk"))),
            ~Exists(Run.objects.unfinished().filter(parent=OuterRef("pk"))),
            state=Run.State.QUEUED,
        )


class Run(models.Model):
    """One job, from its options to its result. This row is the truth; a queue's message only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        PARTIAL = "partial", "Finished with problems"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=40)
    options = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="children")
    after = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="dependants")

    queue = models.CharField(max_length=10, blank=True, help_text="Empty for a run in the foreground.")
    gpus = models.PositiveSmallIntegerField("GPUs", default=1)
    folders = ArrayField(models.TextField(), default=list, blank=True, help_text="Those that its worker must see.")
    model = models.TextField(blank=True, help_text="Siblings that need the same model may share a process.")

    attempt = models.PositiveIntegerField(default=0, help_text="Raised each time it is started.")
    deaths = models.PositiveSmallIntegerField(default=0)
    host = models.TextField(blank=True)
    pid = models.PositiveIntegerField("process id", null=True, blank=True)
    devices = ArrayField(models.TextField(), default=list, blank=True)
    worker = models.UUIDField(null=True, blank=True)
    process = models.UUIDField(null=True, blank=True)
    versions = models.JSONField(default=dict)

    stage = models.TextField(blank=True)
    progress = models.FloatField(default=0, help_text="The share of the stage that is done.")
    seconds_left = models.FloatField(null=True, blank=True, help_text="In the stage.")
    log = models.TextField(blank=True)
    result = models.JSONField(null=True, blank=True)
    error = models.TextField(blank=True, help_text="Why it failed, or each input that it could not use.")

    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True, blank=True)
    heartbeat_at = models.DateTimeField(db_default=Now())
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ("-id",)
        indexes = (models.Index(fields=["state", "queue", "id"], name="run_by_state"),)
        constraints = (
            models.CheckConstraint(condition=Q(progress__range=(0, 1)), name="run_progress_is_a_share"),
            models.CheckConstraint(condition=~Q(state="failed", error=""), name="run_failure_has_a_cause"),
            models.CheckConstraint(condition=~Q(state="queued", queue=""), name="queued_run_has_a_queue"),
        )

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def subject(self) -> str:
        """What it makes, or else what it works on."""
        named = (self.options.get(key) for key in ("name", "corpus", "model"))
        return next((name for name in named if name and isinstance(name, str)), "") + " (dry run)" * bool(
            self.options.get("dry_run")
        )

    @property
    def is_finished(self) -> bool:
        return self.state not in {Run.State.QUEUED, Run.State.RUNNING}

    @property
    def connection_name(self) -> str:
        """What this attempt's database connection is called, so that it can be cut off."""
        return f"voxloom run {self.pk} attempt {self.attempt}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(heartbeat_at__gte=too_long_ago())


class Worker(models.Model):
    """A `voxloom worker` that is at work or waiting."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    host = models.TextField()
    queues = ArrayField(models.TextField())
    devices = ArrayField(models.TextField(), default=list, blank=True, help_text="With none, gpu runs use the CPU.")
    threads = models.PositiveSmallIntegerField(null=True, blank=True)
    unseen = ArrayField(models.TextField(), default=list, blank=True, help_text="Folders that it cannot see.")
    heartbeat_at = models.DateTimeField(db_default=Now())

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.host} ({', '.join(self.queues)})"


class DataHome(models.Model):
    """The mark that lies in this database's data home, by which a worker knows that it sees the right one."""

    mark = models.UUIDField(default=uuid.uuid4)

    class Meta:
        constraints = (models.CheckConstraint(condition=Q(id=1), name="one_data_home"),)

    def __str__(self) -> str:
        return str(self.mark)
