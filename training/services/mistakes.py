"""What a system got wrong, word by word."""

import functools
from collections import Counter
from collections.abc import Sequence

from training.models import Evaluation
from training.services.evaluating import reference_of
from training.services.tallies import scored_set
from voxloom.speech.cuts import Cut
from voxloom.speech.scoring import Metric, Said, Scored, Scorer, Step, normaliser_named


def said_in(evaluation: Evaluation, cuts: Sequence[Cut]) -> list[list[Said]]:
    digests = [cut.digest.hex() for cut in cuts]
    found = dict(evaluation.hypotheses.filter(cut_digest__any=digests).values_list("cut_digest", "said"))
    return [[Said(*part) for part in found.get(digest, ())] for digest in digests]


def rescored(evaluation: Evaluation, cut: Cut, said: Sequence[Said], metric: Metric) -> Scored:
    """As it was scored, with its alignment."""
    scorer = Scorer(normaliser_named(evaluation.normaliser), spaces=evaluation.counts_spaces)
    return scorer.score(metric, reference_of(cut), said, cut.language)


@functools.lru_cache(maxsize=8)
def confusions(evaluation: Evaluation) -> Counter[Step]:
    cuts = {one.cut.cut_id: one.cut for one in scored_set(evaluation).placed}
    return Counter(
        step
        for cut, said in evaluation.hypotheses.filter(errors__gt=0).values_list("cut", "said")
        for step in rescored(evaluation, cuts[cut], [Said(*part) for part in said], "wer").streams[0].aligned()
        if step.kind != "correct"
    )
