"""Getting the most from the machine's CPU."""

import ctypes
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


def usable_cores() -> int:
    """The cores that this process may use, or OMP_NUM_THREADS if that is set."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() and int(limit) else len(os.sched_getaffinity(0))


def reuse_freed_memory() -> None:
    """Have glibc keep large blocks for this process. It is for a process that exists to run models.

    By default each layer's output is mapped anew, and zeroing those pages can take a third of the time.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


@contextmanager
def piling_up() -> Iterator[None]:
    """For work that piles up millions of small objects, which the collector would walk again and again."""
    usual = gc.get_threshold()
    # Young garbage is still collected, since a decoder's objects hold files and form cycles.
    gc.set_threshold(20_000, 10**6, 10**6)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
