"""The δ that each turn asks for. The chance in it is drawn once, and any θ can then be applied to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr

from simulation.conversations.script import Scene
from simulation.timing.profile import Profile
from simulation.timing.tilt import Density, Values

type Simulator = Literal["tilted", "published"]

_TURNS_A_BLOCK = 128


class Block(NamedTuple):
    """Some conversations, with four shares between 0 and 1 for each of their turns."""

    scenes: list[Scene]
    is_change: np.ndarray
    habits: Values
    """The same for all of a speaker's turns in one conversation."""
    own: Values
    blended: Values
    spare: Values


def blocks(scenes: Iterator[Scene], habit: float, random: np.random.Generator) -> Iterator[Block]:
    while True:
        some, speakers, is_change, count = list[Scene](), list[int](), list[bool](), 0
        while len(speakers) < _TURNS_A_BLOCK:
            some.append(scene := next(scenes))
            speakers += [count + seat for seat in scene.seats]
            is_change += [False, *map(int.__ne__, scene.seats[1:], scene.seats)]
            count += len(scene.cast)
        habits, own = random.standard_normal(count)[speakers], random.standard_normal(len(speakers))
        blended, changes = ndtr(habit**0.5 * habits + (1 - habit) ** 0.5 * own), np.array(is_change)
        # One from each equal slice, in the same order. They stay uniform, and a small plan comes out close to its aim.
        ranks = blended[changes].argsort().argsort()
        blended[changes] = (ranks + random.random(len(ranks))) / len(ranks)
        yield Block(some, changes, ndtr(habits), ndtr(own), blended, random.random(len(speakers)))


@dataclass(frozen=True, slots=True)
class Timer:
    profile: Profile
    simulator: Simulator
    base: Density
    """What θ tilts."""
    fixed_gap_s: float | None = None

    @classmethod
    def of(cls, profile: Profile, simulator: Simulator, fixed_gap_s: float | None = None) -> "Timer":
        base = profile.base if simulator == "tilted" else Density.of(profile.speaker_means)
        return cls(profile, simulator, base, fixed_gap_s)

    def asked(self, some: Iterator[Block], theta: Sequence[float]) -> Iterator[tuple[Scene, list[int], list[int]]]:
        """Each scene, each turn's δ in milliseconds, and a gap for each in case it cannot overlap."""
        gaps = (density := self.base.tilted(theta)).gaps()
        for block in some:
            if self.simulator == "tilted":
                changes = density.quantiles(block.blended)
            else:
                changes = density.quantiles(block.habits) + _at(self.profile.residuals_s, block.own)
            pauses = _at(self.profile.pauses_s, block.blended)
            seconds = np.stack([np.where(block.is_change, changes, pauses), gaps.quantiles(block.spare)])
            if self.fixed_gap_s is not None:
                seconds[:] = self.fixed_gap_s
            (offsets, spare), at = np.floor(1000 * seconds + 1e-6).astype(int).tolist(), 0
            for scene in block.scenes:
                yield scene, offsets[at : at + len(scene.seats)], spare[at : at + len(scene.seats)]
                at += len(scene.seats)


def _at(quantiles: Sequence[float], shares: Values) -> Values:
    return np.interp(shares, np.linspace(0, 1, len(quantiles)), quantiles)
