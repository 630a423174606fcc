"""What differs between two datasets."""

from collections.abc import Callable
from typing import Any

from django.db.models import Exists, OuterRef

from corpus.datasets.texts import Effect
from corpus.models import Dataset
from corpus.services.cuts import frozen_cuts
from voxloom.speech.cuts import Cut

_ASPECTS: dict[str, Callable[[Cut], str]] = {
    "moved": lambda cut: cut.split,
    "text_changed": lambda cut: cut.text,
    "speaker_changed": lambda cut: ", ".join(cut.texts_by_speaker),
}


def compare_datasets(before: Dataset, after: Dataset) -> dict[str, Any]:
    """A cut is the same one if it has the same audio. So one whose bounds were moved is removed and added."""
    effects = {name: Effect() for name in ("added", "removed", *_ASPECTS)}
    old = _unlike(before, after)
    for key, cut in _unlike(after, before).items():
        if not (was := old.pop(key, None)):
            effects["added"].add(cut.length, "", f"{cut.name}: {cut.text}")
        for name, aspect in _ASPECTS.items() if was else ():
            if was and aspect(was) != aspect(cut):
                effects[name].add(cut.length, f"{cut.name}: {aspect(was)}", aspect(cut))
    for cut in old.values():
        effects["removed"].add(cut.length, f"{cut.name}: {cut.text}", "")
    options = sorted(before.recipe.keys() | after.recipe.keys())
    return {
        "before": str(before),
        "after": str(after),
        "same_digest": before.digest == after.digest,
        "recipe": {
            name: values
            for name in options
            if (values := [d.recipe.get(name) for d in (before, after)])[0] != values[1]
        },
        "cuts": {name: effect.report() for name, effect in effects.items()},
    }


def _unlike(dataset: Dataset, other: Dataset) -> dict[object, Cut]:
    twins = other.cuts.filter(**{name: OuterRef(name) for name in ("name", "split", "tracks", "supervisions")})
    found: dict[object, Cut] = {}
    for cut in frozen_cuts(dataset.cuts.filter(~Exists(twins))):
        audio = tuple((t.source.checksum, t.source.channel, t.span, t.offset, t.gain_db, t.speed) for t in cut.tracks)
        found[(audio, cut.name) if audio in found else audio] = cut
    return found
