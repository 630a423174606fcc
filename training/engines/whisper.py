"""Whisper, through transformers: whole, or with LoRA."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

from training.engines.batches import Batching
from training.engines.loader import Tensors
from training.engines.plan import Plan
from training.engines.whisper_labels import WhisperLabels
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers.folders import quieten_transformers
from voxloom.speech.recognisers.interface import most_tokens
from voxloom.speech.samples import Audio
from voxloom.speech.spans import MAX_CLIP, SAMPLE_RATE

_IGNORED = -100
# By the model's width: about a fortieth of the rate at which each size was first trained.
_RATES = {384: 3.75e-5, 512: 2.5e-5, 768: 1.25e-5, 1024: 6.25e-6}
_LARGE_RATE, _LORA_RATE = 5e-6, 5e-4
_MOST_ATTENTION_WEIGHTS = 5 * 10**8
_LORA_LAYERS = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]


class WhisperEngine:
    def __init__(self, plan: Plan, work: Path) -> None:
        quieten_transformers()
        self._plan, self._base = plan, Path(plan.recipe.base)
        if (self._base / "model.bin").exists():
            raise VoxloomError(
                f"{self._base}: a model converted for faster-whisper cannot be trained; name the original"
            )
        config = WhisperConfig.from_pretrained(self._base)
        self._features = WhisperFeatureExtractor.from_pretrained(self._base)
        self._labels = WhisperLabels(plan, work, longest=config.max_target_positions)
        recipe, self.notes = plan.recipe, self._labels.notes
        self.batching = Batching(recipe.seed, recipe.speed_perturb, token_room=self._labels.room * recipe.packing)
        self.learning_rate = _LORA_RATE if recipe.lora_rank else _RATES.get(config.d_model, _LARGE_RATE)

    def build(self) -> Any:
        recipe, labels = self._plan.recipe, self._labels
        masking = {"mask_time_prob": 0.05, "mask_feature_prob": 0.05} if recipe.spec_augment else {}
        model: Any = WhisperForConditionalGeneration.from_pretrained(
            self._base, dtype=torch.float32, apply_spec_augment=recipe.spec_augment, **masking
        )
        model.model.encoder.embed_positions.requires_grad_(False)
        if labels.new_token:
            embeddings = model.get_input_embeddings().weight.data
            embeddings[labels.new_token] = embeddings[labels.dash]
        if self._plan.gradient_checkpointing:
            model.gradient_checkpointing_enable({"use_reentrant": False})
        if not recipe.lora_rank:
            return model
        from peft import LoraConfig, get_peft_model

        # With a task_type, peft would give Whisper the input_ids that it does not take.
        adapters = LoraConfig(
            r=recipe.lora_rank,
            lora_alpha=2 * recipe.lora_rank,
            target_modules=_LORA_LAYERS,
            trainable_token_indices={"embed_tokens": [labels.change]} if labels.change else None,
        )
        return get_peft_model(model, adapters)

    def suit_cpu_bfloat16(self, model: Any, examples: int) -> None:
        """Plain matrix products are faster there than fused attention, but keep every weight of attention."""
        config = model.config
        weights = examples * config.encoder_layers * config.encoder_attention_heads * config.max_source_positions**2
        if weights <= _MOST_ATTENTION_WEIGHTS:
            model.set_attn_implementation("eager")

    def blocks(self, model: Any) -> Sequence[Any]:
        return [module for module in model.modules() if type(module).__name__.endswith("coderLayer")]

    def label_length(self, cut: Cut) -> int | None:
        length = self._labels.length(cut)
        return length if length <= self._labels.room and cut.length <= MAX_CLIP else None

    def collate(self, cuts: Sequence[Cut], audio: Sequence[Audio]) -> Tensors:
        tokens = [torch.tensor(self._labels.of(cut)) for cut in cuts]
        padded = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True, padding_value=_IGNORED)
        given = padded[:, :-1].masked_fill(padded[:, :-1] == _IGNORED, self._labels.end)
        # Whether times are wanted is for the caller to say, and cannot be heard.
        wanted = padded[:, 1:].masked_fill(padded[:, 1:] == self._labels.untimed, _IGNORED)
        return self._heard(audio) | {"decoder_input_ids": given, "labels": wanted}

    def loss(self, model: Any, batch: Tensors) -> Any:
        return model(**batch, use_cache=False).loss

    def transcribe(self, model: Any, clips: Sequence[Audio], language: str) -> list[str]:
        heard = {name: value.to(model.device) for name, value in self._heard(clips).items()}
        longest = min(most_tokens(clips), self._labels.room)
        tokens = model.generate(**heard, **self._labels.task(language), max_new_tokens=longest, num_beams=1)
        return list(self._labels.tokenizer.batch_decode(tokens, skip_special_tokens=True))

    def save(self, model: Any, folder: Path) -> int:
        model = model.merge_and_unload() if self._plan.recipe.lora_rank else model
        model.config.apply_spec_augment = False
        if len(languages := {cut.language for cut in self._plan.train}) == 1:
            model.generation_config.forced_decoder_ids = None
            for name, value in self._labels.task(*languages).items():
                setattr(model.generation_config, name, value)
        for part in (model, self._labels.tokenizer, self._features):
            part.save_pretrained(folder)
        return int(model.num_parameters())

    def _heard(self, audio: Sequence[Audio]) -> Tensors:
        asked = {"sampling_rate": SAMPLE_RATE, "return_tensors": "pt", "return_attention_mask": True}
        with torch.autocast("cpu", enabled=False):
            return dict(self._features(list(audio), **asked))
