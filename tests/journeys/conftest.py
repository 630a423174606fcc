"""For each guide, the values that make it small: minutes of real speech, and the smallest real models."""

import json
import shutil
from collections import Counter

import pytest
import soundfile

from tests.sample import TINY


@pytest.fixture
def sittings(data, tmp_path):
    """The first seven minutes of a noisy sitting, in which eleven people speak."""
    folder = tmp_path / "sittings"
    folder.mkdir()
    shutil.copy(data / "sittings" / "committee" / "committee.docx", folder)
    with soundfile.SoundFile(data / "sittings" / "committee" / "committee.opus") as whole:
        soundfile.write(folder / "committee.flac", whole.read(7 * 60 * whole.samplerate), whole.samplerate)
    return {
        "SITTINGS": folder,
        "LANGUAGE_CODE": "en",
        "LICENCE": "CC0-1.0",
        "RECOGNISER": TINY,
        "MODEL": TINY,
        "EPOCHS": 1,
        # So little training does not lower a dev error, and `train` would keep the weights that it began with.
        "DEV": 0,
        "TEST": 0.6,
    }


@pytest.fixture
def elderly_speech(data):
    return {
        "COMMON_VOICE": data / "common-voice" / "en-newer",
        "AGE": 60,
        # These leave a woman and a man in train, and enough speakers in test for an interval.
        "DEV": 0.03,
        "TEST": 0.45,
        "LLM": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "VERIFIER": "openai/whisper-base",
        "VOICES": 1,
        "RATIO": 0.3,
        "MODEL": TINY,
        "EPOCHS": 1,
        "SEEDS": 1,
    }


@pytest.fixture
def conversations(data, tmp_path):
    """Two corpora's labels, three short utterances by each of twenty readers, and eight calls."""
    labels, manifest, taken = tmp_path / "labels", tmp_path / "manifest.jsonl", Counter()
    labels.mkdir()
    for name in ("primock57.rttm", "voxconverse-dev.rttm"):
        shutil.copy(data / "timing" / name, labels)
    with manifest.open("w") as short:
        for row in map(json.loads, (data / "read-speech" / "manifest.jsonl").read_text().splitlines()):
            if row["duration"] < 6 and taken[row["speaker"]] < 3:
                taken[row["speaker"]] += 1
                print(
                    json.dumps(row | {"audio_filepath": str(data / "read-speech" / row["audio_filepath"])}), file=short
                )
    return {
        "LABELS": labels,
        "UTTERANCES": manifest,
        "CONVERSATIONS": data / "calls",
        "LANGUAGE_CODE": "en",
        "HOURS": 0.01,
        "HELD_OUT": 0.12,
        "MODEL": TINY,
        "EPOCHS": 1,
        "TRIALS": 3,
        "INITIAL": 2,
        "SEEDS": 1,
    }
