"""NIST's RTTM: who speaks when."""

from collections.abc import Iterable, Iterator

from corpus.formats.timed import on_the_clock
from voxloom.speech.cuts import Cut


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    for conversation, channel, speaker, start, end, _ in on_the_clock(cuts):
        yield f"SPEAKER {conversation} {channel} {start:.3f} {end - start:.3f} <NA> <NA> {speaker} <NA> <NA>\n".encode()
