import pytest

from corpus import jobs
from tests.sample import TINY
from voxloom.jobs.running import run_job


@pytest.fixture
def build(db):
    def run(folder, **options):
        given = {"corpus": "garden", "language": "en", "recogniser": TINY} | options
        return run_job(jobs.build, jobs.build.options(folder=folder, **given))[1]

    return run


@pytest.fixture
def built(build, folder):
    outcome = build(folder)
    assert not outcome.problems
    return outcome.report
