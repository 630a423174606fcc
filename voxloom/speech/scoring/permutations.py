"""Error rates that first find the best order: of speakers, or of the pieces between changes of speaker."""

import itertools
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from voxloom.speech.cuts import SPEAKER_CHANGE
from voxloom.speech.errors import VoxloomError
from voxloom.speech.scoring.counts import Counts, Tokenise, Tokens, count_errors, total, words

MOST_SPEAKERS = 200
EXACT_PIECES = 7
"""Up to this many, every order is tried."""

_NEAR = 8
_MOST_CELLS = 2 * 10**11


def cp_errors(references: Sequence[str], hypotheses: Sequence[str], tokenise: Tokenise = words) -> Counts:
    """Each text is all that one speaker says."""
    said, heard = list(map(tokenise, references)), list(map(tokenise, hypotheses))
    pairs = best_assignment(said, heard)
    return total(count_errors(() if r is None else said[r], () if h is None else heard[h]) for r, h in pairs)


def best_assignment(said: Sequence[Tokens], heard: Sequence[Tokens]) -> list[tuple[int | None, int | None]]:
    """Pairs of indexes. A speaker who has no partner is paired with None."""
    from scipy.optimize import linear_sum_assignment

    if (size := max(len(said), len(heard))) > MOST_SPEAKERS:
        raise VoxloomError(f"one recording has {size:,} speakers, and the limit is {MOST_SPEAKERS}; check the labels")
    rows, columns = ([*side, *[()] * (size - len(side))] for side in (said, heard))
    costs = [[Levenshtein.distance(row, column) for column in columns] for row in rows]
    partners = linear_sum_assignment(costs)[1].tolist() if size > 1 else [0] * size
    return [(r if r < len(said) else None, h if h < len(heard) else None) for r, h in enumerate(partners)]


def sc_errors(reference: str, hypothesis: str, tokenise: Tokenise = words) -> Counts:
    """Each text is one stream, with `<sc>` at each change of speaker.

    >>> sc_errors("yes please <sc> right", "right <sc> yes please").errors
    0
    """
    said = reference.replace(SPEAKER_CHANGE, " ")
    return count_errors(tokenise(said), tokenise(best_order(said, hypothesis, tokenise)))


def best_order(reference: str, hypothesis: str, tokenise: Tokenise) -> str:
    """The hypothesis, with its pieces in the order that is nearest to the reference.

    Past `EXACT_PIECES`, one piece at a time is moved for as long as that helps. That is never worse than no move.
    """
    order, said = tuple(piece for piece in hypothesis.split(SPEAKER_CHANGE) if piece.strip()), tokenise(reference)
    if len(order) < 2:
        return "".join(order)
    if 2 * _NEAR * len(order) * len(said) * len(tokenise(hypothesis)) > _MOST_CELLS:
        raise VoxloomError(
            f"{len(order):,} changes of speaker are too many to put in order; score windows, or use cpwer"
        )

    def cost(pieces: tuple[str, ...]) -> int:
        return Levenshtein.distance(said, tokenise(" ".join(pieces)))

    least = cost(order)
    if least and len(order) <= EXACT_PIECES:
        return " ".join(min(itertools.permutations(order), key=cost))
    while least:
        before = least
        for place in range(len(order)):
            least, order = min(
                [(least, order), *((cost(moved), moved) for moved in _moves(order, place))], key=lambda pair: pair[0]
            )
        if least == before:
            break
    return " ".join(order)


def _moves(order: tuple[str, ...], place: int) -> Iterator[tuple[str, ...]]:
    rest = order[:place] + order[place + 1 :]
    for to in range(max(place - _NEAR, 0), min(place + _NEAR + 1, len(order))):
        yield (*rest[:to], order[place], *rest[to:])
