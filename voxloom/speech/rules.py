"""Text rules: steps that each change a text or drop it, written as `name` or `name:argument`."""

import functools
import unicodedata
from collections.abc import Callable
from contextlib import suppress

import regex

from voxloom.speech.errors import VoxloomError
from voxloom.speech.numerals import spell_numerals

type Rule = Callable[[str, str], str | None]
"""From a text and its language to the new text, or to None if it is dropped."""

_PATIENCE_S = 1.0
_LONGEST_PATTERN = 1000
_HUGE_COUNT = regex.compile(r"\{\d*,?\d{3,}")
# A pair such as <UNSURE>words</UNSURE> loses its tags and keeps its words.
_TAG = regex.compile(r"\[[^\[\]]*\]|<(?!sc>)/?[^\s<>][^<>]*>|\{[^{}]*\}")
_PUNCTUATION = regex.compile(r"(?!(?<=[\p{L}\p{M}])['’](?=\p{L})|(?<=\d)[.,:](?=\d))[\p{P}--[%&@#§]]", regex.V1)
_DOTTED_I = {"tr", "az"}


def parse_rule(spelled: str) -> Rule:
    """
    >>> parse_rule("replace:/colou?r/hue/")("Color, colour", "en")
    'Color, hue'
    >>> parse_rule("alphabet:abc")("a cab", "en"), parse_rule("alphabet:abc")("a cat", "en")
    ('a cab', None)
    """
    name, _, argument = spelled.partition(":")
    name = name.strip().lower()
    if name in _PLAIN and not argument:
        return _PLAIN[name]
    if name in _WITH_ARGUMENT and argument:
        return _WITH_ARGUMENT[name](argument)
    known = ", ".join([*_PLAIN, "replace:/PATTERN/TEXT/", "drop:PATTERN", "alphabet:CHARACTERS"])
    raise VoxloomError(f"{spelled!r} is not a text rule; use one of {known}")


def _lower(text: str, language: str) -> str:
    return (text.replace("I", "ı") if language[:2] in _DOTTED_I else text).replace("İ", "i").lower()


def _upper(text: str, language: str) -> str:
    return (text.replace("i", "İ") if language[:2] in _DOTTED_I else text).upper()


def _replace(argument: str) -> Rule:
    parts = argument.split(argument[0])
    if len(parts) != 4 or parts[3]:
        raise VoxloomError(f"replace:{argument} is not complete; write replace:/PATTERN/TEXT/, or use | for each /")
    substitute = _patient(functools.partial(_compiled(parts[1]).sub, parts[2]), argument)
    return lambda text, language: substitute(text)


def _drop(argument: str) -> Rule:
    search = _patient(_compiled(argument).search, argument)
    return lambda text, language: None if search(text) else text


def _alphabet(characters: str) -> Rule:
    """`a-z` is a range, and a hyphen at either end is itself."""
    allowed = {" ", "\n", "\t", *regex.sub(r"(.)-(.)", lambda found: _between(*found.groups()), characters)}
    return lambda text, language: text if allowed.issuperset(text) else None


def _between(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1))) or f"{first}-{last}"


def _compiled(pattern: str) -> regex.Pattern[str]:
    cause = f"it is longer than {_LONGEST_PATTERN} characters, or repeats something 100 times or more"
    if len(pattern) <= _LONGEST_PATTERN and not _HUGE_COUNT.search(pattern):
        with suppress(RecursionError):
            try:
                return regex.compile(pattern)
            except (regex.error, ValueError, KeyError) as error:
                cause = str(error)
    raise VoxloomError(f"{pattern[:80]!r} cannot be used as a regular expression ({cause}); correct it")


def _patient[T](search: Callable[..., T], argument: str) -> Callable[[str], T]:
    def attempt(text: str) -> T:
        try:
            return search(text, timeout=_PATIENCE_S)
        except TimeoutError:
            raise VoxloomError(f"the rule {argument!r} takes too long on {text[:40]!r}; simplify it") from None
        except (regex.error, IndexError) as error:
            raise VoxloomError(f"the rule {argument!r} cannot be applied ({error}); correct it") from error

    return attempt


_PLAIN: dict[str, Rule] = {
    "nfc": lambda text, language: unicodedata.normalize("NFC", text),
    "nfd": lambda text, language: unicodedata.normalize("NFD", text),
    "nfkc": lambda text, language: unicodedata.normalize("NFKC", text),
    "nfkd": lambda text, language: unicodedata.normalize("NFKD", text),
    "tags": lambda text, language: _TAG.sub(" ", text),
    "numerals": spell_numerals,
    "lower": _lower,
    "upper": _upper,
    "punctuation": lambda text, language: _PUNCTUATION.sub(" ", text).replace("’", "'"),
}
_WITH_ARGUMENT: dict[str, Callable[[str], Rule]] = {"replace": _replace, "drop": _drop, "alphabet": _alphabet}
