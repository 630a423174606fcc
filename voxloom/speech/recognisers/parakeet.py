"""NVIDIA's Parakeet TDT, through transformers."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import ParakeetForTDT, ParakeetProcessor

from voxloom.speech.errors import VoxloomError
from voxloom.speech.processor import cpu_flags, has_bfloat16
from voxloom.speech.recognisers.folders import parameter_count, quieten_transformers
from voxloom.speech.recognisers.int8 import quantise
from voxloom.speech.recognisers.interface import Hardware, Word, join_pieces
from voxloom.speech.samples import Audio
from voxloom.speech.spans import SAMPLE_RATE, to_seconds

_ENCODER_FRAME = 1280
_EARLY_S = 0.08
"""The model emits a token about one frame before its sound begins."""


class Parakeet:
    takes_language = False
    pads = False

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        quieten_transformers()
        device = hardware.chosen_device(has_gpu=torch.cuda.is_available())
        precision = _fastest_precision(device) if hardware.precision == "auto" else hardware.precision
        if (precision, device) == ("int8", "cuda"):
            raise VoxloomError("Parakeet runs in int8 on a CPU only; use --precision auto")
        self.batch_size, self.parameters = 32 if device == "cuda" else 8, parameter_count(folder)
        self._processor: Any = ParakeetProcessor.from_pretrained(folder)
        # The processor's own timed decoding copies the vocabulary for each token, a quarter of all the time.
        vocabulary = self._processor.tokenizer.get_vocab()
        self._pieces = {
            token: piece.replace("▁", " ") for piece, token in vocabulary.items() if piece[0] + piece[-1] != "<>"
        }
        dtype = getattr(torch, _fastest_float(device) if precision == "int8" else precision)
        self._model: Any = ParakeetForTDT.from_pretrained(folder, dtype=dtype)
        self._model.to(device).eval()
        self._model.encoder.subsampling.to(memory_format=torch.channels_last)
        if precision == "int8":
            quantise(self._model.encoder.layers)
        for layer in self._model.encoder.layers:
            _share_positions(layer.self_attn.relative_k_proj)

    def transcribe(self, clips: Sequence[Audio]) -> list[str]:
        batches = map(self.recognise, itertools.batched(clips, self.batch_size))
        return [" ".join(word.text for word in words) for batch in batches for words in batch]

    def recognise(self, clips: Sequence[Audio]) -> list[list[Word]]:
        features = self._processor(list(clips), sampling_rate=SAMPLE_RATE).to(self._model.device, self._model.dtype)
        # Speech takes under one step a frame; the limit ends a decoder that is stuck on one.
        with torch.inference_mode():
            output = self._model.generate(**features, max_new_tokens=2 * max(map(len, clips)) // _ENCODER_FRAME + 8)
        steps = zip(clips, output.sequences.tolist(), output.durations.tolist(), strict=True)
        return [join_pieces(self._timed(tokens, durations), length=len(clip)) for clip, tokens, durations in steps]

    def _timed(self, tokens: list[int], durations: list[int]) -> Iterator[tuple[str, float, float]]:
        start = 0
        for token, duration in zip(tokens, durations, strict=True):
            end = start + duration * _ENCODER_FRAME
            if piece := self._pieces.get(token):
                yield piece, to_seconds(start) + _EARLY_S, to_seconds(end)
            start = end


def _share_positions(projection: Any) -> None:
    """Every clip of a batch has the same positions, so project them once."""
    sizes = []

    def first_alone(_: Any, given: Any) -> Any:
        sizes.append(len(given[0]))
        return given[0][:1]

    projection.register_forward_pre_hook(first_alone)
    projection.register_forward_hook(lambda _, given, projected: projected.expand(sizes.pop(), -1, -1))


def _fastest_precision(device: str) -> str:
    return "int8" if device == "cpu" and "avx2" in cpu_flags() else _fastest_float(device)


def _fastest_float(device: str) -> str:
    return "bfloat16" if has_bfloat16(device) else "float32"
