"""NIST's CTM: one word on each line."""

import itertools
from collections.abc import Iterable, Iterator

from corpus.formats.timed import on_the_clock
from voxloom.speech.cuts import Cut


def lines(cuts: Iterable[Cut]) -> Iterator[bytes]:
    """Each supervision must be one word."""
    for _, words in itertools.groupby(on_the_clock(cuts), key=lambda word: word.conversation):
        for conversation, channel, _, start, end, word in sorted(words, key=lambda word: (word.channel, word.start)):
            yield f"{conversation} {channel} {start:.3f} {end - start:.3f} {word}\n".encode()
