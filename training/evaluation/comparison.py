"""The difference between two systems on the same cuts, overall and by kind of speech."""

import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from voxloom.speech.cuts import Cut, Supervision
from voxloom.speech.intervals import FEWEST_GROUPS, paired_bootstrap
from voxloom.speech.scoring import Counts
from voxloom.speech.spans import Span, to_seconds

_UNKNOWN = "unknown"
_DURATIONS = {5: "under 5 s", 15: "5 to 15 s", 30.001: "15 to 30 s", np.inf: "over 30 s"}
_OVERLAPS = {1e-9: "none", 0.1: "under 10%", np.inf: "10% or more"}


class Pair(NamedTuple):
    cut: Cut
    corpus: str
    session: int | None
    first: Counts
    second: Counts


def compare_pairs(pairs: Sequence[Pair]) -> dict[str, Any]:
    _, group_of = _unit(pairs)
    shares = dict(zip((id(pair) for pair in pairs), overlap_shares([pair.cut for pair in pairs]), strict=True))
    aspects: dict[str, Callable[[Pair], str]] = {
        "age": lambda pair: _shared(pair.cut, _decade),
        "gender": lambda pair: _shared(pair.cut, lambda part: part.gender),
        "speaker": lambda pair: _shared(pair.cut, lambda part: part.speaker),
        "corpus": lambda pair: pair.corpus,
        "duration": lambda pair: _band(to_seconds(pair.cut.length), _DURATIONS),
        "overlap": lambda pair: _band(shares[id(pair)], _OVERLAPS),
    }
    order = [*_DURATIONS.values(), *_OVERLAPS.values()]
    by = {}
    for aspect, kind_of in aspects.items():
        kinds = _grouped(pairs, kind_of)
        names = sorted(kinds, key=lambda name: (order.index(name) if name in order else -1, name))
        by[aspect] = {name: _difference(kinds[name], group_of) for name in names}
    return whole_difference(pairs) | {"by": by}


def whole_difference(pairs: Sequence[Pair]) -> dict[str, Any]:
    unit, group_of = _unit(pairs)
    whole = _difference(pairs, group_of)
    return whole | {"resampled": unit, "verdict": _verdict(whole, unit)}


def rate_interval(pairs: Sequence[Pair]) -> tuple[float, float] | None:
    """Of the second system's own rate, which is its difference from a faultless one."""
    faultless = [pair._replace(first=Counts(length=pair.first.length)) for pair in pairs]
    return cast("tuple[float, float] | None", whole_difference(faultless)["interval"])


def overlap_shares(cuts: Sequence[Cut]) -> list[float]:
    """The share of each cut in which two or more people speak, counting those in its conversation's other cuts."""
    shares = [0.0] * len(cuts)
    for numbers in _grouped(range(len(cuts)), lambda number: cuts[number].conversation).values():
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


def _unit(pairs: Sequence[Pair]) -> tuple[str, Callable[[Pair], Hashable]]:
    """What is drawn in the bootstrap: the largest thing that every cut has just one of."""
    if all(_shared(pair.cut, lambda part: part.speaker) not in {_UNKNOWN, "several"} for pair in pairs):
        return "speakers", lambda pair: pair.cut.supervisions[0].speaker_id
    if any(pair.session or pair.cut.supervisions[0].speaker for pair in pairs):
        return (
            "sessions",
            lambda pair: (
                (pair.session, None)
                if pair.session
                else (None, pair.cut.supervisions[0].speaker_id or pair.cut.conversation)
            ),
        )
    return "sentences", lambda pair: pair.cut.text.casefold()


def _difference(pairs: Sequence[Pair], group_of: Callable[[Pair], Hashable]) -> dict[str, Any]:
    groups = [
        (sum(p.first.errors for p in own), sum(p.second.errors for p in own), sum(p.first.length for p in own))
        for own in _grouped(pairs, group_of).values()
    ]
    first, second, length = map(sum, zip(*groups, strict=True))
    intervals = paired_bootstrap(groups)
    return {
        "cuts": len(pairs),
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
