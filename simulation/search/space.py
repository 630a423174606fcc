"""Where a search looks. Its points lie in the unit cube."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from scipy.stats import qmc

from simulation.timing.measuring import TARGETS
from simulation.timing.profile import Profile

type Protocol = Literal["statistics", "published"]
type Point = list[float]

OBJECTIVES = "scwer", "sccer"
INITIAL_TRIALS = {"statistics": 6, "published": 10}


@dataclass(frozen=True, slots=True)
class Space:
    profile: Profile
    protocol: Protocol

    @property
    def dimensions(self) -> int:
        return len(self.profile.theta_box if self.protocol == "published" else TARGETS)

    def targets_at(self, point: Point) -> dict[str, float]:
        """The two means are searched by their logarithms."""
        if self.protocol == "published":
            return {}
        (least, most), *means = self.profile.statistics_box
        values = [math.exp(x * math.log(high / low)) * low for x, (low, high) in zip(point[1:], means, strict=True)]
        rounded = (round(value, 3) for value in [least + point[0] * (most - least), *values])
        return self.profile.base.within_reach(dict(zip(TARGETS, rounded, strict=True)))

    def theta_at(self, point: Point) -> list[float]:
        if self.protocol == "statistics":
            return self.profile.base.theta_for(self.targets_at(point))
        return [round(low + x * (high - low), 4) for x, (low, high) in zip(point, self.profile.theta_box, strict=True)]

    def along(self, axis: int, places: Sequence[float]) -> dict[str, Any]:
        """An axis's name, and its value at each place."""
        points = [[place] * self.dimensions for place in places]
        if self.protocol == "published":
            return {"axis": f"θ{'₁₂₃₄'[axis]}", "values": [self.theta_at(point)[axis] for point in points]}
        return {"axis": TARGETS[axis], "values": [self.targets_at(point)[TARGETS[axis]] for point in points]}

    def latin_hypercube(self, count: int, *, seed: int) -> Sequence[Point]:
        return list(qmc.LatinHypercube(self.dimensions, rng=seed).random(count).tolist())
