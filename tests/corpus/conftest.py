import pytest
from django.contrib.auth.models import Group, Permission, User
from django.test import Client

from tests.corpus.clips import conversation, ingest, manifest, people

TALK = [
    ("ann", 1, 4, "good evening all"),
    ("bob", 3.5, 6, "hello there"),
    ("ann", 8, 12, "the first item"),
    ("ann", 12.5, 15, "is the fair"),
    ("cat", 28, 33, "I object"),
    ("bob", 40, 42, "noted"),
]


@pytest.fixture
def voices(db, tmp_path):
    """Twelve speakers with three clips each."""
    assert not ingest(manifest(tmp_path / "voices", people(12))).problems


@pytest.fixture
def talk(db, tmp_path):
    """One recording of three people, two of whom overlap."""
    assert not ingest(conversation(tmp_path / "talk", TALK), "talk").problems


@pytest.fixture
def login(db):
    def client_of(name, *, group=None, permissions=()):
        user = User.objects.create_user(name, is_staff=True)
        user.groups.set([Group.objects.get(name=group)] if group else [])
        user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
        client = Client(headers={"Accept": "application/json"})
        client.force_login(user)
        client.send = lambda method, url, **body: getattr(client, method)(url, body, content_type="application/json")
        return client

    return client_of
