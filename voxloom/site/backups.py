"""Backing everything up, and restoring it on an empty site."""

import gzip
import json
import os
import shutil
import sys
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.models import Value
from django.db.models.functions import Concat, Substr

from corpus.models import Corpus, MediaRoot, Recording
from corpus.services.recordings import is_intact
from corpus.services.relinking import damaged_recordings, relink
from voxloom.jobs.datahome import mark_data_home
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.models import Run, Worker
from voxloom.jobs.reaping import record_death
from voxloom.jobs.registry import Outcome
from voxloom.site.archive import DATABASE, DESCRIPTION, FORMAT, dumped, pack
from voxloom.site.dumping import load_database
from voxloom.site.schema import require_known
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.files import require_room, written_whole

_HOME, _SOURCES = "home", "sources"
_HALF_WRITTEN = ".partial-*/*"
_NOT_KEPT = (
    "cache",
    "checkpoints",
    "dumps",
    "exports",
    "mark",
    "postgres",
    "postgres.partial",
    "postgresql-*",
    "*.lock",
    ".*",
)


def back_up(path: Path, *, with_sources: bool) -> Outcome:
    if path.exists():
        raise VoxloomError(f"{path}: it already exists; choose another name, or remove it first")
    if not path.parent.is_dir():
        raise VoxloomError(f"{path.parent}: there is no such folder; make it, or check the path")
    # A file is written before its row, so every row of the dump has its file among those that are listed after it.
    with dumped(path.parent) as dump:
        files, left_out, problems = _files(settings.VOXLOOM_HOME, with_sources=with_sources)
        size = sum(file.stat().st_size for file in files.values())
        print(f"Backing up the database and {size / 1e6:,.0f} MB of files", file=sys.stderr)
        require_room(path.parent, size + dump.tell(), purpose="the backup")
        pack(path, dump, files)
    report = {"file": str(path), "bytes": path.stat().st_size, "files": len(files), "recordings_left_out": left_out}
    return Outcome.with_problems(report, problems)


def restore(path: Path) -> Outcome:
    with advisory_lock("schema"):
        if Corpus.objects.exists() or User.objects.exists() or Run.objects.exists() or Worker.objects.alive().exists():
            raise VoxloomError(
                "this database is in use, and would be overwritten; restore to a new VOXLOOM_HOME or DATABASE_URL"
            )
        try:
            with tarfile.open(path) as archive:
                description = _description(archive)
                # Files first: until the database is loaded, a restore that was cut off can be run again.
                _unpack(
                    archive,
                    {
                        name: _under(settings.VOXLOOM_HOME, name)
                        for name in description["files"]
                        if name.startswith(f"{_HOME}/")
                    },
                )
                load_database(_member(archive, DATABASE))
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
                _settle_in(Path(description["home"]))
                _recover_sources(archive, description["files"])
        except (tarfile.TarError, KeyError, EOFError, zlib.error, gzip.BadGzipFile, json.JSONDecodeError) as error:
            raise BadFileError(path, "it is damaged, or is not a Voxloom backup; copy it again") from error
    report = {"corpora": Corpus.objects.count(), "recordings": Recording.objects.count()}
    return Outcome.with_problems(report, damaged_recordings(thorough=False))


def _files(home: Path, *, with_sources: bool) -> tuple[dict[str, Path], int, list[BadFileError]]:
    """By their names in the archive; then how many recordings were not asked for, and those that are lost."""
    files = {f"{_HOME}/{file.relative_to(home)}": file for file in _home_files(home)}
    problems, left_out, kept = [], 0, set(files.values())
    for recording in Recording.objects.filter(is_replaced=False).select_related("root").iterator():
        source = recording.source.path
        if source in kept:
            continue
        if not with_sources:
            left_out += 1
        elif is_intact(recording):
            files[f"{_SOURCES}/{recording.checksum}/{source.name}"] = source
        else:
            problems.append(BadFileError(source, "it is missing or has changed, so it is not in the backup"))
    return files, left_out, problems


def _home_files(home: Path) -> Iterator[Path]:
    """Not those that a job is still writing, which are about to be renamed."""
    for entry in sorted(home.iterdir()):
        if not any(entry.match(pattern) for pattern in _NOT_KEPT):
            yield from (file for file in [entry, *entry.rglob("*")] if file.is_file() and not file.match(_HALF_WRITTEN))


def _description(archive: tarfile.TarFile) -> dict[str, Any]:
    description: dict[str, Any] = json.load(_member(archive, DESCRIPTION))
    if description["format"] > FORMAT:
        raise VoxloomError(f"the backup was made by Voxloom {description['version']}; upgrade this one")
    require_known({(app, name) for app, name in description["migrations"]}, holder="the backup")
    if not {member.name for member in archive if member.isfile()} >= {DATABASE, *description["files"]}:
        raise EOFError
    return description


def _member(archive: tarfile.TarFile, name: str) -> Any:
    if not archive.getmember(name).isfile():
        raise KeyError(name)
    return archive.extractfile(name)


def _under(folder: Path, name: str) -> Path:
    """Where a member goes, less the first part of its name. It cannot go anywhere else."""
    _, *parts = PurePosixPath(name).parts
    if not parts or ".." in parts:
        raise KeyError(name)
    return folder.joinpath(*parts)


def _unpack(archive: tarfile.TarFile, targets: dict[str, Path]) -> None:
    require_room(settings.VOXLOOM_HOME, sum(archive.getmember(name).size for name in targets), purpose="the restore")
    for name, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(target) as file:
            os.fchmod(file.fileno(), 0o600 | archive.getmember(name).mode & 0o044)
            shutil.copyfileobj(_member(archive, name), file)


def _settle_in(old_home: Path) -> None:
    """What was in the old data home is now in this one, and what was running there is not."""
    inside = MediaRoot.objects.filter(path__startswith=f"{old_home}/") | MediaRoot.objects.filter(path=str(old_home))
    inside.update(path=Concat(Value(str(settings.VOXLOOM_HOME)), Substr("path", len(str(old_home)) + 1)))
    mark_data_home(again=True)
    Worker.objects.all().delete()
    record_death(Run.objects.all(), "it was running when the backup was made")
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _recover_sources(archive: tarfile.TarFile, names: list[str]) -> None:
    """A recording that is still at its own path stays there. The others are unpacked in the data home."""
    folder = settings.VOXLOOM_HOME / "media" / "restored"
    lost = {recording.checksum for recording in Recording.objects.select_related("root") if not is_intact(recording)}
    wanted = {
        name: _under(folder, name) for name in names if name.startswith(f"{_SOURCES}/") and name.split("/")[1] in lost
    }
    if wanted:
        _unpack(archive, wanted)
        relink(folder)
