"""The first administrator."""

import secrets

from django.contrib.auth.models import User

from voxloom.jobs.locks import advisory_lock

FIRST_ADMINISTRATOR = "admin"


def create_first_administrator() -> str | None:
    """On a site with no users, create one and return its random password, which is stored nowhere."""
    with advisory_lock("first administrator"):
        if User.objects.exists():
            return None
        password = secrets.token_urlsafe(15)
        User.objects.create_superuser(FIRST_ADMINISTRATOR, password=password)
        return password
