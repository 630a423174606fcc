"""The models that serve each language, unless others are named."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import primary_code

PIPER, OPENVOICE, NO_LLM = "piper", "openvoice", "none"
GENDERS = WOMEN, MEN = "female", "male"


class Models(NamedTuple):
    llm: str = ""
    tts: str = ""
    women: Mapping[str, int] = {}
    """Piper's voices, which OpenVoice also speaks over, each with its median pitch in hertz if that was measured."""
    men: Mapping[str, int] = {}


_BY_LANGUAGE = {
    "en": Models(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        PIPER,
        {"en_US-kristin-medium": 158, "en_US-ljspeech-medium": 178},
        {"en_US-john-medium": 111, "en_US-norman-medium": 105, "en_US-bryce-medium": 129},
    ),
    # Piper has one Korean voice, a woman's, so a pool needs a converter to sound like several people.
    "ko": Models("Qwen/Qwen3-4B-Instruct-2507", OPENVOICE, {"ko_KR-kss-medium": 0}, {"ko_KR-kss-medium": 0}),
}
_REACH = math.log(1.2)
_ENGLISH_ONLY = ("smollm-", "smollm2-")


def models_for(language: str) -> Models:
    return _BY_LANGUAGE.get(primary_code(language), Models())


def suited_voice(voices: Mapping[str, int], *, pitch_hz: float, rank: int) -> str:
    """Those within reach of that pitch take turns. If none is, it is the nearest."""
    distances = {name: abs(math.log(pitch_hz / own)) if own and pitch_hz else 0 for name, own in voices.items()}
    suited = [name for name in voices if distances[name] <= max(_REACH, min(distances.values()))]
    return suited[rank % len(suited)]


def llm_for(language: str, named: str) -> str:
    if not (name := named or models_for(language).llm):
        raise VoxloomError(f"there is no default LLM for {language!r}; name one that writes it well with --llm")
    if name.rpartition("/")[2].lower().startswith(_ENGLISH_ONLY) and primary_code(language) != "en":
        raise VoxloomError(f"{name} writes only English, and the dataset is in {language!r}; name another --llm")
    return name


def tts_for(language: str, named: str) -> str:
    if not (name := named or models_for(language).tts):
        raise VoxloomError(
            f"there is no default TTS for {language!r}; give --tts piper with a --woman-voice and a --man-voice "
            "in that language, or a speech endpoint with --tts and --tts-url"
        )
    return name
