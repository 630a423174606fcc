"""A small made-up corpus for the full demo: sentences from a table, spoken by Piper's voices over hiss."""

import itertools
import json
import random
from pathlib import Path

import numpy as np

from augmentation.synthesis.interface import Phrase
from augmentation.synthesis.piper import Piper, require_voice
from voxloom.speech.cuts import DEV, TEST, TRAIN
from voxloom.speech.files import written_whole
from voxloom.speech.samples import resampled, to_wav

_WHO = "The baker|Our neighbour|My cousin|The new doctor|A tall sailor|The head gardener|Her teacher|The postman".split(
    "|"
)
_WHAT = (
    "painted the garden gate|lost a silver key|mended the old bicycle|sold three brown hens|found a map of the island|"
    "carried the ladder home|wrote a long letter|baked a plum cake|counted the fishing boats|planted a row of beans"
).split("|")
_WHEN = "before breakfast|on Monday|after the storm|last winter|during the fair|at sunset|without any help".split("|")
_VOICES = {"kristin": "female", "john": "male", "ljspeech": "female", "norman": "male"}
_SPEAKERS = {TRAIN: (4, 16), DEV: (2, 8), TEST: (6, 5)}
"""How many, and the sentences of each."""
_NOISE_DB = -12


def write_readers(folder: Path) -> Path:
    """Each reader is a voice at another pitch. Their ages are made up, so that there is a group to augment."""
    if (manifest := folder / "manifest.jsonl").exists():
        return manifest
    folder.mkdir(parents=True, exist_ok=True)
    every = list(itertools.product(_WHO, _WHAT, _WHEN))
    texts, voices = (f"{' '.join(parts)}." for parts in random.Random(0).sample(every, len(every))), list(_VOICES)
    readers = [(split, sentences) for split, (count, sentences) in _SPEAKERS.items() for _ in range(count)]
    rows, phrases = list[tuple[int, dict[str, str]]](), []
    for number, (split, sentences) in enumerate(readers):
        require_voice(voice := f"en_US-{voices[number % len(voices)]}-medium", "en")
        about = {"speaker": f"reader {number + 1}", "gender": _VOICES[voices[number % len(voices)]], "split": split}
        for text in itertools.islice(texts, sentences):
            rows.append(
                (number, about | {"audio_filepath": f"{len(rows)}.wav", "text": text, "age": f"{6 + number % 3}0s"})
            )
            phrases.append(Phrase(text, voice, 1, 0))
    hiss = np.random.default_rng(0)
    for (number, row), sound in zip(rows, Piper().say(phrases), strict=True):
        audio = np.pad(resampled(sound.audio, sound.rate * (1, 0.9, 1.1)[number // len(voices)]), 3200)
        audio += hiss.normal(0, audio.std() * 10 ** (_NOISE_DB / 20), len(audio))
        (folder / row["audio_filepath"]).write_bytes(to_wav(audio * (0.7 / np.abs(audio).max())))
    with written_whole(manifest) as file:
        file.write("".join(f"{json.dumps(row)}\n" for _, row in rows).encode())
    return manifest
