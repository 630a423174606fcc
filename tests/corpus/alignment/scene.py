"""Sittings on paper: a draft and its loudness made from text, so that the truth is exact."""

import random

import numpy as np

from corpus.alignment.align import align
from corpus.alignment.script import TurnText
from corpus.transcripts.notes import take_notes
from voxloom.speech.activity import FRAME, Activity
from voxloom.speech.drafting import Draft, DraftWord


def sentences(count, seed):
    chance = random.Random(seed)

    def word():
        return "".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(chance.randint(2, 4)))

    return [" ".join(word() for _ in range(chance.randint(6, 14))).capitalize() + "." for _ in range(count)]


def draft_of(spoken):
    """Each sentence is followed by a pause. Words are parted by spaces."""
    loud, words = [0] * 40, []
    for sentence in spoken:
        for text in sentence.split():
            frames = 6 + 2 * len(text.encode())
            words.append(DraftWord(text, len(loud) * FRAME, (len(loud) + frames) * FRAME))
            loud += [1] * frames
        loud += [0] * 40
    loud = np.array(loud, np.uint8)
    return Draft(words, Activity(loud * 255, 80 + loud * 100, len(loud) * FRAME))


def aligned(spoken, *turns, language="en", **options):
    texts = [TurnText(*take_notes(" ".join(turn)), speaker) for speaker, turn in enumerate(turns)]
    return align([draft_of(spoken)], texts, language, **options)


def kept_text(result):
    return " ".join(segment.text for segment in result.segments if not segment.objection)
