"""Taking source recordings in, and knowing them again."""

import itertools
from pathlib import Path

from django.utils.text import slugify

from corpus.models import Corpus, MediaRoot, Recording
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.speech.audio import probe
from voxloom.speech.errors import BadFileError
from voxloom.speech.files import checksum


def media_root_for(folder: Path) -> MediaRoot:
    """The root that holds `folder`, or a new one at it."""
    with advisory_lock("media roots"):
        if root := MediaRoot.objects.filter(path__in=map(str, [folder, *folder.parents])).order_by("id").first():
            return root
        base, taken = slugify(folder.name)[:80] or "media", set(MediaRoot.objects.values_list("name", flat=True))
        names = itertools.chain([base], (f"{base}-{n}" for n in itertools.count(2)))
        return MediaRoot.objects.create(name=next(name for name in names if name not in taken), path=str(folder))


def take_in_recording(corpus: Corpus, root: MediaRoot, path: Path, progress: Progress) -> Recording:
    """The row for this file's contents. A file that was moved keeps its row; one that was replaced gets another."""
    recordings = corpus.recordings.select_related("root")
    place = {"root": root, "path": str(path.relative_to(root.path))}
    size, modified_ns = _stamp(path)
    if known := recordings.filter(**place, is_replaced=False, size=size, modified_ns=modified_ns).first():
        return known
    digest = checksum(path)
    recording = recordings.filter(checksum=digest).first()
    if recording and recording.source.path != path and is_intact(recording):
        return recording
    if not recording:
        # The length is the header's until the recording is decoded.
        info = probe(path)
        recording = Recording(corpus=corpus, checksum=digest, rate=info.rate, length=info.length)
    recording.root, recording.path = root, str(place["path"])
    recording.size, recording.modified_ns, recording.is_replaced = size, modified_ns, False
    with progress.commit():
        recording.save()
        _retire_replaced(recording)
    return recording


def _retire_replaced(recording: Recording) -> None:
    """Whatever stood at this recording's path before leaves its session."""
    at_its_path = Recording.objects.filter(corpus=recording.corpus_id, root=recording.root_id, path=recording.path)
    for old in at_its_path.filter(is_replaced=False).exclude(pk=recording.pk):
        old.segments.untouched().update(is_superseded=True)
        old.session, old.is_replaced = None, True
        old.save(update_fields=["session", "is_replaced"])


def is_intact(recording: Recording) -> bool:
    """Whether the source file is still where and what it was."""
    path = recording.source.path
    try:
        return _stamp(path) == (recording.size, recording.modified_ns) or checksum(path) == recording.checksum
    except BadFileError:
        return False


def _stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError as error:
        raise BadFileError.unopened(path, error) from error
    return status.st_size, status.st_mtime_ns
