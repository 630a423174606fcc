"""Piper's fixed voices. It is GPL-3, so it is only ever imported in processes of its own."""

import functools
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import regex

from augmentation.synthesis.interface import Phrase, Sound
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.languages import primary_code
from voxloom.speech.parallel import process_pool
from voxloom.speech.processor import usable_cores

_HUB = "rhasspy/piper-voices"
_NAME = regex.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_LETTERS_A_LOAD = 1000
_MOST_PROCESSES = 16


class Piper:
    def say(self, phrases: Sequence[Phrase]) -> list[Sound]:
        by_voice = defaultdict(list)
        for number, phrase in enumerate(phrases):
            by_voice[phrase.voice].append(number)
        batches = [batch for own in by_voice.values() for batch in _batches(own, phrases)]
        batches.sort(key=lambda batch: -_effort(batch, phrases))
        work = [_pool().submit(_say, voice_file(phrases[b[0]].voice), [phrases[n] for n in b]) for b in batches]
        sounds = {n: s for b, done in zip(batches, work, strict=True) for n, s in zip(b, done.result(), strict=True)}
        return [sounds[number] for number in range(len(phrases))]


def require_voice(name: str, language: str) -> None:
    if not find_spec("piper"):
        raise VoxloomError("Piper is not installed; install Voxloom with its `tts` extra")
    if found := _NAME.fullmatch(name):
        spoken = found[2]
    else:
        try:
            spoken = json.loads(Path(f"{voice_file(name)}.json").read_bytes())["espeak"]["voice"]
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise VoxloomError(f"{name}.json: it is not a Piper voice's config; put that beside the voice") from error
    if len({{"nb": "no", "cmn": "zh"}.get(code, code) for code in map(primary_code, (spoken, language))}) > 1:
        raise VoxloomError(f"the voice {name} speaks {spoken!r}, and the dataset is in {language!r}; name another")
    voice_file(name)


@functools.cache
def voice_file(name: str) -> str:
    from huggingface_hub import hf_hub_download

    if name.endswith(".onnx") and Path(name).is_file():
        return name
    if not (found := _NAME.fullmatch(name)):
        raise VoxloomError(f"{name!r} is not a Piper voice; give a name such as en_US-john-medium, or an .onnx file")
    file = f"{found[2]}/{found[1]}/{found[3]}/{found[4]}/{name}.onnx"
    try:
        hf_hub_download(_HUB, f"{file}.json")
        return hf_hub_download(_HUB, file)
    except OSError as error:
        raise VoxloomError(f"the voice {name} could not be fetched from {_HUB}; check it and the network") from error


def _batches(numbers: list[int], phrases: Sequence[Phrase]) -> list[list[int]]:
    count = min(math.ceil(_effort(numbers, phrases) / _LETTERS_A_LOAD), len(numbers))
    return [numbers[first::count] for first in range(count)]


def _effort(numbers: list[int], phrases: Sequence[Phrase]) -> float:
    return sum((1 + len(phrases[number].text)) * phrases[number].slowness for number in numbers)


@functools.cache
def _pool() -> ProcessPoolExecutor:
    """One thread each is faster than all the cores on one sentence."""
    return process_pool(min(usable_cores(), _MOST_PROCESSES))


def _say(file: str, phrases: Sequence[Phrase]) -> list[Sound]:
    import onnxruntime
    from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidGraph, InvalidProtobuf
    from piper import PiperConfig, PiperVoice, SynthesisConfig

    # The model's noise is seeded as it is loaded. So each batch loads it, and sounds the same in any process.
    onnxruntime.set_seed(phrases[0].seed % 2**24)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        config = PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_bytes()))
        session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    except (Fail, InvalidArgument, InvalidGraph, InvalidProtobuf, KeyError, ValueError):
        raise BadFileError(file, "Piper cannot load this voice with its .json; fetch both again") from None
    # What a voice needs besides, it would download into the working directory.
    voice = PiperVoice(session, config, download_dir=Path(file).parent)
    try:
        voice.phonemize(".")
    except ImportError as error:
        cause = f"this voice needs {error.name}; install piper-tts with the extra for its language (zh, ja or th)"
        raise BadFileError(file, cause) from None
    sounds = []
    for phrase in phrases:
        asked = SynthesisConfig(length_scale=config.length_scale * phrase.slowness, normalize_audio=False)
        # Between double brackets, Piper would read phonemes.
        chunks = [chunk.audio_float_array for chunk in voice.synthesize(phrase.text.replace("[", " "), asked)]
        sounds.append(Sound(np.concatenate([np.zeros(0, np.float32), *chunks]), config.sample_rate))
    return sounds
