"""The engines and recognisers on a GPU, with no Django: `train`, `peer` or `recognise`, then `MANIFEST MODEL...`.

MANIFEST is NeMo's, with one short English clip a file. The last fifth of its speakers are the dev split.
"""

import argparse
import itertools
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_cache_path

from benchmarks.measuring import reported
from training.engines.launching import launch
from training.engines.plan import FASTCONFORMERS, Finished, Plan, Recipe
from voxloom.speech.cuts import Cut, Source, Supervision, Track
from voxloom.speech.files import checksum
from voxloom.speech.pcm import PcmCache
from voxloom.speech.recognisers import Hardware, load_recogniser
from voxloom.speech.recognisers.folders import locate_model
from voxloom.speech.scoring import Counts, Said, Scorer, normaliser_named
from voxloom.speech.spans import Span, to_samples, to_seconds

CACHE = PcmCache(user_cache_path("voxloom") / "benchmark", 10**9)
_BATCH = 16
_SHOWN = "precision steps best_step dev_error_before dev_error audio_hours_per_hour loader_wait".split()


def read_cuts(manifest: Path) -> list[Cut]:
    cuts = []
    for row in map(json.loads, manifest.read_text().splitlines()):
        path, span = manifest.parent / row["audio_filepath"], Span(0, to_samples(row["duration"]))
        track = Track(Source(str(path), checksum(path)), span)
        cuts.append(Cut((track,), (Supervision(span, row["text"], row["speaker"]),), path.stem, language="en"))
    return cuts


def plan_for(cuts: list[Cut], model: str, work: Path, **changes: Any) -> Plan:
    """`changes` are to the recipe or the plan."""
    speakers = sorted({cut.supervisions[0].speaker or "" for cut in cuts})
    unseen, is_whisper = speakers[-len(speakers) // 5 :], model not in FASTCONFORMERS
    given: dict[str, Any] = {
        "engine": "whisper" if is_whisper else "nemo",
        "base": str(locate_model(model)[1]) if is_whisper else model,
        **dict.fromkeys(["steps", "learning_rate", "vocabulary"]),
        **dict.fromkeys(["speed_perturb", "new_tokenizer", "fsdp", "gradient_checkpointing"], False),
        **dict.fromkeys(["lora_rank", "weight_decay", "patience", "seed"], 0),
        **dict.fromkeys(["epochs", "accumulate", "processes"], 1),
        **dict.fromkeys(["eval_every", "checkpoint_every"], 10**6),
        "batch_size": _BATCH,
        "schedule": "linear",
        "warmup": 0.1,
        "precision": "auto",
        "metric": "wer",
        "packing": is_whisper,
        "timestamp_share": 0.2,
        "spec_augment": not is_whisper,
        "device": "cuda",
        "train": [cut for cut in cuts if cut.supervisions[0].speaker not in unseen],
        "dev": [cut for cut in cuts if cut.supervisions[0].speaker in unseen],
        "checkpoints": str(work / "checkpoints"),
        "out": str(work / "model"),
        "cache": str(CACHE.folder),
        "cache_bytes": CACHE.max_bytes,
    } | changes
    recipe = Recipe(**{name: given.pop(name) for name in Recipe.__struct_fields__})
    return Plan(recipe=recipe, **given)


def trained(plan: Plan) -> dict[str, Any]:
    (report,) = (event.report for event in launch(plan) if isinstance(event, Finished))
    return {name: report[name] for name in _SHOWN}


def train(manifest: Path, model: str, changes: dict[str, Any]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as work:
        return trained(plan_for(read_cuts(manifest), model, Path(work), **changes))


def peer(manifest: Path, model: str, changes: dict[str, Any]) -> dict[str, Any]:
    """The same epochs over all the clips, by Voxloom and by Seq2SeqTrainer."""
    ours = train(manifest, model, changes | {"train": read_cuts(manifest), "dev": []})
    with tempfile.TemporaryDirectory() as out:
        recipe = "benchmarks.transformers_recipes", "train", manifest, out, ours["precision"], model
        theirs = reported([sys.executable, "-m", *recipe, str(changes.get("epochs", 1)), str(_BATCH)], os.environ)
    speed = theirs["audio_hours_per_hour"]
    return ours | {"recipe": round(speed), "ratio": round(ours["audio_hours_per_hour"] / speed, 2)}


def recognise(manifest: Path, model: str, changes: dict[str, Any]) -> dict[str, Any]:
    """With word times, as `build` asks for them."""
    cuts, recogniser = read_cuts(manifest), load_recogniser(model, "en", Hardware("cuda", **changes))
    batches = list(itertools.batched([cut.render(CACHE.samples) for cut in cuts], recogniser.batch_size))
    recogniser.recognise(batches[0])
    started = time.perf_counter()
    heard = [" ".join(word.text for word in words) for batch in batches for words in recogniser.recognise(batch)]
    seconds, scorer, counts = time.perf_counter() - started, Scorer(normaliser_named("basic")), Counts()
    for cut, text in zip(cuts, heard, strict=True):
        counts += scorer.score("wer", [Said(cut.text)], [Said(text)], "en").counts
    speed = round(to_seconds(sum(cut.length for cut in cuts)) / seconds)
    return {"times_real_time": speed, "wer": counts.errors / counts.length}


def main() -> None:
    works = {work.__name__: work for work in (train, peer, recognise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=works)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--set", type=msgspec.json.decode, default={}, help='Such as {"epochs": 10}.')
    given = parser.parse_args()
    for model in given.models:
        print(Path(model).name, given.set, works[given.work](given.manifest, model, given.set), flush=True)


if __name__ == "__main__":
    main()
