"""Input past a limit is refused with a sentence, through the API and the admin alike."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from corpus.models import Segment, Speaker
from corpus.reading import text
from voxloom.jobs.models import Run, Worker

pytestmark = pytest.mark.django_db


def test_the_api_refuses_too_much(admin_client):
    def refusal(kind, **body):
        response = admin_client.post(f"/api/v1/jobs/{kind}/", body, content_type="application/json")
        assert response.status_code == 400
        return response.json()

    assert "1,000 values" in refusal("dataset", name="x", corpus=["a"] * 1001)["corpus"][0]
    assert "100 items" in refusal("dataset", name="x", corpus=["a"], rule=["nfc"] * 101)["rule"][0]
    assert "100,000 characters" in refusal("ingest", corpus="x", licence="a" * 100_001)["licence"][0]
    assert "4,096 characters" in refusal("ingest", corpus="x", path="a/" * 3000)["path"][0]
    assert "2,621,440 bytes" in refusal("ingest", licence="a" * 3_000_000)["detail"]
    assert len(refusal("ingest", **{f"key{n}": n for n in range(5000)})) == 50
    assert "1,000 parameters" in admin_client.get("/api/v1/segments/", {"speaker": ["a"] * 1001}).json()["detail"]
    assert not Run.objects.exists()


def test_the_admin_refuses_too_much_and_what_cannot_be(talk, admin_client, monkeypatch):
    speaker, segment = Speaker.objects.get(name="ann"), Segment.objects.first()
    for change, cause in [
        ({"name": "ž" * 3000}, "at most 500 characters"),
        ({"age_min": 70}, "both ends"),
        ({"birth_year": 50}, "in full"),
    ]:
        assert cause in admin_client.post(f"/admin/corpus/speaker/{speaker.pk}/change/", {"name": "ann"} | change).text
    long = {"text": "a " * 60_000}
    assert "at most 100,000" in admin_client.post(f"/admin/corpus/segment/{segment.pk}/change/", long).text
    assert admin_client.get("/admin/corpus/segment/", {"text__regex": "a+"}).status_code == 400
    monkeypatch.setattr(text, "MAX_BYTES", 3)
    upload = {"corpus": "talk", "transcript": SimpleUploadedFile("day.txt", b"four")}
    assert "day.txt is larger than" in admin_client.post("/admin/corpus/session/upload/", upload).text


def test_the_cursor_reaches_rows_whose_ids_are_not_numbers(admin_client):
    hosts = {Worker.objects.create(host=host, queues=["cpu"]).host for host in "ab"}
    first = admin_client.get("/api/v1/workers/?page_size=1").json()
    assert {row["host"] for row in first["results"] + admin_client.get(first["next"]).json()["results"]} == hosts
