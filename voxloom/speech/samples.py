"""Audio in memory, as floats or 16-bit integers, and as the bytes of a WAV file."""

import io
import wave

import numpy as np
from numpy.typing import NDArray

from voxloom.speech.spans import SAMPLE_RATE

type Audio = NDArray[np.float32]
"""Mono samples at 16 kHz, between -1 and 1."""

type Pcm16 = NDArray[np.int16]

FULL_SCALE = 32768


def resampled(audio: Audio, rate: float, wanted: float = SAMPLE_RATE) -> Audio:
    if rate == wanted:
        return audio
    import soxr

    return np.asarray(soxr.resample(audio, rate, wanted))


def to_pcm16(audio: Audio) -> Pcm16:
    scaled = audio * FULL_SCALE
    return np.rint(scaled, out=scaled).clip(-FULL_SCALE, FULL_SCALE - 1, out=scaled).astype("<i2")


def from_pcm16(pcm: Pcm16) -> Audio:
    return np.multiply(pcm, 1 / FULL_SCALE, dtype=np.float32)


def wav_header(length: int, rate: int = SAMPLE_RATE) -> bytes:
    """The bytes that stand before `length` 16-bit samples in a WAV file."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, rate, min(length, 2**31 - 64), "NONE", ""))
        file.writeframesraw(b"")
        return buffer.getvalue()


def to_wav(audio: Audio, rate: int = SAMPLE_RATE) -> bytes:
    return wav_header(len(audio), rate) + to_pcm16(audio).tobytes()
