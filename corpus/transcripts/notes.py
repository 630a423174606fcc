"""Stage notes: what a transcript says about the sitting, set among what was said."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

_OPENS = {"(": ")", "[": "]", "（": "）", "【": "】"}
_SLASHED = (
    r"(?<![^ ])(/{1,2})(?:[^\s/\d][^/]{0,200}?[^\s/]|\x20[^/]{1,200}?\.\x20)\1(?![\w/])|(?<![^ ])// [^/]{1,200}? //"
)
_MARKS = regex.compile(rf"[()\[\]（）【】]|{_SLASHED}")
_SENTENCE_END = regex.compile(r"(?<=\w{3})\p{STerm}++(?= \p{Lu})")
_LONGEST_UNCLOSED = 300
_LIST_LETTER = regex.compile(r" \p{Ll}")
_LIST_ITEM = regex.compile(r"\((?:\d{1,3}|\p{Ll}{1,2}|[ivx]{1,4})\)")
_AFTER_SENTENCE = regex.compile(r"(?:^|\p{STerm}[\p{Pf}\p{Pi}\"')\]]* ?)$")


class Note(NamedTuple):
    at: int
    """Where it stood in the text that is left."""
    text: str


def take_notes(text: str, *, in_prose: bool = False) -> tuple[str, list[Note]]:
    """Split a paragraph into speech and notes.

    In prose, such as a book, round brackets within a sentence are read aloud, so they stay.
    """
    speech, notes, position, length = list[str](), [], 0, 0
    for start, end in _brackets(text):
        note = text[start:end]
        is_aside = note[0] in "(（" and not (
            _AFTER_SENTENCE.search(text[max(start - 9, 0) : start]) and note[1:2].isupper()
        )
        is_inside_word = (
            note[0] == "(" and text[start - 1 : start].isalpha() and text[start].isascii() and len(note) < 6
        )
        if (in_prose and is_aside) or is_inside_word or _LIST_ITEM.fullmatch(note):
            continue
        if more := _continuing(speech, text[position:start]):
            speech.append(more)
            length += len(more)
        notes.append(Note(length, note))
        position = end
    return "".join([*speech, _continuing(speech, text[position:])]), notes


def _continuing(speech: Sequence[str], more: str) -> str:
    """`more` as it follows the speech so far, now that a note no longer stands between them."""
    more = more.strip()
    if not speech:
        return more if any(map(str.isalnum, more)) else ""
    if speech[-1][-1] in ".!?" and more == ".":
        return ""
    return more if more[:1] in ",.;:!?" else f" {more}"


def _brackets(text: str) -> list[tuple[int, int]]:
    """The outermost bracketed stretches. A bracket that is never closed ends with its sentence."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(_pairs(text)):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
        elif end > spans[-1][1]:
            spans[-1] = spans[-1][0], end
    return spans


def _pairs(text: str) -> Iterator[tuple[int, int]]:
    opened: list[int] = []
    for mark in _MARKS.finditer(text):
        if mark[0] in _OPENS:
            opened.append(mark.start())
        elif len(mark[0]) > 1:
            yield mark.span()
        elif opened and mark[0] == _OPENS[text[opened[-1]]] and not _closes_list_letter(text, opened[-1], mark.start()):
            yield opened.pop(), mark.end()
    end = 0
    for start in opened:
        if start >= end:
            yield start, (end := _sentence_end(text, start, len(text)))


def _sentence_end(text: str, start: int, end: int) -> int:
    found = _SENTENCE_END.search(text, start, end := min(end, start + _LONGEST_UNCLOSED))
    return found.end() if found else end


def _closes_list_letter(text: str, opened: int, closed: int) -> bool:
    """Whether this is the bracket of "b)" in a later sentence than an unclosed note."""
    is_letter = bool(_LIST_LETTER.fullmatch(text[closed - 2 : closed]))
    return is_letter and _sentence_end(text, opened, closed) < min(closed, opened + _LONGEST_UNCLOSED)
