import tarfile

from voxloom.site import archive
from voxloom.site.backups import back_up


def test_a_backup_has_what_a_job_stored_during_the_dump_and_not_what_it_is_writing(db, settings, tmp_path, monkeypatch):
    settings.VOXLOOM_HOME = home = tmp_path / "home"
    (writing := home / "media" / ".partial-abc").mkdir(parents=True)
    (writing / "next.wav").write_bytes(b"half")
    monkeypatch.setattr(archive, "dump_database", lambda target: (home / "media" / "clip.wav").write_bytes(b"whole"))
    back_up(tmp_path / "site.tar", with_sources=True)
    with tarfile.open(tmp_path / "site.tar") as backup:
        assert [name for name in backup.getnames() if name.startswith("home/")] == ["home/media/clip.wav"]
