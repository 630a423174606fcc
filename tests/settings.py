"""The product's settings, on a private database in a home that the test run makes and removes."""

import os
import tempfile

os.environ["VOXLOOM_HOME"] = tempfile.mkdtemp(prefix="voxloom-test-")
os.environ.pop("DATABASE_URL", None)

from voxloom.site.settings import *  # noqa: F403
