"""The one loader: batches of Cuts in, tensors out, made ahead in other processes."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from torch.utils.data import DataLoader

from voxloom.speech.cuts import Cut
from voxloom.speech.errors import VoxloomError
from voxloom.speech.pcm import PcmCache
from voxloom.speech.samples import Audio

type Tensors = dict[str, Any]
type Collate = Callable[[Sequence[Cut], Sequence[Audio]], Tensors]


@dataclass(frozen=True, slots=True)
class _Rendering:
    cache: PcmCache
    collate: Collate

    def __getitem__(self, cuts: Sequence[Cut]) -> tuple[Tensors, int] | VoxloomError:
        """An error is handed back, since one that is raised here would reach the user as a traceback."""
        try:
            return self.collate(cuts, [cut.render(self.cache.samples) for cut in cuts]), sum(map(_audio_in, cuts))
        except VoxloomError as error:
            return error


class Loader:
    def __init__(
        self, batches: Iterable[Sequence[Cut]], cache: PcmCache, collate: Collate, *, workers: int, pin: bool
    ) -> None:
        self.waited_s, self.samples = 0.0, 0
        rendering = _Rendering(cache, collate)
        options = {"num_workers": workers, "pin_memory": pin, "prefetch_factor": 4, "multiprocessing_context": "fork"}
        self._ready: Iterator[Any] = iter(
            DataLoader(rendering, batch_size=None, sampler=batches, collate_fn=_as_it_is, **options)
        )

    def next(self) -> Tensors:
        started, found = time.perf_counter(), next(self._ready)
        self.waited_s += time.perf_counter() - started
        if isinstance(found, VoxloomError):
            raise found
        self.samples += found[1]
        return dict(found[0])


def _as_it_is[T](item: T) -> T:
    return item


def _audio_in(cut: Cut) -> int:
    """Less the gaps that packing put in."""
    return min(cut.length, sum(track.length for track in cut.tracks))
