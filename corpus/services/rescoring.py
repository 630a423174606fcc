"""Scoring a segment again after a person has changed its text or bounds."""

from dataclasses import asdict

from corpus.alignment.scores import score
from corpus.models import Segment
from corpus.services.hearing import Drafts
from voxloom.speech.text import is_unspaced, text_keys


def rescore(segment: Segment) -> None:
    """The machine's judgement stays as it was. One that was never heard has no scores."""
    if segment.cer is None:
        return
    language, words = segment.corpus.language, Drafts(segment.recording_id).words_in(segment.recording_id, segment.span)
    heard = "".join(word.text + " " * (not is_unspaced(word.text)) for word in words).strip()
    if written := text_keys(segment.text, language):
        values = asdict(score(written, text_keys(heard, language), samples=segment.span.length)) | {"heard": heard}
        Segment.objects.filter(pk=segment.pk).update(**values)
