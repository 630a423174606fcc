"""Numerals as words."""

import functools

import regex

from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import primary_code

_LONGEST_NUMBER = 12
_DECIMAL_POINT = {"en", "ja", "ko", "zh", "th", "he", "hi", "bn", "te", "kn", "am", "cy"}
# A numeral that is part of a time, a date, a code or a word is left as it is, since its reading is not known.
_ALONE = r"(?<![\p{{Latin}}\d]|\d[.,:/])({})(?![\p{{Latin}}\d]|[.,:/]\d)"
_WITH_POINT = regex.compile(_ALONE.format(r"(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+)|(st|nd|rd|th))?"))
_WITH_COMMA = regex.compile(_ALONE.format(r"([1-9]\d{0,2}(?:[. \u00a0\u202f]\d{3})+|\d+)(?:,(\d+))?()"))
_ENGLISH_YEAR = regex.compile(r"1[1-9]\d\d|20\d\d")


@functools.lru_cache(maxsize=2**14)
def number_words(digits: str, language: str, form: str = "cardinal") -> str | None:
    """None if the language, or so large a number in it, is not known."""
    from num2words import CONVERTER_CLASSES, num2words

    code = primary_code(language)
    if code not in CONVERTER_CLASSES or len(digits) > _LONGEST_NUMBER:
        return None
    try:
        return str(num2words(float(digits) if "." in digits else int(digits), lang=code, to=form))
    except (ArithmeticError, LookupError, NotImplementedError, TypeError, ValueError):
        return None  # Its languages differ in how far they count, and in how they say so.


def spell_numerals(text: str, language: str) -> str:
    """
    >>> spell_numerals("On the 3rd, in 1984, 1,200 paid 2.5 at 10:30.", "en")
    'On the third, in nineteen eighty-four, one thousand two hundred paid two point five at 10:30.'
    """
    if number_words("1", language) is None:
        raise VoxloomError(f"numerals cannot be spelled in {language!r}; use `replace` rules, or `drop:\\d`")
    code = primary_code(language)

    def spelled(found: regex.Match[str]) -> str:
        whole, integer, fraction, ordinal = found.groups()
        digits = regex.sub(r"\D", "", integer)
        if (digits.startswith("0") and len(digits) > 1) or (ordinal and code != "en"):
            return str(whole)
        form = "ordinal" if ordinal else "year" if code == "en" and _ENGLISH_YEAR.fullmatch(whole) else "cardinal"
        return (number_words(f"{digits}.{fraction}" if fraction else digits, code, form) or "").replace(
            ",", ""
        ) or whole

    return (_WITH_POINT if code in _DECIMAL_POINT else _WITH_COMMA).sub(spelled, text)
