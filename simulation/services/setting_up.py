"""Setting a study up, or finding the one to go on with."""

from typing import Any

from corpus.models import Dataset
from corpus.services.cuts import frozen_cuts
from corpus.services.leaks import leaks_between
from corpus.services.naming import dataset_named
from simulation.models import Study
from simulation.options import StudyOptions
from simulation.services.profiles import profile_named
from training.engines.schedule import suited_batch
from training.presets import PRESETS
from training.services.systems import system_named
from voxloom.jobs.progress import Progress
from voxloom.jobs.reaping import reap_if_killed
from voxloom.speech.cuts import DEV, SPEAKER_CHANGE, TEST, TRAIN
from voxloom.speech.errors import VoxloomError

_USUAL_TRIALS, _USUAL_SEEDS, _WINDOWS_AN_HOUR = 25, 3, 160
_FREE = {"trials", "parallel", "device", "seeds", "gradient_checkpointing"}
"""What may change while it goes on."""


def open_study(options: StudyOptions, progress: Progress) -> Study:
    # With no dataset, a default means "as it was".
    told = {"is_from_web", "pause"}
    given = options.model_dump(mode="json", exclude_defaults=not options.dataset, exclude_none=True, exclude=told)
    if not (study := Study.objects.filter(name=options.name).first()):
        settled = options.model_dump(mode="json") | {"trials": _USUAL_TRIALS, "seeds": _USUAL_SEEDS} | given
        settled |= {} if options.external else _settled(options)
        study = Study(name=options.name, profile=profile_named(options.profile), options=settled)
    elif differing := _differing(given, study):
        raise VoxloomError(
            f"the study {study.name!r} has another --{min(differing).replace('_', '-')}, and its trials must compare; "
            "give its name alone to go on, or choose another name"
        )
    elif study.run != progress.run:
        reap_if_killed(study.run)
        if not study.run.is_finished:
            raise VoxloomError(f"the study {study.name!r} is going on as run {study.run.pk}; --pause it first")
    study.options, study.run = study.options | {name: given[name] for name in given.keys() & _FREE}, progress.run
    with progress.commit():
        study.save(update_fields=["options", "run"] if study.pk else None)
    return study


def _differing(given: dict[str, Any], study: Study) -> list[str]:
    """A dataset is stored with its version. An option that is newer than the study has its default."""
    stored = StudyOptions(**study.options).model_dump(mode="json")
    return [
        name
        for name in given.keys() - _FREE
        if given[name] not in (stored[name], str(stored[name]).rpartition("@")[0] or stored[name])
    ]


def _settled(options: StudyOptions) -> dict[str, Any]:
    """The datasets' versions and the sizes of a trial, which must stay the same."""
    if not (options.dataset and options.dev and (options.model or options.preset)):
        raise VoxloomError(f"there is no study named {options.name!r}; to begin one, give --dataset, --dev and --model")
    system_named(options.model or PRESETS["timing"]["model"])
    source, dev, real = (
        dataset_named(options.dataset),
        dataset_named(options.dev),
        dataset_named(options.real) if options.real else None,
    )
    test = dataset_named(options.test) if options.test else dev if TEST in dev.report["splits"] else None
    for dataset in filter(None, (source, real)):
        if TRAIN not in dataset.report["splits"]:
            raise VoxloomError(f"{dataset} has no train split; freeze a dataset that has one")
        for split, scored in ((DEV, dev), (TEST, test)):
            if scored:
                _require_fit(scored, split, dataset, share_speakers=options.share_speakers)
    if test and test != dev:
        _require_apart(dev, test)
    hours = options.hours or max(source.report["splits"][TRAIN]["hours"], 1e-4)
    batch_size = options.batch_size or (None if options.preset else suited_batch(round(hours * _WINDOWS_AN_HOUR)))
    names = {"dataset": source, "dev": dev, "test": test, "real": real}
    return {name: dataset and str(dataset) for name, dataset in names.items()} | {
        "hours": hours,
        "batch_size": batch_size,
    }


def _require_fit(scored: Dataset, split: str, trained_on: Dataset, *, share_speakers: bool) -> None:
    windows = list(frozen_cuts(scored.cuts.usable().filter(split=split)))
    if not any(SPEAKER_CHANGE in cut.text for cut in windows):
        raise VoxloomError(
            f"{scored} has no {split} windows in which the speaker changes; freeze real conversations with "
            "`voxloom dataset --windows --split-by session --dev 0.45 --test 0.45`"
        )
    audio, speakers = leaks_between(frozen_cuts(trained_on.cuts.filter(split=TRAIN)), windows)
    if leaks := audio or ([] if share_speakers else speakers):
        remedy = "use other conversations" + ", or add --share-speakers" * (not audio)
        raise VoxloomError("\n".join([f"{trained_on} leaks into the {split} split of {scored}; {remedy}:", *leaks]))


def _require_apart(dev: Dataset, test: Dataset) -> None:
    """Or else the test split would steer the search."""
    steering, tested = (frozen_cuts(own.cuts.filter(split=split)) for own, split in ((dev, DEV), (test, TEST)))
    if audio := leaks_between(steering, tested)[0]:
        cause = f"the dev split of {dev} shares audio with the test split of {test}; name another --test:"
        raise VoxloomError("\n".join([cause, *audio]))
