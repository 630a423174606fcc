"""NeMo's FastConformer with a CTC head."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from training.engines.batches import SPEEDS, Batching
from training.engines.loader import Tensors
from training.engines.nemo_configs import SPEC_AUGMENT, ctc_config, read_config, train_tokenizer
from training.engines.plan import WEIGHTS, Plan
from voxloom.speech.cuts import SPEAKER_CHANGE, Cut
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers.nemo import long_enough, nemo_models, restore
from voxloom.speech.samples import Audio
from voxloom.speech.spans import MAX_CLIP, SAMPLE_RATE, to_seconds

_PRETRAINED_RATE, _NEW_HEAD_RATE, _FRESH_RATE = 1e-4, 3e-4, 1e-3


class NemoEngine:
    def __init__(self, plan: Plan, work: Path) -> None:
        if plan.gradient_checkpointing:
            raise VoxloomError(
                "NeMo's encoder has no gradient checkpointing; lower --batch-size and raise --accumulate"
            )
        self._recipe, self._class, texts = (
            plan.recipe,
            nemo_models().EncDecCTCModelBPE,
            [cut.text for cut in plan.train],
        )
        self._pretrained = restore(Path(plan.recipe.base)) if plan.recipe.base.endswith(".nemo") else None
        self.batching, self.notes = Batching(plan.recipe.seed, plan.recipe.speed_perturb, bucketing=True), []
        given = self._pretrained.cfg if self._pretrained else read_config(plan.recipe.base)
        if given.preprocessor.get("sample_rate", SAMPLE_RATE) != SAMPLE_RATE:
            raise VoxloomError(f"{plan.recipe.base}: it is not a model for 16 kHz audio; name one that is")
        self._frame_s = given.preprocessor.get("window_stride", 0.01) * given.encoder.get("subsampling_factor", 4)
        if self._pretrained and not (lack := self._what_its_head_lacks(texts)):
            self._config, self._pieces, self.learning_rate = (
                None,
                self._pretrained.tokenizer.tokenizer,
                _PRETRAINED_RATE,
            )
            return
        self._pieces = train_tokenizer(texts, work, size=plan.recipe.vocabulary)
        self._config, self.learning_rate = ctc_config(given, work), _NEW_HEAD_RATE if self._pretrained else _FRESH_RATE
        if self._pretrained:
            self.notes.append(f"The encoder got a new tokenizer and head, since {lack}.")

    def build(self) -> Any:
        if self._config:
            model = self._class(cfg=self._config.copy())
            if self._pretrained:
                model.encoder.load_state_dict(self._pretrained.encoder.state_dict())
        else:
            model = restore(Path(self._recipe.base))
        masking = model.spec_augmentation or model.from_config_dict(SPEC_AUGMENT)
        model.spec_augmentation = masking if self._recipe.spec_augment else None
        return model

    def suit_cpu_bfloat16(self, model: Any, examples: int) -> None:
        """NeMo's attention is plain matrix products already."""

    def blocks(self, model: Any) -> Sequence[Any]:
        return list(model.encoder.layers)

    def label_length(self, cut: Cut) -> int | None:
        """CTC needs a frame for each token, and one more between two that are the same."""
        tokens = self._pieces.encode(cut.text)
        frames = to_seconds(cut.length) / self._frame_s / (max(SPEEDS) if self._recipe.speed_perturb else 1)
        needed = len(tokens) + sum(one == other for one, other in itertools.pairwise(tokens))
        return len(tokens) if needed <= frames and cut.length <= MAX_CLIP else None

    def collate(self, cuts: Sequence[Cut], audio: Sequence[Audio]) -> Tensors:
        targets, lengths = _padded([torch.tensor(self._pieces.encode(cut.text), dtype=torch.long) for cut in cuts])
        return _heard(audio) | {"targets": targets, "target_lengths": lengths}

    def loss(self, model: Any, batch: Tensors) -> Any:
        scores, frames, _ = model(input_signal=batch["input_signal"], input_signal_length=batch["input_signal_length"])
        targets = batch["targets"], frames, batch["target_lengths"]
        loss = torch.nn.functional.ctc_loss(scores.float().transpose(0, 1), *targets, scores.shape[-1] - 1, "sum", True)
        return loss / batch["target_lengths"].sum().clamp(min=1)

    def transcribe(self, model: Any, clips: Sequence[Audio], language: str) -> list[str]:
        scores, frames, best = model(**{name: value.to(model.device) for name, value in _heard(clips).items()})
        paths = (path[:count] for path, count in zip(best.tolist(), frames.tolist(), strict=True))
        blank = scores.shape[-1] - 1
        return [
            self._pieces.decode([token for token, _ in itertools.groupby(path) if token != blank]) for path in paths
        ]

    def save(self, model: Any, folder: Path) -> int:
        model.save_to(str(folder / WEIGHTS))
        return sum(weights.numel() for weights in model.parameters())

    def _what_its_head_lacks(self, texts: Sequence[str]) -> str:
        model: Any = self._pretrained
        if self._recipe.new_tokenizer or self._recipe.vocabulary:
            return "that was asked for"
        if not isinstance(model, self._class) or not hasattr(model.tokenizer.__dict__.get("tokenizer"), "unk_id"):
            return "it is not a CTC model with one SentencePiece tokenizer"
        pieces = model.tokenizer.tokenizer
        if any(SPEAKER_CHANGE in text for text in texts) and len(pieces.encode(SPEAKER_CHANGE)) > 1:
            return f"its own has no token for {SPEAKER_CHANGE}"
        characters = {character for text in texts for character in text.replace(SPEAKER_CHANGE, "")}
        unknown = sorted(character for character in characters if pieces.unk_id() in pieces.encode(character))
        return f"its own cannot write {' '.join(unknown[:20])}" if unknown else ""


def _heard(audio: Sequence[Audio]) -> Tensors:
    signal, lengths = _padded([torch.from_numpy(long_enough(clip)) for clip in audio])
    return {"input_signal": signal, "input_signal_length": lengths}


def _padded(rows: list[Any]) -> tuple[Any, Any]:
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True), torch.tensor([len(row) for row in rows])
