"""The jobs of training and evaluation. Their services are imported on use, so that other commands start quickly."""

from collections.abc import Iterable

from corpus.jobs import to_read
from corpus.services.naming import dataset_named
from training.options import EvaluateOptions, TrainOptions
from voxloom.jobs.models import CPU, GPU
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Needs, Outcome, job


def to_compute(device: str, datasets: Iterable[str]) -> Needs:
    return to_read(datasets, dataset_named, CPU if device == "cpu" else GPU)


def _to_train(options: TrainOptions) -> Needs:
    return to_compute(options.device, [options.dataset])


def _to_evaluate(options: EvaluateOptions) -> Needs:
    return to_compute(options.device, [options.dataset, *options.and_dataset])


@job(_to_train)
def train(options: TrainOptions, progress: Progress) -> Outcome:
    from training.services.training import train_model

    return train_model(options, progress)


@job(_to_evaluate)
def evaluate(options: EvaluateOptions, progress: Progress) -> Outcome:
    from training.services.evaluating import evaluate_all

    return evaluate_all(options, progress)
