from collections.abc import Collection
from typing import Self

import pghistory
import pgtrigger
from django.contrib.postgres.indexes import GinIndex
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Count, F, Q, Sum
from django.db.models.functions import Coalesce

from corpus.alignment.scores import Reason
from corpus.models.ages import OLDEST_AGE, YOUNGEST
from corpus.models.alignments import Alignment
from corpus.models.corpora import NOT_FOR_TRAINING, WITHDRAWN, Corpus, Speaker
from corpus.models.lineage import may_hold
from corpus.models.searching import words_of
from corpus.models.sessions import Recording, Turn
from corpus.models.tallies import TALLYING
from voxloom.speech.spans import Span

LISTEN = "corpus.listen_segment"
CONTENT = ("text", "start", "end", "speaker")
JUDGED_GOOD = Q(verdict="accepted") | Q(verdict="", kept=True)
LENGTH = F("end") - F("start")
BADNESS = Coalesce("cer", -1.0)
"""Sorts the segments that have no score below the best."""


def judgement(verdict: str, kept: bool) -> str:
    """accepted or rejected by a person, or else kept or dropped by the machine."""
    return verdict or ("kept" if kept else "dropped")


class SegmentQuerySet(models.QuerySet["Segment"]):
    def current(self) -> Self:
        return self.filter(is_superseded=False)

    def touched(self) -> Self:
        return self.filter(Q(is_edited=True) | ~Q(verdict=""))

    def untouched(self) -> Self:
        return self.filter(is_edited=False, verdict="")

    def usable(self) -> Self:
        """Accepted, or kept with no verdict; and with everyone's consent to training."""
        return self.current().filter(JUDGED_GOOD).consented()

    def consented(self) -> Self:
        return self.without(NOT_FOR_TRAINING)

    def audible(self) -> Self:
        return self.without(WITHDRAWN)

    def without(self, people: Q) -> Self:
        speakers = Speaker.objects.refusing(people)
        return self.filter(~may_hold(speakers, Segment.objects.all())) if speakers else self

    def holding(self, speakers: Collection[int]) -> Self:
        return self.filter(may_hold(speakers, Segment.objects.all()))

    def with_ages(self) -> Self:
        """Adds `youngest` and `oldest`: the range of the speaker's age when it was recorded."""
        return self.annotate(youngest=YOUNGEST, oldest=OLDEST_AGE)

    def totals(self) -> tuple[int, int]:
        """How many there are, and their length."""
        totals = self.aggregate(count=Count("pk"), samples=Sum(LENGTH, default=0))
        return totals["count"], int(totals["samples"])


class SegmentManager(models.Manager["Segment"]):
    def get_queryset(self) -> SegmentQuerySet:
        return SegmentQuerySet(self.model, using=self._db).defer("words")


def _changed(*fields: str) -> pgtrigger.Q:
    return pgtrigger.Q(_connector="OR", **{f"old__{name}__df": pgtrigger.F(f"new__{name}") for name in fields})


# An alignment supersedes untouched segments by the thousand. Only a person's splits and merges are history.
_RECORDED = _changed(*CONTENT, "verdict") | (
    _changed("is_superseded") & (pgtrigger.Q(old__is_edited=True) | pgtrigger.Q(new__is_edited=True))
)


@pghistory.track(
    pghistory.UpdateEvent(row=pghistory.Old, condition=_RECORDED),
    pghistory.InsertEvent(condition=pgtrigger.Q(new__is_edited=True)),
    fields=[*CONTENT, "verdict", "is_edited", "is_superseded"],
    model_name="SegmentEvent",
    obj_field=pghistory.ObjForeignKey(related_name="events"),
)
class Segment(models.Model):
    class Origin(models.TextChoices):
        ALIGNED = "aligned"
        INGESTED = "ingested"
        SYNTHETIC = "synthetic"

    class Verdict(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="segments", db_index=False)
    recording = models.ForeignKey(Recording, models.PROTECT, related_name="segments", db_index=False)
    start = models.PositiveBigIntegerField()
    end = models.PositiveBigIntegerField()
    speaker = models.ForeignKey(Speaker, models.PROTECT, null=True, blank=True, related_name="segments", db_index=False)
    text = models.TextField()
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.ALIGNED)
    derived_from = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="derived")
    alignment = models.ForeignKey(Alignment, models.PROTECT, null=True, blank=True, related_name="segments")
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, blank=True, related_name="segments")
    heard = models.TextField(blank=True, help_text="What the recogniser heard.")
    wer = models.FloatField("WER", null=True, blank=True)
    cer = models.FloatField("CER", null=True, blank=True)
    edge_cer = models.FloatField("CER at the edges", null=True, blank=True)
    characters_per_s = models.FloatField("characters a second", null=True, blank=True)
    kept = models.BooleanField(default=True, help_text="The machine's judgement.")
    reason = models.CharField(max_length=20, blank=True, choices=[(reason.value, reason.words) for reason in Reason])
    verdict = models.CharField(
        max_length=10, blank=True, choices=Verdict, help_text="A person's judgement, which wins."
    )
    is_edited = models.BooleanField("edited", default=False)
    is_superseded = models.BooleanField("superseded", default=False)
    version = models.PositiveIntegerField(default=1, help_text="Raised each time that it is changed or judged.")

    source_key = models.CharField(max_length=32, blank=True, help_text="A digest of the row that it was ingested from.")
    source_split = models.CharField(max_length=5, blank=True, help_text="Its split in the corpus that it came from.")
    gender = models.TextField(blank=True, help_text="For a segment whose speaker is not known.")
    age_min = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Where it is not its speaker's.")
    age_max = models.PositiveSmallIntegerField(null=True, blank=True)
    attributes = models.JSONField(default=dict, blank=True)
    words = words_of("text")

    objects = SegmentManager.from_queryset(SegmentQuerySet)()

    class Meta:
        ordering = ("recording_id", "start", "id")
        permissions = (("listen_segment", "Can listen to audio"),)
        # Each filter has one, since a value that few rows have would otherwise be sought through all of them.
        indexes = (
            models.Index(fields=["recording", "start", "id"], name="segment_in_order"),
            models.Index(fields=["corpus", "id"], name="segment_by_corpus"),
            models.Index(fields=["speaker", "id"], name="segment_by_speaker"),
            models.Index(fields=["speaker", "recording"], name="segment_by_occasion"),
            models.Index(F("corpus"), BADNESS, F("id"), name="segment_to_review"),
            GinIndex(fields=["words"], name="segment_by_word"),
            models.Index(LENGTH, F("id"), name="segment_by_length"),
            models.Index(BADNESS, F("id"), name="segment_by_cer"),
            models.Index(Coalesce("wer", -1.0), name="segment_by_wer"),
            models.Index(fields=["verdict", "kept"], name="segment_by_status"),
            models.Index(fields=["reason"], condition=~Q(reason=""), name="segment_by_reason"),
            models.Index(fields=["id"], condition=Q(is_superseded=True), name="segment_superseded"),
            models.Index(fields=["origin", "id"], name="segment_by_origin"),
            models.Index(fields=["source_split", "id"], condition=~Q(source_split=""), name="segment_by_split"),
            models.Index(fields=["id"], condition=Q(is_edited=True), name="segment_edited"),
            models.Index(fields=["gender"], condition=~Q(gender=""), name="segment_by_gender"),
            models.Index(fields=["age_min"], condition=Q(age_min__isnull=False), name="segment_by_age"),
        )
        constraints = (
            models.CheckConstraint(condition=Q(start__lt=F("end")), name="segment_has_length"),
            models.CheckConstraint(
                condition=Q(kept=True, reason="") | (Q(kept=False) & ~Q(reason="")),
                name="segment_rejection_has_a_reason",
            ),
            models.CheckConstraint(
                condition=Q(verdict__in=["", "accepted", "rejected"]), name="segment_verdict_is_known"
            ),
        )
        triggers = (
            # In the database, so that an edit is safe from re-alignment by whatever route it was made.
            pgtrigger.Trigger(
                name="mark_edited",
                when=pgtrigger.Before,
                operation=pgtrigger.Update,
                condition=pgtrigger.AnyChange(*CONTENT),
                func="NEW.is_edited = true; RETURN NEW;",
            ),
            pgtrigger.Trigger(
                name="raise_version",
                when=pgtrigger.Before,
                operation=pgtrigger.Update,
                condition=pgtrigger.AnyChange(*CONTENT, "verdict", "is_superseded"),
                func="NEW.version = OLD.version + 1; RETURN NEW;",
            ),
            *TALLYING,
        )

    def __str__(self) -> str:
        return f"Segment {self.pk}"

    def clean(self) -> None:
        if self.speaker and self.speaker.merged_into:
            raise ValidationError({"speaker": f"This speaker has been merged into {self.speaker.merged_into}."})
        if self.speaker and self.speaker.corpus_id != self.corpus_id:
            raise ValidationError({"speaker": f"This speaker belongs to another corpus, {self.speaker.corpus}."})

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)
