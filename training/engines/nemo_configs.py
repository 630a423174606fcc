"""The description of a CTC model that starts from no weights or gets a new head, and its tokenizer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from training.engines.plan import FASTCONFORMERS
from voxloom.speech.cuts import SPEAKER_CHANGE
from voxloom.speech.errors import BadFileError

_MODULES = "nemo.collections.asr.modules"
SPEC_AUGMENT = {
    "_target_": f"{_MODULES}.SpectrogramAugmentation",
    "freq_masks": 2,
    "freq_width": 27,
    "time_masks": 5,
    "time_width": 0.05,
}

_MELS = 80
_FEWEST_PIECES, _MOST_PIECES, _WORDS_FOR_A_PIECE = 96, 1024, 50


def read_config(name: str) -> Any:
    """One of `FASTCONFORMERS`, or a YAML file as NeMo's examples write them."""
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException
    from yaml import YAMLError

    if name in FASTCONFORMERS:
        layers, width, heads, channels = FASTCONFORMERS[name]
        features = {
            "_target_": f"{_MODULES}.AudioToMelSpectrogramPreprocessor",
            "features": _MELS,
            "window_size": 0.025,
            "n_fft": 512,
        }
        encoder = {
            "_target_": f"{_MODULES}.ConformerEncoder",
            "feat_in": _MELS,
            "n_layers": layers,
            "d_model": width,
            "n_heads": heads,
        }
        encoder |= {
            "subsampling": "dw_striding",
            "subsampling_factor": 8,
            "subsampling_conv_channels": channels,
            "conv_kernel_size": 9,
        }
        return OmegaConf.create({"preprocessor": features, "encoder": encoder})
    try:
        whole: Any = OmegaConf.load(name)
        model = whole.get("model", whole)
        parts = ["preprocessor", "encoder", *["spec_augment"] * bool(model.get("spec_augment"))]
        return OmegaConf.create({part: OmegaConf.to_container(model[part], resolve=True) for part in parts})
    except (AttributeError, OmegaConfBaseException, OSError, ValueError, YAMLError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BadFileError(
            name, f"it is not a NeMo config with a preprocessor and an encoder ({cause}); correct it"
        ) from error


def ctc_config(given: Any, tokenizer: Path) -> Any:
    from omegaconf import OmegaConf

    parts = {part: OmegaConf.to_container(given[part], resolve=True) for part in ("preprocessor", "encoder")}
    # NeMo reads this from the config when it times words, and does not fall back on the module's default.
    parts["preprocessor"] = {"window_stride": 0.01} | parts["preprocessor"]
    masking = OmegaConf.to_container(given.spec_augment, resolve=True) if given.get("spec_augment") else SPEC_AUGMENT
    head: dict[str, Any] = {
        "_target_": f"{_MODULES}.ConvASRDecoder",
        "feat_in": None,
        "num_classes": -1,
        "vocabulary": [],
    }
    rest = {
        "sample_rate": 16000,
        "spec_augment": masking,
        "decoder": head,
        "tokenizer": {"dir": str(tokenizer), "type": "bpe"},
    }
    return OmegaConf.create(parts | rest)


def train_tokenizer(texts: Sequence[str], folder: Path, *, size: int | None) -> Any:
    """On the train split alone. It has every character there, so no target holds an unknown token."""
    import sentencepiece

    characters = len({character for text in texts for character in text})
    suited = min(max(sum(text.count(" ") + 1 for text in texts) // _WORDS_FOR_A_PIECE, _FEWEST_PIECES), _MOST_PIECES)
    with (folder / "tokenizer.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=file,
            model_type="bpe",
            vocab_size=max(size or suited, characters + 8),
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            user_defined_symbols=[f"▁{SPEAKER_CHANGE}"],
            max_sentence_length=2**20,
            bos_id=-1,
            eos_id=-1,
            minloglevel=2,
        )
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / "tokenizer.model"))
    for name in ("vocab.txt", "tokenizer.vocab"):
        (folder / name).write_text("".join(f"{pieces.id_to_piece(n)}\n" for n in range(len(pieces))), encoding="utf-8")
    return pieces
