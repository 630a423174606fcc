"""Bringing the database up to this version before a command uses it."""

import sys
from collections.abc import Set
from datetime import UTC, datetime

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from voxloom.jobs.datahome import mark_data_home
from voxloom.jobs.locks import advisory_lock
from voxloom.site.archive import write_archive
from voxloom.site.home import make_home
from voxloom.speech.errors import VoxloomError


def prepare_database() -> None:
    """An empty database is set up. The private one is dumped and upgraded; any other is left to its owner."""
    make_home(settings.VOXLOOM_HOME)
    with advisory_lock("schema"):
        executor = MigrationExecutor(connection)
        require_known(executor.loader.applied_migrations.keys(), holder="the database", loader=executor.loader)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            # The mark is made last, so without one this is a first set-up, perhaps one that was cut off.
            if "jobs_datahome" in connection.introspection.table_names() and _is_marked():
                _dump_before_upgrade()
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        mark_data_home()


def require_known(applied: Set[tuple[str, str]], *, holder: str, loader: MigrationLoader | None = None) -> None:
    loader = loader or MigrationLoader(None)
    known = {*loader.disk_migrations, *(old for new in loader.replacements.values() for old in new.replaces)}
    if any(key[0] in loader.migrated_apps for key in applied - known):
        raise VoxloomError(f"{holder} is from a newer Voxloom; upgrade this one")


def _is_marked() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM jobs_datahome")
        return bool(cursor.rowcount)


def _dump_before_upgrade() -> None:
    if not settings.VOXLOOM_PRIVATE_DATABASE:
        raise VoxloomError(
            "the database is from an earlier Voxloom; back it up with pg_dump, then run `voxloom migrate`"
        )
    folder = settings.VOXLOOM_HOME / "dumps"
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / f"before-upgrade-{datetime.now(UTC):%Y%m%dT%H%M%S}.tar"
    print(f"Upgrading the database. Its present state is kept in {path}", file=sys.stderr)
    write_archive(path, {})
