"""When each turn starts: as near to the δ that it asks for as a conversation allows."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from simulation.conversations.script import Scene
from simulation.conversations.utterances import Utterance
from simulation.timing.measuring import JOINED_MS

LONGEST_BURST_MS = 29_800
"""Speech with no gap in it must fit in a window, with its margins."""
LEAD_MS = 200

_OWN_GAP_MS, _LEAST_GAP_MS, _ALONE_MS = JOINED_MS + 10, 10, 100


class Turn(NamedTuple):
    start: int
    end: int
    seat: int
    utterance: Utterance


def place(scene: Scene, offsets: Sequence[int], spare_gaps: Sequence[int]) -> list[Turn]:
    """Nobody overlaps themself, no three speak at once, and no turn lies within another."""
    turns, free_from = list[Turn](), [0] * len(scene.cast)
    floor = earliest = burst = 0
    for seat, utterance, offset, spare in zip(scene.seats, scene.utterances, offsets, spare_gaps, strict=True):
        length = utterance.length_ms
        start = max(floor + offset, earliest, free_from[seat], floor - length + _ALONE_MS) if turns else LEAD_MS
        if offset < 0 and turns and (start >= floor or start + length - burst > LONGEST_BURST_MS):
            start = max(floor + spare, floor, free_from[seat])
        if start >= floor:
            burst = start = max(start, floor + _LEAST_GAP_MS)
        earliest, floor = max(floor, start + _ALONE_MS), start + length
        free_from[seat] = floor + _OWN_GAP_MS
        turns.append(Turn(start, floor, seat, utterance))
    return turns


def with_backchannels(
    turns: Sequence[Turn], short: Sequence[Sequence[Utterance]], per_minute: float, chance: random.Random
) -> list[Turn]:
    """Short turns are put wholly within others, where one person speaks alone. `short` has each seat's."""
    added, owed = [], chance.random()
    for before, turn, after in zip([None, *turns[:-1]], turns, [*turns[1:], None], strict=True):
        owed += per_minute * (turn.end - (before.end if before else 0)) / 60_000
        start = max(turn.start, before.end if before else 0) + _OWN_GAP_MS
        end = min(turn.end, after.start if after else turn.end) - _OWN_GAP_MS
        if (count := math.floor(owed)) and (others := [s for s, own in enumerate(short) if own and s != turn.seat]):
            share = (end - start) // count
            for number in range(count):
                utterance = chance.choice(short[seat := chance.choice(others)])
                if (slack := share - utterance.length_ms - _OWN_GAP_MS) > 0:
                    at = start + number * share + chance.randrange(slack)
                    added.append(Turn(at, at + utterance.length_ms, seat, utterance))
                    owed -= 1
        owed = min(owed, 2)
    return sorted([*turns, *added], key=lambda turn: turn.start)
