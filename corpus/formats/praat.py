"""The syntax of a TextGrid, long or short: numbers and quoted texts, with all else a comment.

praatio's parser takes a truncated file for a whole one, drops minus signs, and fails at a time with an exponent.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

_TOKEN = regex.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"(?!\S)|(?P<number>[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)(?!\S)'
    r'|(?P<stray>"|[-+]?\d[\d.]*+,\d)|![^\r\n]*+|\[[^\[\]\r\n]*+\]|[^\s="\[]++'
)


class Tier(NamedTuple):
    name: str
    intervals: list[tuple[float, float, str]]


def parse_textgrid(text: str) -> tuple[float, list[Tier]]:
    """When it ends, and its interval tiers."""
    tokens = _Tokens(text)
    if not tokens.text().startswith("ooTextFile") or tokens.text() != "TextGrid":
        raise ValueError("it does not start as a TextGrid does")
    _, seconds, count = tokens.number(), tokens.number(), tokens.number()
    tiers, seen = [], 0
    while not tokens.is_over or seen < count:
        has_intervals, name = tokens.text() == "IntervalTier", tokens.text()
        _, _, size = tokens.number(), tokens.number(), tokens.number()
        entries: list[tuple[float, float, str]] = []
        # What a tier holds beyond its stated size is read too, or it would be lost without a word.
        while tokens.is_at_number or len(entries) < size:
            entries.append((start := tokens.number(), tokens.number() if has_intervals else start, tokens.text()))
        tiers += [Tier(name, entries)] * has_intervals
        seen += 1
    return seconds, tiers


class _Tokens:
    def __init__(self, text: str) -> None:
        self._rest: Iterator[regex.Match[str]] = (token for token in _TOKEN.finditer(text) if token.lastgroup)
        self._next = next(self._rest, None)

    @property
    def is_over(self) -> bool:
        return self._next is None

    @property
    def is_at_number(self) -> bool:
        return self._next is not None and self._next.lastgroup == "number"

    def number(self) -> float:
        return float(self._take("number"))

    def text(self) -> str:
        return self._take("text").replace('""', '"')

    def _take(self, kind: str) -> str:
        if not (token := self._next):
            raise ValueError("it is cut short")
        if token.lastgroup != kind:
            line = token.string.count("\n", 0, token.start()) + 1
            wanted = "a number such as 1.5" if kind == "number" else 'a text in quotes, with each " in it doubled,'
            raise ValueError(f"line {line}: {wanted} should stand here")
        self._next = next(self._rest, None)
        return token[kind]
