"""The models that serve each language, unless others are named."""

from typing import NamedTuple

from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import primary_code

PIPER, OPENVOICE, NO_LLM = "piper", "openvoice", "none"
GENDERS = WOMEN, MEN = "female", "male"


class Models(NamedTuple):
    llm: str = ""
    tts: str = ""
    women: tuple[str, ...] = ()
    """Piper's voices, which OpenVoice also speaks over."""
    men: tuple[str, ...] = ()


_BY_LANGUAGE = {
    "en": Models(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        PIPER,
        ("en_US-kristin-medium", "en_US-ljspeech-medium"),
        ("en_US-john-medium", "en_US-norman-medium", "en_US-bryce-medium"),
    ),
    # Piper has one Korean voice, a woman's, so a pool needs a converter to sound like several people.
    "ko": Models("Qwen/Qwen3-4B-Instruct-2507", OPENVOICE, ("ko_KR-kss-medium",), ("ko_KR-kss-medium",)),
}
_ENGLISH_ONLY = ("smollm-", "smollm2-")


def models_for(language: str) -> Models:
    return _BY_LANGUAGE.get(primary_code(language), Models())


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
