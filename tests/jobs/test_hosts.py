"""What a worker does when its host lets it down."""

import errno

import pytest

from voxloom.jobs import gpus, queueing, supervising
from voxloom.jobs.datahome import mark_data_home
from voxloom.jobs.models import Run, Worker
from voxloom.speech.errors import VoxloomError


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """Gives a stand-in for nvidia-smi its script."""

    def write(script):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    return write


def test_visible_devices_end_at_the_first_that_is_not_there(driver, monkeypatch):
    driver("echo '0, GPU-aaa'; echo '1, GPU-bbb'")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1,-1,0")
    assert gpus.find_gpus() == ["GPU-bbb"]


def test_a_driver_that_hangs_is_explained(driver, monkeypatch):
    driver("exec sleep 5")
    monkeypatch.setattr(gpus, "_PATIENCE_S", 0.05)
    with pytest.raises(VoxloomError, match="did not answer"):
        gpus.find_gpus()


def test_a_process_that_cannot_be_started_fails_its_run_with_the_cause(db, monkeypatch, settings, tmp_path):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    settings.VOXLOOM_HOME = tmp_path
    mark_data_home(again=True)
    Run.objects.create(kind="export", options={}, queue="cpu")
    monkeypatch.setenv(supervising.WORKER, str(Worker.objects.create(host="here", queues=["cpu"]).pk))
    monkeypatch.setattr(supervising.subprocess, "Popen", refuse)
    supervising.serve_queue("cpu")
    assert "Cannot allocate memory" in Run.objects.get(state="failed").error


def test_a_run_whose_options_are_no_longer_taken_is_not_retried(db):
    run = Run.objects.create(kind="export", options={"gone": 1}, state="cancelled")
    with pytest.raises(VoxloomError, match="start the job anew"):
        queueing.retry(run)
