"""Training and scoring one cell of an ablation."""

import math

from augmentation.models import Ablation, Cell
from augmentation.options import CellOptions
from corpus.services.digests import digest_of
from corpus.services.naming import dataset_named
from training.models import TrainedModel
from training.services.experiments import evaluated, remove_weights, trained
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome

_EVALUATIONS = 4


def cell_key(options: CellOptions) -> str:
    return digest_of(options.model_dump(mode="json", exclude={"ablation", "device", "gradient_checkpointing"}))


def score_cell(options: CellOptions, progress: Progress) -> Outcome:
    ablation, key = Ablation.objects.get(pk=options.ablation), cell_key(options)
    if not ablation.cells.filter(key=key).exists():
        model = _train(options, f"{ablation.name}-{options.condition}-{key[:8]}", progress) if options.dataset else None
        test = dataset_named(options.test)
        # Whatever speakers the real splits share, all the conditions share alike.
        more = {"normaliser": options.normaliser, "share_speakers": test == ablation.dataset}
        evaluation = evaluated(model.name if model else options.model, test, options, progress, **more)
        with progress.commit():
            Cell.objects.get_or_create(ablation=ablation, key=key, defaults={"model": model, "evaluation": evaluation})
    with advisory_lock(f"weights of ablation {ablation.pk}"):
        remove_weights(ranked(ablation)[1:], progress)
    return Outcome({})


def ranked(ablation: Ablation) -> list[TrainedModel]:
    """Those that have weights, the best on dev first. The test split has no say."""

    def rank(model: TrainedModel) -> tuple[float, bool, str]:
        error = (model.report or {})["dev_error"]
        return math.inf if error is None else error, model.dataset == ablation.dataset, model.name

    return sorted(TrainedModel.objects.filter(cells__ablation=ablation, has_weights=True), key=rank)


def _train(options: CellOptions, name: str, progress: Progress) -> TrainedModel:
    own = {
        **options.model_dump(include={"model", "dataset", "seed"}),
        "name": name,
        "speed_perturb": options.condition == "speed",
        "spec_augment": "yes" if options.condition.endswith("specaugment") else "no",
        "eval_every": math.ceil((options.steps or 1) / _EVALUATIONS),
        "patience": 0,
    }
    return trained(options.tuning | own, progress)
