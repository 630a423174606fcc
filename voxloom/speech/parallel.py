"""One function over many small pieces of work, on several cores."""

import itertools
import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor

from voxloom.speech.processor import die_with_parent

_BATCH = 64
# Starting the processes takes about as long as this many batches of clips.
_FEW_BATCHES = 4


def map_in_order[T, R](function: Callable[[T], R], items: Iterable[T], *, processes: int) -> Iterator[R]:
    """Only a few batches are under way at once, so memory does not grow with `items`. `function` must pickle."""
    batches = itertools.batched(items, _BATCH)
    first = list(itertools.islice(batches, _FEW_BATCHES + 1))
    batches_in_all = itertools.chain(first, batches)
    if processes == 1 or len(first) <= _FEW_BATCHES:
        yield from map(function, itertools.chain.from_iterable(batches_in_all))
        return
    pool = process_pool(processes)
    try:
        pending: deque[Future[list[R]]] = deque()
        for batch in batches_in_all:
            pending.append(pool.submit(_apply, function, batch))
            if len(pending) > 16 * processes:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def process_pool(processes: int) -> ProcessPoolExecutor:
    # A forked process would share its parent's database connection.
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), initializer=_serve_parent)


def _apply[T, R](function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    return [function(item) for item in batch]


def _serve_parent() -> None:
    """The parent decides when to stop, and if it is killed, this process goes with it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with_parent()
