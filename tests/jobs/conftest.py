import json
import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.cli import Cli, wait_for
from voxloom.jobs.processes import MARK


class Site(Cli):
    """A data home with short timers, the drill jobs, and real workers."""

    def __init__(self, home, program=None):
        super().__init__(home, program)
        self.environment |= {"VOXLOOM_SETTINGS": "tests.drill.settings", "PYTHONPATH": str(Path(__file__).parents[2])}
        self.workers = []

    @classmethod
    @contextmanager
    def running(cls):
        with cls.on_empty_home() as site:
            try:
                yield site
            finally:
                site.kill_workers()

    def worker(self, *arguments, **environment):
        process = self.start("worker", "--json", *arguments, **environment)
        self.workers.append(process)
        process.report = json.loads(process.stdout.readline())
        return process

    def kill_workers(self):
        for worker in self.workers:
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
            worker.communicate()

    def queue(self, *arguments):
        return self.json(*arguments, "--queue")["run"]

    def field(self, run, name):
        return self.sql(f"SELECT {name} FROM jobs_run WHERE id = %s", run)[0][0]

    def wait(self, run, *states, seconds=120):
        wait_for(lambda: self.field(run, "state") in states, seconds)

    def finished(self, run, seconds=120):
        self.wait(run, "succeeded", "partial", "failed", "cancelled", seconds=seconds)
        return self.field(run, "state")

    def drilling(self, run):
        """The processes of the run, once it is well under way."""
        wait_for(lambda: self.field(run, "state = 'running' AND progress > 0"))
        return self.processes(run)

    def processes(self, run):
        mark, found = str(self.field(run, "process")), []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(MARK) == mark:
                    found.append(process)
        return found

    def rows(self):
        return [name.split() for (name,) in self.sql("SELECT name FROM auth_group WHERE name LIKE '% %' ORDER BY id")]


@pytest.fixture
def site():
    with Site.running() as running:
        yield running
