"""One session's alignment, from drafts and turns to scored segments and an account of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from corpus.alignment.cuts import Stretch, choose_cuts
from corpus.alignment.edit import Passage
from corpus.alignment.heard import Heard, make_heard
from corpus.alignment.losses import Loss, find_losses
from corpus.alignment.match import match
from corpus.alignment.scores import DEFAULT_LIMITS, Limits, Reason, Scores, score
from corpus.alignment.script import Script, TurnText, make_script
from corpus.alignment.slopal import cut_on_anchors
from corpus.alignment.tokens import Indices
from voxloom.speech.drafting import Draft
from voxloom.speech.spans import MAX_CLIP, Span

type Matcher = Literal["global", "slopal"]

VERSION = 2
"""Raise it when the same input would be cut differently, so that stored sessions are aligned again."""

_SHARE_OF_SPEECH, _SHARE_OF_TEXT = 0.3, 0.5
_LONG_PASSAGE, _MANY_WORDS = 250, 1000
_MOST_REORDERINGS = 4


@dataclass(frozen=True, slots=True)
class AlignedSegment:
    recording: int
    """The index of its draft."""
    span: Span
    turn: int
    speaker: int | None
    words: range
    """Its place among the words of the whole transcript."""
    text: str
    heard: str
    scores: Scores
    objection: Reason | None


@dataclass(frozen=True, slots=True)
class Aligned:
    segments: list[AlignedSegment]
    losses: list[Loss]
    word_times: Indices
    """A row for each transcript word that was heard: its turn, its number in the turn, recording, start and end."""
    unmatched: list[int]
    """The drafts in which nothing matched."""
    belongs: bool
    """False if the transcript is of something else, and so nothing was kept."""


@dataclass(frozen=True, slots=True)
class Place:
    word: int
    evidence: float


def align(
    drafts: Sequence[Draft],
    turns: Sequence[TurnText],
    language: str,
    *,
    matcher: Matcher = "global",
    limits: Limits = DEFAULT_LIMITS,
    max_samples: int = MAX_CLIP,
    curated: Sequence[Sequence[Span]] | None = None,
) -> Aligned:
    """`curated` gives, for each draft, the spans that a person has touched: segments are cut around them."""
    curated = curated or [[] for _ in drafts]
    heard = make_heard(drafts, language, curated=curated)
    script = make_script(turns, language, heard=heard.tokens)
    rounds = match(heard, script)
    belongs = _belongs(rounds, heard, script)
    passages = [passage for found in rounds for passage in found] if belongs else []
    if matcher == "slopal" and belongs:
        stretches = [
            stretch
            for stretch in cut_on_anchors(heard, script, max_samples=max_samples)
            if not any(
                start < stretch.span.end and stretch.span.start < end
                for start, end in curated[heard.recording[stretch.heard[0]]]
            )
        ]
    else:
        stretches = [
            cut for passage in passages for cut in choose_cuts(passage, heard, script, max_samples=max_samples)
        ]
    stretches.sort(key=lambda stretch: stretch.heard.start)
    partners = _partners(passages, heard, script)
    return Aligned(
        segments=[_segment(stretch, heard, script, limits) for stretch in stretches],
        losses=find_losses(passages, stretches, partners, heard, script),
        word_times=_word_times(partners, heard, script),
        unmatched=sorted(set(range(len(drafts))) - set(heard.recording[partners[partners >= 0]].tolist())),
        belongs=belongs,
    )


def place_in(draft: Draft, turns: Sequence[TurnText], language: str) -> Place | None:
    """Where in a transcript a recording lies, if it is of that transcript at all."""
    heard = make_heard([draft], language, curated=[[]])
    script = make_script(turns, language, heard=heard.tokens)
    in_order, *_ = rounds = match(heard, script)
    if not _belongs(rounds, heard, script):
        return None
    longest = max(in_order, key=lambda passage: passage.evidence)
    return Place(int(script.tokens.word[longest.places[0, 1]]), sum(passage.evidence for passage in in_order))


def _belongs(rounds: Sequence[Sequence[Passage]], heard: Heard, script: Script) -> bool:
    """Any two sittings share the chair's formulas, so a few matches prove nothing. Nor do many, in no order."""
    matched = np.zeros((len(rounds), heard.recording.max(initial=0) + 1))
    recording_of = heard.recording[heard.tokens.word[:-1]]
    for counts, passages in zip(matched, rounds, strict=True):
        for passage in passages:
            np.add.at(counts, recording_of[passage.places[0, 0] : passage.places[-1, 0]], 1)
    # Recordings may be listed in any order, so each is judged by its own best round.
    in_order = matched.max(axis=0).sum()
    if in_order < matched.sum() / 2 and np.count_nonzero(matched, axis=0).max() > _MOST_REORDERINGS:
        return False
    longest = max((len(passage.likeness) for passages in rounds for passage in passages), default=0)
    enough = min(_SHARE_OF_SPEECH * len(heard.tokens), _SHARE_OF_TEXT * len(script.tokens))
    return bool(in_order > enough or (in_order >= _MANY_WORDS and longest >= _LONG_PASSAGE))


def _segment(stretch: Stretch, heard: Heard, script: Script, limits: Limits) -> AlignedSegment:
    turns = [turn for turn, _ in script.by_turn(stretch.written)]
    speakers = {script.speakers[turn] for turn in turns}
    scores = score(
        script.tokens.keys_of(stretch.written), heard.tokens.keys_of(stretch.heard), samples=stretch.span.length
    )
    return AlignedSegment(
        recording=int(heard.recording[stretch.heard[0]]),
        span=stretch.span,
        turn=turns[0],
        speaker=speakers.pop() if len(speakers) == 1 else None,
        words=stretch.written,
        text=script.text_of(stretch.written),
        heard=heard.text_of(stretch.heard),
        scores=scores,
        objection=limits.objection(scores),
    )


def _partners(passages: Sequence[Passage], heard: Heard, script: Script) -> Indices:
    """For each written word, the heard word at its place; -1 outside the passages."""
    partners = np.full(len(script), -1)
    for passage in passages:
        i, j = passage.places[:-1][np.diff(passage.places[:, 1]) > 0][::-1].T
        partners[script.tokens.word[j]] = heard.tokens.word[i.clip(max=passage.places[-1, 0] - 1)]
    return partners


def _word_times(partners: Indices, heard: Heard, script: Script) -> Indices:
    found = np.flatnonzero(partners >= 0)
    times = np.fromiter((word[1:] for word in heard.words), (np.int64, 2))[partners[found]]
    return np.column_stack(
        [
            script.turn[found],
            found - script.turn.searchsorted(script.turn[found]),
            heard.recording[partners[found]],
            times,
        ]
    )
