"""How soon an idle worker starts a job, and how two one-thread workers compare with one. `[FOLDER]`, in English.

The folder's recording is split into twelve sessions, each with the whole transcript.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import VOXLOOM, empty_home, hardware, measure, sitting
from corpus.pairing.pairs import pair_folder
from voxloom.speech.audio import decode
from voxloom.speech.samples import to_wav

SESSIONS, SAMPLES = 12, 10


@contextmanager
def workers(count: int) -> Iterator[dict[str, str]]:
    with empty_home() as environment, ExitStack() as stack:
        for _ in range(count):
            command: list[Any] = [VOXLOOM, "worker", "--threads", "1", "--json"]
            worker = stack.enter_context(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE))
            stack.callback(worker.terminate)
            assert worker.stdout
            worker.stdout.readline()
        time.sleep(2)
        yield environment


def queued_build(folder: Path, environment: Mapping[str, str]) -> Any:
    command = VOXLOOM, "build", folder, "--corpus", "timed", "--language", "en", "--queue", "--json"
    run = str(json.loads(measure(command, environment).output)["run"])
    return json.loads(measure([VOXLOOM, "runs", run, "--follow", "--json"], environment).output)


def seconds(run: Mapping[str, str], until: str) -> float:
    return (datetime.fromisoformat(run[until]) - datetime.fromisoformat(run["created_at"])).total_seconds()


def main(source: Path) -> None:
    print(f"{source.name} on {hardware()}")
    (session,) = pair_folder(source).sessions
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "note.txt").write_text("A text of one line, which takes no time to read.")
        with workers(1) as environment:
            runs = [queued_build(folder, environment) for _ in range(SAMPLES)]
        for words, until in (("running", "started_at"), ("the end of a trivial job", "finished_at")):
            times = [seconds(run, until) for run in runs]
            print(f"Queued to {words}: median {statistics.median(times):.2f} s, worst of {SAMPLES} {max(times):.2f} s")

        for number, part in enumerate(np.array_split(np.concatenate(list(decode(session.recordings[0]))), SESSIONS)):
            (folder / f"{number}.wav").write_bytes(to_wav(part))
            shutil.copy(session.transcript, folder / f"{number}{session.transcript.suffix}")
        times = []
        for count in (1, 2):
            with workers(count) as environment:
                run = queued_build(folder, environment)
            times.append(seconds(run, "finished_at"))
            print(f"Workers: {count}. {times[-1]:.1f} s, {run['result']['hours'] * 60:.1f} min kept", flush=True)
        print(f"Two are {times[0] / times[1]:.2f}x as fast as one")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else sitting("plenary"))
