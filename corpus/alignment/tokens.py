"""The units in which draft and transcript are compared."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxloom.speech.text import is_unspaced, word_keys

type Indices = NDArray[np.int64]
type Floats = NDArray[np.float64]

GRAM = 3
_STEM = 5
_NUMERAL_WEIGHT, _CHARACTER_WEIGHT = 0.35, 0.5


@dataclass(frozen=True, slots=True)
class Tokens:
    """A word gives one token or, like `twenty-one`, several."""

    keys: list[str]
    word: Indices
    """The word that each token comes from, and then the number of words."""
    weight: Floats
    """How much it matters if the other side lacks the token. Numerals can be said in many ways."""

    @classmethod
    def of(cls, words: Iterable[str], language: str) -> "Tokens":
        keys: list[str] = []
        counts, weights = [], []
        for word in words:
            found = word_keys(word, language) or (word,)
            keys += found
            counts.append(len(found))
            is_numeral = not word.isalpha() and any(map(str.isdigit, word))
            weights.append(_NUMERAL_WEIGHT if is_numeral else _CHARACTER_WEIGHT if is_unspaced(word) else 1.0)
        return cls(keys, np.arange(len(counts) + 1).repeat([*counts, 1]), np.repeat(weights, counts))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def starts_word(self) -> NDArray[np.bool_]:
        """For each place between tokens, and at both ends."""
        return np.diff(self.word, prepend=-1) > 0

    def keys_of(self, words: range) -> list[str]:
        start, end = self.word.searchsorted([words.start, words.stop])
        return self.keys[start:end]


def grams(keys: Sequence[str]) -> Indices:
    """A number for each run of three tokens. Only stems count, so a misheard ending does no harm."""
    stem_of = {key: zlib.crc32(key[:_STEM].encode()) for key in set(keys)}
    stems = np.fromiter(map(stem_of.__getitem__, keys), np.int64, len(keys))
    numbers = np.zeros(max(len(keys) - GRAM + 1, 0), np.int64)
    for offset in range(GRAM):
        numbers = numbers * 0x100000001B3 + stems[offset : offset + len(numbers)]
    return numbers
