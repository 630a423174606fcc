from typing import TYPE_CHECKING

import msgspec
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from corpus.models import Dataset
from training.models import Evaluation, TrainedModel
from voxloom.jobs.models import Run

if TYPE_CHECKING:
    from simulation.timing.profile import Profile


class TimingProfile(models.Model):
    name = models.CharField(max_length=100, unique=True)
    figures = models.JSONField(help_text="Each corpus's density, weight and θ, and the boxes to search.")
    run = models.ForeignKey(Run, models.PROTECT, null=True, blank=True, related_name="timing_profiles")

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    @property
    def fitted(self) -> "Profile":
        from simulation.timing.profile import Profile

        return msgspec.convert(self.figures, Profile)


class TimingConfig(models.Model):
    profile = models.ForeignKey(TimingProfile, models.PROTECT, related_name="configs")
    simulator = models.CharField(max_length=10, help_text="The published one tilts speakers' means, and not δ itself.")
    theta = ArrayField(models.FloatField(), size=4, verbose_name="θ")
    phi = ArrayField(models.FloatField(), size=3, verbose_name="φ")
    statistics = models.JSONField(help_text="Of the tilted density, before any overlap is clipped.")

    class Meta:
        ordering = ("-id",)
        constraints = (
            models.UniqueConstraint(fields=["profile", "simulator", "theta"], name="config_once"),
            models.CheckConstraint(condition=Q(theta__len=4, phi__len=3), name="config_has_its_dimensions"),
        )

    def __str__(self) -> str:
        return "θ = " + ", ".join(f"{value:z.2f}" for value in self.theta)


class Trim(models.Model):
    """Where a source utterance has sound, so that it is listened to only once."""

    key = models.CharField(max_length=64, unique=True, help_text="Of the checksum, the channel and the span.")
    edges = ArrayField(models.BigIntegerField())
    level_db = models.FloatField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key


class Simulation(models.Model):
    dataset = models.OneToOneField(Dataset, models.PROTECT, related_name="simulation")
    source = models.ForeignKey(Dataset, models.PROTECT, related_name="simulations")
    config = models.ForeignKey(
        TimingConfig,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="simulations",
        help_text="Empty for fixed gaps.",
    )
    report = models.JSONField()
    run = models.ForeignKey(Run, models.PROTECT, related_name="simulations")

    class Meta:
        ordering = ("-id",)

    def __str__(self) -> str:
        return str(self.dataset)


class Study(models.Model):
    name = models.CharField(max_length=60, unique=True)
    profile = models.ForeignKey(TimingProfile, models.PROTECT, related_name="studies")
    options = models.JSONField()
    report = models.JSONField(default=dict, help_text="Its trials and their analysis, as of the last that ended.")
    run = models.ForeignKey(Run, models.PROTECT, related_name="studies", help_text="The latest.")

    class Meta:
        verbose_name_plural = "studies"
        ordering = ("-id",)

    def __str__(self) -> str:
        return self.name


class Trial(models.Model):
    class Kind(models.TextChoices):
        LHS = "lhs", "Latin hypercube"
        BO = "bo", "Bayesian optimisation"
        UNSIMULATED = "unsimulated", "no simulation"
        FIXED = "fixed", "fixed gaps"
        BASE = "base", "untilted base"
        WINNER = "winner", "the winner again"

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.PROTECT, related_name="trials")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=12, choices=Kind)
    seed = models.PositiveBigIntegerField()
    point = ArrayField(models.FloatField(), default=list, blank=True, help_text="In the search box, from 0 to 1.")
    targets = models.JSONField(default=dict, blank=True)
    config = models.ForeignKey(TimingConfig, models.PROTECT, null=True, blank=True, related_name="trials")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    error = models.TextField(blank=True)
    statistics = models.JSONField(default=dict, blank=True, help_text="Of the turns that were placed.")
    scores = models.JSONField(default=dict, blank=True, help_text="By split: scWER and scCER.")
    model = models.ForeignKey(TrainedModel, models.PROTECT, null=True, blank=True, related_name="trials")
    evaluations = models.ManyToManyField(Evaluation, blank=True, related_name="trials")

    class Meta:
        ordering = ("study_id", "number")
        constraints = (
            models.UniqueConstraint(fields=["study", "number"], name="trial_once"),
            models.CheckConstraint(condition=~Q(state="done") | Q(scores__has_key="dev"), name="done_trial_has_scores"),
            models.CheckConstraint(condition=~Q(state="failed", error=""), name="failed_trial_has_a_cause"),
        )

    def __str__(self) -> str:
        return f"Trial {self.number}"


SEARCHED = Q(kind__in=[Trial.Kind.LHS, Trial.Kind.BO])
