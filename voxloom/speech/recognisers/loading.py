"""Choosing and loading a recogniser by name."""

from importlib.util import find_spec
from pathlib import Path

from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import primary_code
from voxloom.speech.recognisers.folders import fingerprint, locate_model
from voxloom.speech.recognisers.interface import Hardware, Recogniser
from voxloom.speech.recognisers.screening import Screened

PARAKEET = "nvidia/parakeet-tdt-0.6b-v3"
WHISPER = "openai/whisper-large-v3-turbo"
PARAKEET_LANGUAGES = frozenset("bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split())

_WHISPERX = "whisperx:"
_SHORT_NAMES = {"parakeet": PARAKEET, "whisper": WHISPER, "whisperx": _WHISPERX + WHISPER}


def default_recogniser(language: str) -> str:
    return PARAKEET if primary_code(language) in PARAKEET_LANGUAGES else WHISPER


def recogniser_identity(name: str) -> str:
    """What a saved result is filed under. A folder that is trained again gets a new identity."""
    prefix, model, aligner = _parts(name)
    if Path(model).exists():
        model = f"{Path(model).resolve()}@{fingerprint(Path(model))}"
    return prefix + model + (f"+{aligner}" if aligner else "")


def load_recogniser(name: str, language: str, hardware: Hardware | None = None) -> Recogniser:
    """Load a hub name, a folder, a .nemo file, or `whisperx:MODEL[+ALIGNER]`."""
    return Screened(_engine(name, language, hardware or Hardware()))


def _engine(name: str, language: str, hardware: Hardware) -> Recogniser:
    prefix, model, aligner = _parts(name)
    kind, folder = locate_model(model)
    match kind, prefix:
        case "whisper", "":
            from voxloom.speech.recognisers.whisper import Whisper

            return Whisper(folder, language, hardware)
        case "whisper", _:
            if not find_spec("whisperx"):
                raise VoxloomError("WhisperX is not installed; install Voxloom with its `whisperx` extra")
            from voxloom.speech.recognisers.whisperx import WhisperX

            return WhisperX(folder, language, hardware, aligner=aligner)
        case "parakeet_tdt", "":
            if model == PARAKEET and primary_code(language) not in PARAKEET_LANGUAGES:
                raise VoxloomError(f"{model} does not know the language {language!r}; use --recogniser whisper")
            from voxloom.speech.recognisers.parakeet import Parakeet

            return Parakeet(folder, hardware)
        case "nemo", "":
            from voxloom.speech.recognisers.nemo import Nemo

            return Nemo(folder, language, hardware)
        case other, _:
            raise VoxloomError(
                f"{name}: a {other} model cannot be used here; name a Whisper, Parakeet TDT or NeMo model"
            )


def full_name(name: str) -> str:
    return _SHORT_NAMES.get(name, name)


def _parts(name: str) -> tuple[str, str, str]:
    name = full_name(name)
    if not name.startswith(_WHISPERX):
        return "", name, ""
    model, _, aligner = name.removeprefix(_WHISPERX).partition("+")
    return _WHISPERX, model, aligner
