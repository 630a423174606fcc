"""Words, and the form in which two spellings of one word compare as equal."""

import functools
import unicodedata
from collections.abc import Iterator

import regex

from voxloom.speech.numerals import number_words

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_OPENING = r"\p{Ps}«“„¿¡"
_WORD = regex.compile(
    rf"""
    (?:[^\p{{L}}\p{{N}}]*\n)?+ \s*+
    (?P<word>
        [^\p{{L}}\p{{N}}]*+                                     # opening quotes and signs
        (?: [{_UNSPACED}]\p{{M}}* | .(?:(?!--)[^\s{_UNSPACED}\p{{Ps}}—。，、！？])* )
        [^\s\p{{L}}\p{{N}}{_OPENING}]*+                         # closing punctuation,
        (?: [ ]++[^\s\p{{L}}\p{{N}}{_OPENING}§]++(?=\s|$) )*    # also when a space sets it off
    )""",
    regex.VERBOSE,
)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_SENTENCE_END = regex.compile(r"[\p{STerm}…][^\p{L}\p{N}]*$")
_PIECE = regex.compile(r"\d{1,3}(?:[,.]\d{3})+(?!\d)|\d+|[\p{L}\p{M}]+")
# Accents and vowel points that writers leave out. The marks of Indic scripts and Thai are letters, and stay.
_OPTIONAL_MARKS = regex.compile(r"['’ʼ\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u200c\u200d]")


def find_words(text: str) -> Iterator[tuple[int, int]]:
    """Where each word starts and ends, with its punctuation. In a script without spaces, each character is a word."""
    position = 0
    while found := _WORD.match(text, position):
        position = found.end()
        yield found.span("word")


def ends_sentence(word: str) -> bool:
    return not word[-1:].isalnum() and bool(_SENTENCE_END.search(word))


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(_IS_UNSPACED.search(word))


@functools.lru_cache(maxsize=2**16)
def word_keys(word: str, language: str) -> tuple[str, ...]:
    """A word with no case, accents or punctuation, and with its numerals spelled out.

    >>> word_keys("Twenty-one,", "en") == word_keys("21", "en") == ("twenty", "one")
    True
    """
    keys: list[str] = []
    for piece in _pieces(word):
        keys += _spelled(piece, language) if piece[0].isdigit() else [piece]
    return tuple(keys)


def text_keys(text: str, language: str) -> list[str]:
    return [key for start, end in find_words(text) for key in word_keys(text[start:end], language)]


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text.casefold())))


def _spelled(numeral: str, language: str) -> list[str]:
    digits = regex.sub(r"\D", "", numeral)
    words = number_words(digits, language) or ""
    return [piece for start, end in find_words(words) for piece in _pieces(words[start:end])] or [digits]
