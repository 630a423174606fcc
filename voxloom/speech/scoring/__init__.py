"""Error rates, as counts that add up.

>>> cp_errors(["the cat", "sat on"], ["the cat sat", "on"]).rate
0.5
>>> (word_errors("a b c", "a x c d") + word_errors("", "e")).errors
3
"""

from voxloom.speech.scoring.counts import Counts, Step, align, character_errors, word_errors
from voxloom.speech.scoring.metrics import METRICS, Metric, Scorer
from voxloom.speech.scoring.normalisers import Normaliser, normaliser_named
from voxloom.speech.scoring.permutations import cp_errors, sc_errors
from voxloom.speech.scoring.streams import Said, Scored

__all__ = [
    "METRICS",
    "Counts",
    "Metric",
    "Normaliser",
    "Said",
    "Scored",
    "Scorer",
    "Step",
    "align",
    "character_errors",
    "cp_errors",
    "normaliser_named",
    "sc_errors",
    "word_errors",
]
