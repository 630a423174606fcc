"""Stored recordings as sound."""

from django.conf import settings

from corpus.models import Recording, Segment, Speaker, Turn
from corpus.models.corpora import WITHDRAWN
from corpus.services.recordings import is_intact
from voxloom.speech.audio import excerpt
from voxloom.speech.cuts import Source
from voxloom.speech.pcm import Pcm, PcmCache
from voxloom.speech.samples import Audio
from voxloom.speech.spans import Span


def audio_cache() -> PcmCache:
    return PcmCache(settings.VOXLOOM_HOME / "cache", settings.VOXLOOM_CACHE_BYTES)


def open_audio(source: Source) -> Pcm:
    return audio_cache().open(source)


def read_audio(source: Source, span: Span) -> Audio:
    return audio_cache().read(source, span)


def audition(source: Source, span: Span) -> Audio:
    """For listening. A reviewer goes from one recording to another, and cannot wait while each is decoded whole."""
    if not audio_cache().entry_of(source).exists() and is_intact(Recording.objects.get(pk=source.recording_id or 0)):
        audio = excerpt(source.path, span, length=source.length, channel=source.channel)
        if audio is not None:
            return audio
    return read_audio(source, span)


def is_audible_whole(recording: Recording) -> bool:
    """False if it may hold the voice of someone who withdrew consent, in a segment or not."""
    if not (speakers := Speaker.objects.refusing(WITHDRAWN)):
        return True
    turns = Turn.objects.filter(session__recordings=recording, speaker__any=speakers)
    same_file = Segment.objects.filter(recording__corpus=recording.corpus_id, recording__name=recording.name)
    return not (turns.exists() or same_file.holding(speakers).exists())
