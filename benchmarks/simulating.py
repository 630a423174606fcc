"""Planning and mixing beside Lhotse's simulator, and storing a large plan: python -m benchmarks.simulating."""

import json
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import lhotse
import msgspec
from lhotse.workflows.meeting_simulation import ConversationalMeetingSimulator

from benchmarks.measuring import hardware, read_speech
from corpus.reading.recordings import examine
from simulation.conversations.aiming import aim
from simulation.conversations.drawing import Timer
from simulation.conversations.script import Casting
from simulation.conversations.simulator import Company, Staging
from simulation.conversations.utterances import Sounding, Utterance, sounding_of, utterances_of
from simulation.timing import SHIPPED
from simulation.timing.measuring import Timing
from simulation.timing.profile import Profile
from voxloom.speech.cuts import TRAIN, Cut, Source, Supervision, Track
from voxloom.speech.pcm import PcmCache
from voxloom.speech.spans import Span, to_seconds

_HOURS, _TARGETS = 20, {"overlap_rate": 0.4, "mean_gap_s": 0.5}

type Row = dict[str, str]


def ours(rows: list[Row], cache: PcmCache) -> float:
    """Each of the two gives the seconds of audio that it made in a second."""
    speakers, started = defaultdict[str, list[Utterance]](list), time.perf_counter()
    for row in rows:
        span = Span(0, (found := examine(row["audio_filepath"])).length)
        cut = Cut((Track(Source(row["audio_filepath"], found.checksum), span),), (Supervision(span, row["text"]),))
        if not isinstance(sounding := sounding_of(cache, cut), Sounding):
            raise sounding
        speakers[row["speaker"]] += utterances_of(cut, sounding, [])
    print(f"Trimming {len(rows)} utterances, which is done once and stored: {time.perf_counter() - started:.1f} s")
    profile, started = msgspec.json.decode(SHIPPED.read_bytes(), type=Profile), time.perf_counter()
    staging = Staging(Timer.of(profile, "tilted"), Casting([2], 30, profile.keeps_floor, 4), seed=0)
    company = Company(list(speakers.values()), TRAIN, "en", _HOURS * 3_600_000)
    theta = aim(staging.timer, staging.blocks(company), _TARGETS, must_reach=True)
    cuts, planned = list(staging.cuts(company, theta, name="talk", timing=Timing())), time.perf_counter()
    return _pace("Voxloom", sum(len(cut.render(cache.samples)) for cut in cuts), started, planned)


def theirs(rows: list[Row]) -> float:
    cuts = [lhotse.Recording.from_file(row["audio_filepath"]).to_cut() for row in rows]
    for cut, row in zip(cuts, rows, strict=True):
        cut.supervisions = [
            lhotse.SupervisionSegment(cut.id, cut.recording_id, 0, cut.duration, 0, row["text"], speaker=row["speaker"])
        ]
    started, passes = time.perf_counter(), round(3600 * _HOURS / sum(cut.duration for cut in cuts))
    mixes = list(ConversationalMeetingSimulator().simulate(lhotse.CutSet.from_cuts(cuts), num_repeats=passes))
    planned = time.perf_counter()
    return _pace("Lhotse", sum(mix.load_audio().shape[-1] for mix in mixes), started, planned)


def _pace(name: str, samples: int, started: float, planned: float) -> float:
    pace = to_seconds(samples) / ((ended := time.perf_counter()) - started)
    times = f"planned in {planned - started:.2f} s and mixed in {ended - planned:.2f} s"
    print(f"{name}: {to_seconds(samples) / 3600:.1f} h {times}, {pace:,.0f} times real time")
    return pace


def main() -> None:
    print(hardware())
    with read_speech() as (voxloom, export), tempfile.TemporaryDirectory() as cache:
        large = voxloom("simulate", "set", "--name", "large", "--hours", "1000", "--overlap-rate", "0.4")
        print(f"{large['hours']:,.0f} h in {large['cuts']:,} windows stored in {large['seconds']:.1f} s in all")
        rows = list(map(json.loads, (export / TRAIN / "manifest.jsonl").read_text().splitlines()))
        rows = [row | {"audio_filepath": str(export / TRAIN / row["audio_filepath"])} for row in rows]
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(f"On one core: {ours(rows, PcmCache(Path(cache), 10**10)) / theirs(rows):.1f}x")


if __name__ == "__main__":
    main()
