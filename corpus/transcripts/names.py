"""The shape of personal names, in no particular language."""

import functools
import unicodedata
from typing import NamedTuple

import regex

_PART = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}'’]*\.?")
_INITIALS = regex.compile(r"(?:\p{Lu}\p{M}*[hzž]?\.[ -]?)+")
_LONGEST_PARTICLE = 3
_MOST_WORDS = 7
# A long record names the same few people thousands of times.
_remembered = functools.lru_cache(maxsize=2**14)


class NamePart(NamedTuple):
    folded: str
    is_initial: bool

    def fits(self, word: str) -> bool:
        return word.startswith(self.folded) if self.is_initial else word == self.folded


@_remembered
def name_parts(name: str) -> tuple[NamePart, ...]:
    parts = _PART.findall(unicodedata.normalize("NFC", name))
    return tuple(
        NamePart(
            part.rstrip(".").casefold().replace("’", "'"), is_initials(part) or (len(part) == 1 and part.isupper())
        )
        for part in parts
    )


@_remembered
def name_key(name: str) -> str:
    """The same for `J. Novák`, `Novák, J.` and `J.NOVÁK`."""
    return " ".join(sorted(part.folded for part in name_parts(name)))


def is_initials(text: str) -> bool:
    return bool(_INITIALS.fullmatch(text))


@_remembered
def is_name_like(text: str) -> bool:
    """Capitalised words, with only particles such as `van der` between them."""
    words = text.replace(",", " ").split()
    capitalised = [bool(regex.match(r"(?:\p{Ll}{1,3}['’-])?[\p{Lu}\p{Lo}][\p{L}\p{M}.'’·-]*$", word)) for word in words]
    return (
        0 < len(words) <= _MOST_WORDS
        and capitalised[-1]
        and all(
            big or (word.isalpha() and len(word) <= _LONGEST_PARTICLE)
            for word, big in zip(words, capitalised, strict=True)
        )
    )
