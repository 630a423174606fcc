"""A training process: python -m training.engines.main PLAN, alone or under torchrun."""

import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import msgspec

from training.engines.plan import EVENT, OUT_OF_MEMORY, Event, Failed, Plan
from voxloom.speech.errors import VoxloomError
from voxloom.speech.processor import die_with_parent, reuse_freed_memory

_MEMORY_WORDS = ("out of memory", "allocate memory", "not enough memory", "bad_alloc", "alloc_failed")


def main() -> None:
    die_with_parent()
    reuse_freed_memory()
    warnings.simplefilter("ignore")
    # Libraries print, and standard output is for events alone.
    events = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)

    def tell(event: Event) -> None:
        events.write(EVENT.encode() + msgspec.json.encode(event) + b"\n")

    try:
        _train(msgspec.msgpack.decode(Path(sys.argv[1]).read_bytes(), type=Plan), tell)
    except (VoxloomError, OSError, MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError) or any(words in str(error).lower() for words in _MEMORY_WORDS):
            tell(Failed(OUT_OF_MEMORY))
        elif isinstance(error, RuntimeError):
            raise
        else:
            tell(Failed(str(error)))
        sys.exit(1)


def _train(plan: Plan, tell: Callable[[Event], None]) -> None:
    from training.engines.loop import Training

    with tempfile.TemporaryDirectory(dir=Path(sys.argv[1]).parent) as work:
        if plan.recipe.engine == "whisper":
            from training.engines.whisper import WhisperEngine

            Training(plan, WhisperEngine(plan, Path(work)), tell).run()
        else:
            from training.engines.fastconformer import NemoEngine

            Training(plan, NemoEngine(plan, Path(work)), tell).run()


if __name__ == "__main__":
    main()
