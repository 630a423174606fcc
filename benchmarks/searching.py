"""How many trials each search needs to match the published protocol's 25, on the synthetic surface.

python -m benchmarks.searching [SEEDS [FIRST_SEED]]
"""

import sys

import msgspec
import numpy as np

from benchmarks.surface import Surface
from simulation.search.space import INITIAL_TRIALS, Point, Protocol, Space
from simulation.search.surrogate import Observations, best_of, propose
from simulation.timing import SHIPPED
from simulation.timing.profile import Profile
from voxloom.speech.parallel import process_pool
from voxloom.speech.processor import usable_cores

_PUBLISHED, _RANDOM = 25, 200
_PROFILE = msgspec.json.decode(SHIPPED.read_bytes(), type=Profile)


def searched(protocol: Protocol, surface: Surface, seed: int) -> list[float]:
    """The true error of the θ that would be chosen after each trial."""
    space, random = Space(_PROFILE, protocol), np.random.default_rng([seed, protocol == "published"])
    cube, chosen = space.latin_hypercube(INITIAL_TRIALS[protocol], seed=seed), []
    points, errors = list[Point](), list[list[float]]()
    seen = Observations(protocol, points, errors, seed)
    for number in range(_PUBLISHED):
        points.append(cube[number] if number < len(cube) else propose(seen, 1, [])[0])
        errors.append(surface.scores(space.theta_at(points[-1]), random))
        chosen.append(surface.true_wer(space.theta_at(points[best_of(seen)])))
    return chosen


def at_random(surface: Surface, seed: int) -> list[float]:
    """Over the θ box, keeping the lowest score."""
    space, random = Space(_PROFILE, "published"), np.random.default_rng([seed, 2])
    thetas = [space.theta_at(point) for point in random.random((_RANDOM, space.dimensions)).tolist()]
    scores, true = [surface.scores(theta, random)[0] for theta in thetas], list(map(surface.true_wer, thetas))
    return [true[int(np.argmin(scores[: number + 1]))] for number in range(_RANDOM)]


def one_seed(seed: int) -> tuple[list[float], ...]:
    surface = Surface(_PROFILE)
    return searched("published", surface, seed), searched("statistics", surface, seed), at_random(surface, seed)


def main() -> None:
    count, first = map(int, [*sys.argv[1:], *["20", "0"][len(sys.argv) - 1 :]])
    with process_pool(usable_cores()) as pool:
        curves = [np.array(own) for own in zip(*pool.map(one_seed, range(first, first + count)), strict=True)]
    goal = curves[0][:, -1].mean()
    print(f"Synthetic surface, noise {100 * Surface(_PROFILE).noise:.3f} points, {count} seeds. To match: {goal:.3%}")
    for name, own in zip(("The published protocol", "Voxloom's search", "Random search"), curves, strict=True):
        means = own.mean(axis=0)
        needed = next((n for n in range(1, len(means) + 1) if means[n - 1 :].max() <= goal), f"over {len(means)}")
        at = ", ".join(f"{n}: {means[n - 1]:.3%} ± {100 * own[:, n - 1].std() / count**0.5:.3f}" for n in (6, 12, 25))
        print(f"{name}: {needed} trials, after which its mean stays as good. Mean ± standard error after {at}")


if __name__ == "__main__":
    main()
