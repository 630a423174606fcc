"""The synthetic sample that ships with Voxloom."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings

from augmentation.jobs import ablate
from corpus.jobs import dataset, ingest
from corpus.models import Segment
from corpus.options import BuildOptions
from simulation.jobs import simulate, study
from voxloom.jobs.registry import Job
from voxloom.site.home import make_home
from voxloom.speech.cuts import DEV, TEST
from voxloom.speech.files import written_whole
from voxloom.speech.spans import to_seconds

SAMPLE = Path(__file__).with_name("sample")
_CORPUS, _LICENCE, _TINY = "demo", "public domain (synthetic speech)", "openai/whisper-tiny"


def sample_options(recogniser: str) -> BuildOptions:
    """The sample is copied to the data home, where it outlasts an upgrade of the package."""
    folder = make_home(settings.VOXLOOM_HOME) / "demo"
    folder.mkdir(exist_ok=True)
    for file in SAMPLE.iterdir():
        if not (folder / file.name).exists():
            with written_whole(folder / file.name) as copy:
                copy.write(file.read_bytes())
    return BuildOptions(folder=folder, corpus=_CORPUS, language="en", recogniser=recogniser, licence=_LICENCE)


def full_steps() -> Iterator[tuple[Job[Any], dict[str, Any]]]:
    """Augmentation and simulation, each trained on and scored, at the smallest size that fills every page."""
    from voxloom.site.readers import write_readers

    manifest = write_readers(settings.VOXLOOM_HOME / "media" / "demo-readers")
    yield ingest, {"path": manifest, "corpus": "demo-readers", "language": "en", "licence": _LICENCE}
    yield dataset, {"name": "demo-read", "corpus": ["demo-readers"], "split_by": "source"}
    models = {"model": [_TINY], "llm": ["HuggingFaceTB/SmolLM2-135M-Instruct"], "verifier": "openai/whisper-base"}
    grid = {"condition": ["tts"], "ratio": [0.5, 0.25], "pool": ["1+1"], "steps": 12}
    yield ablate, {"dataset": "demo-read", "name": "demo-ablation", **models, **grid}
    # A study wants real conversations to be scored on. These stand in for them, with readers who are not trained on.
    yield simulate, {"dataset": "demo-read", "name": "demo-calls", "hours": 0.1, "split": [DEV, TEST], "turns": 6}
    search = {"hours": 0.06, "steps": 12, "trials": 6, "initial": 4, "seeds": 1}
    yield study, {"name": "demo-study", "dataset": "demo-read", "dev": "demo-calls", "model": _TINY, **search}


def examples() -> list[dict[str, Any]]:
    segments = Segment.objects.usable().filter(recording__corpus__name=_CORPUS).select_related("speaker")
    return [{"offset": to_seconds(row.start), "speaker": str(row.speaker), "text": row.text} for row in segments[:4]]
