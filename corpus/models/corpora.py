import pghistory
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import BigIntegerField, F, Q
from django.db.models.functions import Coalesce

from corpus.models.searching import words_of
from corpus.reading.people import OLDEST, read_gender
from corpus.transcripts.roster import Flag

WITHDRAWN = Q(consent_withdrawn=True)
NOT_FOR_TRAINING = WITHDRAWN | Q(consents_to_training=False)
UNWANTED_CLONE = Q(clone_of__isnull=False) & (
    Q(clone_of__consents_to_cloning=False) | Q(clone_of__merged_into__consents_to_cloning=False)
)
UNDETERMINED = "und"
"""The language of a corpus whose source does not name one."""


@pghistory.track(
    pghistory.UpdateEvent(row=pghistory.Old),
    fields=["licence", "source"],
    model_name="CorpusEvent",
    obj_field=pghistory.ObjForeignKey(related_name="events"),
)
class Corpus(models.Model):
    name = models.CharField(max_length=100, unique=True)
    language = models.CharField(max_length=35)
    licence = models.TextField(blank=True, help_text="Whatever is made from this corpus inherits it.")
    source = models.TextField(blank=True)
    roster = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "corpora"
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class SpeakerQuerySet(models.QuerySet["Speaker"]):
    def ids(self, people: Q) -> list[int]:
        return list(self.filter(people).order_by().values_list("pk", flat=True))

    def survivors(self) -> list[int]:
        """For each, the one that has their segments: themselves, or whom they were merged into."""
        return list(
            self.order_by().values_list(Coalesce("merged_into", "pk", output_field=BigIntegerField()), flat=True)
        )

    def refusing(self, people: Q) -> list[int]:
        """Those `people`, and the clones of anyone who does not consent to being cloned."""
        return self.ids(people) + self.ids(UNWANTED_CLONE)


@pghistory.track(
    pghistory.UpdateEvent(row=pghistory.Old),
    pghistory.DeleteEvent(),
    exclude=["words", "imported", "clone_of"],
    obj_field=pghistory.ObjForeignKey(related_name="events"),
)
class Speaker(models.Model):
    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="speakers")
    name = models.TextField()
    aliases = ArrayField(models.TextField(), default=list, blank=True, help_text="The names printed for this person.")
    source_id = models.TextField(blank=True, help_text="What identifies this person in the roster or source corpus.")
    gender = models.TextField(blank=True)
    birth_year = models.PositiveSmallIntegerField(null=True, blank=True)
    age_min = models.PositiveSmallIntegerField(null=True, blank=True)
    age_max = models.PositiveSmallIntegerField(null=True, blank=True)
    accent = models.TextField(blank=True)
    attributes = models.JSONField(default=dict, blank=True)
    flag = models.CharField(
        max_length=10,
        blank=True,
        choices=[
            (Flag.UNKNOWN.value, "Not in the roster"),
            (Flag.AMBIGUOUS.value, "Fits several people"),
            (Flag.MISPRINT.value, "May be a misprint"),
            (Flag.ROLE_ONLY.value, "A role, with no clear name"),
        ],
        help_text="Why the name needs review.",
    )
    candidates = ArrayField(models.TextField(), default=list, blank=True, help_text="Whom a flagged name may mean.")
    is_confirmed = models.BooleanField("confirmed", default=False, help_text="A person has settled who this is.")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="merged")
    clone_of = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="clones", help_text="For a synthetic voice."
    )
    consents_to_training = models.BooleanField(default=True)
    consents_to_cloning = models.BooleanField(default=False)
    consent_withdrawn = models.BooleanField(
        default=False, help_text="Their audio, and all that was made from it, is no longer played or exported."
    )
    consent_note = models.TextField(blank=True, help_text="When and how consent was given or withdrawn.")
    imported = models.JSONField(default=dict, blank=True, help_text="What a speakers CSV last said.")
    words = words_of("name")

    objects = SpeakerQuerySet.as_manager()

    class Meta:
        ordering = ("name", "id")
        indexes = (
            GinIndex(fields=["words"], name="speaker_by_word"),
            models.Index(fields=["name", "id"], name="speaker_by_name"),
            models.Index(fields=["id"], condition=NOT_FOR_TRAINING, name="speaker_without_consent"),
        )
        constraints = (
            models.UniqueConstraint(fields=["corpus", "source_id"], condition=~Q(source_id=""), name="speaker_once"),
            models.CheckConstraint(condition=Q(age_min__lte=F("age_max")), name="speaker_ages_in_order"),
            models.CheckConstraint(condition=~Q(merged_into=F("id")), name="speaker_merges_into_another"),
        )

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.gender = read_gender(self.gender)
        if (self.age_min is None) != (self.age_max is None) or (self.age_max or 0) > OLDEST:
            raise ValidationError({"age_max": f"Give both ends of the range, up to {OLDEST}, or neither."})
        if self.birth_year is not None and not 1000 <= self.birth_year <= 2999:
            raise ValidationError({"birth_year": "Write the year in full, such as 1950."})
        if self.source_id and self.corpus.speakers.filter(source_id=self.source_id).exclude(pk=self.pk).exists():
            raise ValidationError({"source_id": "Another speaker of this corpus has it. Merge the two."})
