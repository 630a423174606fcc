from pathlib import Path
from typing import Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Exists, OuterRef, Q

from corpus.models import Cut, Dataset
from voxloom.jobs.models import Run


class TrainedModelQuerySet(models.QuerySet["TrainedModel"]):
    def with_consent(self) -> Self:
        """Adds `has_lost_consent`: a speaker in its data, or in an ancestor's, no longer consents."""
        lost = Dataset.objects.with_consent().filter(Q(has_lost_consent=True), digest__any=OuterRef("trained_on"))
        return self.annotate(has_lost_consent=Exists(lost))


class TrainedModel(models.Model):
    name = models.CharField(max_length=100, unique=True)
    folder_name = models.TextField(unique=True, help_text="Under models/ in the data home.")
    engine = models.CharField(max_length=10)
    base = models.TextField(help_text="The model that it started from.")
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="children")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="trained_models")
    trained_on = ArrayField(models.CharField(max_length=64), help_text="The digests of its dataset and its ancestors'.")
    recipe = models.JSONField()
    digest = models.CharField(
        max_length=64, help_text="Of the recipe and the cuts, to tell a resumption from a change."
    )
    report = models.JSONField(null=True, blank=True, help_text="Empty until it is finished.")
    has_weights = models.BooleanField(default=True, help_text="An experiment keeps only those of its best model.")
    run = models.ForeignKey(Run, models.PROTECT, related_name="trained_models")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = TrainedModelQuerySet.as_manager()

    class Meta:
        ordering = ("-id",)

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return Path(settings.VOXLOOM_HOME, "models", self.folder_name)

    @property
    def checkpoints(self) -> Path:
        return Path(settings.VOXLOOM_HOME, "checkpoints", self.folder_name)


class Point(models.Model):
    """One step of a training's curves."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="points", db_index=False)
    step = models.PositiveIntegerField()
    loss = models.FloatField(null=True, blank=True)
    learning_rate = models.FloatField(null=True, blank=True)
    dev_error = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ("model_id", "step")
        constraints = (models.UniqueConstraint(fields=["model", "step"], name="point_once"),)

    def __str__(self) -> str:
        return f"Step {self.step}"


class Evaluation(models.Model):
    system = models.TextField(help_text="A model's name, or that of a file of hypotheses.")
    decoder = models.TextField(
        help_text="All that decides the hypotheses: the weights, the precision and the language."
    )
    model = models.ForeignKey(TrainedModel, models.PROTECT, null=True, blank=True, related_name="evaluations")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="evaluations")
    split = models.CharField(max_length=5)
    data_digest = models.CharField(max_length=64, help_text="Of the cuts that were scored. Two datasets may share it.")
    normaliser = models.CharField(max_length=30)
    counts_spaces = models.BooleanField("CER counts spaces")
    report = models.JSONField(null=True, blank=True, help_text="Empty until it is finished.")
    run = models.ForeignKey(Run, models.PROTECT, related_name="evaluations")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-id",)
        constraints = (
            models.UniqueConstraint(
                fields=["decoder", "dataset", "split", "data_digest", "normaliser", "counts_spaces"],
                name="evaluation_once",
            ),
        )

    def __str__(self) -> str:
        return f"{self.system} on {self.dataset} ({self.split})"


class Hypothesis(models.Model):
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="hypotheses", db_index=False)
    cut = models.ForeignKey(Cut, models.PROTECT, related_name="hypotheses")
    cut_digest = models.CharField(max_length=64)
    said = models.JSONField(help_text="For each part: text, speaker, start and end, as the system gave them.")
    counts = models.JSONField(help_text="By metric: substitutions, deletions, insertions and length.")
    errors = models.PositiveIntegerField("word errors")
    spelling_errors = models.PositiveIntegerField(help_text="Those that are only a matter of numerals or spacing.")
    seconds = models.FloatField(null=True, blank=True, help_text="Its share of the time that its batch took.")

    class Meta:
        verbose_name_plural = "hypotheses"
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["evaluation", "cut"], name="hypothesis_once"),)
        indexes = (models.Index(fields=["errors", "id"], name="hypothesis_by_errors"),)

    def __str__(self) -> str:
        return f"Hypothesis {self.pk}"

    @property
    def text(self) -> str:
        return " ".join(part[0] for part in self.said)
