"""From a model's name to its files."""

import hashlib
import json
import math
import shutil
import sys
from pathlib import Path

from platformdirs import user_cache_path

from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import locked

NEMO = "nemo"

_NATIVE = {"whisper", "parakeet_tdt"}


def locate_model(name: str) -> tuple[str, Path]:
    """Its type, and its folder. For NeMo, the type is `nemo` and the path is that of the .nemo file."""
    if name.endswith(".nemo"):
        if not Path(name).is_file():
            raise VoxloomError(f"{name}: there is no such file; check the path")
        return NEMO, Path(name)
    # NVIDIA's own documents leave out the owner.
    name = f"nvidia/{name}" if name.startswith("stt_") and not Path(name).is_dir() else name
    folder = fetched(name, "*.json", "*.txt", "model.bin")
    is_native = (folder / "config.json").exists() and model_type(folder) in _NATIVE
    if not is_native and (file := min(fetched(name, "*.nemo").glob("*.nemo"), default=None)):
        return NEMO, file
    fetched(name, "model*.safetensors")
    if not any(folder.glob("model*.*")):
        fetched(name, "pytorch_model*.bin")
    return model_type(folder), folder


def parameter_count(folder: Path) -> int | None:
    from safetensors import safe_open

    count = 0
    for path in folder.glob("model*.safetensors"):
        with safe_open(path, framework="np") as weights:
            count += sum(math.prod(weights.get_slice(name).get_shape()) for name in weights.keys())  # noqa: SIM118
    return count or None


def fetched(name: str, *patterns: str) -> Path:
    """The folder `name`, or else these files of that Hugging Face model, downloaded once."""
    if Path(name).is_dir():
        return Path(name)
    from httpx2 import HTTPError
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        return Path(snapshot_download(name, allow_patterns=list(patterns), ignore_patterns=["*/*", "*fp32*"]))
    except (OSError, HTTPError, HFValidationError) as error:
        raise VoxloomError(
            f"{name}: this is no folder or trained model, and no model that could be fetched from Hugging Face; "
            "check the name and the network"
        ) from error


def model_type(folder: Path) -> str:
    """What transformers calls the architecture, such as `whisper`."""
    if (folder / "model.bin").exists():
        return "whisper"
    try:
        return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    except (OSError, ValueError, KeyError) as error:
        raise VoxloomError(f"{folder}: it has no readable config.json; name a model saved by transformers") from error


def fingerprint(folder: Path) -> str:
    """A short digest that changes when a model is saved again in the same folder."""
    files = [
        (file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(folder.glob("*.*")) or [folder]
    ]
    return hashlib.sha256(repr((str(folder.resolve()), files)).encode()).hexdigest()[:16]


def ctranslate2_folder(folder: Path) -> Path:
    """A Whisper model in the form that faster-whisper reads, converted once for each user."""
    if (folder / "model.bin").exists():
        return folder
    converted = conversion_of(folder)
    with locked(converted.with_suffix(".lock")):
        if not converted.exists():
            partial = converted.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            _convert(folder, partial)
            partial.rename(converted)
    return converted


def conversion_of(folder: Path) -> Path:
    return user_cache_path("voxloom", ensure_exists=True) / f"whisper-{fingerprint(folder)}"


def quieten_transformers() -> None:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


def _convert(source: Path, target: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import WhisperProcessor

    quieten_transformers()
    TransformersConverter(str(source), load_as_float16=True).convert(str(target), quantization="float16")
    # Without these, faster-whisper assumes 80 mel bins and downloads another model's tokenizer.
    processor = WhisperProcessor.from_pretrained(source)
    processor.feature_extractor.to_json_file(target / "preprocessor_config.json")
    processor.tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
