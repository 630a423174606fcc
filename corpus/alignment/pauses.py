"""Finding the real pause between two recognised words, whose own times are rough."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.alignment.tokens import Floats, Indices
from voxloom.speech.activity import FRAME, Activity, true_runs
from voxloom.speech.drafting import DraftWord
from voxloom.speech.recognisers.interface import usual_length
from voxloom.speech.spans import SAMPLE_RATE, Span, to_samples

_ROOM = to_samples(0.3)
_LATENESS = 0.65
"""Where in a short pause to cut: words start sharply, but fade."""
_TIMING_ERROR = to_samples(0.15)
_UNPUNCTUATED = 0.4
_FASTEST_SHARE = 0.5
_WITHIN_WORD = 0.4
_REACH = to_samples(0.5)
_FAINTEST_PAUSE_S, _LONG_PAUSE_S = 0.005, 1
_LONGEST_GAP = to_samples(4)
_MOST_UNHEARD_SPEECH = to_samples(1.2)
_STEP = to_samples(2) // FRAME
_NO_VOICE = 0.15 * 255
_WIDEST_RANGE = 2 * 45
_QUIET_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Pauses:
    """The places before each word of a recording, and after the last."""

    ends: Indices
    """Where a segment that stops here should end."""
    starts: Indices
    """Where a segment that begins here should start."""
    seconds: Floats
    """How long it is quiet; 0 if the words run together."""
    is_break: NDArray[np.bool_]
    """No segment may run across."""


def find_pauses(words: Sequence[DraftWord], activity: Activity) -> Pauses:
    times = np.fromiter((word[1:] for word in words), (np.int64, 2))
    rights = np.append(times[:, 0], activity.length)
    # Recognisers often close a word before it has been said.
    shortest = np.fromiter((usual_length(word.text) for word in words), np.int64) * _FASTEST_SHARE
    lefts = np.minimum(np.append(0, np.maximum(times[:, 1], times[:, 0] + shortest.astype(np.int64))), rights)
    is_punctuated = np.array([True, *(not word.text[-1].isalnum() for word in words)])
    runs, depths = _quiet_runs(activity)
    gaps, trust = _nearest_gaps(runs, lefts, rights, is_punctuated)
    quiet_from, quiet_to = runs.T
    # Quiet that ends before one word does, or begins after the next has, is more likely a consonant's closure.
    is_within_word = (quiet_to < lefts[gaps] + FRAME) | (quiet_from > rights[gaps])
    strengths = depths * trust * np.where(is_within_word, _WITHIN_WORD, 1)
    late = quiet_from + ((quiet_to - quiet_from) * _LATENESS).astype(np.int64)
    late = np.maximum(late, np.minimum(lefts[gaps], quiet_to - FRAME))
    joints = lefts + ((rights - lefts) * _LATENESS).astype(np.int64)

    # A long gap may hold a cough or unheard words, so each side takes the pause nearest to itself.
    ends, starts = np.minimum(lefts + _ROOM, joints), np.maximum(rights - _ROOM, joints)
    after, chosen = _strongest(gaps, strengths, np.maximum(quiet_from - lefts[gaps], 0), len(lefts))
    ends[gaps[chosen]] = np.minimum(late, np.maximum(quiet_from, lefts[gaps]) + _ROOM)[chosen]
    before, chosen = _strongest(gaps, strengths, np.maximum(rights[gaps] - quiet_to, 0), len(lefts))
    starts[gaps[chosen]] = np.maximum(late, np.minimum(quiet_to, rights[gaps]) - _ROOM)[chosen]
    starts[0] = max(min(starts[0], rights[0] - _ROOM), 0)
    ends[-1] = min(max(ends[-1], lefts[-1] + _ROOM), activity.length)
    ends[:-1] = np.minimum(np.maximum(ends, lefts + _ROOM // 2), starts)[:-1]
    seconds = np.minimum(after, before)

    is_break = starts - ends > _LONGEST_GAP
    for gap in np.flatnonzero(starts - ends > _MOST_UNHEARD_SPEECH):
        is_break[gap] |= activity.voiced(Span(ends[gap], starts[gap])) > _MOST_UNHEARD_SPEECH
    is_break[[0, -1]] = True
    return Pauses(ends, starts, seconds, is_break)


def keep_clear_of(pauses: Pauses, spans: Sequence[Span]) -> NDArray[np.bool_]:
    """Move and break the pauses so that no segment enters `spans`. Returns which words lie inside them."""
    middles = np.maximum.accumulate((pauses.starts[:-1] + pauses.ends[1:]) // 2)
    inside = np.zeros(len(middles), bool)
    for start, end in spans:
        first, last = middles.searchsorted([start, end])
        inside[first:last] = True
        pauses.is_break[first : last + 1] = True
        if pauses.ends[first] - start > min(_ROOM, pauses.seconds[first] * SAMPLE_RATE / 2):
            pauses.seconds[first] = 0
        if end - pauses.starts[last] > min(_ROOM, pauses.seconds[last] * SAMPLE_RATE / 2):
            pauses.seconds[last] = 0
        np.minimum(pauses.ends[: first + 1], start, out=pauses.ends[: first + 1])
        np.maximum(pauses.starts[last:], end, out=pauses.starts[last:])
    return inside


def _quiet_runs(activity: Activity) -> tuple[Indices, Floats]:
    """The quiet stretches, and the seconds that each is worth: less where the detector still hears a voice.

    Quiet is judged against the noise and the speech nearby, since both change through a sitting.
    """
    quiet = activity.voice < _NO_VOICE
    for start in range(0, len(quiet), _STEP):
        nearby = np.sort(activity.level[max(start - _STEP, 0) : start + 2 * _STEP])
        speech = int(nearby[len(nearby) * 9 // 10])
        floor = max(int(nearby[len(nearby) // 20]), speech - _WIDEST_RANGE)
        quiet[start : start + _STEP] |= activity.level[start : start + _STEP] <= floor + _QUIET_SHARE * (speech - floor)
    # One loud frame, such as a click, does not end a pause.
    quiet[2:-2] |= quiet[:-4] & quiet[1:-3] & quiet[3:-1] & quiet[4:]
    runs = true_runs(quiet)
    runs = runs[runs[:, 1] - runs[:, 0] > 1]
    least_voice = np.minimum.reduceat(np.append(activity.voice, np.uint8(0)), runs.ravel())[::2] / 255
    seconds = (runs[:, 1] - runs[:, 0]) * FRAME / SAMPLE_RATE
    return (runs * FRAME).clip(max=activity.length), seconds * np.interp(least_voice, (0.4, 1), (1, 0.3))


def _strongest(gaps: Indices, strengths: Floats, distances: Indices, count: int) -> tuple[Floats, Indices]:
    """Each gap's best strength for its distance, and the runs that have it."""
    near = np.minimum(strengths, _LONG_PAUSE_S) * np.exp(-((distances / _REACH) ** 2))
    best = np.zeros(count)
    np.maximum.at(best, gaps, near)
    return best, np.flatnonzero((near == best[gaps]) & (near > _FAINTEST_PAUSE_S))


def _nearest_gaps(
    runs: Indices, lefts: Indices, rights: Indices, is_punctuated: NDArray[np.bool_]
) -> tuple[Indices, Floats]:
    """For each quiet run, the gap between words that it most likely is, and how likely that is."""
    after = rights.searchsorted(runs.sum(axis=1) // 2)
    best, second, gaps = np.zeros(len(runs)), np.zeros(len(runs)), np.zeros(len(runs), np.int64)
    for offset in range(-2, 3):
        gap = (after + offset).clip(0, len(lefts) - 1)
        # The sound resumes where the next word starts, and stopped where the last one ended.
        early = np.maximum(lefts[gap] - runs[:, 1], 0) + np.maximum(runs[:, 0] - rights[gap], 0)
        outside = np.maximum(lefts[gap] - runs[:, 0], 0) + np.maximum(runs[:, 1] - rights[gap], 0)
        fit = np.exp(-((early / _TIMING_ERROR) ** 2) - outside / (3 * _TIMING_ERROR))
        fit *= np.where(is_punctuated[gap], 1, _UNPUNCTUATED) * (gap == after + offset)
        second, gaps = np.maximum(second, np.minimum(best, fit)), np.where(fit > best, gap, gaps)
        best = np.maximum(best, fit)
    return gaps, np.minimum(2.5 * best, 1) * (1 - second / np.maximum(best, 1e-9)) ** 0.5
