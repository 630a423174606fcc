"""The product's settings, with short timers and the drill jobs."""

from voxloom.site.settings import *  # noqa: F403
from voxloom.site.settings import INSTALLED_APPS, Q_CLUSTER

INSTALLED_APPS = [*INSTALLED_APPS, "tests.drill"]
Q_CLUSTER = Q_CLUSTER | {"retry": 2}
VOXLOOM_HEARTBEAT_S = 0.3
VOXLOOM_SILENCE_S = 5
