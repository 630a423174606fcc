"""The difference between two systems on the same cuts, overall and by kind of speech."""

import bisect
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxloom.speech.cuts import Cut, Supervision
from voxloom.speech.intervals import FEWEST_GROUPS, paired_bootstrap
from voxloom.speech.spans import Span, to_seconds

_UNKNOWN = "unknown"
_DURATIONS = {5: "under 5 s", 15: "5 to 15 s", 30.001: "15 to 30 s", np.inf: "over 30 s"}
_OVERLAPS = {1e-9: "none", 0.1: "under 10%", np.inf: "10% or more"}


type Tallies = NDArray[np.int64]
"""A row for each cut: substitutions, deletions, insertions and length."""

ASPECTS = "age", "gender", "speaker", "corpus", "duration", "overlap"


class Placed(NamedTuple):
    cut: Cut
    corpus: str
    session: int | None


class ScoredSet:
    """Some cuts, with what is drawn in the bootstrap and the kinds of speech that they are."""

    def __init__(self, placed: Sequence[Placed]) -> None:
        self.placed, (self.unit, group_of) = placed, _unit(placed)
        numbers: dict[Hashable, int] = {}
        self._groups = np.array([numbers.setdefault(group_of(one), len(numbers)) for one in placed], int)

    def difference(self, first: Tallies, second: Tallies) -> dict[str, Any]:
        whole = _difference(first, second, self._groups)
        return whole | {"resampled": self.unit, "verdict": _verdict(whole, self.unit)}

    def interval(self, tallies: Tallies) -> Any:
        """Of a system's own rate, which is its difference from a faultless one."""
        return _difference(tallies * np.array([0, 0, 0, 1], np.int64), tallies, self._groups)["interval"]

    def by(self, aspect: str, first: Tallies, second: Tallies) -> dict[str, dict[str, Any]]:
        kinds, order = (
            _grouped(range(len(self.placed)), self._kinds(aspect).__getitem__),
            [*_DURATIONS.values(), *_OVERLAPS.values()],
        )
        names = sorted(kinds, key=lambda name: (order.index(name) if name in order else -1, name))
        return {name: _difference(first[kinds[name]], second[kinds[name]], self._groups[kinds[name]]) for name in names}

    def _kinds(self, aspect: str) -> list[str]:
        cuts = [one.cut for one in self.placed]
        match aspect:
            case "corpus":
                return [one.corpus for one in self.placed]
            case "duration":
                return [_band(to_seconds(cut.length), _DURATIONS) for cut in cuts]
            case "overlap":
                return [_band(share, _OVERLAPS) for share in overlap_shares(cuts)]
        return [_shared(cut, _decade if aspect == "age" else operator.attrgetter(aspect)) for cut in cuts]


def overlap_shares(cuts: Sequence[Cut]) -> list[float]:
    """The share of each cut in which two or more people speak, counting those in its conversation's other cuts."""
    shares = [0.0] * len(cuts)
    for numbers in _grouped(range(len(cuts)), lambda number: cuts[number].conversation).values():
        if sum(len(cuts[n].supervisions) for n in numbers) < 2:
            continue
        spans = np.array(
            [part.span.shifted(cuts[n].offset) for n in numbers for part in cuts[n].supervisions if part.text]
            or [Span(0, 0)]
        )
        order = np.argsort(edges := spans.T.ravel(), kind="stable")
        speaking = np.cumsum(np.repeat([1, -1], len(spans))[order])
        so_far = np.append(0, np.cumsum(np.diff(edges[order]) * (speaking[:-1] > 1)))
        for n in numbers:
            before, after = np.interp([cuts[n].offset, cuts[n].offset + cuts[n].length], edges[order], so_far)
            shares[n] = float(after - before) / cuts[n].length
    return shares


def _unit(placed: Sequence[Placed]) -> tuple[str, Callable[[Placed], Hashable]]:
    """What is drawn in the bootstrap: the largest thing that every cut has just one of."""
    if all(_shared(one.cut, lambda part: part.speaker) not in {_UNKNOWN, "several"} for one in placed):
        return "speakers", lambda one: one.cut.supervisions[0].speaker_id
    if any(one.session or one.cut.supervisions[0].speaker for one in placed):
        return (
            "sessions",
            lambda one: (
                (one.session, None)
                if one.session
                else (None, one.cut.supervisions[0].speaker_id or one.cut.conversation)
            ),
        )
    return "sentences", lambda one: one.cut.text.casefold()


def _difference(mine: Tallies, theirs: Tallies, numbers: Tallies) -> dict[str, Any]:
    _, members = np.unique(numbers, return_inverse=True)
    columns = mine[:, :3].sum(axis=1), theirs[:, :3].sum(axis=1), mine[:, 3]
    groups = np.column_stack([np.bincount(members, column) for column in columns])
    (first, second, length), intervals = map(int, groups.sum(axis=0)), paired_bootstrap(groups)
    return {
        "cuts": len(numbers),
        "groups": len(groups),
        "length": length,
        "a": first / length if length else None,
        "b": second / length if length else None,
        "difference": (second - first) / length if length else None,
        "relative": (second - first) / first if first else None,
        "interval": intervals and intervals.absolute,
        "relative_interval": intervals and intervals.relative,
    }


def _verdict(whole: dict[str, Any], unit: str) -> str:
    if not whole["interval"]:
        return f"too few {unit} to tell: there are {whole['groups']}, and an interval needs {FEWEST_GROUPS}"
    low, high = whole["interval"]
    return "B is better" if high < 0 else "A is better" if low > 0 else "no detectable difference"


def _grouped[T, K](items: Sequence[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _shared(cut: Cut, trait: Callable[[Supervision], str | None]) -> str:
    found = {trait(part) or _UNKNOWN for part in cut.supervisions}
    return found.pop() if len(found) == 1 else "several"


def _decade(part: Supervision) -> str:
    """A range wider than a decade keeps its own name."""
    if part.age_min is None or part.age_max is None:
        return ""
    start = part.age_min // 10 * 10
    return f"{start}-{start + 9}" if part.age_max - part.age_min < 10 else f"{part.age_min}-{part.age_max}"


def _band(value: float, bands: dict[float, str]) -> str:
    return list(bands.values())[bisect.bisect_right(list(bands), value)]
