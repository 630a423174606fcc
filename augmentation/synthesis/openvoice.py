"""OpenVoice 2's converter, through coqui-tts. It changes only the timbre of another synthesiser's speech."""

import functools
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from augmentation.synthesis.interface import Line, Reference, Sound, Synthesiser
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.recognisers import Hardware
from voxloom.speech.samples import resampled

_HUB = "myshell-ai/OpenVoiceV2"


class OpenVoice:
    def __init__(self, base: Synthesiser, folder: str, hardware: Hardware) -> None:
        self._base, self._checkpoint, self._hardware = base, _checkpoint(folder), hardware

    def fit(self, references: Sequence[Reference]) -> list[dict[str, Any]]:
        return self._base.fit(references)

    def speak(self, lines: Sequence[Line]) -> list[Sound]:
        import torch

        model = _load(self._checkpoint, self._hardware.chosen_device(has_gpu=torch.cuda.is_available()))
        rates = model.config.audio

        def embedded(sound: Sound) -> Any:
            return model.extract_se(torch.tensor(resampled(sound.audio, sound.rate, rates.input_sample_rate)))

        timbres = {
            reference: torch.stack([embedded(sound)[0] for sound in reference.sounds]).mean(dim=0)
            for reference in {line.reference for line in lines}
        }
        sounds = self._base.speak(lines)
        for number, line in enumerate(lines):
            if len(sounds[number].audio):
                torch.manual_seed(line.seed)
                own, spectrum = embedded(sounds[number])
                audio = model.inference(spectrum, {"g_src": own, "g_tgt": timbres[line.reference]})["model_outputs"]
                sounds[number] = Sound(audio[0, 0].float().cpu().numpy(), rates.output_sample_rate)
        return sounds


def _checkpoint(folder: str) -> Path:
    from huggingface_hub import snapshot_download

    if not find_spec("TTS"):
        raise VoxloomError("coqui-tts is not installed; install Voxloom with its `cloning` extra")
    try:
        top = Path(folder or snapshot_download(_HUB, allow_patterns=["converter/*"]))
    except OSError as error:
        raise VoxloomError(
            f"{_HUB} could not be fetched; give its folder as --converter, or use --tts piper"
        ) from error
    for place in (top / "converter", top):
        if (place / "checkpoint.pth").is_file() and (place / "config.json").is_file():
            return place / "checkpoint.pth"
    raise VoxloomError(f"{top}: it has no checkpoint.pth with a config.json; name OpenVoice 2's converter folder")


@functools.lru_cache(maxsize=1)
def _load(checkpoint: Path, device: str) -> Any:
    from TTS.vc.configs.openvoice_config import OpenVoiceConfig
    from TTS.vc.models import openvoice

    model = openvoice.OpenVoice(config := OpenVoiceConfig())
    try:
        model.load_checkpoint(config, checkpoint, eval=True)
    except (EOFError, KeyError, OSError, RuntimeError, UnpicklingError, ValueError) as error:
        raise BadFileError(checkpoint.parent, "this is not OpenVoice 2's converter, whole; fetch it again") from error
    return model.to(device)
