"""What the formats share that put speech on a conversation's clock."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from corpus.formats.names import UNKNOWN_SPEAKER, SpeakerLabels
from corpus.formats.reading import Reading
from corpus.formats.rows import fault
from corpus.formats.values import as_string
from voxloom.speech.cuts import Cut, one_line
from voxloom.speech.errors import BadFileError
from voxloom.speech.spans import SAMPLE_RATE


class Timed(NamedTuple):
    conversation: str
    channel: int
    """Counted from 1."""
    speaker: str
    start: float
    end: float
    text: str


def on_the_clock(cuts: Iterable[Cut]) -> Iterator[Timed]:
    label = SpeakerLabels()
    for cut in cuts:
        channel = 1 + (cut.tracks[0].source.channel or 0) * cut.is_plain
        for part in cut.supervisions:
            start, end = (cut.offset + part.span.start) / SAMPLE_RATE, (cut.offset + part.span.end) / SAMPLE_RATE
            yield Timed(cut.conversation, channel, label(part), start, end, one_line(part.text))


def speaker_named(label: object) -> str:
    return "" if (name := as_string(label)).lower() in {UNKNOWN_SPEAKER, "<na>"} else name


def audio_for(path: Path, reading: Reading, *named: str) -> str:
    """The recording of a file of labels: the one that it names, or else the one that has its name.

    `talk.en.srt` and `talk_doctor.TextGrid` are for `talk.mp3` if nothing fits them better.
    """
    stems = [path.stem, path.stem.rpartition(".")[0], path.stem.rpartition("_")[0]]
    for name in filter(None, [*named, *stems]):
        for folder in _folders(path, reading):
            try:
                return reading.audio(name if name in named else f"{name}.wav", folder=folder)
            except BadFileError:
                continue
            except ValueError as error:
                raise fault(path, "its recording", error) from error
    raise BadFileError(path, f"no recording has its name; put one beside it, such as {path.stem}.wav")


def audio_named(name: str, path: Path, reading: Reading) -> str:
    """The recording that a line of `path` names."""
    for folder in _folders(path, reading):
        try:
            return reading.audio(name, folder=folder)
        except BadFileError:
            continue
    raise ValueError(f"no recording is named {name}; put one beside this file, such as {name}.wav")


def _folders(path: Path, reading: Reading) -> list[Path]:
    """Labels are often in stm/, and audio in a folder beside that."""
    return [path.parent, *([reading.top] if reading.top and reading.top != path.parent else [])]
