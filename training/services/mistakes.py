"""What a system got wrong, word by word."""

import functools
from collections import Counter
from collections.abc import Sequence

from training.evaluation.comparison import ScoredSet
from training.models import Evaluation
from training.services.evaluating import reference_of
from training.services.tallies import scored_set
from voxloom.speech.cuts import Cut
from voxloom.speech.scoring import Metric, Said, Scored, Scorer, Step, align, normaliser_named
from voxloom.speech.scoring.streams import joined


def said_in(evaluation: Evaluation, cuts: Sequence[Cut]) -> list[list[Said]]:
    digests = [cut.digest.hex() for cut in cuts]
    found = dict(evaluation.hypotheses.filter(cut_digest__any=digests).values_list("cut_digest", "said"))
    return [[Said(*part) for part in found.get(digest, ())] for digest in digests]


def rescored(evaluation: Evaluation, cut: Cut, said: Sequence[Said], metric: Metric) -> Scored:
    """As it was scored, with its alignment."""
    scorer = Scorer(normaliser_named(evaluation.normaliser), spaces=evaluation.counts_spaces)
    return scorer.score(metric, reference_of(cut), said, cut.language)


@functools.lru_cache(maxsize=32)
def confusions(evaluation: Evaluation) -> Counter[Step]:
    normalise, references = (
        normaliser_named(evaluation.normaliser),
        _references(scored_set(evaluation), evaluation.normaliser),
    )
    scorer, found = Scorer(normalise), Counter[Step]()
    for digest, said in evaluation.hypotheses.filter(errors__gt=0).order_by().values_list("cut_digest", "said"):
        language, reference = references[digest]
        heard = joined(scorer.normalised([Said(*part) for part in said], language)).split()
        found.update([step for step in align(reference, heard) if step.kind != "correct"])
    return found


@functools.lru_cache(maxsize=4)
def _references(cuts: ScoredSet, normaliser: str) -> dict[str, tuple[str, list[str]]]:
    scorer = Scorer(normaliser_named(normaliser))
    return {
        cut.digest.hex(): (cut.language, joined(scorer.normalised(reference_of(cut), cut.language)).split())
        for cut, _, _ in cuts.placed
    }
