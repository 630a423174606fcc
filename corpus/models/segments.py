from typing import Self

import pghistory
import pgtrigger
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.db.models.expressions import RawSQL

from corpus.alignment.scores import Reason
from corpus.models.alignments import Alignment
from corpus.models.corpora import Speaker
from corpus.models.sessions import Recording, Turn
from voxloom.speech.cuts import Cut, Supervision, Track
from voxloom.speech.spans import Span

_CONTENT = ("text", "start", "end", "speaker")
_DESCENDANTS = """
    WITH RECURSIVE lineage(id) AS (
        ({})
        UNION
        SELECT link.from_segment_id
        FROM corpus_segment_derived_from link JOIN lineage ON link.to_segment_id = lineage.id
    )
    SELECT id FROM lineage
"""


class SegmentQuerySet(models.QuerySet["Segment"]):
    def current(self) -> Self:
        return self.filter(is_superseded=False)

    def touched(self) -> Self:
        return self.filter(Q(is_edited=True) | ~Q(verdict=""))

    def untouched(self) -> Self:
        return self.filter(is_edited=False, verdict="")

    def usable(self) -> Self:
        """Accepted, or kept with no verdict; and with everyone's consent to training."""
        judged_good = Q(verdict=Segment.Verdict.ACCEPTED) | Q(verdict="", kept=True)
        return self.current().filter(judged_good).without(Q(consent_withdrawn=True) | Q(consents_to_training=False))

    def audible(self) -> Self:
        return self.without(Q(consent_withdrawn=True))

    def without(self, people: Q) -> Self:
        """Less all that may hold their voices. A segment with no speaker may hold anyone's in its session."""
        speakers = Speaker.objects.filter(people)
        sessions = Turn.objects.filter(speaker__in=speakers).values("session")
        theirs = Segment.objects.filter(Q(speaker__in=speakers) | Q(speaker=None, recording__session__in=sessions))
        return self.exclude(pk__in=theirs.lineage())

    def lineage(self) -> RawSQL:
        """The ids of these segments and of all that were derived from them, at any remove."""
        sql, parameters = self.order_by().values("pk").query.sql_with_params()
        return RawSQL(_DESCENDANTS.format(sql), parameters)


@pghistory.track(
    pghistory.UpdateEvent(row=pghistory.Old, condition=pghistory.AnyChange(*_CONTENT, "verdict")),
    fields=[*_CONTENT, "verdict"],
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

    recording = models.ForeignKey(Recording, models.PROTECT, related_name="segments")
    start = models.PositiveBigIntegerField()
    end = models.PositiveBigIntegerField()
    speaker = models.ForeignKey(Speaker, models.PROTECT, null=True, blank=True, related_name="segments")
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

    objects = SegmentQuerySet.as_manager()

    class Meta:
        ordering = ("recording_id", "start", "id")
        permissions = (("listen_segment", "Can listen to audio"),)
        indexes = (models.Index(fields=["recording", "start"], name="segment_in_order"),)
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
                condition=pgtrigger.AnyChange(*_CONTENT),
                func="NEW.is_edited = true; RETURN NEW;",
            ),
        )

    def __str__(self) -> str:
        return f"Segment {self.pk}"

    def clean(self) -> None:
        if self.speaker and self.speaker.corpus_id != self.recording.corpus_id:
            raise ValidationError({"speaker": f"This speaker belongs to another corpus, {self.speaker.corpus}."})

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def cut(self) -> Cut:
        name = self.speaker.name if self.speaker else None
        supervision = Supervision(Span(0, self.span.length), self.text, name, self.speaker_id, self.pk)
        return Cut((Track(self.recording.source, self.span),), (supervision,))
