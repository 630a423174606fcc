"""The latest state of a training, and its best weights so far. Each is put in place by one rename."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.distributed.checkpoint import state_dict as distributed

from voxloom.speech.files import require_room, written_whole

_WHOLE = distributed.StateDictOptions(full_state_dict=True, cpu_offload=True)
_LATEST = "latest.pt"


@dataclass(slots=True)
class State:
    step: int = 0
    best_step: int = 0
    best_error: float | None = None
    first_error: float | None = None
    stale: int = 0
    """Evaluations since the best one."""
    samples: int = 0
    seconds: float = 0
    """Spent on steps, as against evaluations and checkpoints."""
    waited_s: float = 0
    scaler: dict[str, Any] = field(default_factory=dict)


class Checkpoints:
    """Every process calls each method, since under FSDP each holds only a shard. The first alone writes."""

    def __init__(self, folder: Path, model: Any, optimiser: Any, *, is_first: bool) -> None:
        self._folder, self._model, self._optimiser, self._is_first = folder, model, optimiser, is_first
        folder.mkdir(parents=True, exist_ok=True)
        # The latest is replaced while it is still there, and has two of Adam's moments for each weight that learns.
        size = sum(4 * weights.numel() * (4 + 4 * weights.requires_grad) for weights in model.parameters())
        require_room(folder, size - sum(path.stat().st_size for path in folder.glob("*.pt")), purpose="training")

    def resume(self) -> State:
        if not (self._folder / _LATEST).exists():
            return State()
        saved = _load(self._folder / _LATEST)
        whole = distributed.StateDictOptions(full_state_dict=True)
        distributed.set_state_dict(
            self._model,
            self._optimiser,
            model_state_dict=saved["model"],
            optim_state_dict=saved["optimiser"],
            options=whole,
        )
        return State(**saved["state"])

    def weights(self) -> dict[str, Any]:
        return dict(distributed.get_model_state_dict(self._model, options=_WHOLE))

    def save(self, state: State) -> None:
        model, optimiser = distributed.get_state_dict(self._model, self._optimiser, options=_WHOLE)
        self._write(_LATEST, {"model": model, "optimiser": optimiser, "state": asdict(state)})
        for path in self._folder.glob("best-*.pt") if self._is_first else ():
            if path != self._best(state):
                path.unlink()

    def save_best(self, state: State, weights: dict[str, Any]) -> None:
        """The one before it stays until the latest state no longer names it."""
        self._write(self._best(state).name, weights)

    def best(self, state: State) -> dict[str, Any]:
        return _load(self._best(state))

    def _best(self, state: State) -> Path:
        return self._folder / f"best-{state.best_step}.pt"

    def _write(self, name: str, contents: dict[str, Any]) -> None:
        if self._is_first:
            with written_whole(self._folder / name) as file:
                torch.save(contents, file)


def _load(path: Path) -> dict[str, Any]:
    return dict(torch.load(path, map_location="cpu", weights_only=True))
