"""The Cut: one shape for everything that can be played, exported or trained on.

These are msgspec structs because datasets are made and read by the hundred thousand rows.
"""

import hashlib
import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from msgspec import Struct, json
from msgspec.structs import replace

from voxloom.speech.samples import FULL_SCALE, Audio, Pcm16, resampled
from voxloom.speech.spans import SAMPLE_RATE, Span

SPLITS = TRAIN, DEV, TEST = "train", "dev", "test"
SPEAKER_CHANGE = "<sc>"

_encode = json.Encoder().encode


class Source(Struct, frozen=True, gc=False):
    """A recording: where it is, and the checksum that identifies it."""

    file: str
    checksum: str
    channel: int | None = None
    """Counted from 0. None is a mix of them all."""
    rate: int = SAMPLE_RATE
    channels: int = 1
    length: int = 0
    name: str = ""
    recording_id: int | None = None

    @property
    def path(self) -> Path:
        return Path(self.file)


class Track(Struct, frozen=True, gc=False):
    """A span of a recording, placed in a cut."""

    source: Source
    span: Span
    offset: int = 0
    gain_db: float = 0.0
    speed: float = 1.0

    @property
    def length(self) -> int:
        return round((self.span.end - self.span.start) / self.speed)


class Supervision(Struct, frozen=True, gc=False, omit_defaults=True):
    """Who says what, on the cut's own clock."""

    span: Span
    text: str
    speaker: str | None = None
    speaker_id: int | None = None
    segment_id: int | None = None
    gender: str = ""
    age_min: int | None = None
    age_max: int | None = None
    accent: str = ""
    is_synthetic: bool = False
    source_text: str | None = None
    """The text before a dataset's rules, if they changed it."""


class Cut(Struct, frozen=True, gc=False):
    """A plain segment has one track and one supervision. A conversation's window may have several of each."""

    tracks: tuple[Track, ...]
    supervisions: tuple[Supervision, ...]
    """In the order in which they start."""
    name: str = ""
    conversation: str = ""
    offset: int = 0
    """Where it starts on the conversation's clock."""
    language: str = ""
    split: str = ""
    cut_id: int | None = None

    @property
    def length(self) -> int:
        if len(self.tracks) == 1:
            return self.tracks[0].offset + self.tracks[0].length
        return max(track.offset + track.length for track in self.tracks)

    @property
    def is_plain(self) -> bool:
        """Whether it is just a stretch of one file, which a manifest can point at."""
        track = self.tracks[0]
        return len(self.tracks) == 1 and not track.offset and not track.gain_db and track.speed == 1

    @property
    def is_simulated(self) -> bool:
        """Its conversation is in no one recording. Only a simulation sets levels."""
        return bool(self.tracks[0].gain_db)

    @property
    def is_synthetic(self) -> bool:
        return any([part.is_synthetic for part in self.supervisions])  # noqa: C419  A generator is slower.

    @property
    def text(self) -> str:
        """All that is said, on one line, with `<sc>` at each change of speaker."""
        if len(self.supervisions) == 1:
            return one_line(self.supervisions[0].text)
        spoken = (supervision for supervision in self.supervisions if supervision.text.strip())
        turns = itertools.groupby(spoken, key=lambda supervision: (supervision.speaker, supervision.speaker_id))
        return f" {SPEAKER_CHANGE} ".join(one_line(" ".join(part.text for part in turn)) for _, turn in turns)

    @property
    def texts_by_speaker(self) -> dict[str, str]:
        texts: dict[str, str] = {}
        for supervision in self.supervisions:
            name = supervision.speaker or ""
            texts[name] = one_line(f"{texts.get(name, '')} {supervision.text}")
        return texts

    @property
    def digest(self) -> bytes:
        """Of its checksums, spans, texts and speakers' names. It is the same in any dataset and any database."""
        tracks = [(t.source.checksum, t.source.channel, t.span, t.offset, t.gain_db, t.speed) for t in self.tracks]
        return hashlib.sha256(_encode((tracks, [(s.span, s.text, s.speaker) for s in self.supervisions]))).digest()

    def stored_at(self, file: str, rate: int = SAMPLE_RATE) -> "Cut":
        """The same cut, once its audio has been rendered to a file of its own."""
        length = self.length
        track = Track(Source(file, "", None, rate, 1, length, self.name), Span(0, length))
        return replace(self, tracks=(track,))

    def render(self, read: Callable[[Source, Span], Audio | Pcm16]) -> Audio:
        """Mix the tracks. A mix that would clip is turned down as a whole.

        Most of a mix is one track alone, so a track is copied in, and added only where another lies already.
        """
        mix, filled, may_clip = np.empty(self.length, np.float32), 0, False
        for track in self.tracks:
            audio, start = read(track.source, track.span), track.offset
            gain = np.float32(10 ** (track.gain_db / 20) / (FULL_SCALE if audio.dtype == np.int16 else 1))
            if track.speed != 1:
                audio = resampled(audio.astype(np.float32), SAMPLE_RATE * track.speed)
            end = start + len(audio := audio[: track.length])
            split, mix[filled:start] = min(max(filled, start), end), 0
            if start < split:
                mix[start:split] += audio[: split - start] * gain
                may_clip = may_clip or _peak(mix[start:split]) > 1
            mix[split:end] = audio[split - start :]
            mix[split:end] *= gain
            filled, may_clip = max(filled, end), may_clip or _peak(audio) * float(gain) > 1
        mix[filled:] = 0
        if may_clip:
            mix /= max(_peak(mix), 1)
        return mix


def span_name(conversation: str, start: int, end: int) -> str:
    """The name of a cut that is part of a conversation, with its times in milliseconds."""
    return f"{conversation}-{start * 1000 // SAMPLE_RATE:08}-{end * 1000 // SAMPLE_RATE:08}"


def one_line(text: str) -> str:
    """With each run of spaces, tabs and line breaks as one space."""
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def _peak(audio: Audio | Pcm16) -> float:
    return max(float(audio.max(initial=0)), -float(audio.min(initial=0)))
