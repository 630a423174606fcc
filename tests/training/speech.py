"""Corpora that the smallest models learn from in seconds."""

import json
import random

import numpy as np

from tests.sample import SENTENCES, sample_audio
from voxloom.speech.samples import to_wav
from voxloom.speech.spans import to_samples

WORDS = ["ab", "cd", "ef", "gh"]


def _write(folder, rows):
    folder.mkdir(parents=True)
    with (folder / "manifest.jsonl").open("w") as file:
        for number, (audio, row) in enumerate(rows):
            (folder / f"{number}.wav").write_bytes(to_wav(audio))
            print(
                json.dumps({"audio_filepath": f"{number}.wav", "speaker": f"{folder.name}-{row['split']}"} | row),
                file=file,
            )
    return folder


def sentences(folder):
    """The sample's sentences with a habit that no model has: each text ends in the same three words."""
    spoken = [sentence for sentence in SENTENCES if sentence["written"]]
    rows = []
    for number, sentence in enumerate(spoken):
        text = f"{sentence['written']} Over and out."
        audio = sample_audio()[to_samples(sentence["start"]) : to_samples(sentence["end"])]
        rows.append((audio, {"text": text, "split": ["train", "train", "dev", "train", "train", "test"][number % 6]}))
    return _write(folder, rows)


def four_words(folder, *, words=WORDS, seed=0):
    """Four snatches of the sample's speech, in random orders, with a change of speaker after the first."""
    starts = [to_samples(sentence["start"] + 0.3) for sentence in SENTENCES[1:9:2]]
    sounds, chance, rows = [sample_audio()[start : start + 6000] for start in starts], random.Random(seed), []
    for split in ["train"] * 96 + ["dev", "test"] * 8:
        said = chance.choices(range(4), k=3)
        audio = np.concatenate(
            [part for n in said for part in (sounds[n], np.zeros(chance.randint(1500, 3000), np.float32))]
        )
        rows.append((audio, {"text": "{} <sc> {} {}".format(*(words[n] for n in said)), "split": split}))
    return _write(folder, rows)
