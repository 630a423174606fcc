"""Keeping an uploaded session's files in the data home."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings

from corpus.formats.names import free_name, safe_name
from corpus.models import Corpus, Session
from corpus.models.corpora import UNDETERMINED
from corpus.options import AlignOptions, BuildOptions, UploadOptions
from corpus.services.realigning import last_options
from corpus.services.recordings import media_root_for
from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import require_room, written_whole


def upload_session(options: UploadOptions, transcript: Any, recordings: Sequence[Any]) -> BuildOptions:
    """Keep the files, and return how to build them: as the corpus was last aligned."""
    corpus = Corpus.objects.filter(name=options.corpus).exclude(language=UNDETERMINED).first()
    if not (language := options.language or (corpus and corpus.language)):
        raise VoxloomError(f"{options.corpus!r} is a new corpus; give its language")
    aligned = Session.objects.filter(corpus=corpus, alignments__is_current=True).order_by("alignments").last()
    settled = last_options(aligned).model_dump(include=set(AlignOptions.model_fields)) if aligned else {}
    given = options.model_dump(exclude_defaults=True) | {"language": language}
    return BuildOptions(**settled | given, folder=_store(transcript, recordings))


def _store(transcript: Any, recordings: Sequence[Any]) -> Path:
    """The folder to build from. It is named by its contents, so the same upload twice changes nothing."""
    files, digest = [transcript, *recordings], hashlib.sha256()
    for file in files:
        for chunk in file.chunks():
            digest.update(chunk)
    (uploads := settings.VOXLOOM_HOME / "media" / "uploads").mkdir(parents=True, exist_ok=True)
    require_room(uploads, sum(file.size for file in files), purpose="the upload")
    media_root_for(uploads)
    # In a subfolder of its own name, a transcript takes all the recordings beside it, and names the session.
    name, stems = safe_name(PurePosixPath(transcript.name).stem), set[str]()
    (folder := uploads / digest.hexdigest()[:16] / name).mkdir(parents=True, exist_ok=True)
    for file in files:
        given = PurePosixPath(file.name)
        stem = name if file is transcript else safe_name(given.stem)
        stems.add(stem := free_name(stem, stems) if len(recordings) > 1 else stem)
        if not (path := folder / f"{stem}{given.suffix.lower()}").exists():
            file.seek(0)
            with written_whole(path) as target:
                shutil.copyfileobj(file, target)
    return Path(folder.parent)
