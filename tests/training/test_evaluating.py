import json
import re

import pytest

from corpus.models import Segment, Speaker
from tests.corpus.clips import TALK, conversation, export, freeze, ingest, manifest, people, run
from tests.sample import RECORDING, SENTENCES, TINY
from training import jobs
from training.display import comparison_lines, comparison_rows, evaluation_rows
from training.models import Evaluation, Hypothesis
from training.options import CompareOptions
from training.services import decoding
from training.services.comparing import compare_systems
from training.services.systems import ABOUT, system_named
from voxloom.jobs.models import Run
from voxloom.jobs.queueing import enqueue
from voxloom.speech.errors import VoxloomError

pytestmark = pytest.mark.django_db


def evaluate(model, dataset="set", **options):
    return run(jobs.evaluate, model=str(model), dataset=dataset, **options).report


def compare(a, b, **options):
    return compare_systems(CompareOptions(a=str(a), b=str(b), **options))


def hypotheses(path, change):
    rows = Segment.objects.filter(corpus__name="voices").select_related("speaker", "recording")
    path.write_text("".join(f"{row.recording.name} {change(row)}\n" for row in rows))
    return path


@pytest.fixture
def bench(tmp_path):
    ingest(manifest(tmp_path / "in", [row | {"text": "Twenty one old words here."} for row in people(12)]))
    freeze(benchmark=True)


def test_a_recording_of_over_30_s_is_decoded_once_whatever_the_normaliser(tmp_path, monkeypatch):
    said = [sentence for sentence in SENTENCES if sentence["written"]]
    row = {"audio_filepath": str(RECORDING), "text": " ".join(sentence["written"] for sentence in said)}
    (tmp_path / "long.jsonl").write_text(json.dumps(row))
    ingest(tmp_path / "long.jsonl")
    freeze(benchmark=True)
    first = evaluate(TINY)
    assert first["wer"] < 0.3
    assert first["counts"]["wer"]["deletions"] < 15
    assert (first["parameters"], 0 < first["real_time_factor"] < 1) == (37_760_640, True)
    monkeypatch.delattr(decoding, "loaded_recogniser")
    second = evaluate(TINY, normaliser="none")
    assert (second["wer"] > first["wer"], second["normaliser"]) == (True, "none@1")
    assert [second[name] for name in ("real_time_factor", "parameters")] == [
        first[name] for name in ("real_time_factor", "parameters")
    ]
    assert (evaluate(TINY)["id"], Hypothesis.objects.count()) == (first["id"], 2)


def test_the_calls_as_windows_with_several_speakers(data):
    ingest(data / "calls")
    freeze(benchmark=True, windows=True)
    report = evaluate(TINY, and_model=[str(data / "calls" / "calls.stm")])
    heard, perfect = report["evaluations"]
    assert heard["scwer"] <= heard["wer"] < 0.35 < heard["cpwer"]
    assert [perfect[metric] for metric in ("wer", "cpwer", "cpcer", "scwer")] == [0] * 4
    assert [row[0] for row in evaluation_rows(report["evaluations"])] == [
        "Model",
        TINY,
        str(data / "calls" / "calls.stm"),
    ]
    compared = compare(TINY, data / "calls" / "calls.stm", metric="cpwer")
    assert (compared["resampled"], compared["groups"], compared["verdict"]) == ("sessions", 8, "B is better")
    assert len(compared["by"]["overlap"]) > 1


@pytest.mark.parametrize(
    ("format", "file"),
    [("nemo", "manifest.jsonl"), ("kaldi", "text"), ("stm", "segments.stm"), ("seglst", "segments.seglst.json")],
)
def test_an_export_that_comes_back_as_hypotheses_is_perfect(tmp_path, format, file):
    ingest(conversation(tmp_path, TALK))
    freeze(benchmark=True)
    export("set", format, tmp_path / "out")
    report = evaluate(tmp_path / "out" / "test" / file)
    assert (report["wer"], report["notes"]) == (0, [])


def test_a_dataset_that_is_not_there_may_only_be_named_behind_another_run():
    options = jobs.evaluate.options(model=TINY, dataset="later", device="cpu")
    with pytest.raises(VoxloomError, match="later"):
        enqueue(jobs.evaluate, options)
    first = Run.objects.create(kind="dataset", options={}, queue="cpu")
    assert list(enqueue(jobs.evaluate, options, after=[first.pk]).after.all()) == [first]


def test_one_long_hypothesis_is_dealt_to_the_windows_by_time(tmp_path):
    ingest(conversation(tmp_path, [("a", 0, 20, "one two"), ("b", 21, 40, "six ten")]))
    freeze(benchmark=True, windows=True)
    (tmp_path / "hyp.stm").write_text("talk 1 x 0 40 one two six ten\ntalk 1 x 50 51 stray\n")
    report = evaluate(tmp_path / "hyp.stm")
    assert (report["wer"], report["notes"]) == (0, ["Hypotheses for no cut of this split: 1."])


def test_a_missing_hypothesis_is_all_deletions(bench, tmp_path):
    (tmp_path / "hyp.txt").write_text("clip0 twenty one old words here\n")
    report = evaluate(tmp_path / "hyp.txt")
    assert (report["counts"]["wer"]["deletions"], report["cuts"]) == (35 * 5, 36)
    assert "all deleted: 35" in report["notes"][0]


def test_a_comparison_says_for_whom_it_helped_and_how_much_is_spelling(bench, tmp_path, admin_client):
    before = hypotheses(
        tmp_path / "a.txt", lambda row: "21 old birds here" if row.speaker.gender == "male" else "21 old words here"
    )
    after = hypotheses(tmp_path / "b.txt", lambda row: row.text)
    evaluate(before, and_model=[str(after)])
    report = compare(before, after)
    assert [report[name] for name in ("a", "b", "difference", "relative", "spelling_difference")] == pytest.approx(
        [0.5, 0, -0.5, -1, -0.4]
    )
    assert report["interval"][0] < -0.5 < report["interval"][1] < 0
    assert {name: row["difference"] for name, row in report["by"]["gender"].items()} == pytest.approx(
        {"female": -0.4, "male": -0.6}
    )
    assert report["by"].keys() == {"age", "gender", "speaker", "corpus", "duration", "overlap"}
    assert (report["by"]["age"]["70-79"]["interval"], report["verdict"]) == (None, "B is better")
    assert "-50.00 points (-100.0% relative)" in " ".join(comparison_lines(report))
    assert ("age", "70-79") in [row[:2] for row in comparison_rows(report)]
    assert compare(before, before)["verdict"] == "no detectable difference"
    from_api = admin_client.get("/api/v1/evaluations/compare/", {"a": before, "b": after}).json()
    assert from_api["interval"] == list(report["interval"])
    chosen = {"action": "compare", "_selected_action": list(Evaluation.objects.values_list("pk", flat=True))}
    page = admin_client.post("/admin/training/evaluation/", chosen, follow=True).text
    assert "B is better" in page
    assert "A is better" in admin_client.get(re.findall('href="([^"]*)">Swap', page)[0]).text


def test_scores_that_are_not_comparable_are_refused(bench, tmp_path):
    first, second = (hypotheses(tmp_path / f"{word}.txt", lambda row, word=word: word) for word in ("old", "words"))
    evaluate(first)
    evaluate(second, normaliser="english")
    with pytest.raises(VoxloomError, match="different normalisers: basic@1 and english@1"):
        compare(first, second)
    freeze("same", benchmark=True)
    evaluate(second, "same")
    assert compare(first, second)["difference"] == 0
    Speaker.objects.filter(name="p0").update(consent_withdrawn=True)
    third = hypotheses(tmp_path / "third.txt", lambda row: "")
    assert evaluate(third)["cuts"] == 33
    with pytest.raises(VoxloomError, match="different data"):
        compare(first, third)


@pytest.mark.parametrize(
    ("rows", "unit", "verdict"),
    [(people(3, 20), "speakers", "too few speakers to tell: there are 3"), ([{}] * 9, "sentences", "B is better")],
)
def test_what_is_resampled_is_said(tmp_path, rows, unit, verdict):
    ingest(manifest(tmp_path / "in", rows))
    freeze(benchmark=True)
    wrong, right = (
        hypotheses(tmp_path / "a.txt", lambda row: "no"),
        hypotheses(tmp_path / "b.txt", lambda row: row.text),
    )
    evaluate(wrong, and_model=[str(right)])
    report = compare(wrong, right)
    assert (report["resampled"], report["verdict"].startswith(verdict), bool(report["notes"])) == (
        unit,
        True,
        unit == "sentences",
    )


def test_a_model_that_is_run_through_whisperx_still_says_what_it_was_trained_on(tmp_path):
    (tmp_path / ABOUT).write_text(json.dumps({"trained_on": ["digest"]}))
    assert system_named(f"whisperx:{tmp_path}+some/aligner").trained_on == ("digest",)
