"""One epoch of whisper-tiny beside the Seq2SeqTrainer recipe, and both results on speakers that neither has heard."""

import os
import sys
from pathlib import Path

from benchmarks.measuring import hardware, read_speech, reported

_TINY = "openai/whisper-tiny"


def main() -> None:
    print(hardware())
    with read_speech("--dev", "0", "--test", "0.4") as (voxloom, export):
        ours = voxloom("train", "set", "--model", _TINY, "--name", "ours", "--epochs", "1")
        recipe: list[str | Path] = [
            "benchmarks.transformers_recipes",
            "train",
            export / "train" / "manifest.jsonl",
            export / "recipe",
        ]
        theirs = reported([sys.executable, "-m", *recipe, ours["precision"]], os.environ)
        mine, other = ours["audio_hours_per_hour"], theirs["audio_hours_per_hour"]
        print(f"Audio hours for each hour, in {ours['precision']}: {mine:.1f} against {other:.1f}, {mine / other:.1f}x")
        print(
            f"Whole commands, on {ours['hours_heard']:.2f} h: {ours['seconds']:.0f} s against {theirs['seconds']:.0f} s"
        )
        print(f"The trainer waited for the loader {ours['loader_wait']:.1%} of the time", flush=True)
        scores = voxloom("evaluate", _TINY, "set", "--and-model", export / "recipe", "--and-model", "ours")
        print("WER untouched {:.2%}, recipe {:.2%}, ours {:.2%}".format(*(row["wer"] for row in scores["evaluations"])))
        compared = voxloom("compare", export / "recipe", "ours")
        low, high = (100 * edge for edge in compared["interval"])
        print(f"Ours less the recipe's: {low:+.2f} to {high:+.2f} points over {compared['groups']} speakers")


if __name__ == "__main__":
    main()
