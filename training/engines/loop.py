"""The training loop, which both engines share."""

import functools
import itertools
import math
import os
import random
import shutil
import time
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast_object_list, send_to_device, set_seed

from training.engines.checkpoints import Checkpoints, State
from training.engines.interface import Engine
from training.engines.loader import Loader
from training.engines.plan import Begun, Event, Finished, Plan, Stepped
from training.engines.schedule import Schedule
from voxloom.speech.errors import VoxloomError
from voxloom.speech.pcm import PcmCache
from voxloom.speech.processor import has_bfloat16, usable_cores
from voxloom.speech.recognisers.interface import Hardware
from voxloom.speech.scoring import Counts, Said, Scorer, normaliser_named
from voxloom.speech.spans import to_hours, to_seconds
from voxloom.speech.transcribing import transcribe_any

_PRECISIONS = {"bfloat16": "bf16", "float16": "fp16", "float32": "no"}
_DEV_BATCH = 16
_SAYS_NOTHING = 0.9
"""A new CTC head stays at about this error for a long time before it learns. That is no reason to stop."""


class Training:
    def __init__(self, plan: Plan, engine: Engine, tell: Callable[[Event], None]) -> None:
        self._plan, self._engine, recipe = plan, engine, plan.recipe
        self._accelerator, self._precision = _accelerator(plan)
        self._tell = tell if self._accelerator.is_main_process else lambda event: None
        self._cache = PcmCache(Path(plan.cache), plan.cache_bytes)
        self._cuts = [(cut, length) for cut in plan.train if (length := engine.label_length(cut)) is not None]
        if not self._cuts:
            raise VoxloomError(
                "every cut is over 30 s, or has more text than the model can write for it; cut them shorter"
            )
        self._schedule = Schedule(recipe, len(engine.batching.examples(self._cuts, 0)), engine.learning_rate)
        self._plain = self._built()
        self._model, self._optimiser = self._distributed(self._plain)
        self._checkpoints = Checkpoints(
            Path(plan.checkpoints), self._model, self._optimiser, is_first=self._accelerator.is_main_process
        )

    def run(self) -> None:
        state, schedule, scaler = self._checkpoints.resume(), self._schedule, self._accelerator.scaler
        if state.scaler:
            scaler.load_state_dict(state.scaler)
        self._tell(Begun(state.step, schedule.steps))
        loader = self._loader(state.step)
        if not state.step and self._plan.dev:
            self._tell(Stepped(0, dev_error=self._evaluate(state)))
        while state.step < schedule.steps and state.stale < (self._plan.recipe.patience or math.inf):
            event = self._step(state, loader)
            is_last = state.step == schedule.steps
            if is_evaluated := is_last or (bool(self._plan.dev) and not state.step % schedule.eval_every):
                event.dev_error = self._evaluate(state)
            self._tell(event)
            if not is_last and (is_evaluated or not state.step % self._plan.checkpoint_every):
                state.scaler = scaler.state_dict() if scaler else {}
                self._checkpoints.save(state)
        self._accelerator.end_training()
        if self._accelerator.is_main_process:
            self._tell(Finished(self._report(state, self._save(state))))

    def _built(self) -> Any:
        set_seed(self._plan.recipe.seed % 2**32)
        model = self._engine.build()
        if self._accelerator.device.type == "cpu" and self._precision == "bfloat16":
            self._engine.suit_cpu_bfloat16(model, self._schedule.batch_size * self._plan.recipe.processes)
        return model

    def _distributed(self, model: Any) -> tuple[Any, Any]:
        accelerator = self._accelerator
        if self._plan.fsdp:
            from torch.distributed.device_mesh import init_device_mesh
            from torch.distributed.fsdp import fully_shard

            mesh = init_device_mesh(accelerator.device.type, (accelerator.num_processes,))
            for block in (*self._engine.blocks(model), model):
                fully_shard(block, mesh=mesh)
        else:
            model = accelerator.prepare_model(model)
        learning = [weights for weights in model.parameters() if weights.requires_grad]
        groups = [
            {
                "params": [weights for weights in learning if weights.ndim > 1],
                "weight_decay": self._plan.recipe.weight_decay,
            },
            {"params": [weights for weights in learning if weights.ndim <= 1], "weight_decay": 0.0},
        ]
        return model, torch.optim.AdamW([group for group in groups if group["params"]], betas=(0.9, 0.98), fused=True)

    def _loader(self, step: int) -> Loader:
        accelerator, world = self._accelerator, self._accelerator.num_processes
        batches = self._engine.batching.batches(self._cuts, self._schedule.batch_size)
        first, last = (steps * self._plan.recipe.accumulate * world for steps in (step, self._schedule.steps))
        mine = itertools.islice(batches, first + accelerator.process_index, last, world)
        on_gpu = accelerator.device.type == "cuda"
        return Loader(
            mine, self._cache, self._engine.collate, workers=min(8, usable_cores()) if on_gpu else 1, pin=on_gpu
        )

    def _step(self, state: State, loader: Loader) -> Stepped:
        accelerator, recipe, scaler = self._accelerator, self._plan.recipe, self._accelerator.scaler
        started, waited, samples = time.perf_counter(), loader.waited_s, loader.samples
        state.step += 1
        # Dropout and masking depend on the step alone, so nothing random need be saved.
        set_seed(random.Random(f"{recipe.seed} {state.step} {accelerator.process_index}").getrandbits(32))
        self._model.train()
        loss = torch.zeros((), device=accelerator.device)
        for left in reversed(range(recipe.accumulate)):
            batch = send_to_device(loader.next(), accelerator.device, non_blocking=True)
            with accelerator.no_sync(self._model) if left and not self._plan.fsdp else nullcontext():
                with accelerator.autocast():
                    part = self._engine.loss(self._model, batch) / recipe.accumulate
                accelerator.backward(part)
            loss += part.detach()
        for group in self._optimiser.param_groups:
            group["lr"] = self._schedule.rate(state.step)
        if scaler:
            scaler.unscale_(self._optimiser)
        norm = torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
        sums = torch.stack([loss / accelerator.num_processes, loss.new_tensor(loader.samples - samples)])
        mean_loss, heard = accelerator.reduce(sums, "sum").tolist()
        # In float16 a gradient overflows now and then, and the scaler skips that step.
        if not math.isfinite(mean_loss) or not (scaler or math.isfinite(float(norm))):
            raise VoxloomError(
                f"the loss is not finite at step {state.step}; train again with a --learning-rate below "
                f"{self._schedule.peak_rate:g}" + ", or with --precision float32" * (self._precision != "float32")
            )
        if scaler:
            scaler.step(self._optimiser)
            scaler.update()
        else:
            self._optimiser.step()
        self._optimiser.zero_grad()
        state.samples += round(heard)
        state.seconds += time.perf_counter() - started
        state.waited_s += loader.waited_s - waited
        return Stepped(state.step, mean_loss, self._schedule.rate(state.step))

    def _evaluate(self, state: State) -> float | None:
        """With no dev split, the last weights are the best."""
        weights, shared = self._checkpoints.weights(), [None]
        if self._accelerator.is_main_process and self._plan.dev:
            shared = [
                self._dev_error(self._holding(weights).to(self._accelerator.device) if self._plan.fsdp else self._plain)
            ]
        (error,) = broadcast_object_list(shared)
        state.first_error = state.first_error if state.step else error
        if error is None or state.best_error is None or error < state.best_error or state.best_error >= _SAYS_NOTHING:
            state.best_step, state.best_error, state.stale = state.step, error, 0
            self._checkpoints.save_best(state, weights)
        else:
            state.stale += 1
        return error  # type: ignore[no-any-return]

    def _dev_error(self, model: Any) -> Any:
        scorer, counts = Scorer(normaliser_named("basic")), Counts()
        metric: Any = f"sc{self._plan.recipe.metric}"
        cuts = sorted(self._plan.dev, key=lambda cut: (cut.language, cut.length))
        model.eval()
        with torch.no_grad(), self._accelerator.autocast():
            for language, own in itertools.groupby(cuts, key=lambda cut: cut.language):
                transcribe = functools.partial(self._engine.transcribe, model, language=language)
                for batch in itertools.batched(own, _DEV_BATCH):
                    texts = transcribe_any(
                        transcribe, [cut.render(self._cache.samples) for cut in batch], batch_size=_DEV_BATCH
                    )
                    for cut, text in zip(batch, texts, strict=True):
                        counts += scorer.score(metric, [Said(cut.text)], [Said(text)], language).counts
        return counts.errors / max(counts.length, 1)

    def _holding(self, weights: dict[str, Any]) -> Any:
        (model := self._built()).load_state_dict(weights)
        return model

    def _save(self, state: State) -> int:
        shutil.rmtree(out := Path(self._plan.out), ignore_errors=True)
        out.mkdir(parents=True)
        return self._engine.save(self._holding(self._checkpoints.best(state)), out)

    def _report(self, state: State, parameters: int) -> dict[str, object]:
        notes, left_out = list(self._engine.notes), len(self._plan.train) - len(self._cuts)
        notes += [f"Cuts left out, being over 30 s or having too much text for their length: {left_out:,}."] * bool(
            left_out
        )
        notes += ["There is no dev split, so the last weights were kept."] * (not self._plan.dev)
        notes += ["Training never lowered the dev error, so these are the weights that it began with."] * (
            not state.best_step
        )
        return {
            "parameters": parameters,
            "steps": state.step,
            "epochs": round(state.step / self._schedule.epoch_steps, 2),
            "stopped_early": state.step < self._schedule.steps,
            "best_step": state.best_step,
            "dev_error_before": state.first_error,
            "dev_error": state.best_error,
            "batch_size": self._schedule.batch_size,
            "learning_rate": self._schedule.peak_rate,
            "precision": self._precision,
            "device": self._accelerator.device.type,
            "processes": self._accelerator.num_processes,
            "hours_heard": to_hours(state.samples),
            "audio_hours_per_hour": round(to_seconds(state.samples) / state.seconds, 2),
            "loader_wait": round(state.waited_s / state.seconds, 4),
            "notes": notes,
        }


def _accelerator(plan: Plan) -> tuple[Any, str]:
    asked: Any = plan.device
    device, precision = Hardware(asked).chosen_device(has_gpu=torch.cuda.is_available()), plan.recipe.precision
    # NCCL refuses two processes on one GPU, and says so only at the first step.
    if device == "cuda" and int(os.environ.get("LOCAL_WORLD_SIZE", 1)) > (gpus := torch.cuda.device_count()):
        raise VoxloomError(f"each process needs a GPU of its own, and this host has {gpus}; lower --processes")
    if precision == "auto":
        precision = (
            "bfloat16" if has_bfloat16(device) else "float16" if device == "cuda" and not plan.fsdp else "float32"
        )
    if precision == "float16" and (device == "cpu" or plan.fsdp):
        raise VoxloomError("float16 needs a GPU, and no FSDP; use --precision auto")
    # The other processes wait while the first decodes the dev split.
    patience = InitProcessGroupKwargs(backend="nccl" if device == "cuda" else "gloo", timeout=timedelta(hours=2))
    handlers = [patience] * (plan.recipe.processes > 1)
    if plan.fsdp and plan.recipe.processes == 1:
        raise VoxloomError("FSDP shards a model between processes; give --processes 2 or more, or --fsdp no")
    return Accelerator(cpu=device == "cpu", mixed_precision=_PRECISIONS[precision], kwargs_handlers=handlers), precision
