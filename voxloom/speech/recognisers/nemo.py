"""Any of NeMo's recognisers, from a .nemo file."""

import logging
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

from voxloom.speech.cuts import SPEAKER_CHANGE
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.languages import primary_code
from voxloom.speech.recognisers.interface import Hardware, Word, join_pieces
from voxloom.speech.samples import Audio
from voxloom.speech.spans import to_samples

# The features of a shorter clip cannot be normalised.
_SHORTEST = to_samples(0.2)


def nemo_models() -> Any:
    if not find_spec("nemo"):
        raise VoxloomError("NeMo is not installed; install Voxloom with its `nemo` extra")
    logging.disable(logging.WARNING)
    from nemo.collections.asr import models

    return models


def restore(file: Path, device: str = "cpu") -> Any:
    models = nemo_models()
    try:
        return models.ASRModel.restore_from(str(file), map_location=device)
    except Exception as error:  # It raises whatever its archive, YAML or class happens to.
        cause = str(error).strip().partition("\n")[0][:200]
        raise BadFileError(file, f"NeMo cannot load it as a recogniser ({cause}); check the file") from error


def long_enough(clip: Audio) -> Audio:
    return np.pad(clip, (0, max(_SHORTEST - len(clip), 0)))


class Nemo:
    batch_size = 16

    def __init__(self, file: Path, language: str, hardware: Hardware) -> None:
        if hardware.precision not in {"auto", "float32"}:
            raise VoxloomError("a NeMo model runs in float32; use --precision auto")
        self._model = restore(file, hardware.chosen_device(has_gpu=torch.cuda.is_available())).eval()
        self.parameters = sum(weights.numel() for weights in self._model.parameters())
        # A model for one language cannot drift into another, and Canary is told which to write.
        self.takes_language, self.pads = True, False
        is_canary = isinstance(self._model, nemo_models().EncDecMultiTaskModel)
        self._prompt = dict.fromkeys(["source_lang", "target_lang"] * is_canary, primary_code(language))

    def transcribe(self, clips: Sequence[Audio]) -> list[str]:
        return [hypothesis.text for hypothesis in self._decode(clips)]

    def recognise(self, clips: Sequence[Audio]) -> list[list[Word]]:
        heard = self._decode(clips, timestamps=True)
        return [words_of(hypothesis, length=len(clip)) for clip, hypothesis in zip(clips, heard, strict=True)]

    def _decode(self, clips: Sequence[Audio], **asked: bool) -> Any:
        audio = [long_enough(clip) for clip in clips]
        return self._model.transcribe(audio, batch_size=self.batch_size, verbose=False, **asked, **self._prompt)


def words_of(hypothesis: Any, *, length: int) -> list[Word]:
    """Some of Canary's versions give a text with no times."""
    timed = ((" " + w["word"].replace(SPEAKER_CHANGE, ""), w["start"], w["end"]) for w in hypothesis.timestamp["word"])
    untimed = [Word(word, None) for word in hypothesis.text.replace(SPEAKER_CHANGE, " ").split()]
    return join_pieces(timed, length=length) or untimed
