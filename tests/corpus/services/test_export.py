import json

import numpy as np
import pytest

from corpus import jobs
from corpus.models import Segment, Speaker
from tests.sample import RECORDING, check_against_truth, sample_audio
from voxloom.jobs.running import run_job
from voxloom.speech.audio import decode
from voxloom.speech.errors import VoxloomError

pytestmark = pytest.mark.usefixtures("built")


def export(out, name="garden", **options):
    _, outcome = run_job(jobs.export, jobs.export.options(name=name, format="nemo", out=out, **options))
    return [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()], outcome.problems


def test_without_audio_lines_point_into_the_source(tmp_path, folder):
    lines, _ = export(tmp_path / "out", no_audio=True)
    check_against_truth(
        (line["offset"], line["offset"] + line["duration"], line["speaker"], line["text"]) for line in lines
    )
    assert {line["audio_filepath"] for line in lines} == {str(folder / RECORDING.name)}


def test_nemo_reads_the_manifest_and_each_clip_is_its_span(tmp_path):
    from nemo.collections.common.parts.preprocessing.manifest import item_iter

    export(tmp_path / "out")
    for item, segment in zip(item_iter(str(tmp_path / "out" / "manifest.jsonl")), Segment.objects.all(), strict=True):
        clip = np.concatenate(list(decode(type(tmp_path)(item["audio_file"]))))
        assert np.abs(clip - sample_audio()[segment.start : segment.end]).max() < 1e-4
        assert (item["text"], round(item["duration"] * 16000)) == (segment.text, len(clip))


def test_exporting_again_removes_what_lost_its_consent_or_was_rejected(tmp_path):
    export(tmp_path / "out")
    Speaker.objects.filter(name="John").update(consent_withdrawn=True)
    Speaker.objects.filter(name="Norman").update(consents_to_training=False)
    Segment.objects.filter(text__contains="Good evening").update(verdict="rejected")
    lines, _ = export(tmp_path / "out")
    assert [line["speaker"] for line in lines] == ["Kristin"] * 2
    assert {tmp_path / "out" / line["audio_filepath"] for line in lines} == set(tmp_path.glob("out/**/*.wav"))


def test_a_source_that_changed_is_left_out_and_named(tmp_path, folder):
    (folder / RECORDING.name).write_bytes(b"something else")
    lines, problems = export(tmp_path / "out", no_audio=True)
    assert lines == []
    assert RECORDING.name in problems[0]


def test_someone_elses_manifest_is_not_overwritten(tmp_path):
    (tmp_path / "manifest.jsonl").write_text("mine")
    with pytest.raises(VoxloomError, match="not from an earlier export"):
        export(tmp_path)
    assert (tmp_path / "manifest.jsonl").read_text() == "mine"


def test_an_unknown_corpus_is_answered_with_those_there_are(tmp_path):
    with pytest.raises(VoxloomError, match="name one of: garden"):
        export(tmp_path, name="gardn")
