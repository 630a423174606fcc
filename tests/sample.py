"""The synthetic sample, what is true of it, and ways to make other inputs from it."""

import functools
import json
from pathlib import Path

import av
import docx
import numpy as np

from voxloom.speech.audio import decode
from voxloom.speech.spans import SAMPLE_RATE, to_samples

SAMPLE = Path(__file__).parents[1] / "voxloom" / "site" / "sample"
RECORDING, TRANSCRIPT = SAMPLE / "spring-meeting.opus", SAMPLE / "spring-meeting.docx"
SENTENCES = json.loads((Path(__file__).parent / "data" / "sample-sentences.json").read_text())
TINY = "openai/whisper-tiny"
OTHER_SITTING = (
    "A. Lind, chair: Good evening, and welcome to the harbour board. Our only business is the new ferry timetable.\n"
    "B. Moss, captain: The morning boat leaves too early for the schoolchildren, and the evening one too late for the "
    "fishermen. Both crews have asked me to say so. A second vessel would solve it, if the county will pay for fuel.\n"
    "A. Lind, chair: We shall write to the county on Monday. Thank you all for coming. The meeting is closed.\n"
)


@functools.cache
def sample_audio():
    return np.concatenate(list(decode(RECORDING)))


def before_sentence(number):
    """The sample in the pause before that sentence."""
    return to_samples(SENTENCES[number]["start"] - 0.3)


def write_audio(path, audio, *, rate=SAMPLE_RATE, codec=None, options=None):
    channels = np.atleast_2d(audio).astype(np.float32)
    layout = "mono" if len(channels) == 1 else "stereo"
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec or container.default_audio_codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels), format="fltp", layout=layout)
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def correct(transcript, old, new):
    document = docx.Document(transcript)
    runs = [run for paragraph in document.paragraphs for run in paragraph.runs if old in run.text]
    assert runs
    for run in runs:
        run.text = run.text.replace(old, new)
    document.save(transcript)


def check_against_truth(rows, *, at_least=1.0):
    """Each (start, end, speaker, text) must be whole sentences of one speaker, with exactly their written words."""
    covered = 0
    for start, end, speaker, text in rows:
        inside = [sentence for sentence in SENTENCES if sentence["start"] + 0.2 < end and start < sentence["end"] - 0.2]
        assert all(sentence["written"] for sentence in inside), text
        assert start < inside[0]["start"] + 0.2
        assert end > inside[-1]["end"] - 0.35
        assert {sentence["speaker"] for sentence in inside} == {speaker}
        assert text == " ".join(sentence["written"] for sentence in inside)
        covered += len(inside)
    written = sum(bool(sentence["written"]) for sentence in SENTENCES)
    assert at_least * written <= covered <= written
