"""What ablations and studies share: scoring a model, and keeping only the best weights."""

import math
import shutil
from collections.abc import Iterable
from typing import Any

from django.db.models import Count, Sum

from corpus.models import Dataset
from training.engines.schedule import suited_batch
from training.models import Evaluation, TrainedModel
from training.options import EvaluateOptions, TrainOptions, Tuning
from training.services.evaluating import evaluate_all
from training.services.training import train_model
from voxloom.jobs.progress import Progress
from voxloom.speech.cuts import TRAIN
from voxloom.speech.recognisers.folders import conversion_of
from voxloom.speech.spans import to_samples

_EPOCHS, _FILLED = 3, to_samples(27)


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
