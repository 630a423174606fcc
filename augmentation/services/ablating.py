"""An ablation: the datasets of its conditions, and a model for each at the same number of steps."""

from collections.abc import Mapping, Sequence
from typing import Any

from augmentation.defaults import llm_for
from augmentation.models import Ablation
from augmentation.options import AblateOptions, AugmentOptions, CellOptions
from augmentation.planning.grid import METHOD, UNTOUCHED, Arm, Data, arms
from augmentation.services.augmenting import Setting
from augmentation.services.cells import cell_key
from augmentation.services.material import Material
from augmentation.services.tables import Scored, ablation_table
from augmentation.services.verifying import Verifier
from corpus.models import Dataset
from corpus.services.digests import digest_of
from corpus.services.naming import dataset_named
from training.services.experiments import equal_lengths
from training.services.systems import system_named
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Job, Outcome
from voxloom.jobs.steps import fan_out, has_fanned_out
from voxloom.speech.cuts import TEST
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import is_scored_by_character
from voxloom.speech.recognisers import recogniser_identity

_USUAL_MODEL = "openai/whisper-small"


def run_ablation(
    options: AblateOptions, augment: Job[AugmentOptions], cell: Job[CellOptions], progress: Progress
) -> Outcome:
    dataset, models = dataset_named(options.dataset), list(dict.fromkeys(options.model or [_USUAL_MODEL]))
    if earlier := _named_alone(options, dataset):
        return Outcome(earlier)
    test = dataset_named(options.test) if options.test else dataset
    if not (test_cuts := test.cuts.usable().filter(split=TEST).count()):
        raise VoxloomError(f"{test} has no test split to score; name a dataset that has one with --test")
    language = Material(dataset, options).language
    llms = [llm_for(language, name) for name in options.llm or [""]]
    grid = list(arms(options.condition, ratios=options.ratio or [1], pools=options.pool or ["4+4"], llms=llms))
    wanted = {arm.data: _augmenting(arm.data, options, dataset, test) for arm in grid if arm.data}
    if not has_fanned_out(augment, progress):
        _refuse_early(list(wanted.values()), models, language, progress)
    ablation = _claim(options, dataset, progress)
    # The largest first, and one at a time, so that each finds stored what it shares with the others.
    made = {
        data: fan_out(augment, [wanted[data]], progress)[0]
        for data in sorted(wanted, key=lambda data: (not data.is_filtered, -data.ratio))
    }
    if problems := [problem for outcome in made.values() for problem in outcome.problems]:
        raise VoxloomError(problems[0])
    datasets = {data: Dataset.objects.get(pk=outcome.report["id"]) for data, outcome in made.items()}
    main = next(datasets[arm.data] for arm in grid if arm.condition == METHOD and arm.data)
    shared = {"ablation": ablation.pk, "test": str(test), "test_cuts": test_cuts, "normaliser": options.normaliser}
    shared |= options.tuning | equal_lengths(main, options)
    cells = {
        (model, arm): [
            CellOptions(
                model=model,
                dataset="" if arm.condition == UNTOUCHED else str(datasets[arm.data] if arm.data else dataset),
                condition=arm.condition,
                seed=options.seed + number,
                **shared,
            )
            for number in range(1 if arm.condition == UNTOUCHED else options.seeds)
        ]
        for model in models
        for arm in grid
    }
    outcomes = fan_out(cell, [one for own in cells.values() for one in own], progress)
    metric = options.metric or ("cer" if is_scored_by_character(language) else "wer")
    reports = {data: outcome.report for data, outcome in made.items()}
    ablation.report = {
        **{name: shared[name] for name in ("test", "test_cuts", "normaliser", "steps", "batch_size")},
        **ablation_table(ablation, _scored(ablation, cells), reports, metric),
    }
    with progress.commit():
        ablation.save(update_fields=["report"])
    return Outcome(ablation.report, [problem for outcome in outcomes for problem in outcome.problems])


def _named_alone(options: AblateOptions, dataset: Dataset) -> dict[str, Any] | None:
    """With no other option, the name of an ablation that had some asks for its table, and not for the default grid."""
    stored = Ablation.objects.filter(name=options.name, dataset=dataset).first()
    if not stored or _has_choices(options) or not _has_choices(AblateOptions(**stored.options)):
        return None
    if not stored.report:
        raise VoxloomError(f"the ablation {stored.name!r} is not finished; give all its options again to go on")
    return dict(stored.report)


def _has_choices(options: AblateOptions) -> bool:
    return bool(options.model_dump(exclude_defaults=True, exclude={"dataset", "name", "is_from_web"}))


def _augmenting(data: Data, options: AblateOptions, dataset: Dataset, test: Dataset) -> AugmentOptions:
    women, men = data.pool.split("+")
    given = options.making | {"ratio": data.ratio, "llm": data.llm, "women": women, "men": men}
    given |= {"dataset": str(dataset), "unfiltered": not data.is_filtered}
    given |= {"hold_out": [*options.hold_out, *[str(test)] * (test != dataset)]}
    about = {name: value for name, value in given.items() if name not in {"budget", "concurrency", "timeout"}}
    return AugmentOptions(**given, name=f"{options.name}-{digest_of(about)[:8]}", device=options.device)


def _refuse_early(wanted: Sequence[AugmentOptions], models: Sequence[str], language: str, progress: Progress) -> None:
    verifier = Verifier(wanted[0], language)
    if verifier.identity in [recogniser_identity(system_named(model).place) for model in models]:
        raise VoxloomError(
            f"{verifier.name} would both filter the clips and be trained on them, and so lose those that have most "
            "to teach it; name another --verifier"
        )
    for options in {(options.women, options.men): options for options in wanted}.values():
        Setting(options, progress)


def _claim(options: AblateOptions, dataset: Dataset, progress: Progress) -> Ablation:
    if other := Ablation.objects.filter(name=options.name).exclude(dataset=dataset).first():
        raise VoxloomError(f"the ablation {other.name!r} is of {other.dataset}; name that dataset, or another --name")
    known = {"dataset": dataset, "options": options.model_dump(mode="json"), "run": progress.run}
    with progress.commit():
        return Ablation.objects.update_or_create(name=options.name, defaults=known)[0]


def _scored(ablation: Ablation, cells: Mapping[tuple[str, Arm], Sequence[CellOptions]]) -> Scored:
    stored = {row.key: row for row in ablation.cells.select_related("evaluation", "model")}
    return {place: [stored[key] for key in map(cell_key, own) if key in stored] for place, own in cells.items()}
