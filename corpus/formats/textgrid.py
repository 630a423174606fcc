"""Praat's TextGrid, with a tier for each speaker."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from praatio.utilities import textgrid_io
from praatio.utilities.constants import INTERVAL_TIER

from corpus.formats.names import UNKNOWN_SPEAKER
from corpus.formats.praat import parse_textgrid
from corpus.formats.reading import MAX_BYTES_FOR_ONE_RECORDING, Reading, suffix_of
from corpus.formats.tiers import spoken_tiers
from corpus.formats.timed import audio_for, on_the_clock, speaker_named
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string
from corpus.formats.writing import Writing
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import BadFileError
from voxloom.speech.spans import to_seconds

_PAUSES = {"", "sil", "sp", "<sil>", "<p>", "<p:>", "<eps>", "#"}


def claims(path: Path, reading: Reading) -> bool:
    return suffix_of(path) == ".textgrid"


class Interval(NamedTuple):
    start: float
    end: float
    speaker: str
    text: str


def spoken_intervals(path: Path, reading: Reading) -> tuple[float, list[tuple[str, Interval]]]:
    """How long it lasts, and each interval with its place."""
    if reading.head(path).startswith("ooBinaryFile"):
        raise BadFileError(path, "it is in Praat's binary form; save it again from Praat, as text")
    try:
        seconds, tiers = parse_textgrid(reading.text(path, limit=MAX_BYTES_FOR_ONE_RECORDING))
    except ValueError as error:
        raise BadFileError(path, f"it is not a whole TextGrid ({error}); save it again from Praat, as text") from error
    speakers = spoken_tiers(path, [tier.name for tier in tiers], reading.tiers)
    return seconds, [
        (f"tier {name}, interval {number}", Interval(start, end, speakers[name], as_string(label)))
        for name, intervals in tiers
        if name in speakers
        for number, (start, end, label) in enumerate(intervals, 1)
        if as_string(label).lower() not in _PAUSES
    ]


def read(path: Path, reading: Reading) -> Found:
    (_, intervals), audio = spoken_intervals(path, reading), audio_for(path, reading)
    for place, (start, end, speaker, text) in intervals:
        yield Utterance(path, place, audio, text, start, end, speaker=speaker_named(speaker))


def write(cuts: Iterable[Cut], writing: Writing) -> None:
    for conversation, grouped in itertools.groupby(cuts, key=lambda cut: cut.conversation):
        own, tiers = list(grouped), defaultdict[str, list[tuple[float, float, str]]](list)
        for _, _, speaker, start, end, text in sorted(on_the_clock(own), key=lambda timed: timed.start):
            # The intervals of one tier may not overlap.
            who = "text" if speaker == UNKNOWN_SPEAKER else speaker
            names = itertools.chain([who], (f"{who} ({number})" for number in itertools.count(2)))
            tiers[next(name for name in names if not tiers[name] or tiers[name][-1][1] <= start)].append(
                (start, end, text)
            )
        extent = {"xmin": 0, "xmax": to_seconds(max(cut.offset + cut.length for cut in own))}
        grid = extent | {"tiers": [extent | {"class": INTERVAL_TIER, "name": n, "entries": tiers[n]} for n in tiers]}
        text = textgrid_io.getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True)
        writing.write(f"{conversation}.TextGrid", [text.encode()])
