"""Training a model: its record, its curves as they come, and its folder at the end."""

import json
import shutil
import time
from collections import deque
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from corpus.models import Dataset
from training.cards import model_card
from training.engines.launching import TrainingCrashError, launch
from training.engines.plan import Begun, Finished, Plan, Stepped
from training.models import Point, TrainedModel
from training.options import TrainOptions
from training.services.planning import plan_training
from training.services.reports import model_report
from training.services.systems import ABOUT
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.cuts import TRAIN
from voxloom.speech.errors import VoxloomError

_STORE_EVERY_S = 2


def train_model(options: TrainOptions, progress: Progress) -> Outcome:
    progress.begin("Reading the dataset, and fetching the model")
    planned = plan_training(options, gpus=len(progress.run.devices))
    with advisory_lock(f"training of {planned.model.folder_name}"):
        model = _claim(planned.model, restart=options.restart, progress=progress)
        if model.report is None:
            report = _follow(planned.plan, model, progress)
            _finish(model, report, Path(planned.plan.out), progress)
        shutil.rmtree(model.checkpoints, ignore_errors=True)
    return Outcome(model_report(model))


def train_alongside(options: TrainOptions) -> None:
    """For the processes that torchrun started beside the first. That one keeps the records."""
    planned = plan_training(options, gpus=0)
    if not TrainedModel.objects.filter(name=options.name, report__isnull=False).exists():
        deque(launch(planned.plan), maxlen=0)


def _claim(wanted: TrainedModel, *, restart: bool, progress: Progress) -> TrainedModel:
    known = TrainedModel.objects.filter(folder_name=wanted.folder_name).first()
    is_same = known and (known.name, known.digest) == (wanted.name, wanted.digest)
    if known and known.report is not None:
        if is_same:
            return known
        raise VoxloomError(f"there is already a model named {known.name!r}, trained differently; choose another --name")
    if not known and wanted.folder.exists():
        raise VoxloomError(f"{wanted.folder}: this folder is not a model of this database; choose another --name")
    if known and not is_same and not restart and any(known.checkpoints.glob("*/latest.pt")):
        differing = [name for name, value in wanted.recipe.items() if known.recipe.get(name) != value] or ["cuts"]
        raise VoxloomError(
            f"an unfinished training of {known.name!r} differs in its {', '.join(differing)}; "
            "give what it had to go on, or --restart to discard it"
        )
    # A run that is queued again after its worker died has already discarded what it was asked to.
    if not is_same or (restart and known and known.run_id != progress.run.pk):
        shutil.rmtree(wanted.checkpoints, ignore_errors=True)
    wanted.run = progress.run
    if known:
        wanted.pk, wanted.created_at = known.pk, known.created_at
    with progress.commit():
        wanted.save()
    return wanted


def _follow(plan: Plan, model: TrainedModel, progress: Progress) -> dict[str, Any]:
    report, points, stored_at = dict[str, Any](), list[Point](), 0.0
    progress.begin("Loading the model")
    try:
        with closing(launch(plan)) as events:
            for event in events:
                match event:
                    case Begun(step, steps):
                        with progress.commit():
                            model.points.filter(step__gt=step or -1).delete()
                        progress.begin(f"Training: steps {step + 1:,} to {steps:,}", steps - step)
                    case Stepped(step, _, _, error):
                        points.append(Point(model=model, **msgspec.structs.asdict(event)))
                        progress.advance(bool(step))
                        is_milestone = error is not None or not step % plan.checkpoint_every
                        if is_milestone or time.monotonic() > stored_at + _STORE_EVERY_S:
                            _store(points, progress)
                            stored_at = time.monotonic()
                        if error is not None:
                            progress.log(f"Step {step:,}: dev {plan.recipe.metric.upper()} {error:.2%}")
                        if is_milestone:
                            _require_consent(model.dataset, len(plan.train))
                    case Finished():
                        report = event.report
    except TrainingCrashError as crash:
        progress.log(crash.log)
        raise
    _store(points, progress)
    return report


def _store(points: list[Point], progress: Progress) -> None:
    with progress.commit():
        Point.objects.bulk_create(points)
    points.clear()


def _require_consent(dataset: Dataset, count: int) -> None:
    if dataset.cuts.usable().filter(split=TRAIN).count() < count:
        raise VoxloomError(
            "a speaker withdrew consent during the training; train again with --restart to leave them out"
        )


def _finish(model: TrainedModel, report: dict[str, Any], finished: Path, progress: Progress) -> None:
    model.report = report
    ancestry = Dataset.objects.filter(digest__in=model.trained_on)
    licence = "; ".join(sorted({dataset.report["licence"] for dataset in ancestry} - {""}))
    languages = sorted(model.dataset.corpora.values_list("language", flat=True))
    about = model_report(model) | {
        "trained_on": model.trained_on,
        "recipe": model.recipe,
        "licence": licence,
        "languages": languages,
    }
    about = {name: value for name, value in about.items() if name not in {"id", "folder"}}
    # These travel with the model, and a path would say nothing elsewhere.
    about["base"] = Path(model.base).name if model.base.startswith("/") else model.base
    about["recipe"] = model.recipe | {"base": about["base"]}
    (finished / ABOUT).write_text(json.dumps(about, ensure_ascii=False, indent=2), encoding="utf-8")
    (finished / "README.md").write_text(model_card(about), encoding="utf-8")
    progress.confirm()
    shutil.rmtree(model.folder, ignore_errors=True)
    model.folder.parent.mkdir(exist_ok=True)
    shutil.move(finished, model.folder)
    with progress.commit():
        model.save(update_fields=["report"])
