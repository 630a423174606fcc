"""The conventions of a dataset's texts, which its synthetic texts must follow."""

from collections.abc import Sequence

import regex

from voxloom.speech.numerals import number_words

_FEWEST_TEXTS, _RARE = 10, 0.01
_PUNCTUATION, _DIGIT = regex.compile(r"[.,!?;:。，？！]"), regex.compile(r"\d")


def rules_like(texts: Sequence[str], language: str) -> list[str]:
    """The text rules that give a written sentence the case, punctuation and numerals of `texts`."""
    if len(texts) < _FEWEST_TEXTS:
        return []

    def is_rare(count: int) -> bool:
        return count <= _RARE * len(texts)

    no_digits, no_marks = (is_rare(sum(bool(kind.search(t)) for t in texts)) for kind in (_DIGIT, _PUNCTUATION))
    no_capitals, only_capitals = (is_rare(sum(t != case(t) for t in texts)) for case in (str.lower, str.upper))
    wanted = {
        "numerals": no_digits and number_words("1", language),
        "punctuation": no_marks,
        "lower": no_capitals,
        "upper": only_capitals and not no_capitals,
    }
    return [rule for rule in wanted if wanted[rule]]
