"""Decoding any audio or video file to 16 kHz mono, block by block."""

import io
import itertools
import re
import struct
import wave
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from voxloom.speech.errors import BadFileError
from voxloom.speech.spans import SAMPLE_RATE, to_samples, to_seconds

type Audio = NDArray[np.float32]
"""Mono samples at 16 kHz, between -1 and 1."""

MAX_HOURS = 48
_BLOCK_SECONDS = 10
_FULL_SCALE = 32768
_RECOPY = "copy it again, or re-encode the part that is there"
# These name other files or addresses, which FFmpeg would go on to open.
_PLAYLISTS = {"concat", "dash", "hls", "imf"}


@dataclass(frozen=True, slots=True)
class AudioInfo:
    rate: int
    length: int
    """What the header says or FFmpeg estimates, in 16 kHz samples; 0 if unknown."""


def probe(path: Path) -> AudioInfo:
    with _opened(path) as container:
        return AudioInfo(container.streams.audio[0].codec_context.sample_rate, _stated_length(container))


def decode(path: Path) -> Iterator[Audio]:
    """Yield the first audio stream in blocks, then raise `BadFileError` if some of it was missing."""
    with _opened(path) as container:
        length = 0
        for _, frames in itertools.groupby(_frames(container), key=_frame_format):
            for channels in _resampled(frames):
                length += channels.shape[1]
                if to_seconds(length) > MAX_HOURS * 3600:
                    raise BadFileError(path, f"it is longer than {MAX_HOURS} hours; split it")
                yield _mix_down(channels)
        if not length:
            raise BadFileError(
                path, "it holds no sound that can be decoded, so it is empty or truncated; copy it again"
            )
        if _is_truncated(path, container, length):
            raise BadFileError(
                path, f"it is truncated: the sound breaks off after {to_seconds(length):.0f} s; {_RECOPY}"
            )


def to_pcm16(audio: Audio) -> NDArray[np.int16]:
    return np.clip(np.rint(audio * _FULL_SCALE), -_FULL_SCALE, _FULL_SCALE - 1).astype("<i2")


def from_pcm16(pcm: NDArray[np.int16]) -> Audio:
    return np.divide(pcm, _FULL_SCALE, dtype=np.float32)


def wav_header(length: int) -> bytes:
    """The bytes that stand before `length` 16-bit samples in a WAV file."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, min(length, 2**31 - 64), "NONE", ""))
        file.writeframesraw(b"")
        return buffer.getvalue()


def to_wav(audio: Audio) -> bytes:
    return wav_header(len(audio)) + to_pcm16(audio).tobytes()


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        if not path.stat().st_size:
            raise BadFileError(path, "the file is empty; copy it again")
        options = {"protocol_whitelist": "file"}
        with av.open(str(path.absolute()), options=options) as container:
            if container.format.name in _PLAYLISTS:
                raise BadFileError(path, "this is a playlist; supply the recordings themselves")
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise BadFileError(path, "it has no audio track that can be decoded; supply a file with sound")
            yield container
    except (av.FFmpegError, FileNotFoundError, PermissionError) as error:
        cause = f"it cannot be read as audio ({error.strerror}), so it may be damaged or truncated; {_RECOPY}"
        raise BadFileError(path, cause) from error


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    stream = container.streams.audio[0]
    decode_packet = stream.codec_context.decode
    for packet in container.demux(stream):
        try:
            yield from decode_packet(packet)
        except av.InvalidDataError:
            continue  # Players skip a bad packet too. Too many of them show as a short length.


def _frame_format(frame: av.AudioFrame) -> tuple[int, int, str]:
    return frame.sample_rate, frame.layout.nb_channels, frame.format.name


def _resampled(frames: Iterable[av.AudioFrame]) -> Iterator[NDArray[np.float32]]:
    """Frames of one format, as (channel, sample) blocks. Resampling each small frame is far slower."""
    queue, resampler = av.AudioFifo(), av.AudioResampler(format="fltp", rate=SAMPLE_RATE)

    def resample(block: av.AudioFrame | None) -> list[NDArray[np.float32]]:
        return [frame.to_ndarray().astype(np.float32, copy=False) for frame in resampler.resample(block)]

    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= _BLOCK_SECONDS * frame.sample_rate:
            yield from resample(queue.read())
    if queue.samples:
        yield from resample(queue.read())
    yield from resample(None)


def _mix_down(channels: NDArray[np.float32]) -> Audio:
    """Average the channels, first turning over any that would cancel the loudest."""
    channels = np.nan_to_num(channels, copy=False, posinf=0, neginf=0)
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
        return to_samples(float(stream.duration * stream.time_base))
    return to_samples((container.duration or 0) / av.time_base)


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
