"""What ablations and studies share: scoring a model, comparing over seeds, and keeping only the best weights."""

import math
import shutil
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Count, Sum

from corpus.models import Dataset
from training.engines.schedule import suited_batch
from training.evaluation.comparison import rate_interval, whole_difference
from training.models import Evaluation, TrainedModel
from training.options import EvaluateOptions, TrainOptions, Tuning
from training.services.comparing import pairs_of
from training.services.evaluating import evaluate_all
from training.services.training import train_model
from voxloom.jobs.progress import Progress
from voxloom.speech.cuts import TRAIN
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers.folders import conversion_of
from voxloom.speech.spans import to_samples

_EPOCHS, _FILLED = 3, to_samples(27)
_VERDICTS = {"B is better": "better", "A is better": "worse"}


def equal_lengths(dataset: Dataset, tuning: Tuning) -> dict[str, Any]:
    """The batch size and the steps that `dataset` would about have, for all of an experiment's trainings to share."""
    sizes = dataset.cuts.filter(split=TRAIN).aggregate(cuts=Count("pk"), samples=Sum("length", default=0))
    examples = sizes["cuts"] if tuning.packing == "no" else min(math.ceil(sizes["samples"] / _FILLED), sizes["cuts"])
    batch_size = tuning.batch_size or suited_batch(examples)
    steps = tuning.steps or math.ceil((tuning.epochs or _EPOCHS) * examples / batch_size / tuning.accumulate)
    return {"batch_size": batch_size, "steps": steps, "epochs": None}


def trained(options: dict[str, Any], progress: Progress) -> TrainedModel:
    return TrainedModel.objects.get(pk=train_model(TrainOptions(**options), progress).report["id"])


def evaluated(model: str, dataset: Dataset, tuning: Tuning, progress: Progress, **options: Any) -> Evaluation:
    given = EvaluateOptions(
        model=model, dataset=str(dataset), device=tuning.device, decode_as=tuning.decode_as, **options
    )
    return Evaluation.objects.get(pk=evaluate_all(given, progress).report["id"])


def remove_weights(models: Iterable[TrainedModel], progress: Progress) -> None:
    """Their records, curves and scores stay. So do the weights of one that another model was trained from."""
    for model in models:
        if model.folder.exists() and not model.children.exists():
            with progress.commit():
                TrainedModel.objects.filter(pk=model.pk).update(has_weights=False)
            for folder in (conversion_of(model.folder), model.folder):
                shutil.rmtree(folder, ignore_errors=True)


def against(baseline: Sequence[Evaluation], others: Sequence[Evaluation], metric: str) -> dict[str, Any]:
    """Each side has an evaluation for each seed. A difference counts only if it is wider than either side's spread."""
    if len({evaluation.data_digest for evaluation in (*baseline, *others)}) > 1:
        raise VoxloomError("a speaker's consent changed between two evaluations, so they do not compare; run it again")
    whole = whole_difference(pairs := pairs_of(baseline, others, metric))
    rates = [[(evaluation.report or {})[metric] for evaluation in side] for side in (baseline, others)]
    verdict, spread = _VERDICTS.get(whole["verdict"], whole["verdict"]), max(max(own) - min(own) for own in rates)
    figures = {
        "rate": whole["b"],
        "rate_interval": rate_interval(pairs),
        "seed_rates": rates[1],
        **{name: whole[name] for name in ("difference", "interval", "groups", "resampled")},
        "verdict": "no difference beyond the seeds' spread"
        if spread and abs(whole["difference"]) <= spread
        else verdict,
        "evaluations": [evaluation.pk for evaluation in others],
    }
    return figures | ({"difference": None, "interval": None, "verdict": "the control"} if baseline == others else {})
