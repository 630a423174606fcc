from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q

from augmentation.paraphrase.interface import Brief
from corpus.models import Dataset, Segment, Speaker
from training.models import Evaluation, TrainedModel
from voxloom.jobs.models import Run
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import standard_code

_ARROW = "=>"


class Prompt(models.Model):
    name = models.CharField(max_length=100)
    language = models.CharField(max_length=35, blank=True, help_text="Empty for any that has no prompt of its own.")
    instructions = models.TextField(
        max_length=10_000, help_text="{min_words} and {max_words} are filled in. Voxloom adds how to answer."
    )
    examples = models.TextField(
        max_length=10_000,
        blank=True,
        help_text=f"One on each line: sentence {_ARROW} rewriting. Small models need some.",
    )
    min_words = models.PositiveSmallIntegerField(default=3)
    max_words = models.PositiveSmallIntegerField(default=20, help_text="At most 80.")

    class Meta:
        ordering = ("name", "language")
        constraints = (
            models.UniqueConstraint(fields=["name", "language"], name="prompt_once"),
            models.CheckConstraint(
                condition=Q(min_words__gte=1, min_words__lte=F("max_words"), max_words__lte=80),
                name="prompt_lengths_in_order",
                violation_error_message="The fewest words must be 1 or more, and the most no fewer and at most 80.",
            ),
        )

    def __str__(self) -> str:
        return f"{self.name} ({self.language or 'any language'})"

    def clean(self) -> None:
        if bad := next((line for line in self.examples.splitlines() if line.strip() and _ARROW not in line), None):
            raise ValidationError({"examples": f"This line has no {_ARROW}: {bad[:80]}"})
        try:
            self.language = self.language and standard_code(self.language)
        except VoxloomError as error:
            raise ValidationError({"language": str(error)}) from error

    @property
    def brief(self) -> Brief:
        words = self.instructions.replace("{min_words}", str(self.min_words)).replace(
            "{max_words}", str(self.max_words)
        )
        lines = (line.partition(_ARROW) for line in self.examples.splitlines() if _ARROW in line)
        examples = [(before.strip(), after.strip()) for before, _, after in lines]
        return Brief("\n".join(words.strip().splitlines()), examples, self.min_words, self.max_words)


class Reply(models.Model):
    """What a language model answered to one request."""

    llm = models.TextField("LLM")
    prompt = models.JSONField(help_text="As it stood then.")
    text = models.TextField(blank=True)
    tokens_in = models.PositiveIntegerField()
    tokens_out = models.PositiveIntegerField()
    run = models.ForeignKey(Run, models.PROTECT, related_name="replies")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "replies"
        ordering = ("-id",)

    def __str__(self) -> str:
        return f"Reply {self.pk}"


class Paraphrase(models.Model):
    key = models.CharField(max_length=64, unique=True, help_text="Of the model, prompt, seed, sentence and take.")
    reply = models.ForeignKey(Reply, models.PROTECT, related_name="paraphrases")
    sentence = models.TextField()
    text = models.TextField(blank=True)
    fault = models.CharField(max_length=30, blank=True, help_text="Why there is no text.")

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return f"Paraphrase {self.pk}"


class Voice(models.Model):
    key = models.CharField(max_length=64, unique=True, help_text="Of the synthesiser and the reference clips.")
    speaker = models.OneToOneField(Speaker, models.PROTECT, related_name="voice", help_text="The synthetic one.")
    reference_speaker = models.ForeignKey(Speaker, models.PROTECT, related_name="voices")
    references = models.ManyToManyField(Segment, related_name="voices")
    tts = models.TextField("TTS")
    base_voice = models.TextField(blank=True)
    is_clone = models.BooleanField("cloned", help_text="If not, only its rate, pauses and pitch are the reference's.")
    settings = models.JSONField()

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return self.speaker.name


class Calibration(models.Model):
    """A verifier's errors on a group's real speech."""

    key = models.CharField(max_length=64, unique=True)
    verifier = models.TextField()
    error_rates = ArrayField(models.FloatField(), help_text="The CER of each clip.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.verifier


class SyntheticUtterance(models.Model):
    """How a synthetic segment was made. What the verifier heard, and its errors, are the segment's."""

    key = models.CharField(max_length=64, unique=True)
    segment = models.OneToOneField(Segment, models.PROTECT, related_name="synthesis")
    source = models.ForeignKey(Segment, models.PROTECT, related_name="rewordings")
    sentence = models.TextField(help_text="Of the source.")
    paraphrase = models.ForeignKey(Paraphrase, models.PROTECT, null=True, blank=True, related_name="utterances")
    voice = models.ForeignKey(Voice, models.PROTECT, related_name="utterances")
    verifier = models.TextField()
    run = models.ForeignKey(Run, models.PROTECT, related_name="utterances")

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return f"Utterance {self.pk}"


class Augmentation(models.Model):
    dataset = models.OneToOneField(Dataset, models.PROTECT, related_name="augmentation")
    source = models.ForeignKey(Dataset, models.PROTECT, related_name="augmentations")
    utterances = models.ManyToManyField(SyntheticUtterance, related_name="augmentations", help_text="Kept or not.")
    report = models.JSONField()
    run = models.ForeignKey(Run, models.PROTECT, related_name="augmentations")

    class Meta:
        ordering = ("-id",)

    def __str__(self) -> str:
        return str(self.dataset)


class Ablation(models.Model):
    name = models.CharField(max_length=60, unique=True)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="ablations")
    options = models.JSONField()
    report = models.JSONField(null=True, blank=True, help_text="Empty until it is first finished.")
    run = models.ForeignKey(Run, models.PROTECT, related_name="ablations")

    class Meta:
        ordering = ("-id",)

    def __str__(self) -> str:
        return self.name


class Cell(models.Model):
    """One condition of an ablation, with one model and one seed, once it is scored."""

    ablation = models.ForeignKey(Ablation, models.PROTECT, related_name="cells")
    key = models.CharField(max_length=64)
    model = models.ForeignKey(TrainedModel, models.PROTECT, null=True, blank=True, related_name="cells")
    evaluation = models.ForeignKey(Evaluation, models.PROTECT, related_name="cells")

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["ablation", "key"], name="cell_once"),)

    def __str__(self) -> str:
        return f"Cell {self.pk}"
