"""`voxloom build` beside the published recipe, as whole commands in one run. `[FOLDER]`, in English.

Each build starts on an empty data home, so its time includes creating the database.
"""

import json
import sys
from pathlib import Path

from benchmarks.measuring import VOXLOOM, Measured, empty_home, hardware, measure, sitting
from corpus.pairing.pairs import pair_folder

SAMPLE = Path(__file__).parents[1] / "voxloom" / "site" / "sample"
RECOGNISERS = ("parakeet", "openai/whisper-small")


def build(folder: Path, recogniser: str) -> Measured:
    with empty_home() as environment:
        options = "--corpus", "timed", "--language", "en", "--recogniser", recogniser, "--json"
        return measure([VOXLOOM, "build", folder, *options], environment)


def recipe(folder: Path) -> Measured:
    (session,) = pair_folder(folder).sessions
    return measure([sys.executable, "-m", "benchmarks.published_recipe", *session.recordings, session.transcript])


def main(folder: Path) -> None:
    # Downloads, conversions and cold file caches are paid for here, on a short sample.
    recipe(SAMPLE)
    for recogniser in RECOGNISERS:
        build(SAMPLE, recogniser)
    print(f"{folder.name} on {hardware()}")
    peer = recipe(folder)
    print(f"{'published recipe':32}{peer.seconds:6.1f} s {peer.peak_mb:6.0f} MB", flush=True)
    for recogniser in RECOGNISERS:
        ours = build(folder, recogniser)
        kept = f"{json.loads(ours.output)['hours'] * 60:.1f} min kept"
        print(
            f"{recogniser:32}{ours.seconds:6.1f} s {ours.peak_mb:6.0f} MB  {peer.seconds / ours.seconds:.2f}x  {kept}",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else sitting("plenary"))
