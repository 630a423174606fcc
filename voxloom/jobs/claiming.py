"""A worker's taking of the oldest Run that it can do."""

import os
import uuid
from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import F
from django.db.models.functions import Now

from voxloom.jobs.datahome import sees_data_home
from voxloom.jobs.models import GPU, Run, RunQuerySet, Worker


def claimable(worker: Worker, queue: str) -> RunQuerySet:
    """The ready runs that this worker could do, oldest first."""
    if not sees_data_home():
        return Run.objects.none()
    runs = Run.objects.ready().filter(queue=queue).exclude(folders__overlap=unseen_folders())
    return (runs.filter(gpus__lte=len(worker.devices)) if queue == GPU and worker.devices else runs).order_by("id")


def claim(worker: Worker, queue: str, *, sibling: Run | None = None) -> Run | None:
    """With `sibling`, only a run that can go on in that one's process, on its devices."""
    candidates = claimable(worker, queue)
    with transaction.atomic():
        with connection.cursor() as cursor:
            # Workers on one host share its GPUs.
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"devices of {worker.host}"])
        run = candidates.select_for_update(skip_locked=True, no_key=True).defer("log", "result").first()
        if not run or (sibling and not _can_follow(run, sibling)):
            return None
        wanted = run.gpus if queue == GPU and worker.devices else 0
        busy = {
            device
            for devices in Run.objects.running().filter(host=worker.host).values_list("devices", flat=True)
            for device in devices
        }
        devices = [device for device in (sibling or worker).devices if device not in busy][:wanted]
        # Younger runs do not slip past one that waits for several GPUs, or it might wait for ever.
        if len(devices) < wanted:
            return None
        Run.objects.filter(pk=run.pk).update(
            state=Run.State.RUNNING,
            attempt=F("attempt") + 1,
            host=worker.host,
            worker=worker.pk,
            devices=devices,
            pid=None,
            process=sibling.process if sibling else uuid.uuid4(),
            started_at=Now(),
            heartbeat_at=Now(),
        )
        return Run.objects.defer("log", "result").get(pk=run.pk)


def unseen_folders() -> list[str]:
    """The folders that queued runs need and this host lacks."""
    needed = Run.objects.filter(state=Run.State.QUEUED).order_by().values_list("folders", flat=True).distinct()
    return unseen({folder for folders in needed for folder in folders})


def unseen(folders: Iterable[str]) -> list[str]:
    return sorted(folder for folder in folders if not _has_contents(folder))


def _has_contents(folder: str) -> bool:
    """A mount point with nothing mounted is an empty folder."""
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False


def _can_follow(run: Run, sibling: Run) -> bool:
    return bool(run.model) and (run.parent_id, run.model, run.gpus) == (sibling.parent_id, sibling.model, sibling.gpus)
