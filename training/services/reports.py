"""What a trained model or an evaluation holds, as JSON."""

from typing import Any

from django.db.models import Q

from training.models import Evaluation, TrainedModel

LOST_CONSENT = "It was trained on a dataset in which a speaker no longer consents."


def model_report(model: TrainedModel) -> dict[str, Any]:
    if (has_lost_consent := getattr(model, "has_lost_consent", None)) is None:
        has_lost_consent = TrainedModel.objects.with_consent().filter(Q(has_lost_consent=True), pk=model.pk).exists()
    report = model.report or {}
    return {
        "id": model.pk,
        "name": model.name,
        "folder": str(model.folder),
        "engine": model.engine,
        "base": model.base,
        "dataset": str(model.dataset),
        "dataset_digest": model.dataset.digest,
        "metric": model.recipe["metric"],
        **report,
        "notes": [LOST_CONSENT] * has_lost_consent + report.get("notes", []),
    }


def evaluation_report(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "id": evaluation.pk,
        "model": evaluation.system,
        "dataset": str(evaluation.dataset),
        "dataset_digest": evaluation.dataset.digest,
        "split": evaluation.split,
        "data_digest": evaluation.data_digest,
        "normaliser": evaluation.normaliser,
        "counts_spaces": evaluation.counts_spaces,
        **(evaluation.report or {}),
    }
