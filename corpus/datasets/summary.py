"""The figures of each split."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from voxloom.speech.cuts import SPLITS, Cut
from voxloom.speech.spans import to_hours


@dataclass(slots=True)
class _Figures:
    cuts: int = 0
    samples: int = 0
    synthetic: int = 0
    speakers: set[Hashable] = field(default_factory=set)


class Summary:
    def __init__(self) -> None:
        self._splits: dict[str, _Figures] = defaultdict(_Figures)

    def add(self, split: str, length: int, speakers: Iterable[Hashable], *, is_synthetic: bool) -> None:
        figures = self._splits[split]
        figures.cuts += 1
        figures.samples += length
        figures.synthetic += is_synthetic
        figures.speakers.update(speakers)

    def add_cut(self, cut: Cut) -> Cut:
        speakers = [(part.speaker_id, part.speaker) for part in cut.supervisions if part.speaker is not None]
        self.add(cut.split, cut.length, speakers, is_synthetic=cut.is_synthetic)
        return cut

    def report(self) -> dict[str, dict[str, Any]]:
        return {
            split: {
                "cuts": figures.cuts,
                "hours": to_hours(figures.samples),
                "speakers": len(figures.speakers),
                "synthetic": figures.synthetic,
            }
            for split in ("", *SPLITS)
            if (figures := self._splits.get(split))
        }
