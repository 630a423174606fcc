"""Comparing two evaluations."""

import itertools
import os
from pathlib import Path
from typing import Any

from django.db.models import Q

from corpus.services.naming import dataset_named
from training.evaluation.comparison import ASPECTS
from training.models import Evaluation
from training.options import CompareOptions
from training.services.reports import evaluation_report
from training.services.systems import system_named
from training.services.tallies import pooled, scored_set
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers.loading import full_name


def compare_systems(options: CompareOptions) -> dict[str, Any]:
    first, second = _comparable(options)
    reports = [evaluation_report(evaluation) for evaluation in (first, second)]
    if options.metric not in reports[0]["counts"]:
        raise VoxloomError(f"these evaluations have no {options.metric}; use one of {', '.join(reports[0]['counts'])}")
    cuts, tallies = scored_set(first), pooled([first], [second], options.metric)
    compared = cuts.difference(*tallies) | {"by": {aspect: cuts.by(aspect, *tallies) for aspect in ASPECTS}}
    words = reports[0]["counts"]["wer"]["length"]
    spelling = (
        (reports[1]["spelling_errors"] - reports[0]["spelling_errors"]) / words
        if words and options.metric == "wer"
        else None
    )
    notes = [f"{side}: {note}" for side, report in zip("AB", reports, strict=True) for note in report["notes"]]
    notes += [
        f"{side}: Training never lowered its dev error, so it has the weights that it began with."
        for side, evaluation in zip("AB", (first, second), strict=True)
        if evaluation.model and not (evaluation.model.report or {}).get("best_step", 1)
    ]
    if compared["resampled"] == "sentences":
        notes.append(
            "No speakers or sessions are known, so sentences were resampled, and the intervals may be too narrow."
        )
    return {
        "metric": options.metric,
        **compared,
        "spelling_difference": spelling,
        "evaluations": reports,
        "notes": notes,
    }


def _comparable(options: CompareOptions) -> tuple[Evaluation, Evaluation]:
    candidates = list(itertools.product(_evaluations(options.a, options), _evaluations(options.b, options)))
    if not (same_data := [(a, b) for a, b in candidates if a.data_digest == b.data_digest]):
        a, b = candidates[0]
        raise VoxloomError(
            f"they were scored on different data: {a.dataset} ({a.split}, {a.data_digest[:8]}) and "
            f"{b.dataset} ({b.split}, {b.data_digest[:8]}); evaluate both on one dataset"
        )
    if len({a.data_digest for a, _ in same_data}) > 1 and not options.dataset:
        names = ", ".join(sorted({str(a.dataset) for a, _ in same_data}))
        raise VoxloomError(f"both were evaluated on several datasets; choose one with --dataset: {names}")
    is_by_character = options.metric.endswith("cer")
    for a, b in same_data:
        if a.normaliser == b.normaliser and (a.counts_spaces == b.counts_spaces or not is_by_character):
            return a, b
    told = (row.normaliser + " without spaces" * (not row.counts_spaces) for row in same_data[0])
    raise VoxloomError(
        f"they were scored with different normalisers: {' and '.join(told)}; evaluate one again, which decodes nothing"
    )


def _evaluations(name: str, options: CompareOptions) -> list[Evaluation]:
    """The latest first."""
    finished = Evaluation.objects.filter(report__isnull=False).select_related("dataset")
    path = Path(os.path.realpath(name))
    is_its_folder = Q(model__folder_name=path.name) if path.parent.name == "models" else Q()
    named = finished.filter(Q(system__in=[name, full_name(name), str(path)]) | is_its_folder)
    if (number := name.removeprefix("#")).isdecimal() and (number != name or not named.exists()):
        if numbered := list(finished.filter(pk=int(number[:20]))):
            return numbered
        raise VoxloomError(f"there is no finished evaluation {number[:20]}; the admin lists them")
    chosen = named.filter(split=options.split)
    chosen = chosen.filter(normaliser=options.normaliser) if options.normaliser else chosen
    if options.dataset:
        alike = finished.filter(dataset=dataset_named(options.dataset), split=options.split)
        chosen = chosen.filter(data_digest__in=alike.values("data_digest"))
    if found := list(chosen):
        return found
    if not os.path.exists(name):
        system_named(name)
    raise VoxloomError(
        f"{name} has no such evaluation; run `voxloom evaluate {name} {options.dataset or 'DATASET'}` first"
    )
