from pathlib import Path

import pghistory
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q, Value
from django.db.models.functions import Concat

from corpus.models.corpora import Corpus, Speaker
from corpus.models.searching import words_of
from voxloom.speech.cuts import Source


class MediaRoot(models.Model):
    """A folder of source files. Recordings name it, so that it can move."""

    name = models.SlugField(max_length=100, unique=True)
    path = models.TextField(unique=True)

    def __str__(self) -> str:
        return self.name


@pghistory.track(
    pghistory.UpdateEvent(row=pghistory.Old),
    fields=["title", "date"],
    model_name="SessionEvent",
    obj_field=pghistory.ObjForeignKey(related_name="events"),
)
class Session(models.Model):
    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="sessions")
    name = models.TextField()
    title = models.TextField(blank=True)
    date = models.DateField(null=True, blank=True)
    attributes = models.JSONField(default=dict, blank=True)
    transcript_path = models.TextField(blank=True)
    transcript_checksum = models.CharField(max_length=64, blank=True, db_index=True)
    read_with = models.CharField(max_length=64, blank=True, help_text="A digest of the reader and the roster.")
    front_matter = models.TextField(blank=True, help_text="What stands before the first speaker label.")
    words = words_of(Concat("name", Value(" "), "title", output_field=models.TextField()))

    class Meta:
        ordering = ("corpus_id", "name")
        indexes = (GinIndex(fields=["words"], name="session_by_word"),)
        constraints = (models.UniqueConstraint(fields=["corpus", "name"], name="session_once"),)

    def __str__(self) -> str:
        return self.name


class Recording(models.Model):
    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="recordings")
    session = models.ForeignKey(Session, models.PROTECT, null=True, blank=True, related_name="recordings")
    order = models.PositiveIntegerField(default=0)
    name = models.TextField(db_index=True, help_text="What exports call it. The channels of one file share it.")
    root = models.ForeignKey(MediaRoot, models.PROTECT, related_name="recordings")
    path = models.TextField(db_index=True)
    checksum = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    modified_ns = models.BigIntegerField(help_text="With the size, spares computing the checksum again.")
    channel = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Empty for a mix of all channels.")
    rate = models.PositiveIntegerField(help_text="Of the source.")
    channels = models.PositiveSmallIntegerField(default=1, help_text="How many the source has.")
    length = models.PositiveBigIntegerField(help_text="In samples at 16 kHz.")
    is_replaced = models.BooleanField("replaced", default=False, help_text="Another recording now stands at its path.")

    class Meta:
        ordering = ("order", "id")
        constraints = (
            models.UniqueConstraint(
                fields=["corpus", "name", "channel"], nulls_distinct=False, name="recording_named_once"
            ),
            models.UniqueConstraint(
                fields=["corpus", "checksum", "channel"], nulls_distinct=False, name="recording_once"
            ),
            models.CheckConstraint(condition=~Q(path__regex=r"^/|(^|/)\.\.(/|$)"), name="recording_is_under_its_root"),
        )

    def __str__(self) -> str:
        return self.path

    @property
    def source(self) -> Source:
        file = str(Path(self.root.path, self.path))
        return Source(file, self.checksum, self.channel, self.rate, self.channels, self.length, self.name, self.pk)


@pghistory.track(
    pghistory.UpdateEvent(row=pghistory.Old),
    fields=["speaker"],
    model_name="TurnEvent",
    obj_field=pghistory.ObjForeignKey(related_name="events"),
)
class Turn(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="turns")
    order = models.PositiveIntegerField()
    speaker = models.ForeignKey(Speaker, models.PROTECT, null=True, blank=True, related_name="turns")
    label = models.TextField(blank=True, help_text="The speaker as printed.")
    role = models.TextField(blank=True)
    text = models.TextField(blank=True)
    notes = models.JSONField(
        default=list, blank=True, help_text="Stage notes and headings, each with its place in the text."
    )
    words = words_of("text")

    class Meta:
        ordering = ("session_id", "order")
        indexes = (GinIndex(fields=["words"], name="turn_by_word"),)
        constraints = (
            models.UniqueConstraint(
                fields=["session", "order"], deferrable=models.Deferrable.DEFERRED, name="turn_once"
            ),
        )

    def __str__(self) -> str:
        return f"Turn {self.order + 1}"
