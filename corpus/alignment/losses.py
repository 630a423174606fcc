"""What lies in no segment, and why."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from corpus.alignment.cuts import Stretch
from corpus.alignment.edit import Passage
from corpus.alignment.heard import Heard
from corpus.alignment.scores import Reason
from corpus.alignment.script import Script
from corpus.alignment.tokens import Indices
from voxloom.speech.spans import Span

_CUT = -1
_REASONS = Reason.NOT_WRITTEN, Reason.NOT_SPOKEN, Reason.NO_SAFE_CUT, Reason.CURATED
_NOT_WRITTEN, _NOT_SPOKEN, _NO_SAFE_CUT, _CURATED = range(len(_REASONS))


@dataclass(frozen=True, slots=True)
class Loss:
    """Either a span of a recording or some words of the transcript."""

    reason: Reason
    turn: int | None
    text: str
    words: int = 0
    recording: int | None = None
    span: Span | None = None


def find_losses(
    passages: Sequence[Passage], stretches: Sequence[Stretch], partners: Indices, heard: Heard, script: Script
) -> list[Loss]:
    audio, turns = np.full(len(heard), _NOT_WRITTEN), np.full(len(heard), -1)
    for passage in passages:
        i, j = passage.places[:-1][np.diff(passage.places[:, 0]) > 0].T
        audio[heard.tokens.word[i]] = _NO_SAFE_CUT
        turns[heard.tokens.word[i]] = script.turn[script.tokens.word[j.clip(max=passage.places[-1, 1] - 1)]]
    audio[heard.is_curated] = _CURATED
    text = np.append(audio, _NOT_SPOKEN)[partners]
    for stretch in stretches:
        audio[stretch.heard.start : stretch.heard.stop] = text[stretch.written.start : stretch.written.stop] = _CUT
    return [
        *(
            Loss(
                reason,
                int(turns[run[0]]) if turns[run[0]] >= 0 else None,
                heard.text_of(run),
                recording=int(heard.recording[run[0]]),
                span=heard.span_of(run),
            )
            for reason, run in _runs(audio, turns, heard.is_break[:-1].cumsum())
        ),
        *(
            Loss(reason, int(script.turn[run[0]]), script.text_of(run), len(run))
            for reason, run in _runs(text, script.turn)
        ),
    ]


def _runs(reasons: Indices, *also_constant: Indices) -> Iterator[tuple[Reason, range]]:
    changes = np.flatnonzero(np.diff([reasons, *also_constant]).any(axis=0)) + 1
    for start, end in itertools.pairwise([0, *changes.tolist(), len(reasons)]):
        if start < end and reasons[start] != _CUT:
            yield _REASONS[reasons[start]], range(start, end)
