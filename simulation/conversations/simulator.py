"""The whole simulation of one split."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from simulation.conversations.drawing import Block, Timer, blocks
from simulation.conversations.placing import Turn, place, with_backchannels
from simulation.conversations.script import Casting, scenes
from simulation.conversations.utterances import Utterance
from simulation.conversations.windows import Noise, windows, with_noise
from simulation.timing.measuring import Timing
from voxloom.speech.cuts import Cut

SHORT_MS = 2000
"""The longest utterance that may be a backchannel."""


@dataclass(frozen=True, slots=True)
class Company:
    """Speakers who may talk together: those of one split and one language."""

    speakers: Sequence[Sequence[Utterance]]
    split: str
    language: str
    ms: float
    """How much they are to make."""
    noises: Sequence[Noise] = ()


@dataclass(frozen=True, slots=True)
class Staging:
    timer: Timer
    casting: Casting
    seed: int
    counts_speech: bool = False
    """A company's time is that of its utterances, whatever lies between them."""
    has_backchannels: bool = False
    is_apart: bool = False
    snr_db: tuple[float, float] = (10, 25)

    def blocks(self, company: Company) -> Iterator[Block]:
        chance = self._chance(company, "script")
        numbers = np.random.default_rng(chance.getrandbits(64))
        return blocks(scenes(company.speakers, self.casting, chance), self.timer.profile.habit, numbers)

    def cuts(self, company: Company, theta: Sequence[float], *, name: str, timing: Timing) -> Iterator[Cut]:
        """What is placed is added to `timing`."""
        left, interjecting, sounding = company.ms, self._chance(company, "backchannels"), self._chance(company, "noise")
        short = [[said for said in own if said.length_ms <= SHORT_MS] for own in company.speakers]
        for number, (scene, *asked) in enumerate(self.timer.asked(self.blocks(company), theta), 1):
            turns = self._enough(place(scene, *asked), len(scene.cast), left)
            left -= sum(turn.end - turn.start for turn in turns) if self.counts_speech else turns[-1].end
            if self.has_backchannels:
                rate = self.timer.profile.contained_per_minute
                turns = with_backchannels(turns, [short[speaker] for speaker in scene.cast], rate, interjecting)
            timing.add([turn[:3] for turn in turns])
            like = Cut((), (), "", f"{name}-{company.split}-{number:06}", 0, company.language, company.split)
            cuts = windows(turns, scene.levels_db, like, apart=self.is_apart)
            if company.noises:
                cuts = with_noise(list(cuts), sounding.choice(company.noises), sounding.uniform(*self.snr_db), sounding)
            yield from cuts
            if left <= 0:
                return

    def _enough(self, turns: list[Turn], cast: int, left: float) -> list[Turn]:
        """The last conversation stops when the time is up, once everyone has spoken."""
        speech, heard = 0, set[int]()
        for count, turn in enumerate(turns if left < 2 * turns[-1].end else (), 1):
            speech += turn.end - turn.start
            heard.add(turn.seat)
            if len(heard) == cast and (speech if self.counts_speech else turn.end) >= left:
                return turns[:count]
        return turns

    def _chance(self, company: Company, purpose: str) -> random.Random:
        return random.Random(f"{self.seed} {company.split} {company.language} {purpose}")
