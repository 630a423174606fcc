"""The word errors that are only a matter of spelling: `2024` or its words, `every one` or `everyone`."""

import itertools
from collections.abc import Sequence

import regex

from voxloom.speech.languages import primary_code
from voxloom.speech.numerals import number_words, spell_numerals
from voxloom.speech.scoring.counts import Step

_DIGITS = regex.compile(r"\d+")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]")


def convention_errors(steps: Sequence[Step], language: str) -> int:
    """A run of errors counts only if all of it is spelling, so this is a lower bound."""
    count = 0
    for is_wrong, grouped in itertools.groupby(steps, key=lambda step: step.kind != "correct"):
        if is_wrong:
            run = list(grouped)
            said, heard = (_readings(" ".join(side), language) for side in list(zip(*run, strict=True))[1:])
            count += len(run) * bool(said & heard - {""})
    return count


def _readings(text: str, language: str) -> set[str]:
    readings = {text}
    if _DIGITS.search(text) and number_words("1", language):
        counted = _DIGITS.sub(lambda found: number_words(found[0], language) or found[0], text)
        readings |= {spell_numerals(text, language), counted}
        readings |= {reading.replace(" and ", " ") for reading in readings if primary_code(language) == "en"}
    return {_NOT_A_LETTER.sub("", reading.casefold()) for reading in readings}
