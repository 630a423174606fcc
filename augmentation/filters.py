"""The filters of each list, for the admin and the API."""

from typing import Annotated, Literal

from django.db.models import Q

from corpus.filters import STATUSES
from corpus.models import Segment
from corpus.models.searching import holding_words
from voxloom.jobs.filtering import By, Filter, Id, Text


def _of_segments(condition: Q) -> Q:
    return Q(segment__in=Segment.objects.filter(condition, origin=Segment.Origin.SYNTHETIC).order_by().values("pk"))


class ReplyFilter(Filter):
    run: Annotated[Id | None, By("run")] = None
    search: Annotated[Text, By("llm__icontains")] = ""


class ParaphraseFilter(Filter):
    reply: Annotated[Id | None, By("reply")] = None


class VoiceFilter(Filter):
    reference_speaker: Annotated[Id | None, By("reference_speaker")] = None


class UtteranceFilter(Filter):
    augmentation: Annotated[Id | None, By("augmentations")] = None
    voice: Annotated[Id | None, By("voice")] = None
    status: Annotated[
        Literal["unreviewed", "kept", "dropped", "accepted", "rejected"] | None,
        By(lambda status: _of_segments(STATUSES[status])),
    ] = None
    """Kept and dropped are the verifier's judgement of what nobody has reviewed."""
    search: Annotated[Text, By(lambda words: _of_segments(holding_words(words)))] = ""


class AugmentationFilter(Filter):
    source: Annotated[Text, By("source__name")] = ""
    search: Annotated[Text, By("dataset__name__icontains")] = ""
