"""The order in which sentences are tried, and by which voice. A smaller ratio uses the beginning of a larger one's."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple


class Slot(NamedTuple):
    sentence: int
    take: int
    """How often the sentence has come up before."""
    voice: int


def slot_at(number: int, *, sentences: int, voices: int) -> Slot:
    take, sentence = divmod(number, sentences)
    return Slot(sentence, take, (sentence + take) % voices)


def slots_of(voice: int, *, sentences: int, voices: int) -> Iterator[Slot]:
    for take in itertools.count():
        yield from (Slot(sentence, take, voice) for sentence in range((voice - take) % voices, sentences, voices))


def shares(total: int, voices: int) -> list[int]:
    return [total // voices + (voice < total % voices) for voice in range(voices)]
