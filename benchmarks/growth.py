"""Time and memory of `build` on one hour and on ten, less the recogniser's time. `[FOLDER]`, in English.

The session is one real sitting, repeated with its transcript: the worst case for seeds, as no n-gram is
rare. whisper-tiny hears each distinct block once, and its answers are replayed for the repeats.
"""

import hashlib
import itertools
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import django
import numpy as np

from benchmarks.measuring import VOXLOOM, empty_home, hardware, measure, sitting
from corpus.pairing.pairs import pair_folder
from corpus.transcripts.turns import read_transcript
from voxloom.speech import activity
from voxloom.speech.audio import decode
from voxloom.speech.recognisers import Word, load_recogniser
from voxloom.speech.samples import Audio, to_pcm16, wav_header
from voxloom.speech.spans import SAMPLE_RATE

MODEL = "openai/whisper-tiny"
WORDS_AN_HOUR = 9000


class Replay:
    batch_size, takes_language = 8, True

    def __init__(self) -> None:
        started = time.perf_counter()
        self._real = load_recogniser(MODEL, "en")
        self._known: dict[bytes, list[Word]] = {}
        self.seconds = time.perf_counter() - started

    def recognise(self, clips: Sequence[Audio]) -> list[list[Word]]:
        started = time.perf_counter()
        keys = [hashlib.sha256(clip.data).digest() for clip in clips]
        for key, clip in zip(keys, clips, strict=True):
            if key not in self._known:
                (self._known[key],) = self._real.recognise([clip])
        self.seconds += time.perf_counter() - started
        return [self._known[key] for key in keys]


def write_session(source: Path, folder: Path, *, hours: int) -> None:
    (session,) = pair_folder(source).sessions
    pcm = to_pcm16(np.concatenate(list(decode(session.recordings[0]))))
    # A whole number of the voice detector's chunks, so that every repeat is cut into the same blocks.
    pcm = np.pad(pcm, (0, -len(pcm) % activity.CHUNK))
    length = hours * 3600 * SAMPLE_RATE
    repeats = -(-length // len(pcm))
    with (folder / "long.wav").open("wb") as file:
        file.write(wav_header(length))
        for repeat in range(repeats):
            file.write(pcm[: length - repeat * len(pcm)].data)
    text = ""
    for turn in read_transcript(session.transcript).turns:
        if len(text.split()) < WORDS_AN_HOUR * len(pcm) / SAMPLE_RATE / 3600:
            text += f"{turn.speaker}, {turn.role}: {turn.text}\n"
    (folder / "long.txt").write_text(text * repeats)


def build(folder: str) -> None:
    """The measured process. It prints the seconds that went to each stage."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "voxloom.site.settings"
    django.setup()
    from corpus import jobs
    from voxloom.jobs.running import run_job

    replay, changes = Replay(), []
    options = jobs.build.options(folder=Path(folder), corpus="long", language="en", recogniser=MODEL)
    with mock.patch("corpus.services.drafts.loaded_recogniser", return_value=replay):
        loading = replay.seconds
        _, outcome = run_job(
            jobs.build, options, lambda stage, _: changes.append((stage.split()[0], time.perf_counter()))
        )
    stages = defaultdict[str, float](float, Recognising=loading - replay.seconds)
    for (stage, start), (_, end) in itertools.pairwise([*changes, ("", time.perf_counter())]):
        stages[stage] += end - start
    print(json.dumps({"recogniser_s": replay.seconds, "stages": stages, **outcome.report["sessions"][0]["alignment"]}))


def decoding_seconds_an_hour(recording: Path) -> float:
    started = time.perf_counter()
    length = sum(map(len, decode(recording)))
    return (time.perf_counter() - started) * 3600 * SAMPLE_RATE / length


def main(source: Path) -> None:
    print(f"{source.name}, repeated as 16 kHz WAV, on {hardware()}")
    peaks = []
    for hours in (1, 10):
        with tempfile.TemporaryDirectory() as folder, empty_home() as environment:
            write_session(source, Path(folder), hours=hours)
            measure([VOXLOOM, "migrate"], environment)
            run = measure([sys.executable, "-m", "benchmarks.growth", "--build", folder], environment)
        report = json.loads(run.output)
        stages = ", ".join(f"{stage.lower()} {seconds:.1f}" for stage, seconds in report["stages"].items())
        print(
            f"{hours:2} h, {report['words']:,} words, {report['kept_s'] / 3600:.2f} h kept: peak {run.peak_mb:.0f} MB"
        )
        print(f"      {run.seconds - report['recogniser_s']:.1f} s without the recogniser ({stages})", flush=True)
        peaks.append(run.peak_mb)
    print(f"Peak memory grows {peaks[1] / peaks[0]:.2f}x")
    recording = pair_folder(source).sessions[0].recordings[0]
    print(f"Decoding {recording.suffix} takes {decoding_seconds_an_hour(recording):.1f} s for each hour")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--build", folder]:
            build(folder)
        case [folder]:
            main(Path(folder))
        case _:
            main(sitting("plenary"))
