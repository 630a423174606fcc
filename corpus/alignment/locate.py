"""Finding which of many transcripts a recording belongs to."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from corpus.alignment.tokens import grams

_SHORTLIST = 3
_FEWEST_SHARED = 4


def shortlist(
    drafts: Mapping[int, Sequence[str]], transcripts: Iterable[tuple[int, Sequence[str]]]
) -> dict[int, list[int]]:
    """For each draft, the transcripts that hold most of its n-grams, best first. Each transcript is read once."""
    own = [np.unique(grams(keys)) for keys in drafts.values()]
    numbers, owners = np.concatenate(own), np.arange(len(own)).repeat([len(found) for found in own])
    order = numbers.argsort()
    numbers, owners = numbers[order], owners[order]
    ids, shared = [], []
    for transcript, keys in transcripts:
        wanted = np.unique(grams(keys))
        first, last = numbers.searchsorted(wanted), numbers.searchsorted(wanted, side="right")
        counts = last - first
        hits = np.arange(counts.sum()) + (first - counts.cumsum() + counts).repeat(counts)
        ids.append(transcript)
        shared.append(np.bincount(owners[hits], minlength=len(own)))
    table = np.array(shared).reshape(len(ids), len(own)).T
    return {
        draft: [ids[i] for i in (-row).argsort(kind="stable")[:_SHORTLIST] if row[i] >= _FEWEST_SHARED]
        for draft, row in zip(drafts, table, strict=True)
    }
