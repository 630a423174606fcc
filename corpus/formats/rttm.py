"""NIST's RTTM: who speaks when."""

from collections.abc import Iterable, Iterator

from corpus.formats.timed import on_the_clock
from corpus.formats.values import read_time
from voxloom.speech.cuts import Cut

_FIELDS = 8
_OTHER_TYPES = set(
    "A/P CB EDIT FILLER IP LEXEME NO_RT_METADATA NON-LEX NON-SPEECH NOSCORE SEGMENT SPKR-INFO SU".split()
)


def parse_line(line: str) -> tuple[str, str, float, float] | None:
    """Its recording, speaker, start and end. A comment, or a line of another of RTTM's types, gives None."""
    fields = [cell.strip() for cell in line.split("\t")] if line.count("\t") >= _FIELDS - 1 else line.split()
    if line.startswith((";", "#")) or fields[0].upper() in _OTHER_TYPES:
        return None
    if fields[0].upper() != "SPEAKER" or len(fields) < _FIELDS:
        raise ValueError("it is not SPEAKER RECORDING CHANNEL START DURATION <NA> <NA> NAME; correct or remove it")
    # Some programs write a name with its spaces.
    name = " ".join(fields[7:-2]) if len(fields) > 10 else fields[7]
    return fields[1], name, (start := read_time(fields[3])), start + read_time(fields[4])


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    for conversation, channel, speaker, start, end, _ in on_the_clock(cuts):
        yield f"SPEAKER {conversation} {channel} {start:.3f} {end - start:.3f} <NA> <NA> {speaker} <NA> <NA>\n".encode()
