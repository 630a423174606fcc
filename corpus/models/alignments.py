from django.db import models
from django.db.models import Q

from corpus.models.sessions import Recording, Session
from voxloom.jobs.models import Run


class Draft(models.Model):
    """One recogniser's pass over a recording. Its blocks are saved as they are heard."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="drafts")
    recogniser = models.TextField()
    language = models.CharField(max_length=35)
    voice = models.BinaryField()
    level = models.BinaryField()
    is_complete = models.BooleanField(default=False)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["recording", "recogniser", "language"], name="draft_once"),)

    def __str__(self) -> str:
        return f"Draft by {self.recogniser}"


class DraftBlock(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="blocks")
    start = models.PositiveBigIntegerField()
    end = models.PositiveBigIntegerField()
    words = models.JSONField(help_text="Each word's text, start and end.")

    class Meta:
        ordering = ("draft_id", "start")
        constraints = (models.UniqueConstraint(fields=["draft", "start"], name="draft_block_once"),)

    def __str__(self) -> str:
        return f"Block at {self.start}"


class Alignment(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="alignments")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="alignments")
    drafts = models.ManyToManyField(Draft, related_name="alignments")
    recogniser = models.TextField()
    options = models.JSONField()
    digest = models.CharField(max_length=64, help_text="Of all that it was computed from.")
    is_current = models.BooleanField(default=True)
    word_times = models.BinaryField(help_text="A NumPy archive: see docs/architecture.md.")
    losses = models.JSONField(help_text="The audio and text that is in no segment, with the reason.")
    report = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["session"], condition=Q(is_current=True), name="one_current_alignment"),
        )

    def __str__(self) -> str:
        return f"Alignment {self.pk}"
