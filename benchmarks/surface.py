"""A synthetic response surface: made-up error rates for each timing, in the shape that the timing paper reports.

More overlap helps, long and variable gaps hurt, and the whole range is a few tenths of a point around 17.7%. Each
effect levels off. Seed noise leaves the statistics explaining 0.53 of the variance over the θ box.
"""

import math
from collections.abc import Sequence

import numpy as np

from simulation.search.space import Space
from simulation.timing.profile import Profile

_EXPLAINED = 0.53


class Surface:
    def __init__(self, profile: Profile) -> None:
        self._base, box = profile.base, Space(profile, "published")
        spread = np.std([self.true_wer(box.theta_at(point)) for point in box.latin_hypercube(1000, seed=0)])
        self.noise = float(spread * math.sqrt(1 / _EXPLAINED - 1))

    def true_wer(self, theta: Sequence[float]) -> float:
        found = self._base.tilted(theta).statistics()
        effects = (
            -0.20 * math.tanh((found["overlap_rate"] - 0.35) / 0.25),
            -0.08 * math.tanh(math.log(found["mean_overlap_s"] / 0.8)),
            +0.12 * math.tanh(math.log(found["mean_gap_s"] / 0.8)),
            +0.06 * math.tanh((found["gap_tail"] - 0.15) / 0.15),
        )
        return (17.7 + sum(effects)) / 100

    def scores(self, theta: Sequence[float], random: np.random.Generator) -> list[float]:
        """WER and CER of one training. Most of their noise is shared."""
        wer = self.true_wer(theta) + self.noise * random.standard_normal()
        return [wer, 0.45 * wer + 0.2 * self.noise * random.standard_normal()]
