"""Checking recordings against the disk, and finding those that were moved."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from corpus.models import MediaRoot, Recording
from corpus.services.recordings import is_intact, media_root_for
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.files import checksum


def media_root_paths() -> list[str]:
    return list(MediaRoot.objects.filter(recordings__is_replaced=False).distinct().values_list("path", flat=True))


def damaged_recordings(*, thorough: bool) -> Iterator[BadFileError]:
    """With `thorough`, every byte is read. Otherwise only files whose size or date has changed are."""
    for recording in Recording.objects.filter(is_replaced=False).select_related("root").iterator():
        path = recording.source.path
        try:
            if (thorough or not is_intact(recording)) and checksum(path) != recording.checksum:
                yield BadFileError(path, "it no longer has its checksum; put the original back, or build again")
        except BadFileError:
            yield BadFileError(
                path, "it is missing or unreadable; if it was moved, run `voxloom doctor --relink FOLDER`"
            )


def relink(folder: Path) -> int:
    """Point each recording that is not where it was at the file under `folder` that has its checksum."""
    if not folder.is_dir():
        raise VoxloomError(f"{folder}: this is not a folder; name the one that the recordings were moved to")
    lost: dict[int, list[Recording]] = defaultdict(list)
    for recording in Recording.objects.select_related("root").iterator():
        if not is_intact(recording):
            lost[recording.size].append(recording)
    count = 0
    for path in sorted(Path(parent, name) for parent, _, names in os.walk(folder) for name in names) if lost else ():
        if path.is_file() and (alike := lost.get((status := path.stat()).st_size)):
            digest = checksum(path)
            if found := [recording for recording in alike if recording.checksum == digest]:
                root = media_root_for(folder)
                count += Recording.objects.filter(pk__in=[recording.pk for recording in found]).update(
                    root=root, path=str(path.relative_to(root.path)), modified_ns=status.st_mtime_ns
                )
                lost[status.st_size] = [recording for recording in alike if recording not in found]
    return count
