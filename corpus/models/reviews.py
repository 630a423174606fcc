import pghistory.models
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models


class Sample(models.Model):
    """Unreviewed segments drawn at random. How people judge them estimates how many of the rest are wrong."""

    filters = models.JSONField(default=dict)
    population = models.PositiveBigIntegerField(help_text="How many it was drawn from.")
    segments = ArrayField(models.BigIntegerField())
    drawn_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-id",)

    def __str__(self) -> str:
        return f"Sample {self.pk}"


class Change(pghistory.models.Context):
    """One act, such as an edit, a split or a bulk verdict. Each row that it changed has an event that names it."""

    class Meta:
        proxy = True
        ordering = ("-created_at", "-id")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return str(self.metadata.get("action", "Edit"))
