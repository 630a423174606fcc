import os
import shutil
from pathlib import Path

import pytest
from django.conf import settings
from django.contrib.auth.models import Group, Permission, User
from django.test import Client
from hypothesis import settings as hypothesis_settings

from corpus import jobs
from tests.cli import Cli
from tests.corpus.clips import TALK, conversation, ingest, manifest, people
from tests.sample import SAMPLE, TINY
from voxloom.jobs.running import run_job
from voxloom.site.postgres import Cluster

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_unconfigure():
    Cluster(settings.VOXLOOM_HOME).stop()
    shutil.rmtree(settings.VOXLOOM_HOME, ignore_errors=True)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("VOXLOOM_TEST_DATA"):
        pytest.skip("VOXLOOM_TEST_DATA does not name the folder of real recordings and transcripts")
    return Path(os.environ["VOXLOOM_TEST_DATA"]).resolve()


@pytest.fixture
def folder(tmp_path):
    """A copy of the synthetic sample, free to be changed."""
    return Path(shutil.copytree(SAMPLE, tmp_path / "archive"))


@pytest.fixture
def voxloom():
    """The installed command, on an empty data home."""
    with Cli.on_empty_home() as cli:
        yield cli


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


@pytest.fixture
def voices(db, tmp_path):
    """Twelve speakers with three clips each."""
    assert not ingest(manifest(tmp_path / "voices", people(12))).problems


@pytest.fixture
def talk(db, tmp_path):
    """One recording of three people, two of whom overlap."""
    assert not ingest(conversation(tmp_path / "talk", TALK), "talk").problems


@pytest.fixture
def login(db):
    def client_of(name, *, group=None, permissions=()):
        user = User.objects.create_user(name, is_staff=True)
        user.groups.set([Group.objects.get(name=group)] if group else [])
        user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
        client = Client(headers={"Accept": "application/json"})
        client.force_login(user)
        client.send = lambda method, url, **body: getattr(client, method)(url, body, content_type="application/json")
        return client

    return client_of
