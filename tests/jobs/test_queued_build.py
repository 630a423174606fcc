"""A real build on real workers, disturbed in each way that a machine can disturb it."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import numpy as np
import pytest

from corpus.transcripts.turns import read_transcript
from tests.cli import Cli, wait_for
from tests.sample import OTHER_SITTING, RECORDING, TINY, TRANSCRIPT, sample_audio, write_audio
from voxloom.site.postgres import Cluster

OPTIONS = "--corpus", "garden", "--language", "en", "--recogniser", TINY
SEGMENTS = 'SELECT start, "end", text, kept, is_superseded FROM corpus_segment ORDER BY start'


@pytest.fixture(scope="module")
def long_folder(tmp_path_factory):
    """Long enough for more than one batch of blocks."""
    folder = tmp_path_factory.mktemp("long")
    write_audio(folder / "a.wav", np.tile(sample_audio(), 9))
    (folder / "a.txt").write_text("".join(f"{t.speaker}: {t.text}\n" for t in read_transcript(TRANSCRIPT).turns) * 9)
    return folder


@pytest.fixture(scope="module")
def undisturbed(long_folder):
    with Cli.on_empty_home() as voxloom:
        assert voxloom.json("build", long_folder, *OPTIONS)["segments"] > 40
        return voxloom.sql(SEGMENTS)


def half_way(site):
    saved = wait_for(lambda: site.sql("SELECT id FROM corpus_draftblock"))
    assert site.sql("SELECT is_complete FROM corpus_draft") == [(False,)]
    return saved


@pytest.mark.slow
def test_a_killed_foreground_build_resumes(site, long_folder, undisturbed):
    site.json("runs")
    process = site.start("build", long_folder, *OPTIONS)
    saved = half_way(site)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    again = site.json("build", long_folder, *OPTIONS)["run"]
    assert f"{len(saved)} were already saved" in site.field(again, "log")
    assert site.sql(SEGMENTS) == undisturbed
    wait_for(lambda: "killed or lost" in site.json("runs", 1)["error"], 60)


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["job", "worker", "database"])
def test_a_queued_build_resumes_by_itself_to_the_same_result(site, long_folder, undisturbed, victim):
    worker, run = site.worker(), site.queue("build", long_folder, *OPTIONS)
    saved, step = half_way(site), run + 1
    if victim == "job":
        site.processes(step)[0].kill()
    elif victim == "worker":
        worker.kill()
        wait_for(lambda: not site.processes(step), 10)
        site.worker()
    else:
        Cluster(site.home).stop()
        Cluster(site.home).start()
    wait_for(lambda: site.field(step, "attempt") == 2, 60)
    assert site.finished(run) == "succeeded"
    assert set(saved) < set(site.sql("SELECT id FROM corpus_draftblock"))
    assert "It died: " in site.field(step, "log")
    assert site.sql(SEGMENTS) == undisturbed


def test_a_queued_build_fans_out_and_reports_as_one_in_the_foreground_does(site, folder):
    (folder / RECORDING.name).rename(folder / "tape.opus")
    (folder / "other.txt").write_text(OTHER_SITTING)
    (folder / "other.wav").write_bytes(b"")
    write_audio(folder / "silent.wav", np.zeros(16000 * 5))
    site.worker()
    run = site.queue("build", folder, *OPTIONS)
    export = site.queue("export", "garden", "--format", "nemo", "--out", folder.parent / "out", "--after", run)
    assert (site.finished(export), site.field(run, "state")) == ("succeeded", "partial")
    steps = site.sql("SELECT kind, process FROM jobs_run WHERE parent_id = %s ORDER BY id", run)
    assert [kind for kind, _ in steps] == ["hear", "hear", "locate", "align"]
    assert steps[0][1] == steps[1][1]
    with Cli.on_empty_home() as voxloom:
        direct = voxloom("build", folder, *OPTIONS)
        assert voxloom.sql("SELECT result, error FROM jobs_run") == [
            (site.field(run, "result"), site.field(run, "error"))
        ]
    assert direct.returncode == 1
    assert site.field(export, "result")["segments"] == site.field(run, "result")["segments"] > 0


@pytest.mark.slow
def test_a_run_waits_while_its_media_root_is_not_mounted(site, folder):
    site.json("build", folder, *OPTIONS)
    run = site.queue("export", "garden", "--format", "nemo", "--out", folder.parent / "out")
    away = folder.rename(folder.with_name("away"))
    folder.mkdir()
    assert site.worker().report["unseen"] == [str(folder)]
    assert site.finished(site.queue("drill")) == "succeeded"
    assert f"no worker can see {folder}" in site.json("runs", run)["doing"]
    away.rename(folder)
    assert site.finished(run) == "succeeded"


@contextmanager
def small_disk(folder):
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=200m,mode=711", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("a small disk cannot be mounted without root")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    assert shutil.disk_usage(path).free == 0


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["before", "in mid-job"])
def test_a_full_disk_ends_in_a_clear_state_and_a_retry_works(site, long_folder, undisturbed, moment):
    with small_disk(site.home):
        try:
            run = site.queue("build", long_folder, *OPTIONS)
            if moment == "before":
                (site.home / "filler").write_bytes(bytes(shutil.disk_usage(site.home).free - 8 * 2**20))
            site.worker()
            if moment == "in mid-job":
                half_way(site)
                fill(site.home / "filler")
            assert site.finished(run) == "failed"
            assert any(words in site.field(run, "error") for words in ("make room", "No space left"))
            assert site.sql("SELECT count(*) FROM corpus_alignment") == [(0,)]
            assert (site.sql(SEGMENTS), list(site.home.glob("**/.partial-*"))) == ([], [])
            (site.home / "filler").unlink()
            assert site.json("runs", run, "--retry", "--follow")["state"] == "succeeded"
            assert site.sql(SEGMENTS) == undisturbed
        finally:
            site.kill_workers()
            site("stop")
