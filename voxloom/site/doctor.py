"""Checking that a site is whole."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from corpus.models import Recording
from corpus.services.relinking import damaged_recordings
from voxloom.jobs.datahome import require_data_home
from voxloom.jobs.gpus import find_gpus
from voxloom.jobs.models import QUEUES, Run, Worker
from voxloom.jobs.wording import EXPECTED, explain, printable
from voxloom.site.schema import prepare_database
from voxloom.speech.files import abandoned_writes

_LEAST_FREE_BYTES = 10**9


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    level: Literal["ok", "note", "fault"]
    detail: str


def examine(*, thorough: bool) -> Iterator[Finding]:
    """Checks that need the database are left out once it has failed."""
    is_usable = True
    for check, attempt in (("database", _database), ("migrations", _migrations), ("data home", _data_home)):
        try:
            yield Finding(check, "ok", attempt())
        except EXPECTED as error:
            yield Finding(check, "fault", explain(error))
            if not (is_usable := check == "data home"):
                break
    yield _disk()
    yield _gpus()
    if is_usable:
        yield from _workers()
        faults = [
            Finding("recordings", "fault", printable(str(fault))) for fault in damaged_recordings(thorough=thorough)
        ]
        count = Recording.objects.filter(is_replaced=False).count()
        yield from faults or [
            Finding("recordings", "ok", f"{count:,} checked by {'checksum' if thorough else 'size and date'}")
        ]
        unused = len(unused_files())
        yield Finding(
            "files", "note" if unused else "ok", f"{unused:,} unused" + "; `--clean` removes them" * bool(unused)
        )


def unused_files() -> list[Path]:
    """What Voxloom made and nothing refers to: decoded audio of no recording, and the remains of killed writes."""
    home, known = settings.VOXLOOM_HOME, set(Recording.objects.values_list("checksum", flat=True))
    remains = [path for folder in [home, home / "cache", *home.glob("exports/*")] for path in abandoned_writes(folder)]
    return [*(path for path in home.glob("cache/*.pcm") if path.name.partition(".")[0] not in known), *remains]


def remove_unused_files() -> int:
    paths = unused_files()
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return len(paths)


def _database() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('server_version'), pg_size_pretty(pg_database_size(current_database()))")
        release, size = cursor.fetchone()
    return f"{'private' if settings.VOXLOOM_PRIVATE_DATABASE else 'external'} PostgreSQL {release}, {size}"


def _migrations() -> str:
    prepare_database()
    return f"all {MigrationRecorder.Migration.objects.count()} applied"


def _data_home() -> str:
    require_data_home()
    return str(settings.VOXLOOM_HOME)


def _disk() -> Finding:
    home = settings.VOXLOOM_HOME
    free = shutil.disk_usage(next(folder for folder in [home, *home.parents] if folder.exists())).free
    if free < _LEAST_FREE_BYTES:
        return Finding(
            "disk", "fault", f"only {free / 1e6:,.0f} MB is free in {home}; make room (cache/ is safe to delete)"
        )
    return Finding("disk", "ok", f"{free / 1e9:,.1f} GB free")


def _gpus() -> Finding:
    try:
        gpus = find_gpus()
    except EXPECTED as error:
        return Finding("GPU", "fault", explain(error))
    return Finding("GPU", "ok" if gpus else "note", ", ".join(gpus) or "none on this host; models run on the CPU")


def _workers() -> Iterator[Finding]:
    workers = list(Worker.objects.alive())
    for queue in QUEUES:
        hosts = [worker.host for worker in workers if queue in worker.queues]
        waiting = Run.objects.filter(state=Run.State.QUEUED, queue=queue).count()
        if hosts:
            yield Finding("workers", "ok", f"{queue}: {', '.join(hosts)}; {waiting:,} queued")
        else:
            detail = f"no worker serves the {queue} queue ({waiting:,} queued); start one with `voxloom worker`"
            yield Finding("workers", "fault" if waiting else "note", detail)
    for worker in workers:
        yield from (
            Finding("workers", "fault", f"{worker.host} cannot see {folder}; mount it") for folder in worker.unseen
        )
