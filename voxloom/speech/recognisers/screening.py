"""Keeping from an engine the clips that it would fail on, or invent words for."""

from collections.abc import Callable, Sequence

from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers.interface import Recogniser, Word
from voxloom.speech.samples import Audio
from voxloom.speech.spans import MAX_CLIP, to_samples, to_seconds

_SHORTEST_WORD = to_samples(0.05)


class Screened:
    """A clip that is too short for a word, or is all zeros, says nothing."""

    def __init__(self, engine: Recogniser) -> None:
        self._engine, self.batch_size, self.parameters = engine, engine.batch_size, engine.parameters
        self.takes_language, self.pads = engine.takes_language, engine.pads

    def transcribe(self, clips: Sequence[Audio]) -> list[str]:
        return _screened(self._engine.transcribe, clips, nothing=str)

    def recognise(self, clips: Sequence[Audio]) -> list[list[Word]]:
        return _screened(self._engine.recognise, clips, nothing=list)


def _screened[T](
    hear: Callable[[Sequence[Audio]], list[T]], clips: Sequence[Audio], *, nothing: Callable[[], T]
) -> list[T]:
    if (longest := max(map(len, clips), default=0)) > MAX_CLIP:
        raise VoxloomError(
            f"a recogniser takes clips of at most 30 s, and one has {to_seconds(longest):.2f} s; use `transcribe_any`"
        )
    sounding = {number: clip for number, clip in enumerate(clips) if len(clip) >= _SHORTEST_WORD and clip.any()}
    heard = dict(zip(sounding, hear(list(sounding.values())), strict=True)) if sounding else {}
    return [heard.get(number, nothing()) for number in range(len(clips))]
