import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from corpus import jobs
from corpus.filters import SegmentFilter
from corpus.models import Change, Corpus, Sample, Segment, Session, Speaker, Turn
from corpus.services.editing import edit_segment
from corpus.services.reviewing import draw_sample
from tests.corpus.clips import TALK, conversation, freeze, ingest, manifest, people, run
from tests.corpus.site import add_one_of_each, every_url
from tests.sample import RECORDING, TINY, TRANSCRIPT
from training import jobs as training_jobs
from voxloom.jobs import listing, probing
from voxloom.jobs.models import Run
from voxloom.jobs.running import run_job

SEGMENTS, SPEAKERS = "/admin/corpus/segment/", "/admin/corpus/speaker/"


def listed(client, url):
    return list(client.get(url).context["cl"].result_list)


def act(client, url, action, rows=(), **extra):
    return client.post(url, {"action": action, "_selected_action": [row.pk for row in rows], **extra}, follow=True)


def test_every_page_opens_and_users_text_stays_text(built, admin_client):
    script = "<script>alert(1)</script>"
    for rows, field in ((Segment, "text"), (Segment, "heard"), (Turn, "text"), (Session, "name"), (Corpus, "licence")):
        rows.objects.update(**{field: script})
    Segment.objects.update(is_edited=False)
    Speaker.objects.exclude(name="Norman").update(name=script, accent=script)
    add_one_of_each()
    pages = {url: admin_client.get(url, follow=True) for url, _ in every_url() if url.startswith("/admin/")}
    closed = re.compile(r"/(add|delete|logout|order|revert|draw|autocomplete)/$")
    assert {
        url: page.status_code for url, page in pages.items() if page.status_code != 200 and not closed.search(url)
    } == {}
    assert sum("&lt;script&gt;alert(1)" in page.text for page in pages.values()) > 15
    assert not [url for url, page in pages.items() if "<script>alert" in page.text]


def test_no_list_makes_a_query_for_each_row(built, admin_client, admin_user, tmp_path):
    add_one_of_each()
    lists = [
        url
        for url, _ in every_url()
        if re.fullmatch(r"/admin/(corpus|jobs|training)/\w+/|/api/v1/[\w-]+s/|/api/v1/corpora/", url)
    ]

    def queries(url):
        with CaptureQueriesContext(connection) as made:
            assert admin_client.get(url).status_code == 200
        return len(made)

    before = {url: queries(url) for url in lists}
    for number in range(3):
        ingest(conversation(tmp_path / str(number), TALK), f"talk{number}")
        freeze(f"set{number}", corpus=[f"talk{number}"], benchmark=True)
        edit_segment(Segment.objects.last().pk, {"verdict": "accepted"}, version=None, user=None)
        draw_sample(SegmentFilter(), size=1, user=admin_user)
        run(training_jobs.evaluate, model=str(tmp_path / str(number) / "talk.stm"), dataset=f"set{number}")
    alignment, turn = Session.objects.get(name="spring-meeting").alignments.get(), Turn.objects.first()
    for session in Session.objects.filter(name="talk"):
        for row in (alignment, turn):
            row.pk, row.session, row._state.adding = None, session, True
            row.save()
    assert len(lists) == 46
    assert {url: queries(url) for url in lists} == before


@pytest.mark.parametrize(
    ("sought", "found"),
    [
        ("zlutoucky", 0), ("KŮŇ žluť", 0), ("lodz", 1), ("strasse", 1), ("할머니", 2), ("北京", 3), ("京北", None),
        ("script", 4), ("it's", 4), ("кот", 5), ("हिंदी", 5), ("absent", None), ("' & \\ :*", None),
    ],
)  # fmt: skip
def test_search_ignores_case_and_accents(db, admin_client, tmp_path, sought, found):
    texts = ["Žluťoučký kůň", "Łódź, Straße", "할머니께서 오셨다", "我住在北京市", "It's a <script>", "КОТ हिंदी"]
    ingest(manifest(tmp_path, [{"text": text} for text in texts]))
    expected = [] if found is None else [texts[found]]
    assert [row.text for row in admin_client.get(SEGMENTS, {"q": sought}).context["cl"].result_list] == expected
    assert [
        row["text"] for row in admin_client.get("/api/v1/segments/", {"search": sought}).json()["results"]
    ] == expected


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("corpus=talk", 6), ("corpus=talk&corpus=voices", 42), ("status=rejected", 1), ("status=usable", 41),
        ("origin=aligned", 0), ("speaker=ann", 3), ("gender=F", 18), ("min_age=60", 12), ("max_age=29", 6),
        ("min_seconds=4", 2), ("max_seconds=1", 36), ("min_cer=0.2", 1), ("max_cer=0.2", 41), ("since=2024-05-01", 6),
        ("until=2024-04-30", 0), ("corpus=talk&speaker=bob&status=unreviewed&min_age=", 1),
    ],
)  # fmt: skip
def test_the_admin_and_the_api_filter_alike(voices, talk, admin_client, query, count):
    Segment.objects.filter(text="noted").update(verdict="rejected", cer=0.3)
    Session.objects.update(date="2024-05-01")
    from_api = [row["id"] for row in admin_client.get(f"/api/v1/segments/?{query}").json()["results"]]
    assert [row.pk for row in listed(admin_client, f"{SEGMENTS}?{query}")] == from_api
    assert len(from_api) == count


def test_a_bad_filter_selects_nothing_and_says_why(voices, admin_client):
    assert "min_age: Input should be" in admin_client.get(f"{SEGMENTS}?min_age=old").text
    act(admin_client, f"{SEGMENTS}?min_age=old", "reject", Segment.objects.all()[:1], select_across=1)
    assert not Segment.objects.touched().exists()
    assert "split the age band 70-79" in admin_client.get(f"{SEGMENTS}?min_age=75").text


def test_a_bulk_action_reaches_all_that_match_past_the_cap_and_can_be_reverted(db, admin_client, tmp_path, monkeypatch):
    ingest(manifest(tmp_path, [row | {"seconds": 0.1} for row in people(4, 40)]))
    for module in (probing, listing):
        monkeypatch.setattr(module, "FEW", 60)
    Segment.objects.filter(text="words 0").update(verdict="accepted")
    page = admin_client.get(url := f"{SEGMENTS}?gender=female")
    assert "More than 60" in " ".join(page.text.split())
    assert "Select all that match" in page.text
    assert (
        "Left as someone judged them: 1"
        in act(admin_client, url, "reject", listed(admin_client, url), select_across=1).text
    )
    assert (
        Segment.objects.filter(verdict="rejected", speaker__gender="female").count()
        == 79
        == Segment.objects.filter(verdict="rejected").count()
    )
    admin_client.post(f"/admin/corpus/change/{Change.objects.get().pk}/revert/")
    assert Segment.objects.touched().get().text == "words 0"


def test_lists_show_usable_hours(db, admin_client, tmp_path):
    ingest(conversation(tmp_path, [("a", 0, 36, "x"), ("b", 36, 72, "y"), ("b", 72, 80, "z")], seconds=80))
    Segment.objects.filter(text="z").update(verdict="rejected")
    for name, hours in {"corpus": ["0.02"], "session": ["0.02"], "speaker": ["0.01", "0.01"]}.items():
        assert re.findall(r"field-hours[^>]*>([\d.]+)<", admin_client.get(f"/admin/corpus/{name}/").text) == hours


def test_the_second_of_two_people_is_told_and_history_names_the_first(talk, login):
    segment, first, second = Segment.objects.first(), login("first", group="curator"), login("second", group="curator")
    url = f"{SEGMENTS}{segment.pk}/change/"
    form = {"speaker": segment.speaker_id, "seen": re.search(r'name="seen" value="(\w+)"', second.get(url).text)[1]}
    first.post(url, form | {"text": "Mended."})
    page = second.post(url, form | {"text": "Spoiled."}).text
    assert "Someone changed this after you opened it" in page
    assert "Spoiled." in page
    segment.refresh_from_db()
    assert (segment.text, segment.is_edited) == ("Mended.", True)
    (change,) = second.get(f"{SEGMENTS}{segment.pk}/history/", follow=True).context["cl"].result_list
    assert change.author == "first"
    assert "good evening all" in second.get(f"/admin/corpus/change/{change.pk}/change/").text


def test_the_segment_form_finds_speakers_as_one_types(talk, admin_client):
    asked = {"app_label": "corpus", "model_name": "segment", "field_name": "speaker", "term": "AN"}
    assert [row["text"] for row in admin_client.get("/admin/autocomplete/", asked).json()["results"]] == ["ann"]


def test_a_browsers_line_endings_are_no_edit(talk, admin_client):
    segment = Segment.objects.first()
    Segment.objects.filter(pk=segment.pk).update(text="two\nlines")
    Segment.objects.update(is_edited=False)
    admin_client.post(
        f"{SEGMENTS}{segment.pk}/change/",
        {"text": "two\r\nlines", "speaker": segment.speaker_id, "verdict": "accepted"},
    )
    assert Segment.objects.values_list("text", "verdict", "is_edited").get(pk=segment.pk) == (
        "two\nlines",
        "accepted",
        False,
    )


def test_speakers_are_merged_and_consent_is_recorded_and_withdrawn(talk, login):
    client, (ann, bob, cat) = login("curator", group="curator"), Speaker.objects.all()
    assert "Which name should they keep" in act(client, SPEAKERS, "merge", [ann, cat]).text
    act(client, SPEAKERS, "merge", [ann, cat], into=ann.pk)
    assert (listed(client, SPEAKERS), ann.segments.count()) == ([ann, bob], 4)
    act(client, SPEAKERS, "allow_cloning", [bob])
    assert listed(client, f"{SPEAKERS}?cloning=yes") == [bob]
    act(client, SPEAKERS, "withdraw", [ann])
    assert Segment.objects.audible().get().text == "noted"


def test_flagged_names_are_resolved_for_good(build, tmp_path, login):
    (tmp_path / "roster.csv").write_text("name,born\nJan Simko,1950\nJozef Simko,1960\nEva Kral,1970\n")
    text = "J. Simko, member: I rise.\nE. Kral, chair: Thank you.\nE. Kraal, chair: Next.\nZ. Guest, expert: Hello.\n"
    (tmp_path / "day.txt").write_text(text)
    build(tmp_path)
    client, kral = login("curator", group="curator"), Speaker.objects.get(name="Eva Kral")
    flagged = {speaker.name: speaker.pk for speaker in listed(client, f"{SPEAKERS}?flagged=yes")}
    answers = {"J. Simko": "member jozef simko 1960", "E. Kraal": f"member {kral.source_id}", "Z. Guest": "own"}
    for name, who in answers.items():
        assert client.post(f"{SPEAKERS}{flagged[name]}/resolve/", {"who": who}).status_code == 302
    (tmp_path / "day.txt").write_text(text + "E. Kraal, chair: Closed.\n")
    build(tmp_path)
    assert [turn.speaker.name for turn in Turn.objects.all()] == [
        "Jozef Simko",
        "Eva Kral",
        "Eva Kral",
        "Z. Guest",
        "Eva Kral",
    ]
    assert listed(client, f"{SPEAKERS}?flagged=yes") == []


def test_an_upload_is_aligned_and_its_session_page_shows_what_was_left_out(login):
    client = login("curator", group="curator")

    def upload(name, **more):
        recording, transcript = io.BytesIO(RECORDING.read_bytes()), io.BytesIO(TRANSCRIPT.read_bytes())
        recording.name, transcript.name = "../../tape 7.opus", name
        form = {"corpus": "garden", "recogniser": TINY, "recordings": recording, "transcript": transcript}
        return client.post("/admin/corpus/session/upload/", form | more)

    assert "is not a transcript that can be read" in upload("minutes.exe", language="en").text
    assert "give its language" in upload("minutes.docx").text
    assert upload("minutes.docx", language="en").status_code == 302
    assert not run_job(jobs.build, jobs.build.options(**Run.objects.get().options))[1].problems
    session = Session.objects.get(name="minutes")
    page = client.get(f"/admin/corpus/session/{session.pk}/change/").text
    assert page.count('<rect class="kept"') == Segment.objects.count() >= 7
    assert all(f"<em>{reason}</em>" in page for reason in ("not in the transcript", "not in the audio"))


def test_a_sample_is_drawn_from_the_lists_filters_and_estimates_the_error_rate(voices, login):
    client = login("curator", group="curator")
    Segment.objects.filter(text="words 0").update(verdict="accepted")
    client.post("/admin/corpus/sample/draw/?gender=female", {"size": 10})
    sample = Sample.objects.get()
    assert (sample.population, len(set(sample.segments))) == (17, 10)
    assert set(Segment.objects.filter(pk__in=sample.segments).values_list("speaker__gender", flat=True)) == {"female"}
    for pk, changes in zip(
        sample.segments, [{"text": "x"}, {"verdict": "rejected"}, *[{"verdict": "accepted"}] * 6], strict=False
    ):
        edit_segment(pk, changes, version=None, user=None)
    assert (
        "2 of 8 reviewed: 25.0% (95% interval 7.1% to 59.1%)"
        in client.get(f"/admin/corpus/sample/{sample.pk}/change/").text
    )


def test_a_datasets_next_version_form_gives_its_recipe_back(voices, admin_client):
    freeze(rule=["upper", "drop:X, Y"], balance=["gender"], seed=3, min_seconds=0.5)
    dataset = Corpus.objects.get().datasets.get()
    link = re.search(r'href="([^"]*)">Next version', admin_client.get("/admin/corpus/dataset/").text)[1].replace(
        "&amp;", "&"
    )
    form = admin_client.get(link).context["form"]
    admin_client.post(
        link, {field.name: field.value() for field in form if field.value() is not None and field.value() is not False}
    )
    assert Run.objects.get(state="queued").options == dataset.recipe | {
        "name": "set",
        "dry_run": False,
        "splits_from": "set@1",
    }
