"""Timing whole commands, each in a data home of its own."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

VOXLOOM = Path(sys.executable).with_name("voxloom")


@dataclass(frozen=True, slots=True)
class Measured:
    seconds: float
    peak_mb: float
    output: str


def measure(command: Sequence[str | Path], environment: Mapping[str, str] = os.environ) -> Measured:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        return Measured(seconds, usage.ru_maxrss / 1024, output.read())


@contextmanager
def empty_home() -> Iterator[dict[str, str]]:
    """The environment for a data home that does not exist yet."""
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "VOXLOOM_HOME": home, "DATABASE_URL": ""}
        try:
            yield environment
        finally:
            measure([VOXLOOM, "stop"], environment)


def test_data(name: str) -> Path:
    if "VOXLOOM_TEST_DATA" not in os.environ:
        sys.exit("Set VOXLOOM_TEST_DATA to the test data.")
    return Path(os.environ["VOXLOOM_TEST_DATA"], name)


def sitting(name: str) -> Path:
    return test_data("sittings") / name


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    name = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())
    return f"{name}, {len(os.sched_getaffinity(0))} cores"


def reported(command: Sequence[str | Path], environment: Mapping[str, str]) -> dict[str, Any]:
    """The JSON on a command's last line, with its wall time added as `seconds`."""
    measured = measure(command, environment)
    return {**json.loads(measured.output.splitlines()[-1]), "seconds": measured.seconds}


@contextmanager
def read_speech(*recipe: str) -> Iterator[tuple[Callable[..., dict[str, Any]], Path]]:
    """The test data's read speech, frozen as `set` and exported. Yields a way to run Voxloom, and the export."""
    with empty_home() as environment, tempfile.TemporaryDirectory() as out:

        def voxloom(*arguments: str | Path) -> dict[str, Any]:
            return reported([VOXLOOM, *arguments, "--json"], environment)

        voxloom("ingest", test_data("read-speech"), "--corpus", "read", "--language", "en")
        voxloom("dataset", "set", "--corpus", "read", *recipe)
        voxloom("export", "set", "--format", "nemo", "--out", out)
        yield voxloom, Path(out)
