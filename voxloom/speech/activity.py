"""Where a recording holds speech, and how loud it is from moment to moment."""

import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxloom.speech.pcm import Pcm
from voxloom.speech.processor import usable_cores
from voxloom.speech.samples import Audio
from voxloom.speech.spans import Span, to_samples

FRAME = 256
"""Samples in a frame of activity: 16 ms, half of Silero's window."""

_WINDOW = 2 * FRAME
CHUNK = 1024 * _WINDOW
"""Samples that are measured at once, apart from all others."""
_WARM_UP = 32 * _WINDOW
_STARTS, _GOES_ON = 0.5 * 255, 0.25 * 255
_FLOOR_DB = -120
_LATE_FRAMES, _ABOVE_NOISE_DB, _QUIETEST_DB = 8, 8, 32
_SHORTEST_PAUSE = to_samples(0.18)


@dataclass(frozen=True, slots=True, eq=False)
class Activity:
    """One byte a frame for each of two measures, so that ten hours take 4.5 MB."""

    voice: NDArray[np.uint8]
    """Silero VAD's probability of speech, from 0 to 255."""
    level: NDArray[np.uint8]
    """Loudness in half decibels above -120 dB."""
    length: int

    def decibels(self, start: int, end: int) -> NDArray[np.float32]:
        """The loudness of the frames from `start` to `end`."""
        return np.asarray(self.level[max(start, 0) : end] * np.float32(0.5) + _FLOOR_DB)

    def voiced(self, span: Span) -> int:
        """How many samples of `span` are speech."""
        return int(np.count_nonzero(self.voice[span.start // FRAME : span.end // FRAME] >= _STARTS)) * FRAME

    def speech(self) -> list[Span]:
        """The stretches of speech, in order."""
        return [
            Span(start * FRAME, min(end * FRAME, self.length))
            for start, end in true_runs(self.voice >= _GOES_ON).tolist()
            if self.voice[start:end].max() >= _STARTS
        ]

    def sounding(self) -> list[Span]:
        """The speech between pauses, to the frame. Silero's stretches run on past the sound, and over pauses."""
        if not (speech := self.speech()):
            return []
        level, is_speech = self.decibels(0, len(self.level)), np.zeros(len(self.level), bool)
        for start, end in speech:
            is_speech[max(start // FRAME - _LATE_FRAMES, 0) : -(-end // FRAME)] = True
        loud = np.percentile(level[is_speech], 90)
        edge = np.clip(np.percentile(level, 5) + _ABOVE_NOISE_DB, loud - _QUIETEST_DB, loud - _QUIETEST_DB / 3)
        spans: list[Span] = []
        for start, end in (FRAME * true_runs(is_speech & (level > edge))).tolist():
            joins = spans and start - spans[-1].end < _SHORTEST_PAUSE
            spans.append(Span(spans.pop().start if joins else start, min(end, self.length)))
        return [span for span in spans if span.length > 3 * FRAME]

    def quietest(self, span: Span) -> int:
        """The sample in `span` that is least likely to lie within a word."""
        start, end = span.start // FRAME, span.end // FRAME
        busy = self.decibels(start, end) + self.voice[start:end] / 10
        width = min(len(busy), to_samples(0.2) // FRAME)
        return (start + int(np.convolve(busy, np.ones(width), "valid").argmin()) + width // 2) * FRAME


def true_runs(flags: NDArray[np.bool_]) -> NDArray[np.int64]:
    """A row with the start and end of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def detect_activity(pcm: Pcm) -> Activity:
    with ThreadPoolExecutor(min(8, usable_cores())) as pool:
        voice, level = np.concatenate(list(pool.map(functools.partial(_measure, pcm), range(0, pcm.length, CHUNK))), 1)
    return Activity(voice, level, pcm.length)


def clip_activity(audio: Audio) -> Activity:
    voice, level = _measured(audio)
    return Activity(voice, level, len(audio))


def _measure(pcm: Pcm, start: int) -> NDArray[np.uint8]:
    lead = min(start, _WARM_UP)
    return _measured(pcm.read(Span(start - lead, start + CHUNK)))[:, lead // FRAME :]


def _measured(audio: Audio) -> NDArray[np.uint8]:
    from faster_whisper.vad import get_vad_model

    audio = np.pad(audio, (0, -len(audio) % _WINDOW))
    level = 2 * (_loudness(audio) - _FLOOR_DB)
    # Silero misses speech that was recorded very quietly.
    gain = np.clip(0.3 / max(float(np.abs(audio).max()), 1e-9), 1, 50)
    voice = 255 * get_vad_model()(audio * np.float32(gain)).ravel().repeat(_WINDOW // FRAME)
    return np.stack([voice, level]).round().clip(0, 255).astype(np.uint8)


def _loudness(audio: Audio) -> NDArray[np.float32]:
    """Decibels by frame, with the highs lifted so that hum is quiet and a final "s" is not."""
    frames = audio.reshape(-1, FRAME)
    lifted = frames[:, 1:] - np.float32(0.9) * frames[:, :-1]
    return np.asarray(10 * np.log10(np.einsum("ij,ij->i", lifted, lifted) / FRAME + 1e-12))
