"""Choosing the reference speakers."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from voxloom.speech.spans import to_samples

_ENOUGH = to_samples(10)


class Person(NamedTuple):
    identity: str
    speaker_id: int
    gender: str
    accent: str
    samples: int
    is_in_train: bool


def spread_over_accents(people: Sequence[Person], *, seed: int) -> Iterator[Person]:
    """The best first, so that a smaller pool is the beginning of a larger one.

    Those in the train split come first within an accent, since they can be in no test of the same corpus.
    """

    def rank(person: Person) -> tuple[bool, bool, bytes]:
        return not person.is_in_train, person.samples < _ENOUGH, hashlib.sha256(f"{seed} {person[0]}".encode()).digest()

    left, used = sorted(people, key=rank), Counter[str]()
    while left:
        left.remove(person := min(left, key=lambda person: used[person.accent.casefold()]))
        used[person.accent.casefold()] += 1
        yield person
