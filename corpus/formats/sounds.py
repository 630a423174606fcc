"""The audio of an export: a WAV for each cut or for each conversation, or FLAC in memory."""

import hashlib
import io
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from corpus.formats.writing import Writing
from voxloom.speech.cuts import Cut, Source
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.parallel import map_in_order
from voxloom.speech.pcm import PcmCache
from voxloom.speech.samples import Pcm16, from_pcm16, to_pcm16, wav_header
from voxloom.speech.spans import SAMPLE_RATE, Span

_LONGEST_WAV = 2**31 - 64


@dataclass(frozen=True, slots=True)
class Renderer:
    """The work that is done in other processes."""

    cache: PcmCache
    at_source_rate: bool = False

    def rate_of(self, cut: Cut) -> int:
        """A mix has no one source, and stays at 16 kHz."""
        return cut.tracks[0].source.rate if self.at_source_rate and cut.is_plain else SAMPLE_RATE

    def digest_of(self, cut: Cut) -> str:
        tracks = [(t.source.checksum, t.source.channel, *t.span, t.offset, t.gain_db, t.speed) for t in cut.tracks]
        return hashlib.sha256(repr([tracks, self.rate_of(cut)]).encode()).hexdigest()

    def samples(self, cut: Cut) -> Pcm16:
        if not cut.is_plain:
            return to_pcm16(cut.render(self.cache.samples))
        track, rate = cut.tracks[0], self.rate_of(cut)
        found, length = self.cache.samples(track.source, track.span, rate), round(cut.length * rate / SAMPLE_RATE)
        return found[:length] if len(found) >= length else np.pad(found, (0, length - len(found)))

    def wav(self, cut: Cut) -> bytes:
        return wav_header(len(samples := self.samples(cut)), self.rate_of(cut)) + samples.tobytes()

    def flac(self, cut: Cut) -> bytes | BadFileError:
        import soundfile

        try:
            soundfile.write(buffer := io.BytesIO(), self.samples(cut), self.rate_of(cut), format="FLAC")
        except BadFileError as problem:
            return problem
        return buffer.getvalue()

    def clip(self, task: tuple[Cut, str]) -> BadFileError | None:
        cut, path = task[0], Path(task[1])
        try:
            if not path.exists():
                _put(path, lambda partial: partial.write_bytes(self.wav(cut)))
        except BadFileError as problem:
            return problem
        return None

    def conversation(self, task: tuple[Sequence[Cut], str]) -> BadFileError | None:
        try:
            _put(Path(task[1]), lambda partial: self._lay_out(task[0], partial))
        except BadFileError as problem:
            return problem
        return None

    def _lay_out(self, cuts: Sequence[Cut], path: Path) -> None:
        """Each cut at its time, and silence between: what was not kept may be unlabelled speech, or lack consent."""
        if (length := max(cut.offset + cut.length for cut in cuts)) > _LONGEST_WAV:
            raise VoxloomError(f"{cuts[0].conversation} is too long for a WAV file; export it with --no-audio")
        path.write_bytes(header := wav_header(length))
        os.truncate(path, len(header) + 2 * length)
        laid: dict[Source, int] = {}
        with path.open("r+b") as file:
            for cut in cuts:
                start, end = cut.offset, cut.offset + cut.length
                if cut.is_plain:
                    # Where two people speak at once, both their segments hold the same sound.
                    source, span = cut.tracks[0].source, cut.tracks[0].span
                    start, laid[source] = max(start, laid.get(source, 0)), max(end, laid.get(source, 0))
                    cut = replace(cut, tracks=(replace(cut.tracks[0], span=Span(span.end - end + start, span.end)),))
                if start < end:
                    file.seek(len(header) + 2 * start)
                    mix = from_pcm16(np.frombuffer(file.read(2 * (end - start)), "<i2")) + cut.render(
                        self.cache.samples
                    )
                    file.seek(len(header) + 2 * start)
                    file.write(to_pcm16(mix).data)


@dataclass(frozen=True, slots=True)
class Sounds:
    """Each method yields the cuts whose audio could be made, and adds to `problems` for the others."""

    renderer: Renderer
    processes: int
    problems: dict[str, BadFileError]

    def with_clips(self, cuts: Iterable[Cut], writing: Writing, *, relative: bool) -> Iterator[Cut]:
        """Clips are named by what they hold, so an interrupted export goes on, and no user's text names a file."""
        named = ((cut, self.renderer.digest_of(cut)) for cut in cuts)
        tasks = ((cut, str(writing.claim(f"clips/{name[:2]}/{name[:24]}.wav"))) for cut, name in named)
        for (cut, path), _ in self._done(self.renderer.clip, tasks):
            yield cut.stored_at(path[path.rindex("clips/") :] if relative else path, self.renderer.rate_of(cut))

    def with_conversations(self, cuts: Iterable[Cut], writing: Writing) -> Iterator[Cut]:
        grouped = itertools.groupby(cuts, key=lambda cut: cut.conversation)
        tasks = ((list(own), str(writing.claim(f"{name}.wav"))) for name, own in grouped)
        for (own, path), _ in self._done(self.renderer.conversation, tasks):
            yield from (cut.stored_at(path) for cut in own)

    def as_flac(self, cuts: Iterable[Cut]) -> Iterator[tuple[Cut, bytes]]:
        return self._done(self.renderer.flac, cuts)

    def _done[T, R](self, work: Callable[[T], R | BadFileError], tasks: Iterable[T]) -> Iterator[tuple[T, R]]:
        mine, theirs = itertools.tee(tasks)
        for result, task in zip(map_in_order(work, theirs, processes=self.processes), mine, strict=True):
            if isinstance(result, BadFileError):
                self.problems[result.file] = result
            else:
                yield task, result


def _put(path: Path, write: Callable[[Path], object]) -> None:
    """As `written_whole` does, without a temporary folder for each of a million clips."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    try:
        write(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
