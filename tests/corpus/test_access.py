import json
import os

import pytest
from django.contrib.auth.models import Permission, User

from corpus import jobs
from corpus.models import Segment
from tests.corpus.clips import clip, manifest
from tests.corpus.site import OPEN_TO_ALL, add_one_of_each, every_url
from voxloom.jobs.models import Run
from voxloom.jobs.running import run_job
from voxloom.site.accounts import revoke_token, token_for
from voxloom.speech.errors import VoxloomError

# Any member of staff may use these, and they show no record.
OWN = {
    "/admin/",
    "/admin/logout/",
    "/admin/password_change/",
    "/admin/password_change/done/",
    "/admin/jsi18n/",
    "/admin/search/",
}
WRITING = ("post", "patch", "put", "delete")


@pytest.fixture
def urls(built, admin_user):
    add_one_of_each()
    found = {url for url, _ in every_url()} - OPEN_TO_ALL
    assert {"/admin/corpus/segment/review/", "/api/v1/jobs/ingest/", "/api/v1/schema/"} < found
    return sorted(found)


def answer(client, method, url):
    response = getattr(client, method)(url, content_type="application/json") if method != "get" else client.get(url)
    return response.status_code, response.headers.get("Location", "")


def test_every_url_refuses_an_anonymous_user(client, urls):
    for url in urls:
        for method in ("get", *WRITING):
            status, location = answer(client, method, url)
            assert (
                status == 401
                or location.startswith("/admin/login/")
                or (url, status) in {("/admin/logout/", 302), ("/admin/logout/", 405)}
            ), url


def test_every_url_refuses_a_user_without_the_permission(login, urls):
    client = login("nobody")
    for url in set(urls) - OWN:
        for method in ("get", "post", "patch"):
            status, location = answer(client, method, url)
            assert status in {403, 405} or location == f"{url}change/", (method, url, status)


def test_a_viewer_reads_every_record_and_can_neither_listen_nor_change(login, urls):
    client, before = login("viewer", group="viewer"), (list(Segment.objects.values()), Run.objects.count())
    for url in urls:
        if url.startswith("/api/"):
            status = answer(client, "get", url)[0]
            is_closed = (
                url.endswith(("audio/", "split/", "merge/", "revert/", "cancel/", "retry/", "/ask/", "tell/"))
                or "/jobs/" in url
            )
            assert status in ({403, 405} if is_closed else {200, 400}), url
            assert {answer(client, method, url)[0] for method in WRITING} <= {403, 405}, url
    assert 'class="vl-play"' not in client.get("/admin/corpus/segment/").text
    assert (list(Segment.objects.values()), Run.objects.count()) == before


def test_listening_is_a_permission_of_its_own(login, urls):
    client, sounds = login("reader", group="viewer"), [url for url in urls if url.endswith("/audio/")]
    User.objects.get(username="reader").user_permissions.add(Permission.objects.get(codename="listen_segment"))
    assert [client.get(url).status_code for url in sounds] == [200] * 4


def test_a_curator_edits_and_an_engineer_starts_jobs(login, talk):
    url, allowed = f"/api/v1/segments/{Segment.objects.first().pk}/", {}
    for group in ("curator", "engineer"):
        client = login(group, group=group)
        edit, job = (
            client.send("patch", url, verdict="accepted"),
            client.send("post", "/api/v1/jobs/dataset/", name="x", corpus=["talk"]),
        )
        allowed[group] = edit.status_code, job.status_code
    assert allowed == {"curator": (200, 403), "engineer": (403, 201)}


def test_a_token_works_until_it_is_revoked(client, db):
    headers = {"Authorization": f"Token {token_for('robot', group='viewer')}"}
    assert client.get("/api/v1/segments/", headers=headers).status_code == 200
    assert not User.objects.get().has_usable_password()
    revoke_token("robot")
    assert client.get("/api/v1/segments/", headers=headers).status_code == 401


@pytest.fixture
def media(settings, tmp_path, db):
    settings.VOXLOOM_MEDIA = [tmp_path / "media"]
    manifest(tmp_path / "media", [{}])
    clip(tmp_path / "media-private" / "secret.wav", 7)
    (tmp_path / "media-private" / "secret.txt").write_text("secret words\n")
    return tmp_path / "media"


def run_from_web(client, kind, **options):
    response = client.send("post", f"/api/v1/jobs/{kind}/", **options)
    assert response.status_code == 201, response.text
    job = getattr(jobs, kind)
    return run_job(job, job.options(**response.json()["options"]))[1]


def test_a_request_cannot_name_a_path_outside_the_media_folders(login, media):
    client, outside = login("engineer", group="engineer"), f"{media}/../media-private"
    (media / "link").symlink_to(outside)
    for kind, options in [
        ("ingest", {"path": outside, "corpus": "x"}),
        ("ingest", {"path": f"{media}/link", "corpus": "x"}),
        ("ingest", {"speakers": f"{outside}/secret.txt", "corpus": "x"}),
        ("build", {"folder": str(media), "roster": "/etc/passwd", "corpus": "x", "language": "en"}),
        ("export", {"name": "x", "format": "nemo", "out": "../postgres"}),
    ]:
        assert client.send("post", f"/api/v1/jobs/{kind}/", **options).status_code == 400
    assert not Run.objects.exists()


def test_nor_can_a_file_that_a_request_names(login, media):
    client, secret = login("engineer", group="engineer"), media.with_name("media-private") / "secret.wav"
    (media / "audio" / "linked.wav").symlink_to(secret)
    with (media / "manifest.jsonl").open("a") as file:
        for name in (str(secret), os.path.relpath(secret, media), "audio/linked.wav", "media-private/secret.wav"):
            file.write(json.dumps({"audio_filepath": name, "text": "stolen"}) + "\n")
    outcome = run_from_web(client, "ingest", path=str(media / "manifest.jsonl"), corpus="x", is_from_web=False)
    assert (len(outcome.problems), Segment.objects.get().text) == (4, "words 0")
    (media / "kaldi").mkdir()
    (media / "kaldi" / "wav.scp").write_text("secret ../audio/clip0.wav\n")
    (media / "kaldi" / "text").symlink_to(secret.with_suffix(".txt"))
    for kind, options in (
        ("ingest", {"path": str(media / "kaldi")}),
        ("build", {"folder": str(media / "kaldi"), "language": "en"}),
    ):
        try:
            told = " ".join(run_from_web(client, kind, corpus="y", **options).problems)
        except VoxloomError as error:
            told = str(error)
        assert "outside the media folders" in told
