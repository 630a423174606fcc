"""One trial: simulate, train and score."""

import shutil
from typing import Any

from corpus.services.digests import digest_of
from corpus.services.naming import dataset_named
from simulation.models import Simulation, Study, Trial
from simulation.options import SimulateOptions, TrialOptions
from simulation.search.space import OBJECTIVES
from simulation.services.reports import study_report
from simulation.services.searching import Search
from simulation.services.simulating import simulate_dataset
from training.models import TrainedModel
from training.services.experiments import evaluated, remove_weights, trained
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress, RunLostError
from voxloom.jobs.registry import Outcome
from voxloom.speech.cuts import DEV, TEST, TRAIN
from voxloom.speech.errors import VoxloomError

_FIXED_GAP_S = 0.5


def run_trial(options: TrialOptions, progress: Progress) -> Outcome:
    search = Search(Study.objects.get(pk=options.study))
    with advisory_lock(f"trial {options.number} of study {options.study}"):
        if (trial := search.study.trials.get(number=options.number)).state != Trial.State.PENDING:
            return Outcome({})
        progress.begin(f"Trial {trial.number}: {trial.get_kind_display()}")
        try:
            _try(trial, search, progress)
        except RunLostError:
            raise
        except VoxloomError as error:
            record_failure(trial, str(error), progress)
    take_stock(search, progress)
    return Outcome({"state": trial.state, "scores": trial.scores})


def record_failure(trial: Trial, cause: str, progress: Progress) -> None:
    trial.state, trial.error = Trial.State.FAILED, cause
    with progress.commit():
        trial.save(update_fields=["state", "error"])
    for unfinished in TrainedModel.objects.filter(dataset__name=_name(trial), report__isnull=True):
        shutil.rmtree(unfinished.checkpoints, ignore_errors=True)


def take_stock(search: Search, progress: Progress) -> None:
    """Store the analysis, and remove all weights but those of the winner so far."""
    with advisory_lock(search.lock):
        winner, ended = search.winner(), search.study.trials.exclude(state=Trial.State.PENDING)
        best = (
            ended.filter(point=winner.point, state=Trial.State.DONE, model__has_weights=True).first()
            if winner
            else None
        )
        remove_weights(
            TrainedModel.objects.filter(trials__in=ended.exclude(pk=best.pk if best else 0), has_weights=True), progress
        )
        search.study.report = study_report(search, winner) | {"best_model": best and best.model and best.model.name}
        with progress.commit():
            search.study.save(update_fields=["report"])


def _name(trial: Trial) -> str:
    return f"{trial.study.name}-{trial.number:03}"


def _try(trial: Trial, search: Search, progress: Progress) -> None:
    options, name = search.options, _name(trial)
    real = dataset_named(options.real) if options.real else None
    made = simulate_dataset(
        _simulating(trial, search, name),
        progress,
        must_reach=False,
        is_apart=trial.kind == Trial.Kind.UNSIMULATED,
        real=real,
    )
    if made.problems:
        raise VoxloomError(made.problems[0])
    simulation = Simulation.objects.get(pk=made.report["simulation"])
    # Packing would put changes of speaker between windows, with a timing of its own.
    own = {"dataset": str(simulation.dataset), "seed": trial.seed, "packing": options.packing or "no"}
    own |= options.model_dump(include={"model", "preset"}) | {
        "name": f"{name}-{digest_of(simulation.dataset.digest)[:6]}"
    }
    trial.model = trained(options.tuning | own, progress)
    with progress.commit():
        trial.save(update_fields=["model"])
    shared = options.model_dump(include={"normaliser", "share_speakers"})
    evaluations = [
        evaluated(trial.model.name, dataset_named(dataset), options, progress, split=split, **shared)
        for split, dataset in ((DEV, options.dev), (TEST, options.test))
        if dataset
    ]
    trial.scores = {one.split: {name: (one.report or {})[name] for name in OBJECTIVES} for one in evaluations}
    trial.statistics = made.report["measured"] | {"divergence": (made.report["drawn"] or {}).get("divergence")}
    trial.config, trial.state = simulation.config, Trial.State.DONE
    with progress.commit():
        trial.save()
        trial.evaluations.set(evaluations)


def _simulating(trial: Trial, search: Search, name: str) -> SimulateOptions:
    """The hours are of speech, so that trials with one seed have the same utterances, in the same order."""
    timing: dict[str, Any] = {key.removesuffix("_s"): value for key, value in trial.targets.items()}
    if not timing:
        timing = {"theta": trial.config.theta} if trial.config else {"fixed_gap": _FIXED_GAP_S}
    shared = search.options.setting | search.options.model_dump(include={"dataset", "hours"}) | {"seed": trial.seed}
    return SimulateOptions(**shared, **timing, name=name, simulator=search.simulator, split=[TRAIN], hours_of="speech")
