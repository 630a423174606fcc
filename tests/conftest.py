import os
import shutil
from pathlib import Path

import pytest
from django.conf import settings
from hypothesis import settings as hypothesis_settings

from tests.cli import Cli
from tests.sample import SAMPLE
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
    return Path(os.environ["VOXLOOM_TEST_DATA"])


@pytest.fixture
def folder(tmp_path):
    """A copy of the synthetic sample, free to be changed."""
    return Path(shutil.copytree(SAMPLE, tmp_path / "archive"))


@pytest.fixture
def voxloom():
    """The installed command, on an empty data home."""
    with Cli.on_empty_home() as cli:
        yield cli
