"""Taking source recordings in, and knowing them again."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from django.utils.text import slugify

from corpus.formats.names import safe_name
from corpus.models import Corpus, MediaRoot, Recording
from corpus.reading.recordings import Examined, examine, is_unchanged, stamp
from voxloom.jobs.bulk import copy_rows, reserve_ids
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.speech.audio import probe


class Arrival(NamedTuple):
    """A file, or one channel of it, that is to have a row."""

    root: MediaRoot
    path: str
    examined: Examined
    channel: int | None = None
    name: str = ""


def media_root_for(folder: Path) -> MediaRoot:
    """The root that holds `folder`, or a new one at it."""
    with advisory_lock("media roots"):
        if root := MediaRoot.objects.filter(path__in=map(str, [folder, *folder.parents])).order_by("id").first():
            return root
        base, taken = slugify(folder.name)[:80] or "media", set(MediaRoot.objects.values_list("name", flat=True))
        names = itertools.chain([base], (f"{base}-{n}" for n in itertools.count(2)))
        return MediaRoot.objects.create(name=next(name for name in names if name not in taken), path=str(folder))


def take_in_recording(corpus: Corpus, root: MediaRoot, path: Path, progress: Progress) -> Recording:
    recordings, place = corpus.recordings.select_related("root").filter(channel=None), str(path.relative_to(root.path))
    size, modified_ns = stamp(str(path))
    if known := recordings.filter(root=root, path=place, is_replaced=False, size=size, modified_ns=modified_ns).first():
        return known
    # The length is the header's until the recording is decoded.
    arrival = Arrival(root, place, examine(str(path), probe))
    with progress.commit():
        return recordings.get(pk=store_recordings(corpus, [arrival])[0])


def store_recordings(corpus: Corpus, arrivals: Sequence[Arrival]) -> list[int]:
    """The row for each one's contents. A file that was moved keeps its row; one that was replaced gets another."""
    known = corpus.recordings.filter(checksum__any={arrival.examined.checksum for arrival in arrivals})
    rows = {(row.checksum, row.channel): row for row in known.select_related("root")}
    new: dict[tuple[str, int | None], Arrival] = {}
    for arrival in arrivals:
        if not (row := rows.get(key := (arrival.examined.checksum, arrival.channel))):
            new.setdefault(key, arrival)
        elif (row.root_id, row.path) == (arrival.root.pk, arrival.path) or not is_intact(row):
            _move(row, arrival)
    pks = {key: row.pk for key, row in rows.items()} | dict(zip(new, reserve_ids(Recording, len(new)), strict=True))
    names = _names(corpus, list(new.values()), {row.checksum: row.name for row in rows.values()})
    copy_rows(
        Recording,
        ["id", "corpus", "root", "path", "channel", "name", *Examined._fields],
        ((pks[key], corpus.pk, a.root.pk, a.path, a.channel, names[key[0]], *a.examined) for key, a in new.items()),
    )
    _retire_replaced(corpus, arrivals)
    return [pks[arrival.examined.checksum, arrival.channel] for arrival in arrivals]


def is_intact(recording: Recording) -> bool:
    """Whether the source file is still where and what it was."""
    return is_unchanged(recording.source.file, recording.checksum, recording.size, recording.modified_ns)


def _move(row: Recording, arrival: Arrival) -> None:
    place = arrival.root.pk, arrival.path, arrival.examined.modified_ns, False
    if (row.root_id, row.path, row.modified_ns, row.is_replaced) != place:
        row.root, row.path, row.modified_ns, row.is_replaced = arrival.root, *place[1:]
        row.save(update_fields=["root", "path", "modified_ns", "is_replaced"])


def _names(corpus: Corpus, arrivals: Sequence[Arrival], names: dict[str, str]) -> dict[str, str]:
    """A name for each checksum, added to those that it has. A second file of one name gets part of its checksum."""
    wanted = {a.examined.checksum: safe_name(a.name or _stem(a.path)) for a in arrivals}
    taken = set(corpus.recordings.filter(name__any=wanted.values()).values_list("name", flat=True))
    for checksum, name in wanted.items():
        taken.add(names.setdefault(checksum, f"{name}-{checksum[:12]}" if name in taken else name))
    return names


def _stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def _retire_replaced(corpus: Corpus, arrivals: Sequence[Arrival]) -> None:
    """Whatever stood at these paths before leaves its session."""
    now = {f"{arrival.root.path}/{arrival.path}": arrival.examined.checksum for arrival in arrivals}
    # One root may lie within another, so a file may have been stored under either.
    roots = {pk: f"{path}/" for pk, path in MediaRoot.objects.values_list("pk", "path")}
    paths = {file.removeprefix(root) for root in roots.values() for file in now if file.startswith(root)}
    there = corpus.recordings.filter(path__any=paths, is_replaced=False).order_by()
    for pk, root, path, checksum in there.values_list("pk", "root", "path", "checksum"):
        if now.get(roots.get(root, "") + path, checksum) != checksum:
            Recording(pk=pk).segments.untouched().update(is_superseded=True)
            Recording.objects.filter(pk=pk).update(session=None, is_replaced=True)
