import json
import os
import shutil
import stat
import tarfile
from pathlib import Path

import pytest

from tests.cli import Cli
from tests.sample import RECORDING, TINY
from voxloom.site.postgres import Cluster

DATA = Path(__file__).parents[1] / "data"
BOUND_TO_A_SITE = {"corpus_mediaroot", "corpus_recording", "django_q_ormq"}


@pytest.fixture
def curated(voxloom, folder):
    voxloom.json("build", folder, "--corpus", "garden", "--language", "en", "--recogniser", TINY)
    voxloom.sql("UPDATE corpus_segment SET text = 'Žltý \\ kôň', verdict = 'accepted' WHERE id = 1")
    return voxloom


def contents(voxloom, database="voxloom"):
    tables = voxloom.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", database=database)
    return {name: voxloom.sql(f"SELECT t::text FROM {name} t ORDER BY 1", database=database) for (name,) in tables}


def findings(done):
    return {finding["check"]: finding["level"] for finding in json.loads(done.stdout)["findings"]}


def test_doctor_finds_a_recording_that_rotted_or_moved_and_relinks_it(curated, folder):
    healthy = curated("doctor", "--json")
    assert healthy.returncode == 0
    assert findings(healthy).keys() == {
        "database",
        "migrations",
        "data home",
        "disk",
        "GPU",
        "workers",
        "recordings",
        "files",
    }

    path, moved = folder / RECORDING.name, folder.parent / "new" / "renamed.opus"
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-1] + b"\0")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert f"{path}: it no longer has its checksum" in curated("doctor").stderr
    shutil.rmtree(folder)
    assert "--relink" in curated("doctor").stderr

    moved.parent.mkdir()
    shutil.copy(RECORDING, moved)
    assert curated.json("doctor", "--relink", moved.parent)["relinked"] == 1
    manifest = curated.json("export", "garden", "--format", "nemo", "--no-audio", "--out", folder)["manifest"]
    assert str(moved) in Path(manifest).read_text()


def test_doctor_removes_only_what_nothing_refers_to_and_only_when_asked(curated):
    (needed,) = curated.home.glob("cache/*.pcm")
    stray, remains, fresh = (curated.home / "cache" / name for name in ("0.pcm", ".partial-old", ".partial-new"))
    stray.touch(), remains.mkdir(), fresh.mkdir()
    os.utime(remains, (0, 0))
    assert findings(curated("doctor", "--json"))["files"] == "note"
    assert stray.exists()
    assert curated.json("doctor", "--clean")["removed"] == 2
    assert [path.exists() for path in (needed, stray, remains, fresh)] == [True, False, False, True]


def test_doctor_reports_a_database_that_is_away_and_a_queue_that_nobody_serves(voxloom, folder):
    assert findings(voxloom("doctor", "--json", DATABASE_URL="postgresql:///x?host=/nowhere"))["database"] == "fault"
    voxloom.json("build", folder, "--corpus", "garden", "--language", "en", "--queue")
    assert "no worker serves the cpu queue (1 queued)" in voxloom("doctor").stderr


def test_a_backup_carries_everything_to_an_external_database(curated, folder, tmp_path):
    (curated.home / "media").mkdir()
    (curated.home / "media" / "upload.wav").write_bytes(b"uploaded")
    backup = Path(curated.json("backup", tmp_path / "all.tar")["file"])
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert "already exists" in curated("backup", backup).stderr
    assert "in use" in curated("restore", backup).stderr
    shutil.rmtree(folder)

    curated.sql("CREATE ROLE owner LOGIN")
    curated.sql("CREATE DATABASE external OWNER owner")
    url = f"postgresql://owner@/external?host={Cluster(curated.home).socket_folder}"
    with Cli.on_empty_home() as other:
        assert other.json("restore", backup, DATABASE_URL=url)["recordings"] == 1
        theirs, ours = contents(curated, "external"), contents(curated)
        assert theirs.keys() == ours.keys()
        assert {name for name in ours if ours[name] != theirs[name]} <= BOUND_TO_A_SITE
        assert (other.home / "media" / "upload.wav").read_bytes() == b"uploaded"
        other.json("doctor", DATABASE_URL=url)
        other.json("export", "garden", "--format", "nemo", "--out", tmp_path / "out", DATABASE_URL=url)
    assert len(list(tmp_path.glob("out/clips/*/*.wav"))) == len(ours["corpus_segment"])


def test_a_damaged_backup_changes_nothing(curated, tmp_path):
    whole = Path(curated.json("backup", tmp_path / "all.tar")["file"]).read_bytes()
    with tarfile.open(tmp_path / "all.tar") as archive:
        dump = archive.getmember("database.sql.gz")
    middle = dump.offset_data + dump.size // 2
    with Cli.on_empty_home() as other:
        for damaged in (b"not a backup", whole[: len(whole) // 2], whole[:middle] + bytes(50) + whole[middle + 50 :]):
            (tmp_path / "bad.tar").write_bytes(damaged)
            assert "damaged" in other("restore", tmp_path / "bad.tar").stderr
            assert other.sql("SELECT count(*) FROM corpus_corpus") == [(0,)]
        assert other.json("restore", tmp_path / "all.tar")["corpora"] == 1


@pytest.mark.parametrize("backup", sorted(DATA.glob("backup-*.tar")), ids=lambda path: path.stem)
def test_the_backup_of_each_earlier_version_opens_whole(voxloom, backup, tmp_path):
    """Never make these files again. If the schema changes, change the queries and keep their answers."""
    voxloom.json("restore", backup)
    for query, rows in json.loads(backup.with_suffix(".json").read_text()).items():
        assert [list(row) for row in voxloom.sql(query)] == rows, query
    assert voxloom.json("export", "demo", "--format", "nemo", "--out", tmp_path)["segments"] == 5
    segments = "SELECT id, start, \"end\", text FROM corpus_segment WHERE verdict <> '' ORDER BY id"
    touched = voxloom.sql(segments)
    voxloom.json("demo", "--recogniser", TINY)
    assert voxloom.sql(segments) == touched
