import io
import json

import numpy as np
import pytest
import soundfile
from django.core.management import call_command

from corpus.models import Cut, Dataset, Recording, Segment, Speaker
from tests.corpus.clips import NASTY, export, freeze
from voxloom.jobs import probing


def url_of(text, tail=""):
    return f"/api/v1/segments/{Segment.objects.current().get(text=text).pk}/{tail}"


def sound(response):
    return soundfile.read(io.BytesIO(response.getvalue()))[0]


@pytest.mark.parametrize(("few", "walk"), [(10_000, 30_000), (8, 30_000), (8, 2)])
def test_the_cursor_reaches_every_row_once_however_they_are_found(voices, admin_client, monkeypatch, few, walk):
    monkeypatch.setattr(probing, "FEW", few)
    monkeypatch.setattr(probing, "_SHORT_WALK", walk)
    pages = [admin_client.get("/api/v1/segments/?gender=male&page_size=4").json()]
    while pages[-1]["next"]:
        pages.append(admin_client.get(pages[-1]["next"]).json())
    expected = list(Segment.objects.filter(speaker__gender="male").order_by("id").values_list("pk", flat=True))
    assert [row["id"] for page in pages for row in page["results"]] == expected
    assert pages[0]["count"] == (18 if few > 18 else None)
    assert admin_client.get(pages[2]["previous"]).json()["results"] == pages[1]["results"]


def test_a_misspelt_filter_is_refused(voices, admin_client):
    response = admin_client.get("/api/v1/segments/?gendre=male")
    assert (response.status_code, "gender" in response.json()["gendre"][0]) == (400, True)


def test_an_edit_needs_the_version_only_after_someone_elses(talk, login):
    first, second, url = login("first", group="curator"), login("second", group="curator"), url_of("noted")
    seen = second.get(url).json()
    assert first.send("patch", url, text="one").status_code == first.send("patch", url, end=42.5).status_code == 200
    for version in ({}, {"version": seen["version"]}):
        refusal = second.send("patch", url, text="two", **version)
        assert (refusal.status_code, "first changed segment" in refusal.json()["detail"]) == (409, True)
    now = second.get(url).json()
    assert (now["text"], now["end"], now["duration"]) == ("one", 42.5, 2.5)
    assert second.send("patch", url, text=NASTY, version=now["version"]).json()["text"] == NASTY


def test_the_queue_is_worst_first_and_leaves_out_the_judged(voices, admin_client):
    for text, cer in {"words 3": 0.2, "words 7": 0.9, "words 9": 1e-7, "words 11": 0.95}.items():
        Segment.objects.filter(text=text).update(cer=cer, verdict="accepted" * (cer > 0.9))
    ids = admin_client.get("/api/v1/segments/queue/").json()["segments"]
    assert ([Segment.objects.get(pk=pk).text for pk in ids[:3]], len(ids)) == (["words 7", "words 3", "words 9"], 35)
    assert admin_client.get("/api/v1/segments/queue/", {"after": f"1e-07,{ids[2]}"}).json()["segments"] == ids[3:]


def test_differences_are_of_words_and_not_of_spelling(talk, admin_client):
    Segment.objects.filter(text="noted").update(
        text="Well, 21 cats sat.", heard="well twenty-one hats sat down", cer=0.2
    )
    shown = admin_client.get(url_of("Well, 21 cats sat.", "review/")).json()
    assert shown["marked_text"] == [["Well, 21 ", False], ["cats", True], [" sat.", False]]
    assert [text for text, differs in shown["marked_heard"] if differs] == ["hats", "down"]


@pytest.mark.parametrize(
    ("asked", "part"),
    [("0-9", slice(10)), ("43-1100000", slice(43, 1100001)), ("1001-", slice(1001, None)), ("-7", slice(-7, None))],
)
def test_a_range_is_that_part_of_the_whole(talk, admin_client, asked, part):
    freeze(corpus=["talk"], benchmark=True, windows=True)
    for url in (
        f"/api/v1/recordings/{Recording.objects.get().pk}/audio/",
        f"/api/v1/cuts/{Cut.objects.first().pk}/audio/",
        url_of("noted", "audio/"),
    ):
        whole, response = (
            admin_client.get(url).getvalue(),
            admin_client.get(url, headers={"Range": f"bytes={asked}", "Accept": "audio/*"}),
        )
        assert (response.status_code, response.getvalue()) == (206, whole[part])


def test_a_segments_audio_is_its_span_with_context_on_request(talk, admin_client, tmp_path):
    whole = soundfile.read(tmp_path / "talk" / "talk.wav")[0]
    assert np.array_equal(sound(admin_client.get(url_of("noted", "audio/"))), whole[40 * 16000 : 42 * 16000])
    assert np.array_equal(sound(admin_client.get(url_of("noted", "audio/?context=true"))), whole[616_000:696_000])


def test_a_withdrawn_voice_is_not_played_by_any_route(talk, admin_client):
    freeze(corpus=["talk"], benchmark=True, windows=True)
    Speaker.objects.filter(name="ann").update(consent_withdrawn=True)
    closed = [
        url_of("the first item", "audio/"),
        url_of("hello there", "audio/"),
        f"/api/v1/cuts/{Cut.objects.first().pk}/audio/",
    ]
    assert {
        admin_client.get(url).status_code
        for url in [*closed, f"/api/v1/recordings/{Recording.objects.get().pk}/audio/"]
    } == {410}
    assert len(sound(admin_client.get(url_of("noted", "audio/?context=true")))) == 2 * 16000
    lines = (
        admin_client.get(f"/api/v1/datasets/{Dataset.objects.get().pk}/manifest/?split=test").getvalue().splitlines()
    )
    assert [json.loads(line)["text"] for line in lines] == ["I object <sc> noted"]


def test_a_missing_source_is_explained(talk, admin_client, settings, tmp_path):
    settings.VOXLOOM_HOME = tmp_path
    (tmp_path / "talk" / "talk.wav").unlink()
    response = admin_client.get(url_of("noted", "audio/"))
    assert (response.status_code, "talk.wav" in response.text) == (409, True)


@pytest.mark.parametrize("format", ["nemo", "csv", "stm", "ctm", "rttm", "seglst"])
def test_a_streamed_manifest_is_the_exported_one(talk, admin_client, tmp_path, format):
    Segment.objects.filter(text="noted").update(text=NASTY)
    path = export("talk", format, tmp_path / "out", no_audio=True).report["manifest"]
    url = f"/api/v1/corpora/{Segment.objects.first().corpus_id}/manifest/?format={format}&audio=source"
    assert admin_client.get(url).getvalue() == type(tmp_path)(path).read_bytes()


def test_a_job_is_started_watched_cancelled_and_retried(voices, login):
    client = login("engineer", group="engineer")
    assert (
        "leave nothing to train on"
        in client.send("post", "/api/v1/jobs/dataset/", name="x", corpus=["voices"], dev=0.5, test=0.5).text
    )
    url = f"/api/v1/runs/{client.send('post', '/api/v1/jobs/dataset/', name='x', corpus=['voices']).json()['id']}/"
    assert "no worker serves the cpu queue" in client.get(url).json()["doing"]
    assert [client.send("post", url + order).json()["state"] for order in ("cancel/", "retry/")] == [
        "cancelled",
        "queued",
    ]


def test_the_schema_is_valid_and_complete(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    text = (tmp_path / "schema.yaml").read_text()
    assert all(word in text for word in ("/api/v1/jobs/ingest/", "min_age", "split_by"))
    assert "is_from_web" not in text
