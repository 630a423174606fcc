"""Running the installed command as a user does."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

from voxloom.site.postgres import Cluster


class Cli:
    def __init__(self, home, program=None):
        self.home = Path(home)
        self.program = program or Path(sys.executable).with_name("voxloom")
        self.environment = {**os.environ, "VOXLOOM_HOME": str(home)}

    @classmethod
    @contextmanager
    def on_empty_home(cls, program=None):
        with tempfile.TemporaryDirectory(prefix="voxloom-test-") as home:
            try:
                yield cls(home, program)
            finally:
                Cluster(Path(home)).stop()

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            env=self.environment | environment,
            cwd="/",
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def __call__(self, *arguments, **environment):
        process = self.start(*arguments, **environment)
        output, errors = process.communicate()
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def json(self, *arguments, **environment):
        done = self(*arguments, "--json", **environment)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def sql(self, query, *parameters, database="voxloom"):
        with psycopg.connect(
            host=str(Cluster(self.home).socket_folder), user="voxloom", dbname=database, autocommit=True
        ) as connection:
            cursor = connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else None


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result
