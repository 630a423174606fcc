"""Each feature through each door, on small and on large inputs. `[--sizes SIZE...] [--doors DOOR...]`

Each door has a data home of its own, so that none finds another's work done. The Python door is `call_command` in a
process that is already running. The API's and the admin's times run from the request until a worker has finished.
"""

import argparse
import contextlib
import io
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.inputs import write_hypotheses, write_inputs
from benchmarks.measuring import VOXLOOM, empty_home, hardware, measure
from benchmarks.serving import serving

SIZES = {"small": 1, "large": 100}
DOORS = "command", "python", "api", "admin"
_TINY = "openai/whisper-tiny"


class Feature(NamedTuple):
    command: str
    positional: dict[str, Any]
    flags: dict[str, Any] = {}
    about: str = ""

    @property
    def arguments(self) -> list[str]:
        flags = (f"--{name.replace('_', '-')}={one}" for name, value in self.flags.items() for one in _listed(value))
        return [self.command, *(str(one) for value in self.positional.values() for one in _listed(value)), *flags]

    @property
    def options(self) -> dict[str, Any]:
        return dict(json.loads(json.dumps(self.positional | self.flags, default=str)))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def features(inputs: Path, home: Path, size: int) -> Iterator[Feature]:
    english, exports = {"language": "en"}, home / "exports"
    yield Feature("transcript", {"file": inputs / "record.txt"})
    yield Feature("score", {"reference": inputs / "said.txt", "hypothesis": inputs / "heard.txt"})
    yield Feature("timing", {"files": [inputs / "turns.rttm"]}, {"name": "own"})
    yield Feature("ingest", {"path": inputs / "clips"}, {"corpus": "read"} | english)
    yield Feature("dataset", {"name": "set"}, {"corpus": ["read"], "dev": 0.1, "test": 0.1})
    for form in ("nemo", "parquet"):
        yield Feature("export", {"name": "set"}, {"format": form, "out": exports / form}, form)
    yield Feature("simulate", {"dataset": "set"}, {"name": "talk", "hours": size, "overlap_rate": 0.3})
    files = write_hypotheses(exports / "nemo" / "test" / "manifest.jsonl", inputs)
    yield Feature("evaluate", {"model": files[0], "dataset": "set"}, {"and_model": [files[1]]}, "two files")
    yield Feature("compare", {"a": files[0], "b": files[1]})
    yield Feature("build", {"folder": inputs / "sitting"}, {"corpus": "own", "recogniser": _TINY} | english)
    yield Feature(
        "train",
        {"dataset": "set"},
        {"model": _TINY, "name": "tuned", "steps": 2, "batch_size": 2, "dev_cuts": 4},
        "2 steps",
    )
    yield Feature("evaluate", {"model": _TINY, "dataset": "set"}, {}, "whisper-tiny")
    voices = {"women": 1, "men": 1, "min_age": 0, "llm": "none", "verifier": _TINY}
    yield Feature("augment", {"dataset": "set"}, {"name": "more", "ratio": 0.2 / size} | voices, "10 clips")
    yield from (Feature(name, {}) for name in ("datasets", "runs", "doctor"))
    yield Feature("backup", {"file": home / "backup.tar"})


@contextlib.contextmanager
def opened(door: str) -> Iterator[Callable[[Feature], object]]:
    """A way to use a feature. It answers None if the door does not have it."""
    import django
    from django.core.management import call_command

    django.setup()
    from voxloom.jobs.registry import all_jobs

    measure([VOXLOOM, "runs"])
    if door == "command":
        yield lambda feature: measure([VOXLOOM, *feature.arguments])
    elif door == "python":
        yield lambda feature: call_command(*feature.arguments, stdout=io.StringIO()) or True
    else:
        with serving(worker=True) as site:
            start = site.start_by_api if door == "api" else site.start_by_form
            yield lambda f: site.await_run(start(f.command, f.options)) if f.command in all_jobs() else None


def walk(door: str, inputs: Path, home: Path, size: int) -> dict[str, float]:
    seconds = {}
    with opened(door) as use:
        for feature in features(inputs, home, size):
            started = time.perf_counter()
            if use(feature):
                seconds[f"{feature.command} {feature.about}".strip()] = time.perf_counter() - started
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--doors", nargs="+", choices=DOORS, default=DOORS)
    parser.add_argument("--walk", nargs=2, type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.walk:
        inputs, home = given.walk
        print(json.dumps(walk(given.doors[0], inputs, home, SIZES[given.sizes[0]])))
        return
    starts = ", ".join(f"{' '.join(words)} {_start_s(words):.2f} s" for words in (["--help"], ["build", "--help"]))
    print(f"{hardware()}. {starts}")
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_inputs(Path(folder), SIZES[size])
            times = {door: _walked(door, size, folder) for door in given.doors}
        print(f"{size:24}", *(f"{door:>8}" for door in times))
        for name in max(times.values(), key=len):
            print(
                f"{name:24}", *(f"{own[name]:8.2f}" if name in own else " " * 8 for own in times.values()), flush=True
            )


def _start_s(arguments: list[str]) -> float:
    return sorted(measure([VOXLOOM, *arguments]).seconds for _ in range(5))[2]


def _walked(door: str, size: str, inputs: str) -> dict[str, float]:
    with empty_home() as environment:
        environment |= {"VOXLOOM_MEDIA": inputs, "DJANGO_SETTINGS_MODULE": "voxloom.site.settings"}
        asked = "--doors", door, "--sizes", size, "--walk", inputs, environment["VOXLOOM_HOME"]
        done = measure([sys.executable, "-m", "benchmarks.doors", *asked], environment)
        return dict(json.loads(done.output.splitlines()[-1]))


if __name__ == "__main__":
    main()
