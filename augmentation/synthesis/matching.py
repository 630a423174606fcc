"""Bringing a fixed voice's rate, pauses and pitch to a reference speaker's. This is not cloning."""

import itertools
import random
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import av
import av.filter
import numpy as np

from augmentation.synthesis.interface import FixedVoices, Line, Phrase, Reference, Sound
from augmentation.synthesis.manner import Manner, manner_of, stretches_of
from voxloom.speech.samples import Audio, resampled
from voxloom.speech.spans import SAMPLE_RATE
from voxloom.speech.text import find_words

# Past these, a voice stops sounding like a person.
_SHIFTS, _SLOWNESS, _STRETCHES = (0.75, 1.35), (0.5, 2.5), (0.75, 1.35)
_LONGEST_PAUSE_S, _MARGIN_S, _KEPT_EDGE_S, _PEAK = 1.5, 0.15, 0.02, 0.7
_FEWEST_WORDS, _VARIATION = 2, 0.06


class Matching:
    def __init__(self, voices: FixedVoices) -> None:
        self._voices = voices

    def fit(self, references: Sequence[Reference]) -> list[dict[str, Any]]:
        """Each voice reads its reference's own texts, to find how slowly it must speak to need little stretching."""
        phrases = [Phrase(text, own.base_voice, 1, 0) for own in references for text in own.texts]
        sounds, settings = iter(self._voices.say(phrases)), []
        for own in references:
            wanted = manner_of([sound.at_16k for sound in own.sounds], own.texts)
            shift, stretch = _corrections(manner_of([next(sounds).at_16k for _ in own.texts], own.texts), wanted)
            # Raising the pitch also speeds it up.
            settings.append({"slowness": float(np.clip(stretch * shift, *_SLOWNESS)), "wanted": wanted._asdict()})
        return settings

    def speak(self, lines: Sequence[Line]) -> list[Sound]:
        aims = [_varied(Manner(**line.settings["wanted"]), random.Random(line.seed)) for line in lines]
        plans = [phrased(line.text, aim, random.Random(line.seed)) for line, aim in zip(lines, aims, strict=True)]
        phrases = [
            Phrase(text, line.reference.base_voice, line.settings["slowness"], line.seed)
            for line, plan in zip(lines, plans, strict=True)
            for text, _ in plan
        ]
        sounds = iter(self._voices.say(phrases))
        return [_joined([next(sounds) for _ in plan], plan, aim) for plan, aim in zip(plans, aims, strict=True)]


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


def _varied(manner: Manner, chance: random.Random) -> Manner:
    """Nobody says each sentence at one pace and pitch."""
    pace, pitch = (chance.uniform(1 - _VARIATION, 1 + _VARIATION) for _ in range(2))
    return manner._replace(letters_per_s=manner.letters_per_s * pace, pitch_hz=manner.pitch_hz * pitch)


def _corrections(heard: Manner, wanted: Manner) -> tuple[float, float]:
    """The factors for its pitch and for its length."""
    shift = wanted.pitch_hz / heard.pitch_hz if heard.pitch_hz and wanted.pitch_hz else 1
    stretch = heard.letters_per_s / wanted.letters_per_s if heard.letters_per_s and wanted.letters_per_s else 1
    return float(np.clip(shift, *_SHIFTS)), stretch


def _joined(sounds: Sequence[Sound], plan: Sequence[tuple[str, float]], wanted: Manner) -> Sound:
    rate, clips = sounds[0].rate, [sound.at_16k for sound in sounds]
    stretches = list(map(stretches_of, clips))
    parts = [margin := np.zeros(round(_MARGIN_S * rate), np.float32)]
    if not all(stretches):
        return Sound(margin[:0], rate)
    shift, stretch = _corrections(manner_of(clips, [text for text, _ in plan], stretches), wanted)
    for sound, spans, (_, pause) in zip(sounds, stretches, plan, strict=True):
        start, end = spans[0].start / SAMPLE_RATE - _KEPT_EDGE_S, spans[-1].end / SAMPLE_RATE + _KEPT_EDGE_S
        audio = resampled(
            sound.audio[max(round(start * sound.rate), 0) : round(end * sound.rate)], sound.rate * shift, rate
        )
        silence = np.zeros(round(max(pause - 2 * _KEPT_EDGE_S, 0) * rate), np.float32)
        parts += [_stretched(audio, rate, float(np.clip(stretch * shift, *_STRETCHES))), silence]
    audio = np.concatenate([*parts, margin])
    return Sound(audio * np.float32(_PEAK / np.abs(audio).max()), rate)


def _stretched(audio: Audio, rate: int, factor: float) -> Audio:
    """At the same pitch, by FFmpeg's atempo."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(format="flt", sample_rate=rate, layout="mono", time_base=Fraction(1, rate))
    graph.link_nodes(source, graph.add("atempo", str(1 / factor)), graph.add("abuffersink")).configure()
    # Silence follows, since the filter drops a little of its end.
    frame = av.AudioFrame.from_ndarray(np.pad(audio, (0, rate // 10))[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts, blocks = rate, 0, []
    graph.push(frame)
    graph.push(None)
    with suppress(av.EOFError):
        while True:
            blocks.append(graph.pull().to_ndarray()[0])
    return np.concatenate(blocks)[: round(len(audio) * factor)]
