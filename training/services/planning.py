"""From `train`'s options to the plan that its processes are given."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from django.conf import settings
from msgspec.structs import replace

from corpus.formats.names import safe_name
from corpus.models import Dataset
from corpus.models.corpora import UNDETERMINED
from corpus.services.cuts import frozen_cuts
from corpus.services.digests import digest_of
from corpus.services.naming import dataset_named
from training.engines.launching import outer_world
from training.engines.plan import FASTCONFORMERS, EngineName, Plan, Recipe
from training.models import TrainedModel
from training.options import TrainOptions
from training.services.systems import System, system_named
from voxloom.speech.cuts import DEV, TRAIN, Cut
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import is_scored_by_character
from voxloom.speech.recognisers import recogniser_identity
from voxloom.speech.recognisers.folders import NEMO, locate_model

_ONLY_FOR = {
    "whisper": ("lora_rank", "packing", "timestamp_share", "gradient_checkpointing"),
    "nemo": ("new_tokenizer", "vocabulary"),
}


@dataclass(frozen=True, slots=True)
class Planned:
    plan: Plan
    model: TrainedModel
    """Not yet saved."""


def plan_training(options: TrainOptions, *, gpus: int) -> Planned:
    dataset, base = dataset_named(options.dataset), system_named(options.settled("model"))
    train, dev = (cuts_to_hear(dataset, split, options.decode_as) for split in (TRAIN, DEV))
    if not train:
        raise VoxloomError(f"{dataset} has no cuts to train on; freeze a dataset that has a train split")
    engine, path = _engine_for(base)
    other = _ONLY_FOR["nemo" if engine == "whisper" else "whisper"]
    if unusable := [name for name in other if getattr(options, name) not in {None, 0, "no"}]:
        raise VoxloomError(f"--{unusable[0].replace('_', '-')} does not apply to a {engine} model; leave it out")
    if engine == "whisper":
        require_language(train, dataset)
    recipe = _recipe(options, engine, path, train, processes=outer_world()[1] or options.processes or gpus or 1)
    dev = sorted(dev, key=lambda cut: cut.digest)[: options.dev_cuts]
    stored = msgspec.to_builtins(replace(recipe, base=recogniser_identity(base.place)))
    model = TrainedModel(
        name=options.name,
        folder_name=safe_name(options.name),
        engine=engine,
        base=base.label,
        parent=base.trained,
        dataset=dataset,
        trained_on=[*base.trained_on, dataset.digest],
        recipe=stored,
        digest=digest_of(stored, [[cut.digest.hex() + cut.language for cut in cuts] for cuts in (train, dev)]),
    )
    plan = Plan(
        recipe=recipe,
        train=train,
        dev=dev,
        # A process that torchrun started beside this one must not find the checkpoints of another recipe.
        checkpoints=str(model.checkpoints / model.digest[:16]),
        out=str(model.checkpoints / "finished"),
        cache=str(settings.VOXLOOM_HOME / "cache"),
        cache_bytes=settings.VOXLOOM_CACHE_BYTES,
        device=options.device,
        fsdp=options.settled("fsdp") == "yes",
        gradient_checkpointing=options.gradient_checkpointing,
        checkpoint_every=options.checkpoint_every,
    )
    return Planned(plan, model)


def cuts_to_hear(dataset: Dataset, split: str, language: str | None) -> list[Cut]:
    cuts = frozen_cuts(dataset.cuts.usable().filter(split=split))
    return [replace(cut, language=language) if language else cut for cut in cuts]


def require_language(cuts: Sequence[Cut], dataset: Dataset) -> None:
    if any(cut.language == UNDETERMINED for cut in cuts):
        raise VoxloomError(f"the language of {dataset} is not known; name it with --decode-as")


def _engine_for(base: System) -> tuple[EngineName, str]:
    if base.place in FASTCONFORMERS or base.place.lower().endswith((".yaml", ".yml")):
        return "nemo", base.place
    kind, path = locate_model(base.place)
    if kind not in {"whisper", NEMO}:
        raise VoxloomError(f"{base.label}: a {kind} model cannot be trained here; name a Whisper or NeMo model")
    return "nemo" if kind == NEMO else "whisper", str(path)


def _recipe(options: TrainOptions, engine: EngineName, base: str, train: Sequence[Cut], *, processes: int) -> Recipe:
    is_whisper, settled = engine == "whisper", options.settled
    as_given = (
        "steps accumulate warmup lora_rank speed_perturb new_tokenizer vocabulary precision eval_every patience seed"
    )
    return Recipe(
        engine=engine,
        base=base,
        epochs=settled("epochs", 3 if is_whisper else 50),
        batch_size=settled("batch_size"),
        learning_rate=settled("learning_rate"),
        schedule=settled("schedule", "linear"),
        weight_decay=settled("weight_decay", 0.0),
        packing=is_whisper and settled("packing", "yes") == "yes",
        timestamp_share=settled("timestamp_share", 0.2) * is_whisper,
        spec_augment=settled("spec_augment", "no" if is_whisper else "yes") == "yes",
        processes=processes,
        metric="cer" if is_scored_by_character(train[0].language) else "wer",
        **options.model_dump(include=set(as_given.split())),
    )
