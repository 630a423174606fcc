import pghistory
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q

from corpus.transcripts.roster import Flag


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


@pghistory.track(pghistory.UpdateEvent(row=pghistory.Old), pghistory.DeleteEvent())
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
    consents_to_training = models.BooleanField(default=True)
    consents_to_cloning = models.BooleanField(default=False)
    consent_withdrawn = models.BooleanField(
        default=False, help_text="Their audio, and all that was made from it, is no longer played or exported."
    )

    class Meta:
        ordering = ("name", "id")
        constraints = (
            models.UniqueConstraint(fields=["corpus", "source_id"], condition=~Q(source_id=""), name="speaker_once"),
            models.CheckConstraint(condition=Q(age_min__lte=F("age_max")), name="speaker_ages_in_order"),
        )

    def __str__(self) -> str:
        return self.name
