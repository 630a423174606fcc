"""The backup file: a tar archive of a description, the database, and files."""

import io
import json
import os
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db.migrations.recorder import MigrationRecorder

from voxloom.site.dumping import dump_database
from voxloom.speech.files import written_whole

FORMAT = 1
DESCRIPTION, DATABASE = "voxloom-backup.json", "database.sql.gz"


def write_archive(path: Path, files: Mapping[str, Path]) -> None:
    with dumped(path.parent) as dump:
        pack(path, dump, files)


@contextmanager
def dumped(folder: Path) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile(dir=folder) as dump:
        dump_database(dump)
        yield dump


def pack(path: Path, dump: IO[bytes], files: Mapping[str, Path]) -> None:
    """`files` maps names in the archive to files on disk."""
    description = {
        "format": FORMAT,
        "version": version("voxloom"),
        "home": str(settings.VOXLOOM_HOME),
        "migrations": sorted(MigrationRecorder.Migration.objects.values_list("app", "name")),
        "files": {name: file.stat().st_size for name, file in files.items()},
    }
    with written_whole(path) as output:
        # It holds password hashes and the secret key.
        os.fchmod(output.fileno(), 0o600)
        with tarfile.open(fileobj=output, mode="w", dereference=True) as archive:
            for name, content in ((DESCRIPTION, io.BytesIO(json.dumps(description).encode())), (DATABASE, dump)):
                member = tarfile.TarInfo(name)
                member.size = content.seek(0, os.SEEK_END)
                content.seek(0)
                archive.addfile(member, content)
            for name, file in files.items():
                archive.add(file, name)
        output.flush()
        os.fsync(output.fileno())
