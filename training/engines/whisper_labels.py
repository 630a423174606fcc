"""The tokens that Whisper is taught to write for a cut."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from transformers import AddedToken, GenerationConfig, WhisperTokenizer

from training.engines.plan import Plan
from voxloom.speech.cuts import SPEAKER_CHANGE, Cut, one_line
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import whisper_language
from voxloom.speech.spans import MAX_CLIP, Span

_TICK = 320
"""Samples between one of Whisper's timestamps and the next."""
_FRAMING = 6
"""The prompt and the end."""


class WhisperLabels:
    def __init__(self, plan: Plan, work: Path, *, longest: int) -> None:
        base, self._recipe, self.room = plan.recipe.base, plan.recipe, longest - _FRAMING
        self.tokenizer: Any = WhisperTokenizer.from_pretrained(base)
        self._is_multilingual = getattr(GenerationConfig.from_pretrained(base), "is_multilingual", True)
        self.end, self.untimed = self._id("<|endoftext|>"), self._id("<|notimestamps|>")
        self.dash = self.tokenizer.encode(" -", add_special_tokens=False)[0]
        texts = [cut.text for cut in plan.train]
        has_changes = any(SPEAKER_CHANGE in text for text in texts)
        self.new_token = has_changes and SPEAKER_CHANGE not in self.tokenizer.get_vocab() and self._add_change(work)
        self.change = has_changes and self._id(SPEAKER_CHANGE)
        self._prompts = {
            language: self._prompt(language) for language in {cut.language for cut in plan.train + plan.dev}
        }
        written = " ".join(texts[:: len(texts) // 5000 + 1]).replace(SPEAKER_CHANGE, "")
        self._is_shouted = written.isupper()
        self.notes = [
            "The texts are in capitals, which Whisper spells badly, so it was taught them in lower case."
        ] * self._is_shouted
        if written.islower() or self._is_shouted or not set(written) & set(".?!。।"):
            self.notes.append(
                "The texts lack Whisper's capitals or punctuation, so the model will write fewer of them."
            )

    def task(self, language: str) -> dict[str, str]:
        return {"language": whisper_language(language), "task": "transcribe"} if self._is_multilingual else {}

    def length(self, cut: Cut) -> int:
        """The most that it adds to a window's label: with its times, and a change of speaker before each part."""
        return sum(len(self._encoded(part.text)) + 3 for part in cut.supervisions)

    def of(self, cut: Cut) -> list[int]:
        """Some windows are taught with times, or the model would forget how to give them."""
        is_timed = random.Random(cut.digest).random() < self._recipe.timestamp_share
        tokens = [*self._prompts[cut.language], *[self.untimed] * (not is_timed)]
        for span, said in self._stretches(cut):
            start, end = (self.untimed + 1 + round(min(sample, MAX_CLIP) / _TICK) for sample in span)
            tokens += [start, *said, end] if is_timed else said
        return [*tokens, self.end]

    def _stretches(self, cut: Cut) -> Iterator[tuple[Span, list[int]]]:
        """Times may not go back, so speech that overlaps is one stretch."""
        span, said, last = None, list[int](), None
        for part in (part for part in cut.supervisions if part.text.strip()):
            if span and part.span.start >= span.end:
                yield span, said
                span, said = None, []
            span = Span(span.start, max(span.end, part.span.end)) if span else part.span
            is_change = self.change and last not in {None, (part.speaker, part.speaker_id)}
            said, last = [*said, *[self.change] * is_change, *self._encoded(part.text)], (part.speaker, part.speaker_id)
        if span:
            yield span, said

    def _encoded(self, text: str) -> list[int]:
        """Text that looks like one of Whisper's own tokens stays text."""
        tokens: list[int] = []
        for piece in (text.lower() if self._is_shouted else text).replace("<|", "< |").split(SPEAKER_CHANGE):
            tokens += [self.change] * bool(tokens) + self.tokenizer.encode(
                f" {one_line(piece)}", add_special_tokens=False
            )
        return tokens

    def _prompt(self, language: str) -> list[int]:
        code = whisper_language(language)
        if f"<|{code}|>" not in self.tokenizer.get_vocab() or not (self._is_multilingual or code == "en"):
            raise VoxloomError(
                f"this Whisper model does not know the language {language!r}; name a related one with --decode-as"
            )
        names = ["startoftranscript", *[code, "transcribe"] * self._is_multilingual]
        return [self._id(f"<|{name}|>") for name in names]

    def _id(self, token: str) -> int:
        return int(self.tokenizer.convert_tokens_to_ids(token))

    def _add_change(self, work: Path) -> int:
        """`<sc>` takes the place of the rarest text token. A new id would be taken for a timestamp by every decoder."""
        self.tokenizer.save_pretrained(work)
        model = (description := json.loads((work / "tokenizer.json").read_bytes()))["model"]
        # The empty token must stay: by it CTranslate2 knows a multilingual model, which is told its language.
        number, rarest = max((index, token) for token, index in model["vocab"].items() if token and index < self.end)
        model["vocab"][SPEAKER_CHANGE] = model["vocab"].pop(rarest)
        model["merges"] = [pair for pair in model["merges"] if "".join(pair) != rarest]
        (work / "tokenizer.json").write_text(json.dumps(description))
        self.tokenizer = WhisperTokenizer.from_pretrained(work)
        self.tokenizer.add_tokens([AddedToken(SPEAKER_CHANGE, lstrip=True, normalized=False, special=False)])
        return int(number)
