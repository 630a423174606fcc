"""An OpenAI-compatible speech endpoint: in its own voices, or cloning as vLLM-Omni's does."""

import base64
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from augmentation.endpoints import Endpoint, FilteredError
from augmentation.synthesis.interface import Line, Phrase, Reference, Sound
from voxloom.speech.audio import decode, probe
from voxloom.speech.errors import BadFileError
from voxloom.speech.samples import to_wav
from voxloom.speech.spans import SAMPLE_RATE


class SpeechEndpoint:
    def __init__(self, endpoint: Endpoint, model: str, *, concurrency: int) -> None:
        self._endpoint, self._model, self._concurrency = endpoint, model, concurrency

    def say(self, phrases: Sequence[Phrase]) -> list[Sound]:
        return self._each(lambda phrase: self._post(phrase.text, phrase.voice, speed=1 / phrase.slowness), phrases)

    def fit(self, references: Sequence[Reference]) -> list[dict[str, Any]]:
        return [{} for _ in references]

    def speak(self, lines: Sequence[Line]) -> list[Sound]:
        return self._each(self._cloned, lines)

    def _cloned(self, line: Line) -> Sound:
        wav = base64.b64encode(to_wav(*line.reference.sounds[0])).decode()
        body = {"ref_audio": f"data:audio/wav;base64,{wav}", "ref_text": line.reference.texts[0]}
        return self._post(line.text, line.reference.base_voice, extra_body=body)

    def _each[T](self, speak: Callable[[T], Sound], items: Sequence[T]) -> list[Sound]:
        with ThreadPoolExecutor(self._concurrency) as pool:
            return list(pool.map(speak, items))

    def _post(self, text: str, voice: str, **more: Any) -> Sound:
        speech = self._endpoint.client.audio.speech
        with suppress(FilteredError, BadFileError), self._endpoint.explained(), tempfile.NamedTemporaryFile() as file:
            file.write(speech.create(model=self._model, input=text, voice=voice, response_format="wav", **more).content)
            file.flush()
            rate = probe(path := Path(file.name)).rate
            if blocks := list(decode(path, rate=rate)):
                return Sound(np.concatenate(blocks), rate)
        return Sound(np.zeros(0, np.float32), SAMPLE_RATE)
