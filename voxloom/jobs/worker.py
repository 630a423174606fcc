"""`voxloom worker`: a django-q2 cluster for each queue, and the upkeep that django-q2 does not do."""

import os
import signal
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import connection, connections
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from voxloom.jobs.claiming import claimable, unseen, unseen_folders
from voxloom.jobs.datahome import require_data_home, sees_data_home
from voxloom.jobs.gpus import find_gpus
from voxloom.jobs.models import GPU, Run, Worker
from voxloom.jobs.progress import logged
from voxloom.jobs.queueing import stop_dependants, wake
from voxloom.jobs.reaping import reap_silent_runs
from voxloom.jobs.supervising import WORKER
from voxloom.jobs.wording import EXPECTED, explain
from voxloom.speech.errors import VoxloomError
from voxloom.speech.processor import die_with_parent

_TICK_S = 0.5


def new_worker(queues: Sequence[str], *, threads: int | None) -> Worker:
    require_data_home()
    worker = Worker(host=socket.gethostname(), queues=list(queues), threads=threads)
    worker.devices = find_gpus() if GPU in queues else []
    worker.unseen = unseen(import_string(settings.VOXLOOM_MEDIA_ROOTS)())
    worker.save()
    return worker


def work(worker: Worker, *, jobs: int, say: Callable[[str], None]) -> None:
    """Serve until interrupted. Each queue runs `jobs` at once, or the gpu queue one on each GPU."""
    slots = {queue: len(worker.devices) if queue == GPU and worker.devices else jobs for queue in worker.queues}
    sentinels: list[Any] = []
    try:
        _start_clusters(worker, slots, sentinels)
        next_upkeep, complaint = 0.0, ""
        while all(sentinel.is_alive() for sentinel in sentinels):
            try:
                if time.monotonic() >= next_upkeep:
                    _keep_up(worker)
                    next_upkeep = time.monotonic() + settings.VOXLOOM_HEARTBEAT_S
                _wake_idle_slots(worker, slots)
                complaint = ""
            except EXPECTED as error:
                if not complaint:
                    say(complaint := explain(error))
                connection.close()
            time.sleep(_TICK_S)
        raise VoxloomError("a process of this worker was killed; start the worker again")
    finally:
        _stand_down(worker, sentinels)


def _start_clusters(worker: Worker, slots: Mapping[str, int], sentinels: list[Any]) -> None:
    from django_q.brokers import get_broker
    from django_q.cluster import Cluster
    from django_q.conf import Conf

    os.environ[WORKER] = str(worker.pk)
    os.register_at_fork(after_in_child=die_with_parent)
    for queue, count in slots.items():
        # django-q2 takes the size of a pool from its settings alone.
        Conf.WORKERS = count
        cluster = Cluster(get_broker(queue))
        # Its own handlers would wait for a job that may have hours to go.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        connections.close_all()
        try:
            cluster.start()
        finally:
            sentinels += filter(None, [cluster.sentinel])


def _keep_up(worker: Worker) -> None:
    worker.heartbeat_at = Now()
    worker.unseen = unseen_folders() if sees_data_home() else [str(settings.VOXLOOM_HOME)]
    worker.save()
    reap_silent_runs()
    stop_dependants()


def _wake_idle_slots(worker: Worker, slots: Mapping[str, int]) -> None:
    """A busy cluster may have fetched the message, so it is sent for as long as there is work and room."""
    for queue, count in slots.items():
        is_idle = Run.objects.running().filter(worker=worker.pk, queue=queue).count() < count
        if (
            is_idle
            and Run.objects.filter(state=Run.State.QUEUED, queue=queue).exists()
            and claimable(worker, queue).exists()
        ):
            wake(queue)


def _stand_down(worker: Worker, sentinels: Sequence[Any]) -> None:
    """Hand the runs back first, so that being stopped does not count against them as a death."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    connection.close()
    with suppress(*EXPECTED):
        Worker.objects.filter(pk=worker.pk).delete()
        mine = Run.objects.running().filter(worker=worker.pk)
        mine.update(state=Run.State.QUEUED, seconds_left=None, log=logged("Its worker was stopped."))
    for sentinel in sentinels:
        sentinel.kill()
