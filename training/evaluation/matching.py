"""Giving someone else's hypotheses to a dataset's cuts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from corpus.alignment.differences import time_words
from training.evaluation.files import Item, audio_names, by_name
from voxloom.speech.cuts import Cut
from voxloom.speech.scoring import Said
from voxloom.speech.spans import Span, to_samples, to_seconds

_MOSTLY = 0.8
_LEEWAY = to_samples(0.25)


class _Named(NamedTuple):
    names: Sequence[str]
    number: int


def hypotheses_of(
    cuts: Sequence[Cut], items: Sequence[Item], source_ids: Mapping[int, str]
) -> tuple[dict[int, list[Said]], int]:
    """By the index of the cut, and how many belong to none. `source_ids` has each segment's id in its corpus."""
    named = by_name(_Named(_names(cut, source_ids), number) for number, cut in enumerate(cuts))
    conversations, theirs = defaultdict(list), by_name(items)
    for number, cut in enumerate(cuts):
        conversations[cut.conversation].append(number)
    found, strays = defaultdict[int, list[Said]](list), 0
    for item in items:
        if own := next((named[name] for name in item.names if name in named and name in theirs), None):
            found[own.number] = item.said
        elif (numbers := conversations.get(item.names[0])) and all(part.start is not None for part in item.said):
            bounds = np.array([(cuts[n].offset, cuts[n].offset + cuts[n].length) for n in numbers])
            for place, said in (placed for part in item.said for placed in _placed(part, bounds)):
                strays += place is None
                if place is not None:
                    found[numbers[place]].append(said)
        else:
            strays += 1
    return dict(found), strays


def _names(cut: Cut, source_ids: Mapping[int, str]) -> list[str]:
    track, ids = cut.tracks[0], [source_ids.get(part.segment_id or 0, "") for part in cut.supervisions]
    return [
        cut.name,
        *ids * (len(ids) == 1),
        *audio_names(
            track.source.file, to_seconds(track.span.start), may_be_whole=track.span.end == track.source.length
        ),
    ]


def _placed(said: Said, bounds: "np.ndarray") -> Iterator[tuple[int | None, Said]]:
    """A stretch goes to the cut that it fits best. One that lies across several goes a word at a time."""
    span = Span(to_samples(said.start or 0), to_samples(said.end or 0))
    shared = np.minimum(bounds[:, 1], span.end) - np.maximum(bounds[:, 0], span.start)
    best = int(np.lexsort((bounds[:, 1] - bounds[:, 0], -shared))[0])
    if shared[best] >= _MOSTLY * span.length or len(said.text.split()) < 2:
        yield best if shared[best] > -_LEEWAY else None, said
        return
    for word, place in time_words(said.text, span, [], ""):
        yield from _placed(Said(word, said.speaker, *map(to_seconds, place)), bounds)
