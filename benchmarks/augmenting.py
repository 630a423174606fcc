"""`augment` beside a plain loop over the same three models: python -m benchmarks.augmenting [LLM [VERIFIER]]."""

import json
import os
import sys
import tempfile

from benchmarks.measuring import hardware, read_speech, reported

_RATIO = "0.3"


def main() -> None:
    llm, verifier = [
        *sys.argv[1:],
        *["HuggingFaceTB/SmolLM2-135M-Instruct", "openai/whisper-base"][len(sys.argv) - 1 :],
    ]
    print(hardware())
    with read_speech() as (voxloom, export), tempfile.TemporaryDirectory() as out:
        pool = "--women", "1", "--men", "1", "--min-age", "0"
        ours = voxloom(
            "augment", "set", "--name", "more", "--ratio", _RATIO, "--llm", llm, "--verifier", verifier, *pool
        )
        given = export / "train" / "manifest.jsonl", out, str(ours["synthetic_cuts"]), llm, verifier, json.dumps(ours)
        theirs = reported([sys.executable, "-m", "benchmarks.augmenting_recipe", *given], os.environ)
    print(f"{ours['synthetic_cuts']} clips kept, with {llm}, Piper and {verifier}")
    for name, figures in (("Voxloom", ours), ("The loop", theirs)):
        pace = 60 * ours["synthetic_cuts"] / figures["seconds"]
        print(f"{name}: {figures['seconds']:.0f} s, {pace:.1f} a minute, of {figures['tried']} tried")
    print(f"{theirs['seconds'] / ours['seconds']:.1f}x")


if __name__ == "__main__":
    main()
