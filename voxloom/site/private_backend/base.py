"""Django's PostgreSQL backend, starting the private cluster when it is first needed."""

from typing import Any

import psycopg
from django.conf import settings
from django.db.backends.postgresql import base

from voxloom.site.postgres import Cluster


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        cluster = Cluster(settings.VOXLOOM_HOME)
        cluster.require_own_socket()
        try:
            return super().get_new_connection(conn_params)
        except psycopg.OperationalError:
            cluster.start()
            return super().get_new_connection(conn_params)
