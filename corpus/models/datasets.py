from typing import Self

import msgspec
import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Exists, F, OuterRef, Q

from corpus.models.corpora import NOT_FOR_TRAINING, UNWANTED_CLONE, WITHDRAWN, Corpus, Speaker
from corpus.models.segments import Segment
from voxloom.jobs.models import Run
from voxloom.speech import cuts
from voxloom.speech.cuts import SPLITS


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def with_consent(self) -> Self:
        """Adds `has_lost_consent`: someone in it has since withdrawn, or refused training."""
        refusing = Speaker.objects.filter(NOT_FOR_TRAINING | UNWANTED_CLONE).values("pk")
        members = Speaker.objects.filter(Q(pk__in=refusing) | Q(merged_into__in=refusing))
        holding = Dataset.speakers.through.objects.filter(dataset=OuterRef("pk"), speaker__in=members)
        return self.annotate(has_lost_consent=Exists(holding))


class Dataset(models.Model):
    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField()
    digest = models.CharField(max_length=64, help_text="Of its checksums, spans, texts, speakers and splits.")
    fingerprint = models.CharField(max_length=64, help_text="Of all that is stored, to tell a repeat from a version.")
    recipe = models.JSONField()
    report = models.JSONField(help_text="Its splits, what its rules did, and what to know before using it.")
    corpora = models.ManyToManyField(Corpus, related_name="datasets")
    speakers = models.ManyToManyField(Speaker, related_name="datasets", help_text="With those it was derived from.")
    is_benchmark = models.BooleanField("benchmark", default=False)
    test_is_machine_chosen = models.BooleanField(
        "test chosen by a recogniser", default=False, help_text="Its test split has unreviewed aligned segments."
    )
    run = models.ForeignKey(Run, models.PROTECT, null=True, blank=True, related_name="datasets")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DatasetQuerySet.as_manager()

    class Meta:
        ordering = ("name", "-version")
        constraints = (models.UniqueConstraint(fields=["name", "version"], name="dataset_once"),)
        triggers = (pgtrigger.Protect(name="frozen", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


class CutQuerySet(models.QuerySet["Cut"]):
    def usable(self) -> Self:
        return self._without(NOT_FOR_TRAINING)

    def audible(self) -> Self:
        return self._without(WITHDRAWN)

    def _without(self, people: Q) -> Self:
        if not (speakers := Speaker.objects.refusing(people)):
            return self
        sources = Segment.objects.filter(pk__any=OuterRef("segments"))
        return self.filter(~Exists(sources.holding(speakers)))


class Cut(models.Model):
    """A `voxloom.speech.cuts.Cut`, as it was when its dataset was frozen."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="cuts", db_index=False)
    split = models.CharField(max_length=5, choices=[(split, split) for split in SPLITS])
    name = models.TextField()
    conversation = models.TextField()
    offset = models.PositiveBigIntegerField(help_text="On the conversation's clock.")
    length = models.PositiveBigIntegerField()
    language = models.CharField(max_length=35)
    tracks = models.JSONField(help_text="For each: recording, start, end, offset, gain in dB and speed.")
    supervisions = models.JSONField()
    segments = ArrayField(models.BigIntegerField())

    objects = CutQuerySet.as_manager()

    class Meta:
        ordering = ("id",)
        indexes = (
            models.Index(F("dataset"), F("split"), F("id"), name="cut_in_order"),
            GinIndex(fields=["segments"], name="cut_by_segment"),
        )
        constraints = (models.CheckConstraint(condition=Q(split__in=SPLITS), name="cut_split_is_known"),)
        triggers = (pgtrigger.Protect(name="frozen", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return self.name

    @property
    def without_audio(self) -> cuts.Cut:
        """Enough to read its texts by."""
        return cuts.Cut((), msgspec.convert(self.supervisions, tuple[cuts.Supervision, ...]))
