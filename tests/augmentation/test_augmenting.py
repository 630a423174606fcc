import json
import os
import signal
from collections import Counter

import pytest
from django.core import serializers
from playwright.sync_api import expect

from augmentation import jobs
from augmentation.models import Paraphrase, Prompt, Reply, SyntheticUtterance, Voice
from augmentation.services import augmenting
from corpus.models import Corpus, Dataset, Segment, Speaker
from corpus.services.cuts import frozen_cuts
from tests.augmentation.elders import SMALL, augment, elders, flags
from tests.augmentation.stand_in import MISBEHAVIOURS, completion, serving
from tests.cli import wait_for
from tests.corpus.clips import export, freeze, ingest, run
from tests.jobs.conftest import Site
from tests.sample import TINY
from tests.site.test_browser import browser_page, log_in
from tests.site.test_browser import serving as site_of
from training.models import TrainedModel
from voxloom.jobs.models import Run
from voxloom.speech.errors import VoxloomError

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def real(db, tmp_path):
    ingest(elders(tmp_path / "elders"))
    return freeze(split_by="source", rule=["replace:/Well/Now/"])


@pytest.fixture
def server():
    with serving() as running:
        yield running


def cloning(server, **options):
    return augment(server, **({"tts": "voxcpm", "tts_url": server.url, "tts_clones": True, "max_cer": 10} | options))


def synthetic(name="more"):
    return [cut for cut in frozen_cuts(Dataset.objects.filter(name=name).first().cuts.usable()) if cut.is_synthetic]


def exported(name, out):
    export(name, "nemo", out, no_audio=True)
    rows = [json.loads(line) for file in out.rglob("manifest.jsonl") for line in file.read_text().splitlines()]
    return {row["speaker"] for row in rows if row["is_synthetic"]}


def test_the_ratio_and_the_balance_hold_for_what_is_kept_and_nothing_held_out_is_a_source(real, server, monkeypatch):
    monkeypatch.setenv("VOXLOOM_LLM_KEY", "sk-secret")
    wanted, report = round(0.6 * real["splits"]["train"]["cuts"]), augment(server)
    counts = Counter(cut.supervisions[0].speaker for cut in synthetic())
    assert (counts.total(), len(counts), max(counts.values()) - min(counts.values()) <= 1) == (wanted, 3, True)
    assert {cut.split for cut in synthetic()} == {"train"}
    assert all(report["splits"][split] == real["splits"][split] for split in ("dev", "test"))
    assert not any("Well" in cut.text for cut in synthetic())
    assert max(Segment.objects.get(pk=cut.supervisions[0].segment_id).cer for cut in synthetic()) <= report["max_cer"]
    assert set(Voice.objects.values_list("reference_speaker__name", "is_clone")) == {
        (n, False) for n in ("ada", "dan", "ed")
    }
    assert set(Segment.objects.filter(derived__isnull=False).values_list("source_split", flat=True)) == {"train"}
    sent = json.dumps(server.requests)
    assert not any(
        text in sent for text in Segment.objects.filter(source_split__in=["dev", "test"]).values_list("text", flat=True)
    )
    assert "sk-secret" in sent
    assert "sk-secret" not in serializers.serialize(
        "json", [*Run.objects.all(), *Reply.objects.all(), *Dataset.objects.all()]
    )

    made = len(server.requests), SyntheticUtterance.objects.count()
    again = augment(server)
    assert (again["is_new"], again["digest"], again["tokens"]) == (False, report["digest"], {"in": 0, "out": 0})
    augment(server, name="less", ratio=0.3)
    assert (len(server.requests), SyntheticUtterance.objects.count()) == made

    rejected = synthetic()[0].supervisions[0]
    Segment.objects.filter(pk=rejected.segment_id).update(verdict="rejected")
    assert augment(server)["version"] == 2
    assert Counter(cut.supervisions[0].speaker for cut in synthetic()) == counts
    assert rejected.segment_id not in [cut.supervisions[0].segment_id for cut in synthetic()]


@pytest.mark.parametrize("change", [{"consent_withdrawn": True}, {"consents_to_cloning": False}])
def test_only_those_who_consent_are_cloned_and_their_clones_go_with_their_consent(
    real, server, tmp_path, client, admin_user, change
):
    with pytest.raises(VoxloomError, match=r"needs 1 woman and has 0 \(1 in dev or test, 1 without consent to cloning"):
        cloning(server)
    assert not server.requests
    Speaker.objects.update(consents_to_cloning=True)
    cloning(server)
    assert all(body["ref_audio"].startswith("data:audio/wav") for _, body in server.requests if "input" in body)
    clone = Voice.objects.get(reference_speaker__name="ada").speaker
    assert clone.name in exported("more", tmp_path / "before")
    Speaker.objects.filter(name="ada").update(**change)
    freeze("later", corpus=["set-synthetic"], dev=0, test=0)
    for name in ("more", "later", "set-synthetic"):
        assert exported(name, tmp_path / name) - {clone.name} == exported(name, tmp_path / name) != set()
    assert Dataset.objects.with_consent().get(name="more").has_lost_consent
    client.force_login(admin_user)
    assert client.get(f"/api/v1/segments/{clone.segments.first().pk}/audio/").status_code == 410


@pytest.mark.parametrize(
    ("way", "counts"),
    [
        (lambda rows: completion("\n".join(f"{name},Oh dear." for name, _ in rows)), "too short"),
        (MISBEHAVIOURS["empty"], "no reply"),
        (lambda rows: completion("", "length"), "cut off"),
    ],
)
def test_a_model_that_keeps_failing_ends_the_job_with_the_counts(real, way, counts):
    Speaker.objects.update(consents_to_cloning=True)
    with (
        serving(then=way) as broken,
        pytest.raises(VoxloomError, match=rf"only 0 of \d+ sentences passed \({counts}: "),
    ):
        cloning(broken)
    assert (Dataset.objects.count(), Paraphrase.objects.exclude(fault="").count()) == (1, 0)


@pytest.mark.slow
def test_a_voice_that_does_not_say_its_text_ends_the_job_unless_it_is_unfiltered(real, server):
    Speaker.objects.update(consents_to_cloning=True)
    with pytest.raises(VoxloomError, match=r"does not say its text: \d+.*--tts or --verifier"):
        cloning(server, max_cer=None, ratio=4)
    assert cloning(server, max_cer=None, unfiltered=True)["synthetic_cuts"] == len(synthetic()) > 0


def test_a_large_job_goes_in_parts_and_a_budget_stops_it_with_nothing_lost(real, server, monkeypatch):
    monkeypatch.setattr(augmenting, "PART", 4)
    Speaker.objects.update(consents_to_cloning=True)
    with pytest.raises(VoxloomError, match="budget"):
        cloning(server, ratio=1, budget=1000)
    assert 0 < sum(reply.tokens_in + reply.tokens_out for reply in Reply.objects.all()) <= 1000
    assert cloning(server, ratio=1)["ratio"] == 1
    asked = [
        row
        for _, body in server.requests
        for row in body.get("messages", [{"content": ""}])[-1]["content"].splitlines()[1:]
    ]
    assert len(asked) == len(set(asked))


def test_a_dry_run_shows_ten_samples_of_the_local_model_and_makes_no_audio(real):
    report = augment(None, llm=SMOL, dry_run=True)
    assert len(report["samples"]) == 10
    assert sum(not sample["fault"] for sample in report["samples"]) >= 3
    assert report["estimate"]["tokens"] > 100 * report["estimate"]["clips"]
    assert (Dataset.objects.count(), Corpus.objects.count(), Voice.objects.count()) == (1, 1, 0)


@pytest.mark.parametrize(
    ("language", "options", "cause"),
    [
        ("cs", {}, "no default LLM for 'cs'"),
        ("cs", {"llm": "none"}, "no default TTS for 'cs'"),
        ("ko", {"llm": SMOL}, "writes only English"),
        ("cs", {"llm": "none", "tts": "piper", "men": 0, "woman_voice": ["en_US-john-medium"]}, "speaks 'en'"),
        ("en", {"prompt": "children"}, "no prompt named 'children'"),
        ("en", {"men": 3}, r"needs 3 men and has 2 \(1 in dev or test\)"),
        ("en", {"name": "set"}, "the real dataset's own name"),
    ],
)
def test_what_cannot_be_served_is_refused_before_anything_is_generated(db, tmp_path, language, options, cause):
    ingest(elders(tmp_path / "elders"), language=language)
    freeze(split_by="source")
    with pytest.raises(VoxloomError, match=cause):
        augment(None, **options)
    assert (Reply.objects.count(), Corpus.objects.count()) == (0, 1)


def test_a_speaker_whom_the_splits_share_or_a_benchmark_holds_is_no_source(real, server):
    freeze("bench", benchmark=True, source_split="train")
    with pytest.raises(VoxloomError, match="shares its speaker or its text with dev or test"):
        augment(server, hold_out=["bench"])
    Segment.objects.filter(source_split="test").update(speaker=Speaker.objects.get(name="ada"))
    with pytest.raises(VoxloomError, match="needs 1 woman and has 0"):
        augment(server)


def test_a_paraphrase_that_a_text_rule_turns_into_a_test_sentence_is_dropped(db, tmp_path):
    ingest(elders(tmp_path / "elders"))
    Segment.objects.filter(source_split="test").update(text="The ferry was late again.")
    freeze(split_by="source", rule=["replace:/boat/ferry/"])
    with serving(then=lambda rows: completion("\n".join(f"{n},The boat was late again." for n, _ in rows))) as echo:
        samples = augment(echo, dry_run=True)["samples"]
    assert samples[0]["fault"] == "a dev or test sentence"


def test_a_request_may_name_only_a_listed_endpoint_and_may_edit_a_prompt(real, admin_client, settings, server):
    def send(method, url, **body):
        return getattr(admin_client, method)(f"/api/v1/{url}", body, content_type="application/json").status_code

    options = {"dataset": "set", "name": "more", "llm": "model", "llm_url": server.url}
    assert send("post", "jobs/augment/", **options) == 400
    settings.VOXLOOM_ENDPOINTS = [server.url]
    assert send("post", "jobs/augment/", **options) == 201
    assert send("post", "prompts/", name="children", language="EN", instructions="As a child, in {max_words}.") == 201
    url = f"prompts/{Prompt.objects.get(name='children', language='en').pk}/"
    assert [send("patch", url, **body) for body in ({"examples": "no arrow"}, {"max_words": 2}, {"max_words": 9})] == [
        400,
        400,
        200,
    ]
    form = {"name": "teens", "instructions": "As a teenager.", "min_words": 3, "max_words": 9}
    assert admin_client.post("/admin/augmentation/prompt/add/", form).status_code == 302
    augment(server, prompt="children", dry_run=True)
    assert server.requests[0][1]["messages"][0]["content"].startswith("As a child, in 9.")


def test_an_ablation_refuses_to_train_its_own_verifier(real):
    with pytest.raises(VoxloomError, match="both filter the clips and be trained"):
        run(jobs.ablate, dataset="set", name="grid", model=[TINY], verifier=TINY)


def on_a_site(voxloom, tmp_path):
    voxloom.json("ingest", elders(tmp_path / "elders"), "--corpus", "voices", "--language", "en")
    voxloom.json("dataset", "set", "--corpus", "voices", "--split-by", "source")


@pytest.mark.slow
def test_a_killed_job_resumes_without_duplicates_and_ends_as_an_undisturbed_one(voxloom, tmp_path, server):
    command = "augment", "set", "--name", "more", *flags(**SMALL | {"ratio": 2, "llm": "x", "llm_url": server.url})
    with Site.running() as other:
        on_a_site(other, tmp_path / "other")
        undisturbed, asked = other.json(*command), len(server.requests)
    on_a_site(voxloom, tmp_path)
    for table in ("paraphrase", "syntheticutterance"):
        process = voxloom.start(*command)
        wait_for(lambda table=table: voxloom.sql(f"SELECT 1 FROM augmentation_{table}"))
        wait_for(lambda: voxloom.sql("SELECT sum(1) FROM augmentation_reply")[0][0] > 1)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        assert process.returncode == -signal.SIGKILL
    assert voxloom.json(*command)["digest"] == undisturbed["digest"]
    assert len(server.requests) == 2 * asked
    assert not voxloom.sql("SELECT 1 FROM corpus_segment GROUP BY text HAVING count(*) > 1")
    assert voxloom.sql("SELECT count(*) FROM augmentation_syntheticutterance") == [
        (len(list(voxloom.home.glob("media/synthetic/*/*.flac"))),)
    ]


@pytest.mark.slow
def test_a_curator_hears_and_rejects_a_clip_in_the_browser(voxloom, tmp_path, server):
    on_a_site(voxloom, tmp_path)
    voxloom.json("augment", "set", "--name", "more", *flags(**SMALL, llm="x", llm_url=server.url))
    with site_of(voxloom) as site, browser_page() as page:
        log_in(page, site)
        page.goto(site["url"].split("/admin")[0] + "/admin/augmentation/syntheticutterance/")
        row = page.locator("#result_list tbody tr").first
        for button in row.locator(".vl-play").all():
            button.click()
            expect(button).to_have_attribute("data-state", "playing")
        assert row.locator(".vl-play").count() == 3
        for words in ("Accept", "Reject"):
            row.get_by_role("button", name=words).click()
            expect(row.locator("output")).to_have_text(f"{words.lower()}ed")
    assert voxloom.sql("SELECT origin FROM corpus_segment WHERE verdict = 'rejected'") == [("synthetic",)]


@pytest.mark.slow
def test_a_queued_ablation_shares_its_clips_resumes_and_keeps_one_models_weights(tmp_path, server):
    options = flags(model=TINY, verifier="openai/whisper-base", pool="1+1", llm="x", llm_url=server.url, steps=2)
    command = "ablate", "set", "--name", "grid", *options, "--ratio", "0.5", "--ratio", "0.25", "--condition", "tts"
    with Site.running() as site:
        on_a_site(site, tmp_path)
        site.worker()
        number = site.queue(*command)
        wait_for(lambda: len(site.sql("SELECT 1 FROM augmentation_cell")) > 1, 300)
        site.kill_workers()
        site.workers.clear()
        site.worker()
        assert site.finished(number, 600) == "succeeded", site.field(number, "error")
        report = site.field(number, "result")
        assert [(row["condition"], row["ratio"]) for row in report["rows"]] == [
            *(("untouched", 0), ("real", 0), ("tts", 0.5), ("paraphrase", 0.5), ("paraphrase", 0.25))
        ]
        assert site.sql(f"SELECT DISTINCT report->'steps' FROM {TrainedModel._meta.db_table}") == [(2,)]
        assert [folder.name for folder in (site.home / "models").iterdir()] == [report["best"]]
        assert len(site.sql("SELECT DISTINCT run_id FROM augmentation_syntheticutterance")) == 2
        assert site.json(*command)["rows"] == report["rows"]
        assert len(site.sql("SELECT 1 FROM training_trainedmodel")) == 4
        assert (
            "weights of"
            in site(
                "evaluate", site.sql("SELECT name FROM training_trainedmodel WHERE NOT has_weights")[0][0], "set"
            ).stderr
        )
