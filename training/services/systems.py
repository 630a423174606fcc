"""What a name given for a model stands for, and what that model was trained on."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from training.models import TrainedModel
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers.loading import full_name

ABOUT = "voxloom.json"
"""In a trained model's folder, so that a copy of it still says what it was trained on."""


@dataclass(frozen=True, slots=True)
class System:
    label: str
    place: str
    """A hub name or a path."""
    trained: TrainedModel | None = None
    trained_on: tuple[str, ...] = ()

    @property
    def is_hypotheses(self) -> bool:
        return self.place.startswith("/") and os.path.isfile(self.place) and not self.place.endswith(".nemo")


def system_named(name: str) -> System:
    if name.startswith("whisperx:/"):
        inner = system_named(name.removeprefix("whisperx:").partition("+")[0])
        return System(name, name, None, inner.trained_on)
    folder = Path(name).parent if name.endswith(".nemo") else Path(name)
    is_ours = folder.parent == settings.VOXLOOM_HOME / "models"
    models = TrainedModel.objects.filter(folder_name=folder.name) if is_ours else TrainedModel.objects.filter(name=name)
    if trained := models.first():
        if trained.report is None:
            raise VoxloomError(f"the training of {trained} has not finished; run its `train` command again")
        if not trained.has_weights:
            raise VoxloomError(
                f"the weights of {trained} were removed, since its experiment had a better model; train another like it"
            )
        return System(trained.name, str(trained.folder), trained, tuple(trained.trained_on))
    if not ("/" in (name := full_name(name)) or name.startswith(("stt_", "fastconformer-"))):
        known = ", ".join(TrainedModel.objects.values_list("name", flat=True)[:20])
        raise VoxloomError(
            f"there is no file, folder or trained model named {name!r}; "
            + (f"name one of: {known}; or " if known else "")
            + "give a hub name with its owner, such as openai/whisper-small"
        )
    if name.startswith("/") and not os.path.exists(name):
        raise VoxloomError(f"{name}: there is no such file or folder; check the path")
    with suppress(OSError, KeyError, TypeError, ValueError):
        return System(name, name, None, tuple(json.loads((folder / ABOUT).read_bytes())["trained_on"]))
    return System(name, name)
