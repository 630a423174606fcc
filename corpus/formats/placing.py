"""Where an utterance lies in its recording, once that has been measured."""

from corpus.formats.utterances import Utterance
from corpus.reading.people import LONGEST_NAME
from voxloom.speech.spans import Span, to_samples, to_seconds

LONGEST_TEXT = 100_000

_OVERRUN_S = 1.0
_ROUNDING_S = 0.011
# The duration of a clip was often measured by another decoder, with the encoder's padding.
_PADDING_S = 0.2


def span_of(utterance: Utterance, length: int) -> Span:
    seconds, start = to_seconds(length), utterance.start or 0
    end = seconds if utterance.end is None else utterance.end
    _require_storable(utterance)
    if not 0 <= start < seconds or not end <= seconds + _OVERRUN_S:
        raise ValueError(
            f"it runs from {start:g} to {end:g} s, and {utterance.audio} lasts {seconds:.2f} s; check the times"
        )
    is_whole = not start and end > seconds - (_PADDING_S if utterance.start is None else _ROUNDING_S)
    span = Span(to_samples(start), length if is_whole else min(to_samples(max(end, 0)), length))
    if span.length <= 0:
        raise ValueError(f"it ends at {end:g} s, which is not after its start; correct it")
    return span


def channel_of(utterance: Utterance, channels: int) -> int | None:
    if utterance.channel is None or channels == 1:
        return None
    if utterance.channel >= channels:
        raise ValueError(f"{utterance.audio} has {channels} channels, counted from 0; name one of them")
    return utterance.channel


def _require_storable(utterance: Utterance) -> None:
    if len(utterance.text) > LONGEST_TEXT:
        raise ValueError(f"its text is longer than {LONGEST_TEXT:,} characters; align it with `voxloom build`")
    if max(len(utterance.speaker), len(utterance.gender)) > LONGEST_NAME:
        raise ValueError(f"its speaker or gender is longer than {LONGEST_NAME} characters; check the columns")
