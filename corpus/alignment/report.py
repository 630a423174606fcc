"""How much audio and text an alignment kept, for the session and for each speaker."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from corpus.alignment.align import Aligned
from corpus.alignment.scores import Reason
from voxloom.speech.spans import to_seconds

_KEPT = "kept"


def make_report(aligned: Aligned, speakers: Sequence[str | None], *, samples: int) -> dict[str, Any]:
    """`speakers` names the speaker of each turn; `samples` is the length of all the recordings."""
    audio: dict[str | None, Counter[str]] = defaultdict(Counter)
    text: dict[str | None, Counter[str]] = defaultdict(Counter)
    for turn, fate, length, words in _fates(aligned):
        speaker = None if turn is None else speakers[turn]
        audio[speaker][fate] += length
        text[speaker][fate] += words
    all_audio, all_text = sum(audio.values(), Counter[str]()), sum(text.values(), Counter[str]())
    all_audio[Reason.NO_SPEECH] = max(samples - all_audio.total(), 0)
    by_speaker = [{"speaker": name, **_figures(audio[name], text[name])} for name in audio if name is not None]
    return {
        "segments": sum(not segment.objection for segment in aligned.segments),
        **_figures(all_audio, all_text),
        "speakers": sorted(by_speaker, key=lambda row: (-row["kept_s"], row["speaker"])),
    }


def _fates(aligned: Aligned) -> Iterator[tuple[int | None, str, int, int]]:
    for segment in aligned.segments:
        yield segment.turn, segment.objection or _KEPT, segment.span.length, len(segment.words)
    for loss in aligned.losses:
        yield loss.turn, loss.reason, max(loss.span.length, 0) if loss.span else 0, loss.words


def _figures(audio: Counter[str], text: Counter[str]) -> dict[str, Any]:
    return {
        "audio_s": round(to_seconds(audio.total()), 2),
        "kept_s": round(to_seconds(audio[_KEPT]), 2),
        "lost_s": {str(fate): round(to_seconds(n), 2) for fate, n in audio.most_common() if n and fate != _KEPT},
        "words": text.total(),
        "kept_words": text[_KEPT],
        "lost_words": {str(fate): n for fate, n in text.most_common() if n and fate != _KEPT},
    }
