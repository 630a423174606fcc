"""NIST's STM: recording, channel, speaker, start, end, an optional label, and the words."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import regex
from natsort import natsorted

from corpus.formats.reading import Reading, suffix_of
from corpus.formats.rows import each
from corpus.formats.timed import audio_named, on_the_clock, speaker_named
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string, read_time
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import BadFileError

# A label lists conditions, as in <o,f0,male>. <unk> is a word.
_LABEL = regex.compile(r"<([^<>\s,]*+,[^<>\s]*+|o|na|)>(?: |$)", regex.IGNORECASE)
_LETTERS = "ABCDEFGH"
_IGNORED = "ignore_time_segment_in_scoring"


def claims(path: Path, reading: Reading) -> bool:
    return suffix_of(path) == ".stm"


class Line(NamedTuple):
    recording: str
    channel: str
    speaker: str
    start: float
    end: float
    text: str
    conditions: list[str]

    @property
    def is_unlabelled(self) -> bool:
        return self.text.lower() == _IGNORED or self.speaker.lower() == "excluded_region"

    @property
    def is_silence(self) -> bool:
        return self.speaker.lower() == "inter_segment_gap" and not self.is_unlabelled


def parse_line(line: str) -> Line:
    if len(fields := line.split(maxsplit=5)) < 5:
        raise ValueError("it needs a recording, a channel, a speaker, a start and an end; correct or remove it")
    label = _LABEL.match(text := as_string("".join(fields[5:])))
    text, conditions = (text[label.end() :], label[1].lower().split(",")) if label else (text, [])
    return Line(fields[0], fields[1], fields[2], read_time(fields[3]), read_time(fields[4]), text, conditions)


def read(path: Path, reading: Reading) -> Found:
    def utterances(place: str, text: str) -> Iterator[Utterance]:
        line = parse_line(text)
        if not line.is_silence:
            yield Utterance(
                path,
                place,
                audio_named(line.recording, path, reading),
                "" if line.is_unlabelled else line.text,
                line.start,
                line.end,
                speaker="" if line.is_unlabelled else speaker_named(line.speaker),
                gender=next((word for word in line.conditions if word in {"female", "male"}), ""),
                is_unlabelled=line.is_unlabelled,
                attributes={"channel": as_string(line.channel).upper()},
            )

    found = list(each(path, reading.lines(path, comment=";"), utterances))
    _number_channels([item for item in found if not isinstance(item, BadFileError)])
    return iter(found)


def _number_channels(utterances: list[Utterance]) -> None:
    """Only a recording that is given several channels is split into them. Any other is mixed."""
    channels = defaultdict(set)
    for utterance in utterances:
        channels[utterance.audio].add(utterance.attributes["channel"])
    numbers = {audio: _numbers(names) for audio, names in channels.items() if len(names) > 1}
    for utterance in utterances:
        utterance.channel = numbers.get(utterance.audio, {}).get(utterance.attributes.pop("channel"))


def _numbers(names: Collection[str]) -> dict[str, int]:
    """Channels are counted from 1, 0 or A, and some may be left out. Other names are in their natural order."""
    if all(name.isdecimal() and len(name) < 5 for name in names):
        first = min(1, *map(int, names))
        return {name: int(name) - first for name in names}
    if set(names) <= set(_LETTERS):
        return {name: _LETTERS.index(name) for name in names}
    return {name: number for number, name in enumerate(natsorted(names))}


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    for conversation, channel, speaker, start, end, text in on_the_clock(cuts):
        words = f"<o> {text}" if text.startswith("<") and _LABEL.match(text) else text
        yield f"{conversation} {channel} {speaker} {start:.3f} {end:.3f} {words}".rstrip().encode() + b"\n"
