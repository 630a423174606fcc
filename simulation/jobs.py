"""The jobs of simulation. Their services are imported on use, so that other commands start quickly."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from corpus.jobs import to_read
from corpus.services.naming import dataset_named
from simulation.models import Study
from simulation.options import SimulateOptions, StudyOptions, TimingOptions, TrialOptions
from training.jobs import to_compute
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Needs, Outcome, job
from voxloom.speech.errors import VoxloomError


def _seeing(needs: Needs, paths: Iterable[Path | None]) -> Needs:
    named = [path for path in paths if path]
    if missing := next((path for path in named if not os.path.exists(path)), None):
        raise VoxloomError(f"{missing}: there is no such file or folder; check the path")
    return replace(needs, folders={*needs.folders, *(path if path.is_dir() else path.parent for path in named)})


def _datasets(options: StudyOptions) -> list[str]:
    return [name for name in (options.dataset, options.dev, options.test, options.real) if name]


def _to_simulate(options: SimulateOptions) -> Needs:
    return _seeing(to_read([options.dataset], dataset_named), [options.noise])


def _to_try(options: TrialOptions) -> Needs:
    settled = StudyOptions(**Study.objects.get(pk=options.study).options)
    return _seeing(to_compute(settled.device, _datasets(settled)), [settled.noise])


def _to_measure(options: TimingOptions) -> Needs:
    return _seeing(Needs(), options.files)


def _to_study(options: StudyOptions) -> Needs:
    return to_read(_datasets(options), dataset_named)


@job(_to_measure)
def timing(options: TimingOptions, progress: Progress) -> Outcome:
    from simulation.services.timing import measure_and_fit

    return measure_and_fit(options, progress)


@job(_to_simulate)
def simulate(options: SimulateOptions, progress: Progress) -> Outcome:
    from simulation.services.simulating import simulate_dataset

    return simulate_dataset(options, progress)


@job(_to_study)
def study(options: StudyOptions, progress: Progress) -> Outcome:
    from simulation.services.studies import run_study

    return run_study(options, trial, progress)


@job(_to_try, is_step=True)
def trial(options: TrialOptions, progress: Progress) -> Outcome:
    from simulation.services.trials import run_trial

    return run_trial(options, progress)
