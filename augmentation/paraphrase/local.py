"""A transformers chat model on this machine. Small ones cannot keep to CSV, so each sentence has its own chat."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import torch
from jinja2 import TemplateError
from rapidfuzz.distance import Prefix
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache, DynamicLayer

from augmentation.paraphrase.interface import Answer, Brief, Fault
from augmentation.paraphrase.replies import as_csv, ids_for
from voxloom.speech.errors import VoxloomError
from voxloom.speech.processor import has_bfloat16, reuse_freed_memory
from voxloom.speech.recognisers import Hardware
from voxloom.speech.recognisers.folders import fetched, quieten_transformers
from voxloom.speech.text import find_words

SAMPLING = {"do_sample": True, "temperature": 0.8, "top_k": 40, "top_p": 1.0}


class LocalWriter:
    concurrency = tries = 1

    def __init__(self, name: str, brief: Brief, hardware: Hardware) -> None:
        device = hardware.chosen_device(has_gpu=torch.cuda.is_available())
        self._brief, self.batch_size = brief, 64 if device == "cuda" else 32
        self._tokenizer, self._model = _load(name, device)
        self._has_system_turn = _takes_system_turn(self._tokenizer)

    def cost(self, sentences: Mapping[str, str]) -> tuple[int, int]:
        return sum(map(len, self._prompts(sentences))), len(sentences) * self._longest(sentences)

    def reword(self, sentences: Mapping[str, str], *, most_tokens: int | None) -> Answer:
        """It never writes more than `cost` says."""
        prompts, tokenizer, model = self._prompts(sentences), self._tokenizer, self._model
        ends = {tokenizer.eos_token_id, *torch.tensor(model.generation_config.eos_token_id or []).ravel().tolist()}
        # The instructions are read once for all the rows, so the padding goes after them. Only full attention skips
        # padding there: with a sliding window or a recurrent layer, nothing is shared and the padding goes first.
        cache, width = DynamicCache(config=model.config), max(map(len, prompts))
        can_share = all(type(layer) is DynamicLayer for layer in cache.layers)
        shared = min(Prefix.similarity(prompts[0], p[:-1]) for p in prompts) if can_share else 0
        rows = torch.tensor([p[:shared] + [-1] * (width - len(p)) + p[shared:] for p in prompts], device=model.device)
        torch.manual_seed(int(min(sentences)[:12], 16))
        with torch.inference_mode():
            if shared:
                model(rows[:1, :shared], cache=cache, use_cache=True, logits_to_keep=1)
                cache.batch_repeat_interleave(len(rows))
            written = model.generate(
                rows.clamp(min=0),
                attention_mask=(rows >= 0).long(),
                cache=cache if shared else None,
                max_new_tokens=self._longest(sentences),
                eos_token_id=sorted(ends),
                pad_token_id=tokenizer.eos_token_id,
                **SAMPLING,
            )[:, width:].tolist()
        texts, count = {}, 0
        for key, tokens in zip(sentences, written, strict=True):
            end = next((n for n, token in enumerate(tokens) if token in ends), None)
            count += len(tokens) if end is None else end + 1
            if end is not None:
                texts[key] = tokenizer.decode(tokens[:end], skip_special_tokens=True).replace("\0", "")
        raw = as_csv({name: texts[key] for name, key in ids_for(texts).items()})
        return Answer(raw, texts, sum(map(len, prompts)), count, Fault.CUT_OFF)

    def _prompts(self, sentences: Mapping[str, str]) -> list[list[int]]:
        chats = [
            chat_for(self._brief, sentence, has_system_turn=self._has_system_turn) for sentence in sentences.values()
        ]
        template = self._tokenizer.apply_chat_template
        return list(template(chats, add_generation_prompt=True, enable_thinking=False, return_dict=False))

    def _longest(self, sentences: Mapping[str, str]) -> int:
        """In tokens, which some scripts need many of."""
        text = " ".join(sentences.values())
        tokens_a_word = len(self._tokenizer.tokenize(text)) / max(sum(1 for _ in find_words(text)), 1)
        return 6 + math.ceil(1.15 * tokens_a_word * self._brief.max_words)


def chat_for(brief: Brief, sentence: str, *, has_system_turn: bool = True) -> list[dict[str, str]]:
    turns = [turn for before, after in brief.examples for turn in (("user", before), ("assistant", after))]
    turns.append(("user", sentence))
    if has_system_turn:
        turns.insert(0, ("system", brief.instructions))
    else:
        turns[0] = "user", f"{brief.instructions}\n\n{turns[0][1]}"
    return [{"role": role, "content": content} for role, content in turns]


def _takes_system_turn(tokenizer: Any) -> bool:
    """Some chat templates refuse one, and some drop it without a word."""
    probe = Brief("the instructions", (), 1, 1)
    try:
        return probe.instructions in tokenizer.apply_chat_template(chat_for(probe, "a sentence"), tokenize=False)
    except TemplateError:
        return False


@functools.lru_cache(maxsize=1)
def _load(name: str, device: str) -> tuple[Any, Any]:
    quieten_transformers()
    reuse_freed_memory()
    folder = fetched(name, "*.json", "*.txt", "*.jinja", "*.model", "model*.safetensors")
    dtype = torch.bfloat16 if has_bfloat16(device) else torch.float16 if device == "cuda" else torch.float32
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template")
        return tokenizer, AutoModelForCausalLM.from_pretrained(folder, dtype=dtype).to(device).eval()
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise VoxloomError(f"{name} cannot be used as a chat model ({cause}); name an instruction-tuned one") from error
