"""`evaluate` beside the transformers ASR pipeline: python -m benchmarks.evaluating [MODEL]."""

import os
import sys
from pathlib import Path

from benchmarks.measuring import hardware, read_speech, reported


def main() -> None:
    model = sys.argv[1] if sys.argv[1:] else "openai/whisper-tiny"
    print(hardware())
    with read_speech("--dev", "0.02", "--test", "0.4") as (voxloom, export):
        # This downloads and converts the model, which happens once for each user.
        voxloom("evaluate", model, "set", "--split", "dev")
        ours = voxloom("evaluate", model, "set")
        recipe: list[str | Path] = [
            "benchmarks.transformers_recipes",
            "transcribe",
            export / "test" / "manifest.jsonl",
            export / "hyp.txt",
        ]
        theirs = reported([sys.executable, "-m", *recipe, model], os.environ)
        print(f"{model} on {ours['cuts']} utterances ({ours['hours']:.2f} h)")
        for name in ("seconds", "real_time_factor"):
            print(f"{name}: {ours[name]:.3g} against {theirs[name]:.3g}, {theirs[name] / ours[name]:.1f}x")
        voxloom("evaluate", export / "hyp.txt", "set")
        compared = voxloom("compare", export / "hyp.txt", model)
        print(f"WER {compared['b']:.2%} against {compared['a']:.2%}: {compared['verdict']}")


if __name__ == "__main__":
    main()
