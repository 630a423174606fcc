"""Text from clips of any length."""

import itertools
import tempfile
from collections.abc import Callable, Sequence

from voxloom.speech.activity import detect_activity
from voxloom.speech.drafting import plan_blocks
from voxloom.speech.pcm import Pcm
from voxloom.speech.samples import Audio, to_pcm16
from voxloom.speech.spans import MAX_CLIP


def transcribe_any(
    transcribe: Callable[[Sequence[Audio]], list[str]], clips: Sequence[Audio], *, batch_size: int
) -> list[str]:
    """A clip of more than 30 s is heard in blocks that end in its pauses."""
    blocks = [(number, block) for number, clip in enumerate(clips) for block in _blocks(clip)]
    texts: list[list[str]] = [[] for _ in clips]
    for batch in itertools.batched(blocks, batch_size):
        for (number, _), text in zip(batch, transcribe([block for _, block in batch]), strict=True):
            texts[number].append(text)
    return [" ".join(" ".join(own).split()) for own in texts]


def _blocks(clip: Audio) -> list[Audio]:
    if len(clip) <= MAX_CLIP:
        return [clip]
    with tempfile.TemporaryFile() as file:
        to_pcm16(clip).tofile(file)
        file.flush()
        return [clip[span.start : span.end] for span in plan_blocks(detect_activity(Pcm(file)))]
