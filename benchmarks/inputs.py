"""Inputs of any size, made from the test data's read speech and timing labels."""

import json
import random
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from benchmarks.measuring import test_data
from voxloom.speech.audio import decode
from voxloom.speech.samples import Audio, resampled
from voxloom.speech.spans import SAMPLE_RATE

_DISTINCT = 600
_CLIPS, _SENTENCES, _SITTING_CLIPS, _TURNS = 60, 1000, 10, 2000
"""In an input of size 1."""
_LONGEST_SITTING = 300


def read_rows(count: int = _DISTINCT) -> list[dict[str, Any]]:
    """Utterances from all the speakers."""
    lines = (test_data("read-speech") / "manifest.jsonl").read_text().splitlines()
    return list(map(json.loads, lines[:: len(lines) // count][:count]))


def write_clips(folder: Path, count: int, *, ending: str = "flac", rate: int = SAMPLE_RATE) -> None:
    """Each use of an utterance starts a sample later, so that no two files are the same."""
    rows = read_rows(min(count, _DISTINCT))
    with (folder / "manifest.jsonl").open("w") as manifest:
        for number, row in enumerate(rows):
            audio = resampled(_audio_of(row), SAMPLE_RATE, rate)
            for use in range(count // len(rows)):
                soundfile.write(folder / (name := f"{number}-{use}.{ending}"), audio[use:], rate)
                about = {key: row[key] for key in ("text", "speaker", "gender")}
                print(json.dumps({"audio_filepath": name} | about), file=manifest)


def write_inputs(folder: Path, size: int) -> None:
    for part in ("clips", "sitting"):
        (folder / part).mkdir()
    write_clips(folder / "clips", _CLIPS * size)
    chance = random.Random(size)
    rows = chance.choices(read_rows(), k=_SENTENCES * size)
    (folder / "record.txt").write_text(_record(rows))
    (folder / "said.txt").write_text("".join(f"u{n} {row['text']}\n" for n, row in enumerate(rows)))
    (folder / "heard.txt").write_text("".join(f"u{n} {_misheard(row['text'], chance)}\n" for n, row in enumerate(rows)))
    rows = chance.sample(read_rows(), min(_SITTING_CLIPS * size, _LONGEST_SITTING))
    (folder / "sitting" / "day.txt").write_text(_record(rows))
    soundfile.write(folder / "sitting" / "day.flac", np.concatenate(list(map(_audio_of, rows))), SAMPLE_RATE)
    turns = (test_data("timing") / "ami-dev-test.rttm").read_text().splitlines()[:_TURNS]
    copies = (line.replace("SPEAKER ", f"SPEAKER {copy}-") for copy in range(size) for line in turns)
    (folder / "turns.rttm").write_text("\n".join(copies))


def write_hypotheses(manifest: Path, folder: Path) -> list[Path]:
    """Two systems' output for an exported split."""
    rows, files = list(map(json.loads, manifest.read_text().splitlines())), [folder / "one.txt", folder / "other.txt"]
    for file in files:
        chance = random.Random(file.name)
        file.write_text("".join(f"{row['id']} {_misheard(row['text'], chance)}\n" for row in rows))
    return files


def _audio_of(row: dict[str, Any]) -> Audio:
    return np.concatenate(list(decode(test_data("read-speech") / row["audio_filepath"])))


def _record(rows: list[dict[str, Any]]) -> str:
    def name(speaker: str) -> str:
        return "".join("abcdefghij"[int(digit)] + "o" for digit in speaker).title()

    return "".join(f"Reader {name(row['speaker'])}: {row['text'].capitalize()}.\n\n" for row in rows)


def _misheard(text: str, chance: random.Random) -> str:
    return " ".join(word if chance.random() > 0.1 else word[::-1] for word in text.split())
