"""A cache of decoded audio, because seeking in MP3 and Opus is neither exact nor fast."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import numpy as np

from voxloom.speech import files
from voxloom.speech.audio import decode, probe
from voxloom.speech.cuts import Source
from voxloom.speech.errors import BadFileError
from voxloom.speech.samples import Audio, Pcm16, from_pcm16, to_pcm16
from voxloom.speech.spans import MAX_CLIP, SAMPLE_RATE, Span

_WIDTH = 2
_room_made: dict["PcmCache", int] = {}


class Pcm:
    """One decoded recording. It stays readable while open, even if the cache drops it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.length = os.fstat(file.fileno()).st_size // _WIDTH

    def read(self, span: Span) -> Audio:
        """The part of `span` that lies within the recording."""
        return from_pcm16(self.samples(span))

    def samples(self, span: Span) -> Pcm16:
        return _stretch(self._file.fileno(), span.start, min(span.end, self.length))

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True, slots=True)
class PcmCache:
    """Decoded recordings by checksum. Past `max_bytes`, those unused for longest are dropped."""

    folder: Path
    max_bytes: int

    def read(self, source: Source, span: Span, rate: int = SAMPLE_RATE) -> Audio:
        return from_pcm16(self.samples(source, span, rate))

    def samples(self, source: Source, span: Span, rate: int = SAMPLE_RATE) -> Pcm16:
        """`span` is in 16 kHz samples, whatever the `rate` that is asked for."""
        start, end = span.start * rate // SAMPLE_RATE, span.end * rate // SAMPLE_RATE
        # A mix reads thousands of stretches a second, and this is all that each needs.
        with suppress(FileNotFoundError):
            file = os.open(f"{self.folder}/{_name_of(source, rate)}", os.O_RDONLY)
            try:
                os.utime(file)
                return _stretch(file, start, end)
            finally:
                os.close(file)
        if span.start == 0 and 0 < source.length <= min(span.end, MAX_CLIP):
            # A whole clip needs no seeking, and decodes sooner than it could be stored.
            _require_unchanged(source)
            return to_pcm16(np.concatenate(list(decode(source.path, channel=source.channel, rate=rate))))
        with self.open(source, rate) as pcm:
            return pcm.samples(Span(start, end))

    def entry_of(self, source: Source, rate: int = SAMPLE_RATE) -> Path:
        return self.folder / _name_of(source, rate)

    def open(self, source: Source, rate: int = SAMPLE_RATE) -> Pcm:
        entry = self.entry_of(source, rate)
        with suppress(FileNotFoundError):
            os.utime(entry)
            return Pcm(entry.open("rb"))
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The lock only saves work, so a holder that has frozen is not waited for.
        with files.locked(self.folder / f"{source.checksum[:2]}.lock", patience_s=30):
            if not entry.exists():
                self._fill(entry, source, rate)
            return Pcm(entry.open("rb"))

    def _fill(self, entry: Path, source: Source, rate: int) -> None:
        _require_unchanged(source)
        size = probe(source.path).length * rate // SAMPLE_RATE * _WIDTH
        # Looking over the whole cache for each of many short clips would take longer than decoding them.
        if (room := _room_made.get(self, 0)) < size:
            room = max(size, self.max_bytes // 100)
            self._shrink_to(self.max_bytes - room)
        _room_made[self] = room - size
        files.require_room(self.folder, size, purpose=f"decoding {source.path.name}")
        with files.written_whole(entry) as file:
            for block in decode(source.path, channel=source.channel, rate=rate):
                file.write(to_pcm16(block).data)

    def _shrink_to(self, size: int) -> None:
        for remains in files.abandoned_writes(self.folder):
            shutil.rmtree(remains, ignore_errors=True)
        entries = []
        for path in self.folder.glob("*.pcm"):
            with suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        for _, entry_size, path in sorted(entries, reverse=True):
            size -= entry_size
            if size < 0:
                path.unlink(missing_ok=True)


def _name_of(source: Source, rate: int) -> str:
    variant = "" if (source.channel, rate) == (None, SAMPLE_RATE) else f".{source.channel}.{rate}"
    return f"{source.checksum}{variant}.pcm"


def _stretch(file: int, start: int, end: int) -> Pcm16:
    start = max(start, 0)
    return np.frombuffer(os.pread(file, max(end - start, 0) * _WIDTH, start * _WIDTH), "<i2")


def _require_unchanged(source: Source) -> None:
    if files.checksum(source.path) != source.checksum:
        raise BadFileError(
            source.path, "it has changed since it was taken in; put the original back, or take it in again"
        )
