"""Who says what, and how loudly. None of it depends on the timing, so two timings can share one script."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simulation.conversations.utterances import Utterance

LEVEL_DB = -26
_MOST_GAIN_DB, _LOOKED_AT = 40, 100


class Scene(NamedTuple):
    """One conversation."""

    cast: list[int]
    seats: list[int]
    """For each turn, the speaker's place in the cast."""
    utterances: list[Utterance]
    levels_db: list[float]
    """For each of the cast."""


@dataclass(frozen=True, slots=True)
class Casting:
    sizes: Sequence[int]
    turns: int
    keeps_floor: float
    level_spread_db: float


def scenes(speakers: Sequence[Sequence[Utterance]], casting: Casting, chance: random.Random) -> Iterator[Scene]:
    """Without end. Each pass uses every utterance, and none comes twice in one conversation."""
    decks = [itertools.cycle(chance.sample(own, len(own))) for own in speakers]
    while True:
        left = [len(own) for own in speakers]
        tickets = [speaker for speaker, count in enumerate(left) for _ in range(count)]
        chance.shuffle(tickets)
        while cast := _drawn(tickets, left, size := chance.choice(casting.sizes)):
            # Those who have had their say make up the number, with no say in when the pass ends.
            extras = [s for s in chance.sample(range(len(speakers)), size) if s not in cast][: size - len(cast)]
            stock = [left[speaker] for speaker in cast] + [len(speakers[speaker]) for speaker in extras]
            seats = _seats(stock, casting, chance)
            for speaker, count in zip(cast, stock, strict=False):
                left[speaker] = count
            cast += extras
            levels = [LEVEL_DB + casting.level_spread_db * chance.uniform(-1, 1) for _ in cast]
            yield Scene(cast, seats, [next(decks[cast[seat]]) for seat in seats], levels)


def gain_db(utterance: Utterance, level_db: float) -> float:
    """Never exactly 0, by which a cut is known to be simulated."""
    return round(min(level_db - utterance.level_db, _MOST_GAIN_DB), 2) or 0.01


def _drawn(tickets: list[int], left: Sequence[int], size: int) -> list[int]:
    cast, again = list[int](), list[int]()
    while tickets and len(cast) < size and len(again) < _LOOKED_AT:
        if left[speaker := tickets.pop()]:
            (again if speaker in cast else cast).append(speaker)
    tickets += again
    return cast


def _seats(stock: list[int], casting: Casting, chance: random.Random) -> list[int]:
    """A Markov chain, but that everyone comes in before anyone comes back. It takes its turns from `stock`."""
    seats, seat, unheard = [], 0, list(range(len(stock) - 1, 0, -1))
    for to_come in reversed(range(max(casting.turns, len(stock)))):
        seats.append(seat)
        stock[seat] -= 1
        if stock[seat] and to_come > len(unheard) and chance.random() < casting.keeps_floor:
            continue
        if not (others := unheard[-1:] or [other for other, count in enumerate(stock) if count and other != seat]):
            break
        seat = unheard.pop() if unheard else chance.choice(others)
    return seats
