"""The database as compressed SQL, and back, whether it is private or external."""

import gzip
import itertools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.db import connection
from psycopg.conninfo import make_conninfo

from voxloom.site.binaries import MAJOR, binaries
from voxloom.speech.errors import VoxloomError

_PREAMBLE_LINES = 40


def dump_database(target: IO[bytes]) -> None:
    options = "--no-owner", "--no-privileges", "--clean", "--if-exists", "--encoding=UTF8"
    with _client("pg_dump", *options, stdout=subprocess.PIPE) as process, gzip.GzipFile("", "wb", 3, target) as sql:
        assert process.stdout
        shutil.copyfileobj(process.stdout, sql)


def load_database(dump: IO[bytes]) -> None:
    """Replace Voxloom's tables with the dump's, in one transaction."""
    # Damage shows only at the end, by the checksum. Until then it would pass for bad SQL.
    with gzip.open(dump) as sql:
        sql.seek(0, os.SEEK_END)
    dump.seek(0)
    tables = {*connection.introspection.django_table_names(only_existing=True), "django_migrations"}
    drop = f"DROP TABLE IF EXISTS {', '.join(map(connection.ops.quote_name, sorted(tables)))} CASCADE;\n"
    options = "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"
    with _client("psql", *options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin, gzip.open(dump) as sql:
            process.stdin.write(f"BEGIN;\n{drop}".encode())
            # Servers before 17 do not know this setting.
            preamble = itertools.islice(sql, _PREAMBLE_LINES)
            process.stdin.writelines(line for line in preamble if not line.startswith(b"SET transaction_timeout"))
            shutil.copyfileobj(sql, process.stdin)
            # Reached only if the dump was read to its end, so one that is cut short changes nothing.
            process.stdin.write(b"COMMIT;\n")


@contextmanager
def _client(program: str, *arguments: str, **pipes: Any) -> Iterator["subprocess.Popen[bytes]"]:
    connection.ensure_connection()
    info = connection.connection.info
    path = binaries(max(MAJOR, info.server_version // 10000)) / program
    # Any user can read a command line, so the password goes in the environment.
    command = [str(path), "--no-password", "--dbname", make_conninfo(**info.get_parameters()), *arguments]
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(
            command, env=os.environ | {"PGPASSWORD": info.password}, stderr=errors, **pipes
        ) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            cause = " ".join(
                line
                for line in errors.read().splitlines()
                if not line.startswith(("NOTICE", "DETAIL", "drop cascades"))
            )
            raise VoxloomError(f"{program} failed ({cause[-500:]}); check the database's permissions and free space")
