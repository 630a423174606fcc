"""The machine's processors, and how this process uses them."""

import ctypes
import gc
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8
_PR_SET_PDEATHSIG = 1


def usable_cores() -> int:
    """The cores that this process may use, or OMP_NUM_THREADS if that is set."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() and int(limit) else len(os.sched_getaffinity(0))


def cpu_flags() -> set[str]:
    return set(Path("/proc/cpuinfo").read_text().split())


def has_bfloat16(device: str) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device == "cpu":
        return bool(cpu_flags() & {"avx512_bf16", "amx_bf16"})
    import torch

    return bool(torch.cuda.is_bf16_supported(including_emulation=False))


def die_with_parent(by: signal.Signals = signal.SIGKILL) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(by))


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
