"""Paraphrase, speak and transcribe back, one sentence at a time: the loop that a script would have.

python -m benchmarks.augmenting_recipe MANIFEST OUT CLIPS LLM VERIFIER REPORT, with the prompt, the voices and the
limit of the report that `voxloom augment` gave.
"""

import itertools
import json
import random
import sys
import wave
from pathlib import Path

import numpy as np
from piper import PiperVoice
from transformers import pipeline

from augmentation.paraphrase.checks import Checks, HeldOut, unquoted
from augmentation.paraphrase.interface import Brief
from augmentation.paraphrase.local import SAMPLING, chat_for
from augmentation.synthesis.piper import voice_file
from corpus.alignment.scores import score
from voxloom.speech.audio import decode
from voxloom.speech.text import text_keys


def main() -> None:
    manifest, out, wanted, llm, verifier, report = sys.argv[1:]
    ours = json.loads(report)
    sentences = [json.loads(line)["text"] for line in Path(manifest).read_text().splitlines()]
    checks = Checks(brief := Brief(**ours["prompt"]), "en", HeldOut([], "en"))
    write, hear = pipeline("text-generation", llm), pipeline("automatic-speech-recognition", verifier)
    voices = [PiperVoice.load(voice_file(voice["base_voice"])) for voice in ours["voices"]]
    kept = tried = 0
    for sentence in itertools.cycle(random.Random(0).sample(sentences, len(sentences))):
        if kept == int(wanted):
            break
        tried += 1
        text = unquoted(
            write(chat_for(brief, sentence), max_new_tokens=32, **SAMPLING)[0]["generated_text"][-1]["content"]
        )
        if not checks.fault_in(text, sentence):
            with wave.open(str(path := Path(out, f"{kept}.wav")), "wb") as file:
                voices[kept % len(voices)].synthesize_wav(text, file)
            audio = np.concatenate(list(decode(path)))
            heard = hear(audio, generate_kwargs={"language": "en", "num_beams": 1})["text"]
            kept += score(text_keys(text, "en"), text_keys(heard, "en"), samples=len(audio)).cer <= ours["max_cer"]
    print(json.dumps({"tried": tried}))


if __name__ == "__main__":
    main()
