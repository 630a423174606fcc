"""The θ at which the turns, as they can be placed, have the statistics that were asked for."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from simulation.conversations.drawing import Block, Timer
from simulation.conversations.placing import place
from simulation.timing.measuring import TARGETS, shape_of
from simulation.timing.tilt import unreachable

_PILOT_BLOCKS, _ROUNDS = 60, 12
_RATE_TOLERANCE, _MEAN_TOLERANCE = 0.012, 0.06


def aim(timer: Timer, some: Iterator[Block], targets: Mapping[str, float], *, must_reach: bool) -> list[float]:
    """Overlaps are clipped by short turns and by the window, so θ is corrected on a pilot plan.

    A statistic that has no target is held at the profile's, as far as it can be.
    """
    usual, pilot = timer.profile.base, list(itertools.islice(some, _PILOT_BLOCKS))
    wanted = {name: targets.get(name, usual.statistics()[name]) for name in TARGETS}
    if must_reach:
        usual.theta_for(targets)
    aims = timer.base.within_reach(wanted)
    for _ in range(_ROUNDS):
        placed = _placed(timer, pilot, theta := timer.base.theta_for(aims))
        if max(_miss(name, placed[name], wanted[name]) for name in TARGETS) < 0.2:
            break
        aims = timer.base.within_reach(
            {name: _corrected(name, aims[name], placed[name], wanted[name]) for name in aims}
        )
    if (
        must_reach
        and _miss(name := max(targets, key=lambda n: _miss(n, placed[n], wanted[n])), placed[name], wanted[name]) > 1
    ):
        ends = [_placed(timer, pilot, timer.base.theta_for(aims | {name: end}))[name] for end in timer.base.reach(name)]
        raise unreachable(name, wanted[name], sorted(ends), "with utterances of these lengths and the other targets")
    return theta


def _placed(timer: Timer, pilot: Sequence[Block], theta: Sequence[float]) -> dict[str, float]:
    offsets = [
        later.start - earlier.end
        for asked in timer.asked(iter(pilot), theta)
        for earlier, later in itertools.pairwise(place(*asked))
        if earlier.seat != later.seat
    ]
    return {name: value or 0 for name, value in shape_of(np.array(offsets) / 1000).items()}


def _miss(name: str, placed: float, wanted: float) -> float:
    """In tolerances."""
    return abs(placed - wanted) / (_RATE_TOLERANCE if name == "overlap_rate" else _MEAN_TOLERANCE * wanted)


def _corrected(name: str, aimed: float, placed: float, wanted: float) -> float:
    if name != "overlap_rate":
        return aimed * wanted / placed if placed else aimed
    odds = [math.log(max(rate, 1e-4) / max(1 - rate, 1e-4)) for rate in (aimed, placed, wanted)]
    return 1 / (1 + math.exp(odds[1] - odds[0] - odds[2]))
