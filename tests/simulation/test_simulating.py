import json

import lhotse
import numpy as np
import pytest
from playwright.sync_api import expect

from corpus.models import Dataset, Speaker
from corpus.services.audio import read_audio
from corpus.services.cuts import frozen_cuts
from simulation import jobs
from simulation.models import Simulation, TimingProfile
from simulation.timing.measuring import TARGETS
from tests.corpus.clips import clip, export, freeze, ingest, manifest, run
from tests.sample import SENTENCES, sample_audio
from tests.site.test_browser import browser_page, log_in, serving
from voxloom.speech.activity import clip_activity
from voxloom.speech.audio import decode
from voxloom.speech.errors import VoxloomError
from voxloom.speech.samples import to_wav
from voxloom.speech.spans import to_samples


def readers(folder):
    """The sample's sentences, each with a second of silence on both sides, as six speakers in two splits."""
    folder.mkdir(parents=True)
    with (folder / "manifest.jsonl").open("w") as file:
        for n, sentence in enumerate(row for row in SENTENCES if row["written"]):
            audio = sample_audio()[to_samples(sentence["start"]) : to_samples(sentence["end"])]
            (folder / f"{n}.wav").write_bytes(to_wav(np.pad(audio, 16_000) * np.float32(0.1 + 0.3 * (n % 3))))
            row = {"speaker": f"p{n % 6}", "split": "test" if n % 6 > 3 else "train", "text": sentence["written"]}
            print(json.dumps({"audio_filepath": f"{n}.wav"} | row), file=file)
    return folder


@pytest.fixture
def source(db, tmp_path):
    ingest(readers(tmp_path / "readers"))
    freeze(split_by="source")


def simulate(**options):
    return run(jobs.simulate, **({"dataset": "set", "name": "talk", "hours": 0.1} | options))


def cuts_of(name="talk"):
    return list(frozen_cuts(Dataset.objects.filter(name=name).first().cuts.usable()))


@pytest.mark.slow
def test_twenty_hours_exported_as_rttm_have_the_targets(data, db, tmp_path):
    ingest(data / "read-speech")
    freeze()
    report = simulate(hours=20, overlap_rate=0.4, mean_gap=0.5, mean_overlap=0.9, speakers=[2]).report
    export("talk", "rttm", tmp_path / "out", no_audio=True)
    found = run(jobs.timing, files=[tmp_path / "out"]).report
    assert found["overlap_rate"] == pytest.approx(0.4, abs=0.02)
    assert [found[name] for name in TARGETS[1:]] == pytest.approx([0.5, 0.9], rel=0.1)
    assert [found[name] for name in TARGETS] == pytest.approx([report["measured"][name] for name in TARGETS], rel=1e-9)
    assert found["hours"] == pytest.approx(20, rel=0.01)
    in_gaps, in_turns = [], []
    for cut in cuts_of()[::100]:
        voice = clip_activity(cut.render(read_audio)).voice[: cut.length // 256] > 127
        labelled, near = np.zeros((2, len(voice)), bool)
        for start, end in (part.span for part in cut.supervisions):
            labelled[start // 256 : end // 256], near[max(start // 256 - 6, 0) : end // 256 + 12] = True, True
            in_turns += [voice[start // 256 :][:15].any(), voice[: end // 256][-15:].any()]
        in_gaps += list(voice[~near])
    # Within a quarter of a second of each label's edges there is voice, and in the gaps there is none.
    assert (np.mean(in_turns) > 0.95, np.mean(in_gaps) < 0.01, len(in_gaps) > 500) == (True, True, True)


def test_it_is_trimmed_keeps_its_splits_repeats_and_exports_like_any_dataset(source, tmp_path):
    report = simulate(mean_gap=5).report
    cuts = cuts_of()
    speakers = {
        split: {part.speaker for cut in cuts if cut.split == split for part in cut.supervisions}
        for split in ("train", "test")
    }
    assert speakers == {"train": {"p0", "p1", "p2", "p3"}, "test": {"p4", "p5"}}
    assert all(
        track.span.start > 15_000 and track.source.length - track.span.end > 15_000
        for cut in cuts
        for track in cut.tracks
    )
    assert all(" <sc> " in cut.text for cut in cuts if len(cut.texts_by_speaker) > 1)
    assert [simulate(mean_gap=5, seed=seed).report["digest"] == report["digest"] for seed in (1, 0)] == [False, True]

    for kind in ("nemo", "lhotse", "stm", "seglst"):
        assert export("talk", kind, tmp_path / kind).report["segments"] == len(cuts)
    theirs = next(iter(lhotse.load_manifest(tmp_path / "lhotse" / "train" / "cuts.jsonl.gz")))
    assert np.allclose(theirs.load_audio()[0], cuts[0].render(read_audio), atol=1e-4)
    last = max((cut for cut in cuts if cut.split == "train"), key=lambda cut: cut.offset)
    whole = np.concatenate(list(decode(tmp_path / "stm" / "train" / f"{last.conversation}.wav")))
    assert last.offset
    assert np.allclose(whole[last.offset :], last.render(read_audio), atol=1e-4)
    freeze("both", corpus=[], include=["talk", "set"])
    assert {cut.conversation for cut in cuts_of("both") if cut.is_simulated} == {cut.conversation for cut in cuts}
    for given in ({"files": [tmp_path / "seglst"]}, {"files": [tmp_path / "stm"]}, {"dataset": ["talk"]}):
        assert run(jobs.timing, **given).report["mean_gap_s"] == pytest.approx(report["measured"]["mean_gap_s"])


def test_noise_lies_at_its_level_and_no_stretch_of_it_is_in_two_splits(source, tmp_path):
    (tmp_path / "noise").mkdir()
    (tmp_path / "noise" / "hiss.wav").write_bytes(to_wav(np.random.default_rng(0).normal(0, 0.2, 160_000).astype("f")))
    (tmp_path / "noise" / "broken.wav").write_text("no sound")
    outcome = simulate(noise=tmp_path / "noise", min_snr=20, max_snr=20, level_spread=0, fixed_gap=1)
    assert ["broken.wav" in problem for problem in outcome.problems] == [True]
    cut = cuts_of()[0]
    audio, (first, second, *_) = cut.render(read_audio), cut.supervisions
    assert second.span.start - first.span.end == 16_000
    speech, noise = (
        audio[slice(*span)].std() for span in (first.span, (first.span.end + 1000, second.span.start - 1000))
    )
    assert 20 * np.log10(speech / noise) == pytest.approx(20, abs=1.5)
    heard = [(c.split, t.span) for c in cuts_of() for t in c.tracks if t.source.file.endswith("hiss.wav")]
    assert max(span.end for split, span in heard if split == "train") <= min(
        span.start for split, span in heard if split == "test"
    )


def test_an_aligned_corpus_is_split_at_its_pauses(built):
    freeze(corpus=["garden"], dev=0, test=0)
    assert max(cut.length for cut in cuts_of("set")) > to_samples(15)
    simulate(speakers=[3])
    parts = {(part.text, part.span.length) for cut in cuts_of() for part in cut.supervisions}
    assert max(length for _, length in parts) <= to_samples(10)
    assert sorted(word for text, _ in parts for word in text.split()) == sorted(
        word for cut in cuts_of("set") for word in cut.text.split()
    )


def test_what_cannot_be_used_is_skipped_and_counted(db, tmp_path):
    rows = [
        {"speaker": "a", "seconds": 3},
        {"speaker": "b", "seconds": 3},
        {"speaker": "b", "seconds": 40},
        {"seconds": 2},
    ]
    ingest(manifest(tmp_path, rows))
    freeze(dev=0, test=0)
    assert simulate().report["skipped"] == {
        "their speaker is not known": 1,
        "they are longer than a window, with no word times to split them by": 1,
    }
    for options, cause in [
        ({"speakers": [3]}, "too few known speakers for conversations of 3"),
        ({"backchannels": True}, "no utterance of 2 s or less"),
        ({"mean_gap": 12}, "cannot be reached with this profile"),
        ({"profile": "mine"}, "no timing profile named 'mine'"),
        ({"noise": clip(tmp_path / "short" / "a.wav", 1).parent}, "under 2 s"),
    ]:
        with pytest.raises(VoxloomError, match=cause):
            simulate(**options)


def test_a_profile_is_fitted_to_a_corpus_or_a_dataset_and_then_used(source, talk):
    assert run(jobs.timing, corpus=["talk"]).report["speaker_changes"] == 4
    with pytest.raises(VoxloomError, match="a fit needs 30"):
        run(jobs.timing, corpus=["talk"], name="mine")
    simulate(hours=1, overlap_rate=0.1, mean_gap=2)
    run(jobs.timing, dataset=["talk"], name="mine")
    assert TimingProfile.objects.get(name="mine").fitted.base.statistics()["mean_gap_s"] == pytest.approx(2, rel=0.15)
    assert simulate(name="like", hours=1, profile="mine").report["measured"]["mean_gap_s"] > 1.8
    with pytest.raises(VoxloomError, match="of other data"):
        run(jobs.timing, dataset=["like"], name="mine")


def test_a_conversation_goes_with_a_speakers_consent(source, admin_client):
    simulate()
    url, speaker = f"/api/v1/simulations/{Simulation.objects.get().pk}/audio/", cuts_of()[0].supervisions[0].speaker
    assert admin_client.get(url).status_code == 200
    Speaker.objects.filter(name=speaker).update(consent_withdrawn=True)
    assert admin_client.get(url).status_code == 410
    assert cuts_of()
    assert not any(speaker in cut.texts_by_speaker for cut in cuts_of())


@pytest.mark.slow
def test_a_simulation_is_started_and_its_conversation_played_in_the_browser(voxloom, tmp_path):
    voxloom.json("ingest", readers(tmp_path / "readers"), "--corpus", "voices", "--language", "en")
    voxloom.json("dataset", "set", "--corpus", "voices", "--split-by", "source")
    with serving(voxloom) as site, browser_page() as page:
        log_in(page, site)
        page.goto((admin := page.url) + "jobs/run/start/simulate/?dataset=set&name=talk&hours=0.1&overlap_rate=0.6")
        page.get_by_role("button", name="Queue it").click()
        expect(page.get_by_text("Froze talk@1")).to_be_visible(timeout=60_000)
        page.goto(admin + "simulation/timingconfig/1/change/")
        expect(page.locator(".vl-chart polyline")).to_have_count(2)
        page.goto(admin + "simulation/simulation/1/conversation/")
        page.locator("#conversation rect").nth(2).click()
        page.wait_for_function("document.querySelector('audio').currentTime > 3")
        assert page.locator("#playhead").get_attribute("x1").endswith("%")
