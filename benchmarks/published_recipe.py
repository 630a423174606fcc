"""The peer: WhisperX as its documentation runs it, then the published anchors. `RECORDING TRANSCRIPT`

It is spared Whisper's conversion and the database, and uses Voxloom's decoder, since WhisperX's needs ffmpeg.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np

from corpus.alignment.slopal import find_anchors
from corpus.transcripts.turns import read_transcript
from voxloom.speech.audio import decode
from voxloom.speech.recognisers.folders import ctranslate2_folder, locate_model
from voxloom.speech.recognisers.whisperx import ALIGNERS, supply_blank_sentence_model
from voxloom.speech.text import text_keys


def main(recording: Path, transcript: Path) -> None:
    import whisperx

    supply_blank_sentence_model("en")
    audio = np.concatenate(list(decode(recording)))
    folder = ctranslate2_folder(locate_model("openai/whisper-small")[1])
    model = whisperx.load_model(
        str(folder), "cpu", compute_type="int8", language="en", threads=len(os.sched_getaffinity(0))
    )
    segments = model.transcribe(audio, batch_size=8)["segments"]
    aligner = whisperx.load_align_model("en", "cpu", model_name=ALIGNERS["en"])
    words = whisperx.align(segments, *aligner, audio, "cpu")["word_segments"]
    heard = text_keys(" ".join(word["word"] for word in words), "en")
    written = text_keys(" ".join(turn.text for turn in read_transcript(transcript).turns), "en")
    print(json.dumps({"words": len(words), "anchors": sum(1 for _ in find_anchors(heard, written))}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
