"""Decoding any audio or video file to 16 kHz mono, block by block.

PyAV is imported on use, since most commands decode nothing, and a training host with a full cache needs none.
"""

from __future__ import annotations

import itertools
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxloom.speech.errors import BadFileError
from voxloom.speech.samples import Audio, from_pcm16
from voxloom.speech.spans import SAMPLE_RATE, Span, to_samples, to_seconds

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

MAX_HOURS = 48
_BLOCK_SECONDS = 10
_RUN_UP_S = 0.5
_CONTAINER_TICK_S = 1e-6
_SEEKABLE = {"flac", "mov", "mp3", "ogg", "wav"}
_MOST_PADDING = SAMPLE_RATE // 2
_TOO_LONG = f"it is longer than {MAX_HOURS} hours; split it"
_RECOPY = "copy it again, or re-encode the part that is there"
# These name other files or addresses, which FFmpeg would go on to open.
_PLAYLISTS = {"concat", "dash", "hls", "imf"}


@dataclass(frozen=True, slots=True)
class AudioInfo:
    rate: int
    length: int
    """In 16 kHz samples."""
    channels: int


def probe(path: Path) -> AudioInfo:
    """From the header alone. The length may be FFmpeg's estimate, or 0 if it has none."""
    with _opened(path) as container:
        return _info(container, _stated_length(container))


def measure(path: Path) -> AudioInfo:
    """From the packets, without decoding them. A file that is empty or truncated is refused."""
    with _opened(path) as container:
        stream, stated = container.streams.audio[0], _stated_length(container)
        ticks = sum(packet.duration or 0 for packet in container.demux(stream))
        counted = to_samples(ticks * float(stream.time_base or 0))
        _require_whole(path, container, counted)
        # The packets include the encoder's padding. A header that agrees with them has left it out.
        return _info(container, stated if 0 <= counted - stated < _MOST_PADDING else counted)


def decode(path: Path, *, channel: int | None = None, rate: int = SAMPLE_RATE) -> Iterator[Audio]:
    """Yield the first audio stream in blocks, then raise `BadFileError` if some of it was missing."""
    with _opened(path) as container:
        length = 0
        for _, frames in itertools.groupby(_frames(container), key=_frame_format):
            for channels in _resampled(frames, rate):
                length += channels.shape[1]
                if length > MAX_HOURS * 3600 * rate:
                    raise BadFileError(path, _TOO_LONG)
                yield _chosen(channels, channel)
        _require_whole(path, container, length * SAMPLE_RATE // rate)


def excerpt(path: Path, span: Span, *, length: int, channel: int | None = None) -> Audio | None:
    """Seek to `span`. It comes within a sample of what `decode` gives, which is near enough to listen to.

    The answer is None unless the file's timestamps can be trusted: they must add up to `length`, as it was decoded.
    """
    with _opened(path) as container:
        stream = container.streams.audio[0]
        if container.format.name.split(",")[0] not in _SEEKABLE or abs(_stated_length(container) - length) > 1:
            return None
        tick, origin = float(stream.time_base or 0), stream.start_time or 0
        # A decoder needs a run-up before its output is right.
        if (early := to_seconds(span.start) - _RUN_UP_S) > 0:
            container.seek(origin + round(early / tick), stream=stream)
        first = next(frames := _frames(container), None)
        if first is None or first.pts is None:
            return None
        start = to_samples((first.pts - origin) * tick) if early > 0 else 0
        wanted = itertools.takewhile(
            lambda f: to_samples(((f.pts or 0) - origin) * tick - _RUN_UP_S) < span.end, frames
        )
        blocks = [_chosen(block, channel) for block in _resampled(itertools.chain([first], wanted), SAMPLE_RATE)]
        return np.concatenate(blocks)[span.start - start : span.end - start] if start <= span.start else None


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    import av

    try:
        if not path.stat().st_size:
            raise BadFileError(path, "the file is empty; copy it again")
        options = {"protocol_whitelist": "file"}
        if path.suffix.lower() == ".wav":
            # Searching a WAV file for surround sound in disguise takes ten times as long as reading a clip.
            options["max_probe_packets"] = "1"
        with av.open(str(path.absolute()), options=options) as container:
            if container.format.name in _PLAYLISTS:
                raise BadFileError(path, "this is a playlist; supply the recordings themselves")
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise BadFileError(path, "it has no audio track that can be decoded; supply a file with sound")
            yield container
    except (av.FFmpegError, FileNotFoundError, PermissionError) as error:
        cause = f"it cannot be read as audio ({error.strerror}), so it may be damaged or truncated; {_RECOPY}"
        raise BadFileError(path, cause) from error


def _info(container: InputContainer, length: int) -> AudioInfo:
    codec = container.streams.audio[0].codec_context
    return AudioInfo(codec.sample_rate, length, codec.layout.nb_channels)


def _frames(container: InputContainer) -> Iterator[AudioFrame]:
    from av import InvalidDataError

    stream = container.streams.audio[0]
    decode_packet = stream.codec_context.decode
    for packet in container.demux(stream):
        try:
            yield from decode_packet(packet)
        except InvalidDataError:
            continue  # Players skip a bad packet too. Too many of them show as a short length.


def _frame_format(frame: AudioFrame) -> tuple[int, int, str]:
    return frame.sample_rate, frame.layout.nb_channels, frame.format.name


def _resampled(frames: Iterable[AudioFrame], rate: int) -> Iterator[NDArray[np.float32]]:
    """Frames of one format, as (channel, sample) blocks. Resampling each small frame is far slower."""
    import av

    queue, resampler = av.AudioFifo(), av.AudioResampler(format="fltp", rate=rate)

    def resample(block: AudioFrame | None) -> list[NDArray[np.float32]]:
        if block is not None and _frame_format(block) == (rate, 1, "s16"):
            # Setting the resampler up takes half as long as decoding a clip, and here it would only scale.
            return [from_pcm16(np.frombuffer(block.planes[0], np.int16, block.samples))[None]]
        converted = (frame.to_ndarray().astype(np.float32, copy=False) for frame in resampler.resample(block))
        return [np.nan_to_num(channels, copy=False, posinf=0, neginf=0) for channels in converted]

    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= _BLOCK_SECONDS * frame.sample_rate:
            yield from resample(queue.read())
    if queue.samples:
        yield from resample(queue.read())
    yield from resample(None)


def _chosen(channels: NDArray[np.float32], channel: int | None) -> Audio:
    return _mix_down(channels if channel is None else channels[[min(channel, len(channels) - 1)]])


def _mix_down(channels: NDArray[np.float32]) -> Audio:
    """Average the channels, first turning over any that would cancel the loudest."""
    if len(channels) == 1:
        return np.asarray(channels[0])
    products = channels @ channels.T
    energies = products.diagonal()
    loudest = energies.argmax()
    signs = np.where(products[loudest] < -0.5 * np.sqrt(energies) * np.sqrt(energies[loudest]), -1, 1)
    return np.asarray((signs * signs[0] / len(channels)).astype(np.float32) @ channels)


def _stated_length(container: InputContainer) -> int:
    stream = container.streams.audio[0]
    if stream.duration and stream.time_base:
        head = stream.codec_context.extradata or b""
        # Ogg counts the samples that an Opus decoder is told to skip.
        skipped = int.from_bytes(head[10:12], "little") if container.format.name == "ogg" and b"OpusHead" in head else 0
        return to_samples((stream.duration - skipped) * float(stream.time_base))
    return to_samples((container.duration or 0) * _CONTAINER_TICK_S)


def _require_whole(path: Path, container: InputContainer, length: int) -> None:
    if not length:
        raise BadFileError(path, "it holds no sound that can be decoded, so it is empty or truncated; copy it again")
    if to_seconds(length) > MAX_HOURS * 3600:
        raise BadFileError(path, _TOO_LONG)
    if _is_truncated(path, container, length):
        raise BadFileError(path, f"it is truncated: the sound breaks off after {to_seconds(length):.0f} s; {_RECOPY}")


def _is_truncated(path: Path, container: InputContainer, length: int) -> bool:
    """FFmpeg decodes what is there and says nothing, so ask each container what should be there."""
    match container.format.name.split(",")[0]:
        case "ogg":
            return _ends_inside_an_ogg_page(path)
        case "wav":
            with path.open("rb") as file:
                magic, size = struct.unpack("<4sI", file.read(8))
            # Programs that write to a pipe put a huge number here, for "unknown".
            return bool(magic == b"RIFF" and path.stat().st_size + 1024 < size < 0x7FFF0000)
        case "mp3" if not container.streams.audio[0].start_time:
            return False  # With no LAME header the length is a guess from the first bit rate.
        case "matroska" if len(container.streams) > 1:
            # The file's length is that of its longest track, which may be the picture.
            stream = container.streams.audio[0]
            end = re.fullmatch(r"(\d+):(\d+):(\d+)[.\d]*", stream.metadata.get("DURATION", ""))
            start_s = float((stream.start_time or 0) * (stream.time_base or 0))
            return bool(
                end and _falls_short(length, to_samples(3600 * int(end[1]) + 60 * int(end[2]) + int(end[3]) - start_s))
            )
        case "mp3" | "flac" | "mov" | "matroska" | "aiff":
            return _falls_short(length, _stated_length(container))
        case _:
            return False


def _falls_short(length: int, stated: int) -> bool:
    return length < 0.95 * stated - SAMPLE_RATE


def _ends_inside_an_ogg_page(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2**17))
        page = file.read().rpartition(b"OggS\0")[2]
    if len(page) < 22:
        return True
    lacing = page[22 : 22 + page[21]]
    return len(page) < 22 + page[21] + sum(lacing)
