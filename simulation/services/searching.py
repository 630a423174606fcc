"""Adding trials to a study. Only dev scores are ever shown to the search."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import Max

from simulation.conversations.drawing import Simulator
from simulation.models import SEARCHED, Study, Trial
from simulation.options import StudyOptions
from simulation.search import surrogate
from simulation.search.space import INITIAL_TRIALS, OBJECTIVES, Point, Space
from simulation.services.profiles import config_for
from voxloom.speech.cuts import DEV
from voxloom.speech.parallel import process_pool

_FEWEST_SCORED = 2


class Search:
    """Whoever adds trials holds the study's lock."""

    def __init__(self, study: Study) -> None:
        self.study, self.options = study, StudyOptions(**study.options)
        self.space = Space(study.profile.fitted, self.options.protocol)
        self.simulator: Simulator = "published" if self.options.protocol == "published" else "tilted"
        self.initial = self.options.initial or INITIAL_TRIALS[self.options.protocol]

    @property
    def lock(self) -> str:
        return f"trials of study {self.study.pk}"

    @property
    def to_come(self) -> int:
        return max((self.options.trials or 0) - self.study.trials.filter(SEARCHED).count(), 0)

    def scored(self) -> list[Trial]:
        return list(self.study.trials.filter(SEARCHED, state=Trial.State.DONE).select_related("config"))

    def next_trials(self, count: int) -> list[Trial]:
        """Not yet saved. Until some are scored, there is nothing to model, and further hypercubes are drawn."""
        searched, scored, seed = self.study.trials.filter(SEARCHED), self.scored(), self.options.seed
        if (done := searched.count()) < self.initial or len(scored) < _FEWEST_SCORED:
            cube, place = divmod(done, self.initial)
            kind, points = (
                Trial.Kind.LHS,
                self.space.latin_hypercube(self.initial, seed=seed + cube)[place : place + count],
            )
        else:
            unscored = list(searched.exclude(state=Trial.State.DONE).values_list("point", flat=True))
            kind, points = Trial.Kind.BO, _apart(surrogate.propose, self._observations(scored), count, unscored)
        # With the same seed, a point that comes up again would train the same model, and tell nothing new.
        tried = [*searched.values_list("point", flat=True)]
        return [self.trial(kind, point=p, repeat=[*tried, *points[:n]].count(p)) for n, p in enumerate(points)]

    def trial(self, kind: str, *, point: Point | None = None, repeat: int = 0) -> Trial:
        trial = Trial(study=self.study, kind=kind, seed=self.options.seed + repeat, point=point or [])
        trial.targets = self.space.targets_at(point) if point else {}
        if point or kind == Trial.Kind.BASE:
            theta = [round(x, 4) for x in self.space.theta_at(point)] if point else [0.0] * 4
            trial.config = config_for(self.study.profile, self.simulator, theta)
        return trial

    def add(self, trials: Sequence[Trial]) -> None:
        last = self.study.trials.aggregate(last=Max("number", default=0))["last"]
        for number, trial in enumerate(trials, last + 1):
            trial.number = number
        Trial.objects.bulk_create(trials)

    def winner(self) -> Trial | None:
        scored = self.scored()
        return scored[_view(self._observations(scored))[0]] if scored else None

    def surrogate_view(self) -> list[dict[str, Any]]:
        """For each axis of the box, through the winner, with the values that its places stand for."""
        slices = _view(self._observations(scored))[1] if (scored := self.scored()) else []
        return [own | self.space.along(axis, own["places"]) for axis, own in enumerate(slices)]

    def _observations(self, scored: Sequence[Trial]) -> surrogate.Observations:
        points = tuple(tuple(trial.point) for trial in scored)
        errors = tuple(tuple(trial.scores[DEV][name] for name in OBJECTIVES) for trial in scored)
        return surrogate.Observations(self.options.protocol, points, errors, self.options.seed)


@functools.lru_cache(maxsize=8)
def _view(seen: surrogate.Observations) -> tuple[int, list[dict[str, Any]]]:
    if len(seen.points) < surrogate.FEWEST_MODELLED:
        return surrogate.best_of(seen), []
    return _apart(surrogate.view_of, seen)


def _apart[T](function: Callable[..., T], *arguments: Any) -> T:
    """In a process of its own, since the web server asks too, and must not hold torch."""
    with process_pool(1) as pool:
        return pool.submit(function, *arguments).result()
