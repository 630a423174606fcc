import re

import pytest
from django.contrib.auth.models import Permission

from corpus.models import Corpus, Session
from tests.corpus.clips import freeze, ingest, manifest, people
from tests.sample import TINY
from voxloom.jobs.models import Run
from voxloom.jobs.registry import all_jobs

BUILD = "/admin/jobs/run/start/build/"


@pytest.fixture
def form(folder, settings):
    settings.VOXLOOM_MEDIA = [folder]
    choices = {"matcher": "global", "device": "auto", "precision": "auto"}
    return {"folder": folder, "corpus": "garden", "language": "EN", "recogniser": TINY, "gpus": 2, **choices}


def test_the_form_queues_a_run_with_the_options_of_the_command(admin_client, form):
    response = admin_client.post(BUILD, form | {"max_seconds": "20"})
    run = Run.objects.get()
    assert response.headers["Location"] == f"/admin/jobs/run/{run.pk}/change/"
    assert (run.kind, run.state, run.queue, run.gpus) == ("build", "queued", "cpu", 2)
    assert (run.options["language"], run.options["max_seconds"], run.options["roster"]) == ("en", 20, None)
    assert "no worker serves the cpu queue" in admin_client.get("/admin/jobs/run/").text


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("folder", "/etc", "outside the media folders"),
        ("folder", "{folder}/../..", "outside the media folders"),
        ("roster", "/etc/passwd", "outside the media folders"),
        ("recogniser", "whisperx:/etc", "outside the media folders"),
        ("folder", "{folder}/none", "not a folder"),
        ("language", "xx", "unknown language code"),
        ("max_seconds", "soon", "valid number"),
    ],
)
def test_the_form_refuses_what_is_wrong_or_out_of_bounds(admin_client, form, field, value, cause):
    assert cause in admin_client.post(BUILD, form | {field: value.format(**form)}).text
    assert not Run.objects.exists()


def test_an_export_from_the_admin_stays_in_the_data_home(admin_client, settings):
    Corpus.objects.create(name="garden", language="en")
    for out in ("/tmp/anywhere", "../postgres", "mine"):
        admin_client.post("/admin/jobs/run/start/export/", {"name": "garden", "format": "nemo", "out": out, "gpus": 1})
    assert [run.options["out"] for run in Run.objects.all()] == [str(settings.VOXLOOM_HOME / "exports" / "mine")]


def test_starting_and_stopping_need_their_own_permissions(client, admin_client, django_user_model, form):
    admin_client.post(BUILD, form)
    run = Run.objects.get()
    order = f"/admin/jobs/run/{run.pk}/order/"
    user = django_user_model.objects.create_user("watcher", is_staff=True)
    client.force_login(user)
    assert client.get(f"/admin/jobs/run/{run.pk}/live/").status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="view_run"))
    assert [client.post(BUILD, form).status_code, client.post(order, {"order": "cancel"}).status_code] == [403, 403]
    assert Run.objects.get().state == "queued"
    admin_client.post(order, {"order": "cancel"})
    assert Run.objects.get().state == "cancelled"
    admin_client.post("/admin/jobs/run/", {"action": "retry", "_selected_action": run.pk})
    assert Run.objects.get().state == "queued"


def test_a_session_is_aligned_again_as_it_last_was(admin_client, build, folder):
    build(folder, max_seconds=12)
    admin_client.post("/admin/corpus/session/", {"action": "align_again", "_selected_action": Session.objects.get().pk})
    run = Run.objects.get(kind="align")
    assert (run.queue, run.model, run.options["max_seconds"], run.folders) == ("gpu", TINY, 12, [str(folder)])


def test_the_home_page_starts_every_job(admin_client):
    linked = set(re.findall(r"/admin/jobs/run/start/(\w+)/", admin_client.get("/admin/").text))
    assert linked == {kind for kind, job in all_jobs().items() if not job.is_step} - {"drill"}


def test_a_finished_run_leads_to_what_it_made_and_on_to_the_next_job(admin_client, tmp_path):
    ingest(manifest(tmp_path, people(3)))
    freeze("<b>set", corpus=["voices"])
    ingested, frozen = (admin_client.get(f"/admin/jobs/run/{run.pk}/live/").text for run in Run.objects.order_by("pk"))
    assert "/start/dataset/?corpus=voices" in ingested
    assert "/start/train/?dataset=%3Cb%3Eset%401" in frozen
    assert '<option value="&lt;b&gt;set">' in admin_client.get("/admin/jobs/run/start/train/").text
