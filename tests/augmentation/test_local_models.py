"""Chat models of other builds than SmolLM2's, with fresh weights."""

import pytest

from augmentation.paraphrase.interface import Brief

BRIEF = Brief("reword it", [("it rains", "it pours")], 3, 6)
WORDS = ["<end>", *"reword it rains pours the boat sails at noon system user assistant".split()]
SENTENCES = {"a" * 64: "the boat sails at noon", "b" * 64: "it sails"}
TURNS = "{% for m in messages %}SYSTEM{{ m.role }} {{ m.content }} {% endfor %}assistant"
REFUSING = "{% if m.role == 'system' %}{{ raise_exception('System role not supported') }}{% endif %}"


@pytest.mark.parametrize(
    ("kind", "layers", "system"),
    [
        ("qwen3", ["full_attention"] * 2, ""),
        ("lfm2", ["conv", "full_attention"], ""),
        ("gemma2", ["sliding_attention", "full_attention"], REFUSING),
    ],
)
def test_a_sentence_in_a_batch_is_answered_as_it_would_be_alone(monkeypatch, kind, layers, system):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

    from augmentation.paraphrase import local
    from voxloom.speech.recognisers import Hardware

    words = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, WORDS[0]))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    template = TURNS.replace("SYSTEM", system)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token=WORDS[0], chat_template=template)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_key_value_heads": 2}
    sizes |= {"head_dim": 8, "num_hidden_layers": 2, "vocab_size": len(WORDS)}
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, layer_types=layers, **sizes)).eval()
    monkeypatch.setattr(local, "_load", lambda name, device: (tokenizer, model))
    logits = []
    model.register_forward_hook(lambda module, given, output: logits.append(output.logits[:, -1]))

    local.LocalWriter(kind, BRIEF, Hardware("cpu")).reword(SENTENCES, most_tokens=None)
    first = next(own for own in logits if len(own) == len(SENTENCES))
    for row, sentence in zip(first, SENTENCES.values(), strict=True):
        chat = local.chat_for(BRIEF, sentence, has_system_turn=not system)
        assert BRIEF.instructions in chat[0]["content"]
        alone = model(torch.tensor([tokenizer.apply_chat_template(chat, return_dict=False)])).logits[0, -1]
        assert torch.allclose(row, alone, atol=1e-5)
