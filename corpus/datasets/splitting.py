"""Dealing groups of cuts out to train, dev and test."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from voxloom.speech.cuts import DEV, TEST, TRAIN

_TOP_UPS = 3


class Group(NamedTuple):
    name: str
    """The same whenever the group is, so that the next version of a dataset is split much as this one."""
    length: int
    stratum: str
    split: str = ""
    """The one that it keeps, if it is not to be dealt."""


def deal(groups: Sequence[Group], *, dev: float, test: float, seed: int) -> list[str]:
    """The split of each group. Dev and test get about their shares of each stratum's length.

    With too few groups to go round, train is served first and dev last.
    """
    luck = [hashlib.sha256(f"{seed} {group.name}".encode()).digest() for group in groups]
    strata = defaultdict(list)
    for index in sorted(range(len(groups)), key=luck.__getitem__):
        strata[groups[index].stratum].append(index)
    shares = {split: share for split, share in ((TEST, test), (DEV, dev)) if share}
    splits = [group.split or TRAIN for group in groups]
    for members in strata.values():
        if len(members) > len(shares) or len(strata) == 1:
            _fill(splits, groups, members, shares)
    # Strata that are each too small to split may still have enough between them.
    everyone = [index for members in strata.values() for index in members]
    _fill(splits, groups, everyone, {split: share for split, share in shares.items() if split not in splits})
    return splits


def _fill(splits: list[str], groups: Sequence[Group], members: Sequence[int], shares: Mapping[str, float]) -> None:
    total = sum(groups[index].length for index in members)
    for number, (split, share) in enumerate(shares.items()):
        free = [index for index in members if splits[index] == TRAIN and not groups[index].split]
        held = sum(groups[index].length for index in members if groups[index].split == split)
        room, wanted, taken = max(len(free) - len(shares) + number, len(free) > 1), share * total - held, set[int]()
        # Going on past the first that does not fit would sweep every small group out of train.
        for index in (index for index in free if groups[index].length <= share * total):
            if len(taken) == room or groups[index].length > wanted:
                break
            taken.add(index)
            wanted -= groups[index].length
        for _ in range(min(_TOP_UPS, room - len(taken))):
            misses = {index: abs(groups[index].length - wanted) for index in free if index not in taken}
            nearest = min(misses, key=misses.__getitem__)
            if (taken or held) and misses[nearest] >= wanted:
                break
            taken.add(nearest)
            wanted -= groups[nearest].length
        for index in taken:
            splits[index] = split
