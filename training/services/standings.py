"""Systems beside a baseline, each with all its seeds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from training.models import Evaluation
from training.services.tallies import pooled, scored_set
from voxloom.speech.cuts import TRAIN
from voxloom.speech.errors import VoxloomError

_VERDICTS = {"B is better": "better", "A is better": "worse"}


@dataclass(frozen=True, slots=True)
class Entrant:
    """Evaluations of models that differ in nothing but their seed."""

    evaluations: Sequence[Evaluation]
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        return self.evaluations[0].system

    @property
    def report(self) -> dict[str, Any]:
        return self.evaluations[0].report or {}

    @property
    def hours(self) -> float | None:
        """Of its training data."""
        model = self.evaluations[0].model
        return model.dataset.report["splits"].get(TRAIN, {}).get("hours") if model else None

    def rate(self, metric: str) -> float | None:
        rates = [(evaluation.report or {}).get(metric) for evaluation in self.evaluations]
        return None if None in rates else fmean(rate or 0 for rate in rates)


def comparable_sets() -> dict[str, list[Evaluation]]:
    """Finished evaluations, by all that must be the same for their scores to compare. The latest set is first."""
    sets = defaultdict(list)
    for row in Evaluation.objects.filter(report__isnull=False).select_related("dataset", "model__dataset"):
        sets[f"{row.data_digest[:16]}-{row.normaliser}-{int(row.counts_spaces)}"].append(row)
    return {key: own[::-1] for key, own in sets.items()}


def entrants(evaluations: Sequence[Evaluation]) -> list[Entrant]:
    groups, settings = defaultdict[str, dict[Any, Evaluation]](dict), {}
    for row in evaluations:
        if model := row.model:
            own = model.recipe | {"base": model.base, "dataset": str(model.dataset), "seed": None}
            key, seed = repr([sorted(own.items()), row.decoder.split()[2:]]), model.recipe.get("seed")
        else:
            own, key, seed = {"base": row.system}, row.decoder, None
        groups[key].setdefault(seed, row)
        settings[key] = own
    return [Entrant(list(own.values()), settings[key]) for key, own in groups.items()]


def differing_settings(some: Sequence[Entrant]) -> list[str]:
    names = dict.fromkeys(name for entrant in some for name in entrant.settings)
    return [name for name in names if len({repr(one.settings[name]) for one in some if name in one.settings}) > 1]


def against(baseline: Sequence[Evaluation], others: Sequence[Evaluation], metric: str) -> dict[str, Any]:
    """Each side has an evaluation for each seed. A difference counts only if it is wider than either side's spread."""
    if len({evaluation.data_digest for evaluation in (*baseline, *others)}) > 1:
        raise VoxloomError("a speaker's consent changed between two evaluations, so they do not compare; run it again")
    cuts, tallies = scored_set(baseline[0]), pooled(baseline, others, metric)
    whole = cuts.difference(*tallies)
    rates = [[(evaluation.report or {})[metric] for evaluation in side] for side in (baseline, others)]
    verdict, spread = _VERDICTS.get(whole["verdict"], whole["verdict"]), max(max(own) - min(own) for own in rates)
    figures = {
        "rate": whole["b"],
        "rate_interval": cuts.interval(tallies[1]),
        "seed_rates": rates[1],
        **{name: whole[name] for name in ("difference", "interval", "groups", "resampled")},
        "verdict": "no difference beyond the seeds' spread"
        if spread and abs(whole["difference"]) <= spread
        else verdict,
        "evaluations": [evaluation.pk for evaluation in others],
    }
    return figures | ({"difference": None, "interval": None, "verdict": "the control"} if baseline == others else {})
