"""Make the demo's synthetic sample again: `python deploy/make_sample.py`. Needs the `tts` extra."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import av
import docx
import numpy as np
from huggingface_hub import hf_hub_download

from voxloom.speech.audio import decode
from voxloom.speech.samples import Audio
from voxloom.speech.spans import SAMPLE_RATE, to_samples, to_seconds

REPOSITORY = Path(__file__).parents[1]
SAMPLE = REPOSITORY / "voxloom" / "site" / "sample"
ROLES = {"Kristin": "chair", "John": "treasurer", "Norman": "head gardener"}


@dataclass(frozen=True)
class Line:
    voice: str
    spoken: str = ""
    written: str | None = None
    """None if it is written as spoken; empty if it is off the record."""


MEETING = [
    Line("Kristin", "Good evening, and welcome to the spring meeting of the garden society."),
    Line(
        "Kristin",
        "We have three items tonight, and the first is the price of water.",
        "We have 3 items tonight, and the first is the price of water.",
    ),
    Line("John", "Thank you."),
    Line(
        "John",
        "Last year we spent, well, nearly four hundred pounds on water.",
        "Last year we spent nearly 400 pounds on water.",
    ),
    Line("John", "Most of it ran away through a broken pipe behind the tool shed."),
    Line(
        "John",
        written="The full accounts are printed in the appendix to these minutes, "
        "together with the letter from the bank.",
    ),
    Line(
        "John",
        "I propose that we mend the pipe and buy two large barrels to catch the rain.",
        "I propose that we mend the pipe and buy two large barrels to catch the rain. (Applause.)",
    ),
    Line("Norman", "Could somebody please close that window? I can hardly hear a word back here.", ""),
    Line("Kristin", "The proposal is carried."),
    Line("Kristin", "The second item is the orchard, and our head gardener has the floor."),
    Line("Norman", "The old apple trees came through the winter better than we feared."),
    Line("Norman", "One pear tree fell in the January storm, and we have cut it up for firewood."),
    Line("Norman", "In its place I would like to plant a walnut, although none of us will live to sit in its shade."),
    Line("Norman", "The school has offered to send a class of children to help with the digging."),
    Line("Norman", "They will need small spades, strong boots and a great deal of lemonade."),
    Line("Norman", "If the weather holds, we can finish the whole job in a single morning."),
    Line("Norman", "After that, the young tree must be watered every week until the autumn."),
    Line("John", "We can afford the walnut, provided that nobody asks for a new greenhouse."),
    Line("Kristin", "That leaves the summer fair, which will be held on the last Saturday in June."),
    Line("Kristin", "Please bring whatever you have grown, however strange its shape."),
    Line("Kristin", "Thank you all for coming. The meeting is closed."),
    Line("John", written="After the meeting, members inspected the compost heaps and agreed to turn them more often."),
]


def speak(line: Line) -> Audio:
    name = line.voice.lower()
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{model}.json")
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        command = [sys.executable, "-m", "piper", "-m", hf_hub_download("rhasspy/piper-voices", model), "-f", file.name]
        subprocess.run(command, input=line.spoken.encode(), check=True)
        return np.concatenate(list(decode(Path(file.name))))


def write_recording() -> None:
    parts, truth = [np.zeros(SAMPLE_RATE, np.float32)], []
    for line in MEETING:
        if line.spoken:
            start, speech = sum(map(len, parts)), 0.7 * speak(line)
            written = (line.spoken if line.written is None else line.written).removesuffix(" (Applause.)")
            truth.append(
                {
                    "start": to_seconds(start),
                    "end": to_seconds(start + len(speech)),
                    "speaker": line.voice,
                    "written": written,
                }
            )
            parts += [speech, np.zeros(to_samples(0.6), np.float32)]
    with av.open(str(SAMPLE / "spring-meeting.opus"), "w") as container:
        stream = container.add_stream("libopus", rate=SAMPLE_RATE, layout="mono", bit_rate=20_000)
        frame = av.AudioFrame.from_ndarray(np.concatenate(parts)[None], format="flt", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    lines = ",\n".join(json.dumps(sentence) for sentence in truth)
    (REPOSITORY / "tests" / "data" / "sample-sentences.json").write_text(f"[\n{lines}\n]\n")


def write_transcript() -> None:
    document = docx.Document()
    document.core_properties.author = "Voxloom"
    document.add_heading("Garden society: a synthetic sample")
    voice = ""
    for line in MEETING:
        if line.written != "":
            if line.voice != voice:
                paragraph, voice = document.add_paragraph(), line.voice
                paragraph.add_run(f"{voice}, {ROLES[voice]}:").bold = True
            paragraph.add_run(f" {line.written or line.spoken}")
    document.save(str(SAMPLE / "spring-meeting.docx"))


if __name__ == "__main__":
    write_recording()
    write_transcript()
