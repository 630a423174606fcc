"""What happens to a Run whose process died or fell silent."""

from django.conf import settings
from django.db import connection, transaction
from django.db.models.functions import Now

from voxloom.jobs.models import Run, RunQuerySet, Worker, too_long_ago
from voxloom.jobs.progress import logged
from voxloom.jobs.queueing import stop_dependants

MOST_DEATHS = 3


def reap_silent_runs() -> None:
    silent = Run.objects.running().filter(heartbeat_at__lt=too_long_ago())
    for run in silent.only("attempt", "host"):
        # A frozen process still holds its locks, and whoever takes over would wait for them.
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s"
                " AND datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()",
                [run.connection_name],
            )
        cause = f"its process on {run.host} was killed or lost (silent for {settings.VOXLOOM_SILENCE_S:g} s)"
        record_death(silent.filter(pk=run.pk), cause)
    Worker.objects.filter(heartbeat_at__lt=too_long_ago()).delete()


def reap_if_killed(run: Run) -> None:
    """A run in the foreground whose connection has gone need not be waited for."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE application_name = %s AND datname = current_database()",
            [run.connection_name],
        )
        if not run.queue and not cursor.fetchone():
            record_death(Run.objects.filter(pk=run.pk), f"its process on {run.host} was killed")
    run.refresh_from_db(fields=["state"])


def record_death(runs: RunQuerySet, cause: str) -> None:
    """A queued run goes back on its queue, until it has died three times."""
    with transaction.atomic():
        for run in runs.running().select_for_update(no_key=True, skip_locked=True).only("deaths", "queue"):
            deaths, row = run.deaths + 1, Run.objects.filter(pk=run.pk)
            row.update(deaths=deaths, seconds_left=None, log=logged(f"It died: {cause}."))
            if run.queue and deaths < MOST_DEATHS:
                row.update(state=Run.State.QUEUED)
            else:
                error = (
                    f"it died {deaths} times, the last time because {cause}"
                    if run.queue
                    else f"{cause}; run it again to go on"
                )
                row.update(state=Run.State.FAILED, error=error, finished_at=Now())
                stop_dependants()
