"""Praat's TextGrid, with a tier for each speaker."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from praatio.utilities import textgrid_io
from praatio.utilities.constants import INTERVAL_TIER
from praatio.utilities.errors import PraatioException

from corpus.formats.names import UNKNOWN_SPEAKER
from corpus.formats.reading import Reading, suffix_of
from corpus.formats.rows import each
from corpus.formats.tiers import spoken_tiers
from corpus.formats.timed import audio_for, on_the_clock, speaker_named
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string
from corpus.formats.writing import Writing
from corpus.reading.tables import split_lines
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import BadFileError
from voxloom.speech.spans import to_seconds

_PAUSES = {"", "sil", "sp", "<sil>", "<p>", "<p:>", "<eps>", "#"}


def claims(path: Path, reading: Reading) -> bool:
    return suffix_of(path) == ".textgrid"


def spoken_intervals(path: Path, reading: Reading) -> tuple[float, list[tuple[str, tuple[str, str, str, str]]]]:
    """How long it lasts, and each interval's place, with its text, start, end and speaker."""
    try:
        # praatio loses the last interval of a short file that does not end its last line.
        text = "".join(line.rstrip("\r\n") + "\n" for line in split_lines(reading.text(path).strip()))
        parsed = textgrid_io.parseTextgridStr(text, includeEmptyIntervals=True)
        seconds, tiers = float(parsed["xmax"]), [tier for tier in parsed["tiers"] if tier["class"] == INTERVAL_TIER]
    except (PraatioException, AttributeError, LookupError, TypeError, ValueError) as error:
        raise BadFileError(path, "it is not a whole TextGrid; save it again from Praat, as text") from error
    speakers = spoken_tiers(path, [tier["name"] for tier in tiers], reading.tiers)
    return seconds, [
        (f"tier {tier['name']}, interval {number}", (as_string(label), start, end, speakers[tier["name"]]))
        for tier in tiers
        if tier["name"] in speakers
        for number, (start, end, label) in enumerate(tier["entries"], 1)
        if label.strip().lower() not in _PAUSES
    ]


def read(path: Path, reading: Reading) -> Found:
    (_, intervals), audio = spoken_intervals(path, reading), audio_for(path, reading)
    return each(
        path,
        intervals,
        lambda place, row: [
            Utterance(path, place, audio, row[0], float(row[1]), float(row[2]), speaker=speaker_named(row[3]))
        ],
    )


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
