"""The synthetic sample that ships with Voxloom."""

from pathlib import Path
from typing import Any

from django.conf import settings

from corpus.models import Segment
from corpus.options import BuildOptions
from voxloom.site.home import make_home
from voxloom.speech.files import written_whole
from voxloom.speech.spans import to_seconds

SAMPLE = Path(__file__).with_name("sample")
_CORPUS = "demo"


def sample_options(recogniser: str) -> BuildOptions:
    """The sample is copied to the data home, where it outlasts an upgrade of the package."""
    folder = make_home(settings.VOXLOOM_HOME) / "demo"
    folder.mkdir(exist_ok=True)
    for file in SAMPLE.iterdir():
        if not (folder / file.name).exists():
            with written_whole(folder / file.name) as copy:
                copy.write(file.read_bytes())
    return BuildOptions(
        folder=folder, corpus=_CORPUS, language="en", recogniser=recogniser, licence="public domain (synthetic speech)"
    )


def examples() -> list[dict[str, Any]]:
    segments = Segment.objects.usable().filter(recording__corpus__name=_CORPUS).select_related("speaker")
    return [{"offset": to_seconds(row.start), "speaker": str(row.speaker), "text": row.text} for row in segments[:4]]
