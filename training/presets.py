"""Each paper's set-up, as far as it was published. A preset gives only the options that are not given otherwise."""

from typing import Any

_UNPACKED = {"packing": "no", "timestamp_share": 0.0}

PRESETS: dict[str, dict[str, Any]] = {
    "slopal": _UNPACKED | {"model": "openai/whisper-small"},
    "slopal-large": _UNPACKED | {"model": "openai/whisper-large-v3", "fsdp": "yes", "weight_decay": 0.01},
    "elderly": _UNPACKED | {"model": "openai/whisper-small", "spec_augment": "no"},
    "elderly-specaugment": _UNPACKED | {"model": "openai/whisper-small", "spec_augment": "yes"},
    "timing": {
        "model": "nvidia/stt_en_fastconformer_ctc_large",
        "learning_rate": 5e-4,
        "schedule": "cosine",
        "batch_size": 16,
    },
}
