from django.db import models
from django.db.models import Q
from django.db.models.functions import Now


class Run(models.Model):
    """One job, from its options to its result."""

    class State(models.TextChoices):
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        PARTIAL = "partial", "Finished with problems"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=40)
    options = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    attempt = models.PositiveSmallIntegerField(default=1)
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="children")
    stage = models.TextField(blank=True)
    progress = models.FloatField(default=0, help_text="The share of the stage that is done.")
    log = models.TextField(blank=True)
    result = models.JSONField(null=True, blank=True)
    error = models.TextField(blank=True)
    host = models.TextField(blank=True)
    versions = models.JSONField(default=dict)
    created_at = models.DateTimeField(db_default=Now())
    heartbeat_at = models.DateTimeField(db_default=Now())
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ("-id",)
        indexes = (models.Index(fields=["heartbeat_at"], condition=Q(state="running"), name="run_running"),)
        constraints = (
            models.CheckConstraint(condition=Q(progress__range=(0, 1)), name="run_progress_is_a_share"),
            models.CheckConstraint(condition=~Q(state="failed", error=""), name="run_failure_has_a_cause"),
        )

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"
