"""How someone speaks, and how cleanly they were recorded."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxloom.speech.activity import clip_activity
from voxloom.speech.samples import Audio
from voxloom.speech.spans import SAMPLE_RATE, Span, to_seconds
from voxloom.speech.text import find_words

_LOWEST_HZ, _HIGHEST_HZ = 60, 400
_WINDOW, _HOP, _PERIODIC = 512, 160, 0.2


class Manner(NamedTuple):
    letters_per_s: float
    """While speaking, without the pauses."""
    pauses_per_word: float
    pause_s: float
    """Their mean length."""
    pitch_hz: float
    """The median, or 0 if nothing was voiced."""


def stretches_of(clip: Audio) -> list[Span]:
    return clip_activity(clip).sounding() if len(clip) else []


def manner_of(clips: Sequence[Audio], texts: Sequence[str], stretches: Sequence[Sequence[Span]] = ()) -> Manner:
    stretches = stretches or list(map(stretches_of, clips))
    spoken = [text for text, own in zip(texts, stretches, strict=True) if own]
    pauses = [later.start - earlier.end for own in stretches for earlier, later in itertools.pairwise(own)]
    speech = [clip[span.start : span.end] for clip, own in zip(clips, stretches, strict=True) for span in own]
    pitches = np.concatenate([np.zeros(0), *map(_pitches, speech)])
    return Manner(
        sum(map(str.isalnum, "".join(spoken))) / to_seconds(max(sum(map(len, speech)), 1)),
        len(pauses) / max(sum(len(list(find_words(text))) - 1 for text in spoken), 1),
        to_seconds(sum(pauses)) / max(len(pauses), 1),
        float(np.median(pitches)) if len(pitches) else 0,
    )


def clearness_db(clip: Audio) -> float:
    """How far the speech stands above the noise, less a decibel for each thousandth of it that is clipped."""
    if not (activity := clip_activity(clip)).speech():
        return -np.inf
    noise, speech = np.percentile(activity.decibels(0, len(activity.level)), [5, 90])
    return float(speech - noise - 1000 * np.mean(np.abs(clip) > 0.99))


def _pitches(audio: Audio) -> Audio:
    """Of the frames that are periodic, by de Cheveigné and Kawahara's YIN."""
    shortest, longest = SAMPLE_RATE // _HIGHEST_HZ, SAMPLE_RATE // _LOWEST_HZ
    if len(audio) < (size := _WINDOW + longest):
        return np.zeros(0, np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(audio.astype(float), size)[::_HOP]
    spectra = np.fft.rfft(frames, 1024) * np.fft.rfft(frames[:, :_WINDOW], 1024).conj()
    energy = np.cumsum(np.pad(frames**2, ((0, 0), (1, 0))), axis=1)
    shifted = energy[:, _WINDOW:] - energy[:, :-_WINDOW]
    difference = (shifted[:, :1] + shifted - 2 * np.fft.irfft(spectra)[:, : longest + 1])[:, 1:]
    relative = (difference * np.arange(1, longest + 1) + 1e-9) / (np.cumsum(difference, axis=1) + 1e-9)
    dips = (relative[:, shortest:-1] < _PERIODIC) & (relative[:, shortest:-1] <= relative[:, shortest + 1 :])
    return np.asarray(SAMPLE_RATE / (dips.argmax(axis=1)[dips.any(axis=1)] + shortest + 1), np.float32)
