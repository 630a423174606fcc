"""The first administrator, and tokens for the API."""

import secrets

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db.models import Q
from rest_framework.authtoken.models import Token

from voxloom.jobs.locks import advisory_lock
from voxloom.speech.errors import VoxloomError

FIRST_ADMINISTRATOR = "admin"


def create_first_administrator() -> str | None:
    """On a site where nobody can log in, create one and return its random password, which is stored nowhere."""
    with advisory_lock("first administrator"):
        if User.objects.filter(Q(is_staff=True) | Q(username=FIRST_ADMINISTRATOR)).exists():
            return None
        password = secrets.token_urlsafe(15)
        User.objects.create_superuser(FIRST_ADMINISTRATOR, password=password)
        return password


def token_for(username: str, *, group: str | None = None) -> str:
    if group:
        if not (joined := Group.objects.filter(name=group).first()):
            raise VoxloomError(f"there is no group named {group!r}; name one of: {_groups()}")
        if not User.objects.filter(username=username).exists():
            user = User(username=username, password=make_password(None))
            try:
                user.full_clean()
            except ValidationError as error:
                raise VoxloomError(f"{username!r}: {error.messages[0]}") from error
            user.save()
        _user(username).groups.add(joined)
    return str(Token.objects.get_or_create(user=_user(username))[0].key)


def revoke_token(username: str) -> None:
    Token.objects.filter(user=_user(username)).delete()


def _user(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    raise VoxloomError(f"there is no user named {username!r}; to create one, add --group and one of: {_groups()}")


def _groups() -> str:
    return ", ".join(Group.objects.order_by("pk").values_list("name", flat=True))
