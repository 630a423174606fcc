"""Bringing the database up to this version before a command uses it."""

import sys
from datetime import UTC, datetime

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from voxloom.jobs.locks import advisory_lock
from voxloom.site.postgres import Cluster
from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import written_whole


def prepare_database() -> None:
    """An empty database is set up. The private one is dumped and upgraded; any other is left to its owner."""
    with advisory_lock("schema"):
        executor = MigrationExecutor(connection)
        loader = executor.loader
        applied = {key for key in loader.applied_migrations if key[0] in loader.migrated_apps}
        if (
            applied
            - set(loader.disk_migrations)
            - {old for new in loader.replacements.values() for old in new.replaces}
        ):
            raise VoxloomError("the database was last used by a newer Voxloom; upgrade this one")
        if not executor.migration_plan(loader.graph.leaf_nodes()):
            return
        if "corpus_corpus" in connection.introspection.table_names():
            if not settings.VOXLOOM_PRIVATE_DATABASE:
                raise VoxloomError("the database is from an earlier Voxloom; back it up, then run `voxloom migrate`")
            _dump()
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _dump() -> None:
    folder = settings.VOXLOOM_HOME / "dumps"
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / f"before-upgrade-{datetime.now(UTC):%Y%m%dT%H%M%S}.dump"
    print(f"Upgrading the database. Its present state is kept in {path}", file=sys.stderr)
    with written_whole(path) as file:
        Cluster(settings.VOXLOOM_HOME).dump(file)
