"""Stored recordings as sound."""

from django.conf import settings

from corpus.models import Recording, Segment, Turn
from voxloom.speech.audio import Audio
from voxloom.speech.cuts import Source
from voxloom.speech.pcm import Pcm, PcmCache
from voxloom.speech.spans import Span


def open_audio(source: Source) -> Pcm:
    cache = PcmCache(settings.VOXLOOM_HOME / "cache", settings.VOXLOOM_CACHE_BYTES)
    return cache.open(source.path, source.checksum)


def read_audio(source: Source, span: Span) -> Audio:
    with open_audio(source) as pcm:
        return pcm.read(span)


def is_audible_whole(recording: Recording) -> bool:
    """False if it may hold the voice of someone who withdrew consent, in a segment or not."""
    segments = Segment.objects.filter(recording=recording)
    turns = Turn.objects.filter(session__recordings=recording, speaker__consent_withdrawn=True)
    return not turns.exists() and segments.count() == segments.audible().count()
