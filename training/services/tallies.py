"""A finished evaluation's counts as arrays. It never changes, so they are kept for the next page that asks."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from django.db import connection

from corpus.models import Cut, Recording
from corpus.services.cuts import frozen_cuts
from training.evaluation.comparison import Placed, ScoredSet, Tallies
from training.models import Evaluation


@dataclass(frozen=True, slots=True)
class _Cuts:
    dataset: int
    digest: str
    evaluation: Evaluation = field(compare=False)
    """Any that scored them."""


def scored_set(evaluation: Evaluation) -> ScoredSet:
    """Its cuts in the order of their digests, which is the same for any evaluation of the same data."""
    return _scored_set(_Cuts(evaluation.dataset_id, evaluation.data_digest, evaluation))


@functools.lru_cache(maxsize=8)
def _scored_set(scored: _Cuts) -> ScoredSet:
    digests = dict(scored.evaluation.hypotheses.values_list("cut", "cut_digest"))
    cuts = sorted(frozen_cuts(Cut.objects.filter(pk__any=digests)), key=lambda cut: digests[cut.cut_id or 0])
    recordings = Recording.objects.filter(pk__any={cut.tracks[0].source.recording_id for cut in cuts}).order_by()
    places = {pk: (corpus, session) for pk, corpus, session in recordings.values_list("pk", "corpus__name", "session")}
    return ScoredSet([Placed(cut, *places[cut.tracks[0].source.recording_id or 0]) for cut in cuts])


@functools.lru_cache(maxsize=256)
def tallies_of(evaluation: Evaluation, metric: str) -> Tallies:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT string_agg(btrim(counts ->> %s, '[]'), ',' ORDER BY cut_digest COLLATE "C") """
            "FROM training_hypothesis WHERE evaluation_id = %s",
            [metric, evaluation.pk],
        )
        return np.fromstring(cursor.fetchone()[0], np.int64, sep=",").reshape(-1, 4)


def pooled(firsts: Sequence[Evaluation], seconds: Sequence[Evaluation], metric: str) -> tuple[Tallies, Tallies]:
    """Each side may be several seeds of one system. Their counts are summed, and brought to the same length."""
    first, second = (np.sum([tallies_of(one, metric) for one in side], axis=0) for side in (firsts, seconds))
    return first * len(seconds), second * len(firsts)
