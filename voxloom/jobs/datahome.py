"""Telling whether this host sees the data home that goes with the database."""

from pathlib import Path

from django.conf import settings
from django.db import transaction

from voxloom.jobs.models import DataHome
from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import written_whole


def mark_data_home(*, again: bool = False) -> None:
    """The first host to use a database marks its own data home as the one."""
    with transaction.atomic():
        home, is_new = DataHome.objects.get_or_create(pk=1)
        if is_new or again:
            with written_whole(_mark_file()) as file:
                file.write(str(home.mark).encode())


def sees_data_home() -> bool:
    try:
        return [_mark_file().read_text()] == [str(home.mark) for home in DataHome.objects.all()]
    except OSError:
        return False


def require_data_home() -> None:
    if not sees_data_home():
        raise VoxloomError(
            f"{settings.VOXLOOM_HOME}: this is not the data home of this database; mount that one and set "
            "VOXLOOM_HOME, or, if it is lost, run `voxloom doctor --adopt-home`"
        )


def _mark_file() -> Path:
    return Path(settings.VOXLOOM_HOME, "mark")
