import os
import signal
import time
from collections import Counter

import psutil
import pytest

from tests.cli import wait_for


@pytest.fixture
def two_gpus(tmp_path):
    """A stand-in for NVIDIA's driver."""
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho '0, GPU-aaa'; echo '1, GPU-bbb'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    return {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": "0,1"}


def test_a_run_says_that_no_worker_serves_it_and_then_how_it_is_going(site, tmp_path):
    run = site.queue("drill", "--on", "gpu", "--until", tmp_path / "go")
    site.worker("--queue", "cpu")
    assert "no worker serves the gpu queue" in site("runs").stdout
    site.worker("--threads", "1", CUDA_VISIBLE_DEVICES="")
    site.drilling(run)
    wait_for(lambda: "printed by a library" in site.field(run, "log"))
    shown = site.json("runs", run)
    assert (shown["state"], shown["doing"], shown["progress"]) == ("running", "Drilling", 0.25)
    assert shown["seconds_left"] > 0
    assert shown["where"].endswith("(CPU)")
    (tmp_path / "go").touch()
    followed = site.json("runs", run, "--follow")
    assert (followed["state"], followed["result"]["OMP_NUM_THREADS"]) == ("succeeded", "1")


@pytest.mark.slow
def test_a_job_longer_than_the_queues_retry_runs_once(site):
    site.worker(), site.worker()
    run = site.queue("drill", "--seconds", "8")
    assert site.finished(run) == "succeeded"
    assert (site.field(run, "attempt"), len(site.rows())) == (1, 1)


@pytest.mark.slow
def test_two_hundred_short_jobs_run_once_each_and_no_worker_holds_any_back(site, tmp_path):
    site.worker("--queue", "cpu"), site.worker("--queue", "cpu")
    batch = site.queue("drill", "--steps", "200")
    wait_for(lambda: len(site.rows()) >= 60, 300)
    assert site.sql("SELECT count(DISTINCT worker) FROM jobs_run WHERE parent_id IS NOT NULL") == [(2,)]
    # With one worker tied up, the other must still be able to do all the rest.
    blocker = site.queue("drill", "--until", tmp_path / "go")
    site.sql("UPDATE jobs_run SET id = 0 WHERE id = %s", blocker)
    site.drilling(0)
    assert site.finished(batch, 600) == "succeeded"
    assert site.field(0, "state") == "running"
    assert Counter((name, attempt) for name, attempt, _ in site.rows()) == {(f"step{n}", "1"): 1 for n in range(200)}
    assert len({process for *_, process in site.rows()}) == 200


def test_siblings_that_need_one_model_share_a_process(site):
    site.worker()
    assert site.finished(site.queue("drill", "--steps", "50", "--model", "large")) == "succeeded"
    assert (len(site.rows()), len({process for *_, process in site.rows()})) == (50, 1)


@pytest.mark.slow
def test_gpus_are_reserved_together_and_never_shared(site, tmp_path, two_gpus):
    def on_gpus(name, count):
        return site.queue("drill", "--on", "gpu", "--name", name, "--gpus", count, "--until", tmp_path / name)

    assert site.worker(**two_gpus).report["gpus"] == ["GPU-aaa", "GPU-bbb"]
    site.worker(**two_gpus)
    too_large, first, both, last = on_gpus("huge", 3), on_gpus("first", 1), on_gpus("both", 2), on_gpus("last", 1)
    site.drilling(first)
    assert "no worker has 3 GPUs" in site.json("runs", too_large)["doing"]
    assert [site.field(run, "state") for run in (both, last)] == ["queued", "queued"]
    (tmp_path / "first").touch()
    site.drilling(both)
    other = on_gpus("other", 1)
    assert site.field(last, "state") == "queued"
    (tmp_path / "both").touch()
    site.drilling(last), site.drilling(other)
    assert site.field(both, "result")["CUDA_VISIBLE_DEVICES"] == "GPU-aaa,GPU-bbb"
    assert sorted(site.field(last, "devices") + site.field(other, "devices")) == ["GPU-aaa", "GPU-bbb"]


def test_a_failure_stops_its_dependants_and_a_retry_brings_them_back(site, tmp_path):
    first = site.queue("drill", "--name", "first", "--unless", tmp_path / "there")
    second = site.queue("drill", "--name", "second", "--after", first)
    third = site.queue("drill", "--name", "third", "--after", second)
    assert site.json("runs", third)["doing"] == f"waiting for run {second}"
    site.worker("--jobs", "2")
    assert site.finished(third) == "failed"
    assert f"run {first} (drill) failed: the file is not there" in site.field(third, "error")
    assert "retry that one" in site("runs", second, "--retry").stderr
    (tmp_path / "there").touch()
    site.json("runs", first, "--retry")
    assert site.finished(third) == "succeeded"
    assert [name for name, *_ in site.rows()] == ["first", "second", "third"]


def test_cancelling_ends_the_steps_and_the_whole_process_tree(site, tmp_path):
    site.worker()
    run = site.queue("drill", "--steps", "3", "--spawn", "--until", tmp_path / "go")
    wait_for(lambda: site.sql("SELECT 1 FROM jobs_run WHERE id = %s", run + 1))
    processes = site.drilling(run + 1)
    shown = site.json("runs", run)
    assert (shown["state"], shown["doing"]) == ("running", "0 of 3 steps done")
    assert {step["pid"] for step in shown["steps"]} & {process.pid for process in processes}
    assert "sleep" in [process.name() for process in processes]
    site.json("runs", run, "--cancel")
    wait_for(lambda: not site.processes(run + 1), 10)
    assert site.sql("SELECT DISTINCT state FROM jobs_run") == [("cancelled",)]
    (tmp_path / "go").touch()
    site.json("runs", run, "--retry")
    assert (site.finished(run), len(site.rows())) == ("succeeded", 3)


@pytest.mark.slow
def test_a_run_in_the_foreground_can_be_cancelled_too(site, tmp_path):
    site.json("runs")
    # As a script leaves it for a command that it starts with `&`.
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    process = site.start("drill", "--until", tmp_path / "go")
    signal.signal(signal.SIGINT, usual)
    wait_for(lambda: site.sql("SELECT 1 FROM jobs_run"))
    site.json("runs", 1, "--cancel")
    assert "was cancelled" in process.communicate(timeout=30)[1]
    assert (process.returncode, site.rows()) == (1, [])


def test_a_job_that_dies_three_times_fails_for_good(site):
    site.worker()
    run = site.queue("drill", "--die")
    assert (site.finished(run), site.field(run, "attempt")) == ("failed", 3)
    assert "died 3 times, the last time because its process was killed by signal 9" in site.field(run, "error")


def test_a_worker_that_is_stopped_hands_its_run_back_at_once(site, tmp_path):
    worker, run = site.worker(), site.queue("drill", "--until", tmp_path / "go")
    family = [*site.drilling(run), *psutil.Process(worker.pid).children(recursive=True)]
    worker.terminate()
    assert worker.wait(10) == 0
    assert site.field(run, "ARRAY[state, deaths::text]") == ["queued", "0"]
    wait_for(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family), 10)


@pytest.mark.slow
def test_a_frozen_worker_that_wakes_after_its_run_went_to_another_writes_nothing(site, tmp_path):
    frozen, run = site.worker(), site.queue("drill", "--until", tmp_path / "go")
    (job,) = site.drilling(run)
    os.killpg(frozen.pid, signal.SIGSTOP)
    job.suspend()
    try:
        (tmp_path / "go").touch()
        site.worker()
        assert site.finished(run, 60) == "succeeded"
        wait_for(lambda: "printed by a library" in site.field(run, "log").partition("It died")[2])
        before = site.sql("SELECT * FROM jobs_run")
    finally:
        job.resume()
        os.killpg(frozen.pid, signal.SIGCONT)
    wait_for(lambda: not job.is_running(), 20)
    time.sleep(1)
    assert [attempt for _, attempt, _ in site.rows()] == ["2"]
    assert site.sql("SELECT * FROM jobs_run") == before


def test_a_worker_on_another_data_home_takes_nothing(site):
    run = site.queue("drill")
    with type(site).on_empty_home() as elsewhere:
        done = elsewhere("worker", DATABASE_URL=f"postgresql://voxloom@/voxloom?host={site.home}/postgres")
    assert (done.returncode, "not the data home of this database" in done.stderr) == (1, True)
    assert site.field(run, "state") == "queued"
