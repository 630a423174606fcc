"""The usual ways with transformers: `train MANIFEST OUT PRECISION ...`, and `transcribe MANIFEST OUT MODEL`."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import soundfile
import torch
import transformers

_TASK = {"language": "en", "task": "transcribe"}


def _rows(manifest: Path) -> list[dict[str, Any]]:
    rows = [json.loads(line) for line in manifest.read_text().splitlines()]
    return [
        row | {"audio": soundfile.read(manifest.parent / row["audio_filepath"], dtype="float32")[0]} for row in rows
    ]


def train(
    manifest: Path, out: Path, precision: str, name: str = "openai/whisper-tiny", epochs: str = "1", batch: str = "8"
) -> None:
    """Seq2SeqTrainer, with each utterance padded to 30 s. The features are made first, and are not timed."""
    processor = transformers.WhisperProcessor.from_pretrained(name, **_TASK)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name, dtype=torch.float32)
    rows = _rows(manifest)
    examples = [
        {
            "input_features": processor.feature_extractor(row["audio"], sampling_rate=16000).input_features[0],
            "labels": processor.tokenizer(row["text"]).input_ids[1:],
        }
        for row in rows
    ]

    def collate(batch: list[dict[str, Any]]) -> dict[str, Any]:
        labels = [torch.tensor(example["labels"]) for example in batch]
        return {
            "input_features": torch.stack([torch.as_tensor(example["input_features"]) for example in batch]),
            "labels": torch.nn.utils.rnn.pad_sequence(labels, batch_first=True, padding_value=-100),
        }

    arguments = transformers.Seq2SeqTrainingArguments(
        output_dir=str(out),
        per_device_train_batch_size=int(batch),
        learning_rate=1e-5,
        warmup_steps=len(rows) * int(epochs) // (10 * int(batch)),
        num_train_epochs=int(epochs),
        bf16=precision == "bfloat16",
        use_cpu=not torch.cuda.is_available(),
        save_strategy="no",
        disable_tqdm=True,
    )
    trainer = transformers.Seq2SeqTrainer(model, arguments, data_collator=collate, train_dataset=examples)
    seconds = trainer.train().metrics["train_runtime"]
    model.save_pretrained(out)
    processor.save_pretrained(out)
    print(json.dumps({"audio_hours_per_hour": int(epochs) * sum(row["duration"] for row in rows) / seconds}))


def transcribe(manifest: Path, out: Path, model: str) -> None:
    """The ASR pipeline, greedy, in batches of eight."""
    pipeline = transformers.pipeline("automatic-speech-recognition", model)
    started, rows = time.perf_counter(), _rows(manifest)
    heard = pipeline([row["audio"] for row in rows], batch_size=8, generate_kwargs=_TASK | {"num_beams": 1})
    out.write_text(
        "".join(f"{row['id']} {' '.join(found['text'].split())}\n" for row, found in zip(rows, heard, strict=True))
    )
    print(json.dumps({"real_time_factor": (time.perf_counter() - started) / sum(row["duration"] for row in rows)}))


if __name__ == "__main__":
    recipe: Any = {"train": train, "transcribe": transcribe}[sys.argv[1]]
    recipe(Path(sys.argv[2]), Path(sys.argv[3]), *sys.argv[4:])
