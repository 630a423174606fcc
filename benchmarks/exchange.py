"""Ingesting clips and exporting them as 16 kHz WAV, beside Lhotse with the same number of processes."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.measuring import VOXLOOM, empty_home, hardware, measure, test_data
from voxloom.speech.audio import decode

# As LibriSpeech and Common Voice keep theirs.
_CORPORA = (("flac", 16000, 600), ("flac", 16000, 6000), ("mp3", 48000, 1200))


def write_corpus(folder: Path, ending: str, rate: int, count: int) -> None:
    """Real read speech. Each use of an utterance starts a sample later, so that no two files are the same."""
    source = test_data("read-speech")
    rows = [json.loads(line) for line in (source / "manifest.jsonl").read_text().splitlines()][:600]
    with (folder / "manifest.jsonl").open("w") as manifest:
        for number, row in enumerate(rows):
            audio = soxr.resample(np.concatenate(list(decode(source / row["audio_filepath"]))), 16000, rate)
            for use in range(count // len(rows)):
                soundfile.write(folder / (name := f"{number}-{use}.{ending}"), audio[use:], rate)
                print(
                    json.dumps({"audio_filepath": name, "text": row["text"], "speaker": row["speaker"]}), file=manifest
                )


def compare(folder: Path, processes: int) -> str:
    with empty_home() as environment, tempfile.TemporaryDirectory() as out:
        measure([VOXLOOM, "datasets"], environment)
        ours = [
            measure([VOXLOOM, *command, "--processes", str(processes)], environment).seconds
            for command in (
                ["ingest", str(folder), "--corpus", "clips", "--language", "en"],
                ["export", "clips", "--format", "lhotse", "--out", f"{out}/ours"],
            )
        ]
        recipe = [sys.executable, "-m", "benchmarks.lhotse_recipe"]
        theirs = [measure([*recipe, step, folder, out, str(processes)]).seconds for step in ("ingest", "export")]
        if len(list(Path(out).glob("ours/clips/*/*.wav"))) != len(list(Path(out).glob("clips/**/*.wav"))):
            sys.exit("The two did not write the same number of clips.")
    pairs = zip(("ingest", "export", "both"), [*ours, sum(ours)], [*theirs, sum(theirs)], strict=True)
    return "; ".join(f"{step} {mine:.1f} s against {other:.1f} s, {other / mine:.1f}x" for step, mine, other in pairs)


def main() -> None:
    print(hardware())
    for ending, rate, count in _CORPORA:
        with tempfile.TemporaryDirectory() as folder:
            write_corpus(Path(folder), ending, rate, count)
            for processes in (1, 2):
                print(
                    f"{count:,} {ending} clips, processes {processes}: {compare(Path(folder), processes)}", flush=True
                )


if __name__ == "__main__":
    main()
