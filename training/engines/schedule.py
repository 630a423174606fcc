"""How long a training is, and its learning rate at each step."""

import math
from dataclasses import dataclass

from training.engines.plan import Recipe

_STEPS_WANTED, _SMALLEST_BATCH, _LARGEST_BATCH = 50, 2, 16
_MOST_EVALUATIONS, _LONGEST_UNEVALUATED = 20, 1000


def suited_batch(examples: int) -> int:
    """A small dataset gets small batches, or an epoch would be only a few steps."""
    return min(max(examples // _STEPS_WANTED, _SMALLEST_BATCH), _LARGEST_BATCH)


@dataclass(frozen=True, slots=True)
class Schedule:
    recipe: Recipe
    examples: int
    """In one epoch, after packing."""
    usual_rate: float

    @property
    def batch_size(self) -> int:
        suited = (
            suited_batch(self.examples // self.recipe.processes) if self.recipe.engine == "whisper" else _LARGEST_BATCH
        )
        return self.recipe.batch_size or suited

    @property
    def epoch_steps(self) -> float:
        return math.ceil(self.examples / self.batch_size) / (self.recipe.accumulate * self.recipe.processes)

    @property
    def steps(self) -> int:
        return self.recipe.steps or math.ceil(self.recipe.epochs * self.epoch_steps)

    @property
    def eval_every(self) -> int:
        usual = math.ceil(max(self.epoch_steps, self.steps / _MOST_EVALUATIONS))
        return self.recipe.eval_every or min(usual, _LONGEST_UNEVALUATED)

    @property
    def peak_rate(self) -> float:
        return self.recipe.learning_rate or self.usual_rate

    def rate(self, step: int) -> float:
        """`step` counts from 1."""
        if step <= (warming := int(self.recipe.warmup * self.steps)):
            return self.peak_rate * step / warming
        done = (step - warming - 1) / (self.steps - warming)
        shares = {"constant": 1, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}
        return self.peak_rate * shares[self.recipe.schedule]
