"""The jobs of augmentation. Their services are imported on use, so that other commands start quickly."""

from dataclasses import replace

from augmentation.options import AblateOptions, AugmentOptions, CellOptions, SpeakOptions
from corpus.jobs import to_read
from corpus.services.naming import corpus_named, dataset_named
from training.jobs import to_compute
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Needs, Outcome, job


def _to_augment(options: AugmentOptions) -> Needs:
    needs, voices = to_compute(options.device, [options.dataset]), to_read(options.voice_corpus, corpus_named)
    return replace(needs, folders={*needs.folders, *voices.folders}, lack=needs.lack or voices.lack)


def _to_speak(options: SpeakOptions) -> Needs:
    return replace(_to_augment(options.of), model=options.of.llm or "default")


def _to_ablate(options: AblateOptions) -> Needs:
    return to_read([options.dataset, options.test or options.dataset], dataset_named)


def _to_score(options: CellOptions) -> Needs:
    return to_compute(options.device, [options.dataset or options.test, options.test])


@job(_to_augment)
def augment(options: AugmentOptions, progress: Progress) -> Outcome:
    from augmentation.services.augmenting import augment_dataset

    return augment_dataset(options, speak, progress)


@job(_to_speak, is_step=True)
def speak(options: SpeakOptions, progress: Progress) -> Outcome:
    from augmentation.services.augmenting import speak_part

    return speak_part(options, progress)


@job(_to_ablate)
def ablate(options: AblateOptions, progress: Progress) -> Outcome:
    from augmentation.services.ablating import run_ablation

    return run_ablation(options, augment, cell, progress)


@job(_to_score, is_step=True)
def cell(options: CellOptions, progress: Progress) -> Outcome:
    from augmentation.services.cells import score_cell

    return score_cell(options, progress)
