"""The ready-made groups."""

from typing import Any

from django.contrib.auth.models import Group, Permission
from django.db.models import Q

_APPS = ("augmentation", "corpus", "jobs", "simulation", "training")
_VIEWING = Q(codename__startswith="view_", content_type__app_label__in=_APPS) & ~Q(codename__endswith="event")
_BESIDES_VIEWING = {
    "viewer": "",
    "curator": "listen_segment change_segment change_speaker change_session add_session add_sample",
    "engineer": "listen_segment change_corpus add_session add_run change_run add_prompt change_prompt",
}


def create_groups(**signal: Any) -> None:
    """A group that is already there is left as its administrator has it."""
    for name, codenames in _BESIDES_VIEWING.items():
        group, is_new = Group.objects.get_or_create(name=name)
        if is_new:
            own = Q(codename__in=codenames.split(), content_type__app_label__in=_APPS)
            group.permissions.set(Permission.objects.filter(_VIEWING | own))
