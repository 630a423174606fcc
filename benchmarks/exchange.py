"""Ingesting clips and exporting them as 16 kHz WAV, beside Lhotse with the same number of processes."""

import sys
import tempfile
from pathlib import Path

from benchmarks.inputs import write_clips
from benchmarks.measuring import VOXLOOM, empty_home, hardware, measure

# As LibriSpeech and Common Voice keep theirs.
_CORPORA = (("flac", 16000, 600), ("flac", 16000, 6000), ("mp3", 48000, 1200))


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
            write_clips(Path(folder), count, ending=ending, rate=rate)
            for processes in (1, 2):
                print(
                    f"{count:,} {ending} clips, processes {processes}: {compare(Path(folder), processes)}", flush=True
                )


if __name__ == "__main__":
    main()
