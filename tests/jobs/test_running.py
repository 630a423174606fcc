from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from voxloom.jobs.models import Run
from voxloom.jobs.progress import RunLostError
from voxloom.jobs.registry import Job, Options, Outcome, all_jobs
from voxloom.jobs.running import reap_silent_runs, run_job

pytestmark = pytest.mark.django_db


def run(work):
    return run_job(Job("test", Options, lambda options, progress: work(progress)), Options())


def test_jobs_are_discovered_in_each_apps_jobs_module():
    assert {"build", "export"} <= all_jobs().keys()


def test_a_crash_is_recorded_with_its_traceback():
    with pytest.raises(ZeroDivisionError):
        run(lambda progress: 1 / 0)
    failed = Run.objects.get()
    assert (failed.state, failed.error) == ("failed", "ZeroDivisionError: division by zero")
    assert "Traceback" in failed.log


def test_a_run_that_was_given_up_writes_nothing():
    def work(progress):
        Run.objects.update(heartbeat_at=timezone.now() - timedelta(hours=1))
        reap_silent_runs()
        with progress.commit():
            Group.objects.create(name="too late")
        return Outcome({})

    with pytest.raises(RunLostError):
        run(work)
    assert not Group.objects.filter(name="too late").exists()
    assert "killed or lost" in Run.objects.get().error
