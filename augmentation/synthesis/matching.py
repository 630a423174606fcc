"""Bringing a fixed voice's rate, pauses and pitch to a reference speaker's. This is not cloning."""

import itertools
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from augmentation.synthesis.interface import FixedVoices, Line, Phrase, Reference, Sound
from augmentation.synthesis.manner import Manner, manner_of
from voxloom.speech.activity import clip_activity
from voxloom.speech.audio import resampled
from voxloom.speech.spans import SAMPLE_RATE
from voxloom.speech.text import find_words

# Past these, a voice stops sounding like a person.
_SHIFTS, _SLOWNESS = (0.75, 1.3), (0.5, 2.5)
_LONGEST_PAUSE_S, _MARGIN_S, _KEPT_EDGE_S, _PEAK = 1.5, 0.15, 0.02, 0.7
_FEWEST_WORDS, _ROUNDS = 2, 2


class Matching:
    def __init__(self, voices: FixedVoices) -> None:
        self._voices = voices

    def fit(self, references: Sequence[Reference]) -> list[dict[str, Any]]:
        """Each voice reads its reference's own texts, and is corrected by how it came out."""
        wanted = [manner_of([sound.at_16k for sound in own.sounds], own.texts) for own in references]
        settings: list[dict[str, Any]] = [{"slowness": 1, "shift": 1, "wanted": own._asdict()} for own in wanted]
        for _ in range(_ROUNDS):
            pairs = list(zip(references, settings, strict=True))
            sounds = iter(self.speak([Line(text, *pair, n) for pair in pairs for n, text in enumerate(pair[0].texts)]))
            for (reference, own), aim in zip(pairs, wanted, strict=True):
                _correct(own, manner_of([next(sounds).at_16k for _ in reference.texts], reference.texts), aim)
        return settings

    def speak(self, lines: Sequence[Line]) -> list[Sound]:
        plans = [phrased(line.text, Manner(**line.settings["wanted"]), random.Random(line.seed)) for line in lines]
        # It is spoken more slowly by as much as raising its pitch will then speed it up.
        phrases = [
            Phrase(text, line.reference.base_voice, line.settings["slowness"] * line.settings["shift"], line.seed)
            for line, plan in zip(lines, plans, strict=True)
            for text, _ in plan
        ]
        sounds = iter(self._voices.say(phrases))
        return [
            _joined([(next(sounds), pause) for _, pause in plan], line.settings["shift"])
            for line, plan in zip(lines, plans, strict=True)
        ]


def phrased(text: str, manner: Manner, chance: random.Random) -> list[tuple[str, float]]:
    """The text in phrases, each with the pause after it. Pauses fall at punctuation first."""
    ends = [end for _, end in find_words(text)]
    count = int(manner.pauses_per_word * max(len(ends) - 1, 0) + chance.random())
    places = sorted(range(1, len(ends)), key=lambda n: (text[ends[n - 1] - 1].isalnum(), chance.random()))
    chosen = [0, len(ends)]
    for place in places:
        if len(chosen) - 2 < count and all(abs(place - other) >= _FEWEST_WORDS for other in chosen):
            chosen.append(place)
    edges = [0, *(ends[place - 1] for place in sorted(chosen[2:])), len(text)]
    *early, last = (text[start:end].strip() for start, end in itertools.pairwise(edges))
    pauses = (min(manner.pause_s * chance.uniform(0.7, 1.3), _LONGEST_PAUSE_S) for _ in early)
    # A comma keeps the voice from falling as it would at the end of a sentence.
    return [*((part + "," * part[-1].isalnum(), pause) for part, pause in zip(early, pauses, strict=True)), (last, 0)]


def _correct(settings: dict[str, Any], heard: Manner, wanted: Manner) -> None:
    if heard.letters_per_s and wanted.letters_per_s:
        slowness = settings["slowness"] * heard.letters_per_s / wanted.letters_per_s
        settings["slowness"] = float(np.clip(slowness, *_SLOWNESS))
    if heard.pitch_hz and wanted.pitch_hz:
        settings["shift"] = float(np.clip(settings["shift"] * wanted.pitch_hz / heard.pitch_hz, *_SHIFTS))


def _joined(phrases: Sequence[tuple[Sound, float]], shift: float) -> Sound:
    rate = phrases[0][0].rate
    parts = [margin := np.zeros(round(_MARGIN_S * rate), np.float32)]
    for sound, pause in phrases:
        if not len(sound.audio) or not (spans := clip_activity(sound.at_16k).sounding()):
            return Sound(margin[:0], rate)
        start, end = spans[0].start / SAMPLE_RATE - _KEPT_EDGE_S, spans[-1].end / SAMPLE_RATE + _KEPT_EDGE_S
        audio = sound.audio[max(round(start * sound.rate), 0) : round(end * sound.rate)]
        silence = np.zeros(round(max(pause - 2 * _KEPT_EDGE_S, 0) * rate), np.float32)
        parts += [resampled(audio, sound.rate * shift, rate), silence]
    audio = np.concatenate([*parts, margin])
    return Sound(audio * np.float32(_PEAK / np.abs(audio).max()), rate)
