"""The transcript's side of an alignment."""

import enum
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from corpus.alignment.tokens import GRAM, Indices, Tokens, grams
from corpus.transcripts.notes import Note
from voxloom.speech.text import ends_sentence, find_words, text_keys

_CLAUSE_END = regex.compile(r"[,;:，、–—-][^\p{L}\p{N}]*$")
_CONTEXT = 60


class Stop(enum.IntEnum):
    """What the text has between two words."""

    NONE = 0
    CLAUSE = 1
    SENTENCE = 2
    TURN = 3


@dataclass(frozen=True, slots=True)
class TurnText:
    text: str
    notes: Sequence[Note] = ()
    speaker: int | None = None


@dataclass(frozen=True, slots=True)
class Script:
    texts: list[str]
    """Each turn, with those of its notes that were read aloud."""
    speakers: list[int | None]
    turn: Indices
    """The turn of each word."""
    places: Indices
    """Each word's start and end in the text of its turn."""
    stop: Indices
    """The `Stop` before each word, and after the last."""
    tokens: Tokens

    def __len__(self) -> int:
        return len(self.turn)

    def by_turn(self, words: range) -> Iterator[tuple[int, range]]:
        for turn in np.unique(self.turn[words.start : words.stop]).tolist():
            start, end = self.turn.searchsorted([turn, turn + 1]).tolist()
            yield turn, range(max(start, words.start), min(end, words.stop))

    def text_of(self, words: range) -> str:
        parts = (
            self.texts[turn][self.places[part[0], 0] : self.places[part[-1], 1]] for turn, part in self.by_turn(words)
        )
        return " ".join(" ".join(parts).split())


def make_script(turns: Sequence[TurnText], language: str, *, heard: Tokens) -> Script:
    heard_grams = np.unique(grams(heard.keys))
    texts = [_with_spoken_notes(turn, language, heard_grams) for turn in turns]
    places = [np.fromiter(find_words(text), (np.int64, 2)) for text in texts]

    def words() -> Iterator[str]:
        return (text[start:end] for text, found in zip(texts, places, strict=True) for start, end in found.tolist())

    return Script(
        texts=texts,
        speakers=[turn.speaker for turn in turns],
        turn=np.arange(len(texts)).repeat([len(found) for found in places]),
        places=np.concatenate([np.empty((0, 2), np.int64), *places]),
        stop=np.array([Stop.TURN, *(stop for pair in zip(texts, places, strict=True) for stop in _stops(*pair))]),
        tokens=Tokens.of(words(), language),
    )


def _stops(text: str, places: Indices) -> Iterator[Stop]:
    spans = places.tolist()
    for (start, end), (following, _) in itertools.pairwise(spans):
        word = text[start:end]
        if "\n" in text[end:following]:
            yield Stop.SENTENCE
        elif word[-1].isalnum():
            yield Stop.NONE
        elif ends_sentence(word):
            # Before a small letter or a figure, a full stop more often ends an abbreviation or an ordinal.
            yield Stop.CLAUSE if text[following].islower() or text[following].isdigit() else Stop.SENTENCE
        else:
            yield Stop.CLAUSE if _CLAUSE_END.search(word) else Stop.NONE
    if spans:
        yield Stop.TURN


def _with_spoken_notes(turn: TurnText, language: str, heard_grams: Indices) -> str:
    """Brackets hold "(Applause.)" but also asides and references that were said. The draft tells which."""
    parts, position = [], 0
    for at, note in turn.notes:
        before = text_keys(turn.text[max(at - _CONTEXT, 0) : at], language)[1 - GRAM :]
        inside, after = text_keys(note, language), text_keys(turn.text[at : at + _CONTEXT], language)[: GRAM - 1]
        wanted = grams([*before, *inside, *after])
        if inside and len(wanted) and len(heard_grams):
            found = heard_grams[heard_grams.searchsorted(wanted).clip(max=len(heard_grams) - 1)] == wanted
            if found.mean() >= 0.5 or (len(inside) > GRAM and found.mean() >= 0.35):
                is_own_line = note[0] not in "([/（【"
                parts += [
                    turn.text[position:at],
                    f"\n{note}\n" if is_own_line else f" {note}" + " " * turn.text[at : at + 1].isalnum(),
                ]
                position = at
    return "".join([*parts, turn.text[position:]])
