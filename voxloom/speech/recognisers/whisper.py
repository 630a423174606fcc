"""Whisper through faster-whisper: greedy, batched, and timed by its own cross-attention."""

import itertools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from voxloom.speech.cuts import SPEAKER_CHANGE
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import whisper_language
from voxloom.speech.processor import cpu_flags, usable_cores
from voxloom.speech.recognisers.folders import ctranslate2_folder, parameter_count
from voxloom.speech.recognisers.interface import Hardware, Word, join_pieces, most_tokens, usual_length
from voxloom.speech.samples import Audio
from voxloom.speech.spans import MAX_CLIP, to_seconds

_CPU_BATCH = 4
_MOST_TOKENS, _BEAMS = 224, 5
_MEL_HOP = 160
_EARLY_S = 0.06


def load_whisper(kind: type[WhisperModel], folder: Path, hardware: Hardware, *, workers: int = 1) -> WhisperModel:
    # CTranslate2 uses AVX-512 only if asked. bfloat16 marks a processor new enough to gain by it.
    if "avx512_bf16" in cpu_flags():
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
    device = hardware.chosen_device(has_gpu=ctranslate2.get_cuda_device_count() > 0)
    if device == "cuda":
        load_cublas()
    supported = ctranslate2.get_supported_compute_types(device)
    fastest = ["float16", "float32"] if device == "cuda" else ["int8", "float32"]
    wanted = fastest if hardware.precision == "auto" else [hardware.precision]
    precision = next((name for name in wanted if name in supported), None)
    if precision is None:
        raise VoxloomError(f"Whisper cannot run in {hardware.precision} on this {device}; use --precision auto")
    workers = 1 if device == "cuda" else min(workers, usable_cores())
    return kind(
        str(ctranslate2_folder(folder)),
        device=device,
        compute_type=precision,
        cpu_threads=usable_cores() // workers,
        num_workers=workers,
    )


def load_cublas() -> None:
    """CTranslate2 asks for it by name. It comes in torch's wheels, on no library path, and importing torch loads it."""
    import torch  # noqa: F401


def whisper_code(model: WhisperModel, language: str) -> str:
    code = whisper_language(language)
    if code not in model.supported_languages or model.hf_tokenizer.token_to_id(f"<|{code}|>") is None:
        raise VoxloomError(
            f"this Whisper model does not know the language {language!r}; name a related one with --decode-as"
        )
    return code


class Whisper:
    batch_size = 16
    takes_language = True
    pads = True

    def __init__(self, folder: Path, language: str, hardware: Hardware) -> None:
        self._model = model = load_whisper(WhisperModel, folder, hardware, workers=self.batch_size // _CPU_BATCH)
        code, self.parameters = whisper_code(model, language), parameter_count(folder)
        self._tokenizer = Tokenizer(model.hf_tokenizer, model.model.is_multilingual, task="transcribe", language=code)

    def transcribe(self, clips: Sequence[Audio]) -> list[str]:
        return self._side_by_side(lambda batch: list(map(self._tokenizer.decode, self._decode(batch)[1])), clips)

    def recognise(self, clips: Sequence[Audio]) -> list[list[Word]]:
        return self._side_by_side(self._recognise, clips)

    def _side_by_side[T](self, work: Callable[[Sequence[Audio]], list[T]], clips: Sequence[Audio]) -> list[T]:
        """On a CPU, small batches side by side are much faster than one batch on all the cores."""
        engine = self._model.model
        size = self.batch_size if engine.device == "cuda" else min(_CPU_BATCH, -(-len(clips) // engine.num_workers))
        with ThreadPoolExecutor(engine.num_workers) as pool:
            return [result for batch in pool.map(work, itertools.batched(clips, size)) for result in batch]

    def _decode(self, clips: Sequence[Audio], beams: int = 1) -> tuple[Any, list[list[int]]]:
        """The encoder's output, and each clip's tokens. If they repeat without end, a beam search tries again."""
        model, tokenizer = self._model, self._tokenizer
        features = [model.feature_extractor(np.pad(clip, (0, MAX_CLIP - len(clip))), padding=0) for clip in clips]
        encoded = model.encode(np.stack(features))
        prompt = model.get_prompt(tokenizer, previous_tokens=[], without_timestamps=True)
        longest = min(_MOST_TOKENS, most_tokens(clips))
        # CTranslate2 generates at most half of `max_length`.
        results = model.model.generate(encoded, [prompt] * len(clips), beam_size=beams, max_length=2 * longest)
        decoded = [
            self._decode([clip], _BEAMS)[1][0] if beams == 1 and len(tokens) >= longest else tokens
            for clip, (tokens,) in zip(clips, (result.sequences_ids for result in results), strict=True)
        ]
        return encoded, [[token for token in tokens if token < tokenizer.eot] for tokens in decoded]

    def _recognise(self, clips: Sequence[Audio]) -> list[list[Word]]:
        encoded, decoded = self._decode(clips)
        change = self._model.hf_tokenizer.token_to_id(SPEAKER_CHANGE)
        tokens = [[token for token in own if token != change] for own in decoded]
        timed = self._model.find_alignment(self._tokenizer, tokens, encoded, [len(clip) // _MEL_HOP for clip in clips])
        return [join_pieces(map(_timed, pieces), length=len(clip)) for clip, pieces in zip(clips, timed, strict=True)]


def _timed(piece: dict[str, Any]) -> tuple[str, float, float]:
    """Attention moves to a word as soon as the last one ends, so only the end is telling."""
    start, end = piece["start"] + _EARLY_S, piece["end"] + _EARLY_S
    return piece["word"], max(start, end - to_seconds(usual_length(piece["word"].strip()))), end
