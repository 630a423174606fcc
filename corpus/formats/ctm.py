"""NIST's CTM: one word on each line."""

import itertools
from collections.abc import Iterable, Iterator

from corpus.formats.timed import on_the_clock
from corpus.formats.values import read_time
from voxloom.speech.cuts import Cut


def parse_line(line: str) -> tuple[str, str, float, float, str]:
    """Its recording, channel, start, end and word."""
    if len(fields := line.split()) < 5:
        raise ValueError("it needs a recording, a channel, a start, a duration and a word; correct or remove it")
    return fields[0], fields[1], (start := read_time(fields[2])), round(start + read_time(fields[3]), 7), fields[4]


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    """Each supervision must be one word."""
    for _, words in itertools.groupby(on_the_clock(cuts), key=lambda word: word.conversation):
        for conversation, channel, _, start, end, word in sorted(words, key=lambda word: (word.channel, word.start)):
            yield f"{conversation} {channel} {start:.3f} {end - start:.3f} {word}\n".encode()
