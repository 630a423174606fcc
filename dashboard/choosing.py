"""The controls and the columns that the pages of scores share."""

from collections.abc import Mapping
from typing import Any

from dashboard.parts import POINTS, Column, Note, Row, View
from training.display import metric_name
from training.models import Evaluation
from training.services.standings import comparable_sets
from voxloom.speech.scoring import METRICS, Metric

DIFFERENCE_COLUMNS = (
    Column("points", "Difference (points)", POINTS, can_sort=False),
    Column("low", "95% interval, from", POINTS, can_sort=False),
    Column("high", "to", POINTS, can_sort=False),
    Column("verdict", "Verdict", can_sort=False),
)


def choose_set(view: View) -> tuple[str, list[Evaluation], Metric] | None:
    """Only evaluations of the same cuts, with the same normaliser, are ever shown together."""
    if not (sets := comparable_sets()):
        view.add(Note("Nothing has been evaluated yet. To score a model:", "voxloom evaluate MODEL DATASET"))
        return None
    labels = {
        key: f"{first.dataset} {first.split}, {first.normaliser}" + ", no spaces" * (not first.counts_spaces)
        for key, (first, *_) in sets.items()
    }
    evaluations = sets[key := view.choose("set", "Test set", labels, max(sets, key=lambda key: len(sets[key])))]
    report = evaluations[0].report or {}
    if not (metrics := {metric: metric_name(metric) for metric in METRICS if report.get(metric) is not None}):
        view.add(Note("Its references are empty, so it has no error rate."))
        return None
    return key, evaluations, view.choose("metric", "Metric", metrics)


def length_words(length: int, metric: str) -> str:
    return f"{length:,} {'words' if metric.endswith('wer') else 'characters'}"


def difference_cells(figures: Mapping[str, Any]) -> Row:
    found = zip(("points", "low", "high"), (figures["difference"], *(figures["interval"] or ())), strict=False)
    return {key: 100 * value for key, value in found if value is not None} | {
        "verdict": figures.get("verdict", "").partition(":")[0]
    }
