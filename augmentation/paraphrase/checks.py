"""What a paraphrase must be before it is spoken."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Levenshtein

from augmentation.paraphrase.interface import Brief, Fault
from voxloom.speech.drift import has_drifted
from voxloom.speech.text import ends_sentence, find_words, is_unspaced, text_keys

_REFUSAL = regex.compile(
    r"""(?ix) \bas\ an\ ai\b | \blanguage\ model\b
    | \bi(?:\ can['’]?t|\ cannot|\ won['’]t|(?:\ am|['’]m)\ (?:not\ able|unable)\ to)
      \ (?:assist|comply|fulfil|rewrite|rephrase|paraphrase|provide|help\ (?:you\ )?with\ (?:that|this))
    | 언어\ ?모델 | 도와\ ?드릴\ 수\ 없 | 요청.{0,20}수\ 없"""
)
_PREAMBLE = regex.compile(
    r"""(?ix) ^[^.!?]{0,80}\b(?:sentence|version|rewrite|rewritten|paraphrased?|rephrased|might\ say|answer|output)\b
      [^.!?]{0,60}:
    | ^(?:(?:sure|certainly|okay)\W+)?here(?:['’]s|\ is|\ are)\b.{0,40}\b(?:rewritten|paraphrase|rephrased|revised)
    | ^[^.!?]{0,40}(?:문장|표현)[^.!?]{0,20}: | ^다음은.{0,40}(?:문장|표현)"""
)
_NOT_SPEECH = regex.compile(r"""[\p{C}\p{So}\p{Zl}\p{Zp}\[\]{}()<>*#_|\\`=~^@]|://|":(?![ ])|","|": "(?=.*"$)""")
_JOINERS = regex.compile("[\u200c\u200d°]")
_SCRIPTS = regex.compile(
    "|".join(
        rf"(?P<{name}>\p{{{name}}})"
        for name in "Latin Cyrillic Greek Arabic Hebrew Hangul Han Hiragana Katakana Thai Devanagari".split()
    )
)
_CHARACTERS_A_WORD = 2
_NEAR_COPY = 0.95
_SHORTEST_QUOTED = 5


def sentences_of(text: str) -> Iterator[str]:
    """A full stop after one or two letters, or with few words before it, is taken for an abbreviation's."""
    start, count = 0, 0
    for first, end in find_words(text):
        count += 1
        if count >= 4 and ends_sentence(word := text[first:end]) and (len(word) > 4 or not word[0].isupper()):
            yield text[start:end].strip()
            start, count = end, 0
    if count:
        yield text[start:].strip()


def sentence_key(text: str, language: str) -> str:
    """The same for two spellings of one sentence."""
    return "".join(text_keys(text, language))


def unquoted(text: str) -> str:
    inner = (text := text.strip())[1:-1]
    return inner.strip() if text[:1] + text[-1:] in {'""', "“”"} and not {'"', "“"} & set(inner) else text


class HeldOut:
    """The dev and test texts."""

    def __init__(self, texts: Collection[str], language: str) -> None:
        self._language = language
        self._words = {tuple(text_keys(part, language)) for text in texts for part in {text, *sentences_of(text)}}
        self._keys = {"".join(words) for words in self._words}

    def __contains__(self, text: str) -> bool:
        """Whether it is one of them, or quotes one whole."""
        words = tuple(text_keys(text, self._language))
        ends = range(_SHORTEST_QUOTED, len(words) + 1)
        quoted = (words[start:end] for end in ends for start in range(max(end - 40, 0), end - _SHORTEST_QUOTED + 1))
        return "".join(words) in self._keys or not self._words.isdisjoint(quoted)


@dataclass(frozen=True, slots=True)
class Checks:
    brief: Brief
    language: str
    held_out: HeldOut

    def fault_in(self, text: str, source: str) -> Fault | None:
        for pattern, fault in ((_REFUSAL, Fault.REFUSAL), (_PREAMBLE, Fault.PREAMBLE)):
            if pattern.search(text[:300]) and not pattern.search(source[:300]):
                return fault
        if _NOT_SPEECH.search(_JOINERS.sub("", text)):
            return Fault.NOT_PLAIN
        words = sum(1 / _CHARACTERS_A_WORD if is_unspaced(text[start:end]) else 1 for start, end in find_words(text))
        if words < self.brief.min_words or not (key := sentence_key(text, self.language)):
            return Fault.TOO_SHORT
        if words > self.brief.max_words:
            return Fault.TOO_LONG
        if _script(text) != _script(source) or (self._is_foreign(text) and not self._is_foreign(source)):
            return Fault.LANGUAGE
        copied = [
            sentence_key(other, self.language) for other in (source, *(after for _, after in self.brief.examples))
        ]
        if any(Levenshtein.normalized_similarity(key, other) >= _NEAR_COPY for other in copied):
            return Fault.COPY
        return Fault.HELD_OUT if text in self.held_out else None

    def _is_foreign(self, text: str) -> bool:
        return has_drifted(text, language=self.language, among=None)


def _script(text: str) -> str:
    """Japanese mixes three, in any shares."""
    names = (found.lastgroup or "" for found in _SCRIPTS.finditer(text))
    counts = Counter("Han" if name in {"Hiragana", "Katakana"} else name for name in names)
    return max(counts, key=counts.__getitem__, default="")
