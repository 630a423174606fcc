import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from corpus.models import Recording, Segment, Speaker
from tests.sample import RECORDING

pytestmark = pytest.mark.usefixtures("built")


def audio_urls():
    segment = Segment.objects.filter(speaker__name="John").first()
    return f"/admin/corpus/segment/{segment.pk}/audio/", f"/admin/corpus/recording/{segment.recording_id}/audio/"


def page_urls():
    yield "/admin/jobs/run/start/build/"
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{name}_changelist")
        if row := model.objects.first():
            yield reverse(f"{name}_change", args=[row.pk])


def test_every_page_needs_a_login_and_a_permission(client, admin_client, django_user_model):
    urls = [*page_urls(), *audio_urls()]
    assert {admin_client.get(url).status_code for url in urls} == {200}
    assert all(client.get(url).headers["Location"].startswith("/admin/login/") for url in urls)
    client.force_login(django_user_model.objects.create_user("nobody", is_staff=True))
    assert {client.get(url).status_code for url in urls} == {403}


def test_listening_is_a_permission_of_its_own(client, django_user_model):
    user = django_user_model.objects.create_user("reader", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(user)
    assert {client.get(url).status_code for url in audio_urls()} == {403}
    user.user_permissions.add(Permission.objects.get(codename="listen_segment"))
    assert {client.get(url).status_code for url in audio_urls()} == {200}


@pytest.mark.parametrize(
    ("asked", "part"),
    [("0-9", slice(10)), ("43-1100000", slice(43, 1100001)), ("1001-", slice(1001, None)), ("-7", slice(-7, None))],
)
def test_a_range_is_that_part_of_the_whole(admin_client, asked, part):
    for url in audio_urls():
        whole, response = admin_client.get(url).getvalue(), admin_client.get(url, headers={"Range": f"bytes={asked}"})
        assert (response.status_code, response.getvalue()) == (206, whole[part])
    assert len(whole) == 44 + 2 * Recording.objects.get().length


def test_a_withdrawn_voice_is_not_played(admin_client):
    Speaker.objects.filter(name="John").update(consent_withdrawn=True)
    assert {admin_client.get(url).status_code for url in audio_urls()} == {410}


def test_a_missing_source_is_explained(admin_client, folder, settings, tmp_path):
    settings.VOXLOOM_HOME = tmp_path
    (folder / RECORDING.name).unlink()
    response = admin_client.get(audio_urls()[0])
    assert (response.status_code, RECORDING.name in response.text) == (409, True)


def test_users_text_stays_text(admin_client):
    Segment.objects.update(text="<script>alert(1)</script>")
    Speaker.objects.update(name="<script>alert(2)</script>")
    pages = "".join(admin_client.get(url).text for url in page_urls())
    assert "&lt;script&gt;alert(1)" in pages
    assert "<script>alert" not in pages


def test_an_edit_is_marked_and_records_who_made_it(admin_client, admin_user):
    segment = Segment.objects.first()
    admin_client.post(f"/admin/corpus/segment/{segment.pk}/change/", {"text": "Mended.", "speaker": segment.speaker_id})
    segment.refresh_from_db()
    assert (segment.text, segment.is_edited) == ("Mended.", True)
    assert segment.events.get().pgh_context.metadata["user"] == admin_user.pk


def test_the_segment_list_makes_no_query_for_each_row(admin_client):
    counts = []
    for query in ("?q=evening", "?q=e"):
        with CaptureQueriesContext(connection) as queries:
            admin_client.get(f"/admin/corpus/segment/{query}")
        counts.append(len(queries))
    assert counts[0] == counts[1]
