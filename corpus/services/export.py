"""Writing a corpus's usable segments to a folder."""

import json
from collections.abc import Iterator
from pathlib import Path

from django.db.models import Count, F, Sum

from corpus.formats import nemo
from corpus.formats.clips import ClipFolder
from corpus.models import Corpus, Segment
from corpus.options import ExportOptions
from corpus.services.audio import read_audio
from corpus.services.recordings import is_intact
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.files import require_room, written_whole
from voxloom.speech.spans import to_seconds

_ABOUT = "voxloom-export.json"


def export_corpus(options: ExportOptions, progress: Progress) -> Outcome:
    corpus = corpus_named(options.name)
    usable = Segment.objects.usable().filter(recording__corpus=corpus)
    recordings = corpus.recordings.filter(pk__in=usable.values("recording")).select_related("root")
    missing = [recording for recording in recordings if not is_intact(recording)]
    usable = usable.exclude(recording__in=missing)
    totals = usable.aggregate(segments=Count("pk"), samples=Sum(F("end") - F("start"), default=0))
    hours = round(to_seconds(totals["samples"]) / 3600, 4)

    _claim(
        options.out,
        {"corpus": corpus.name, "language": corpus.language, "licence": corpus.licence, "source": corpus.source},
    )
    clips = ClipFolder(options.out, read_audio)
    size = 0 if options.no_audio else 2 * int(totals["samples"])
    require_room(options.out, size - clips.size(), purpose="the export")
    progress.begin(
        f"Writing {totals['segments']:,} segments" + (f" ({size / 1e6:,.0f} MB)" if size else ""), totals["segments"]
    )

    def cuts() -> Iterator[Cut]:
        for segment in usable.select_related("recording__root", "speaker").defer("heard").iterator():
            yield segment.cut
            progress.advance()
        progress.confirm()

    manifest = nemo.write_manifest(
        options.out, cuts(), language=corpus.language, clip=None if options.no_audio else clips.write
    )
    clips.remove_others()
    cause = "it is missing or has changed, so its segments were left out; put it back, or build from where it is now"
    return Outcome.with_problems(
        {"corpus": corpus.name, "manifest": str(manifest), "segments": totals["segments"], "hours": hours},
        [BadFileError(recording.source.path, cause) for recording in missing],
    )


def corpus_named(name: str) -> Corpus:
    if corpus := Corpus.objects.filter(name=name).first():
        return corpus
    names = ", ".join(Corpus.objects.values_list("name", flat=True)[:20])
    raise VoxloomError(
        f"there is no corpus named {name!r}; " + (f"name one of: {names}" if names else "make one with `voxloom build`")
    )


def _claim(folder: Path, about: dict[str, str]) -> None:
    """An earlier export may be replaced; someone else's manifest may not."""
    theirs = folder / nemo.MANIFEST
    if theirs.exists() and not (folder / _ABOUT).exists():
        raise VoxloomError(
            f"{theirs}: this file is not from an earlier export, and would be overwritten; choose another --out"
        )
    folder.mkdir(parents=True, exist_ok=True)
    with written_whole(folder / _ABOUT) as file:
        file.write(json.dumps(about, ensure_ascii=False, indent=2).encode() + b"\n")
