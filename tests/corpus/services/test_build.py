import shutil
from datetime import date

import numpy as np
import pytest

from corpus.models import Alignment, DraftBlock, Recording, Segment, Session, Speaker, Turn
from tests.sample import (
    OTHER_SITTING,
    RECORDING,
    TRANSCRIPT,
    before_sentence,
    check_against_truth,
    sample_audio,
    write_audio,
)
from voxloom.jobs.models import Run
from voxloom.speech.errors import VoxloomError
from voxloom.speech.spans import to_seconds


def usable_rows(shifts=None):
    for segment in Segment.objects.usable():
        shift = (shifts or {}).get(segment.recording.source.path.name, 0)
        yield to_seconds(segment.start + shift), to_seconds(segment.end + shift), segment.speaker.name, segment.text


def everything():
    return [
        list(model.objects.order_by("pk").values())
        for model in (Session, Recording, Turn, Speaker, DraftBlock, Alignment, Segment)
    ]


def split_in_two(folder, names):
    (folder / RECORDING.name).unlink()
    cut = before_sentence(9)
    write_audio(folder / names[0], sample_audio()[:cut])
    write_audio(folder / names[1], sample_audio()[cut:])
    return {names[1].rpartition("/")[2]: cut}


def test_a_folder_becomes_right_segments_and_leaves_a_run(built):
    check_against_truth(usable_rows())
    alignment = built["sessions"][0]["alignment"]
    assert alignment["lost_words"] == {"not_spoken": 33}
    assert alignment["lost_s"]["not_written"] > 3
    run = Run.objects.get()
    assert (run.kind, run.state, run.result["segments"]) == ("build", "succeeded", Segment.objects.count())


def test_the_same_folder_again_changes_nothing(built, build, folder):
    before = everything()
    assert build(folder).report["hours"] == built["hours"]
    assert everything() == before


def test_a_folder_that_was_moved_keeps_its_rows(built, build, folder):
    ids = list(Segment.objects.values_list("pk"))
    moved = folder.rename(folder.with_name("elsewhere"))
    build(moved)
    assert list(Segment.objects.current().values_list("pk")) == ids
    assert Recording.objects.get().source.path == moved / RECORDING.name


def test_another_folders_file_of_the_same_name_is_another_session(built, build, tmp_path):
    (tmp_path / "second").mkdir()
    (tmp_path / "second" / "spring-meeting.txt").write_text(OTHER_SITTING)
    build(tmp_path / "second")
    assert Session.objects.count() == 2
    check_against_truth(usable_rows())


def test_a_subfolder_is_one_session_of_several_recordings(build, folder):
    shifts = split_in_two(folder, ["tape 2.flac", "tape 10.mp4"])
    assert not build(folder.parent).problems
    assert [recording.path for recording in Session.objects.get().recordings.all()] == [
        "archive/tape 2.flac",
        "archive/tape 10.mp4",
    ]
    check_against_truth(usable_rows(shifts))


def test_unpaired_recordings_are_located_and_put_in_spoken_order(build, folder):
    shifts = split_in_two(folder, ["z.wav", "a.wav"])
    (folder / "harbour.txt").write_text(OTHER_SITTING)
    report = build(folder).report
    assert [recording.path for recording in Session.objects.get(name="spring-meeting").recordings.all()] == [
        "z.wav",
        "a.wav",
    ]
    assert (report["unpaired_recordings"], report["unpaired_transcripts"]) == ([], [str(folder / "harbour.txt")])
    check_against_truth(usable_rows(shifts))


def test_a_recording_is_listed_until_its_transcript_arrives(build, folder, tmp_path):
    (tmp_path / "later").mkdir()
    shutil.move(folder / TRANSCRIPT.name, tmp_path / "later" / "minutes.docx")
    outcome = build(folder)
    assert outcome.report["unpaired_recordings"] == [str(folder / RECORDING.name)]
    assert "no transcript" in outcome.problems[0]
    assert build(tmp_path / "later").report["segments"] > 0
    check_against_truth(usable_rows())


def test_transcripts_alone_build_the_text_corpus_and_load_no_model(build, tmp_path):
    (tmp_path / "one.txt").write_text(OTHER_SITTING)
    (tmp_path / "two.txt").write_text(
        "Lind, Ada, chair\nWe meet again today.\nMoss, Bo, captain\nThe county has said no.\n"
    )
    (tmp_path / "Roster.csv").write_text("name;sex\nAda Lind;F\nBo Moss;M\nBea Moss;F\n")
    (tmp_path / "sessions.csv").write_text("transcript,date,title\none.txt,4.3.2024,Ferries\n")
    outcome = build(tmp_path, recogniser="no/such/model")
    assert not outcome.problems
    assert {s.name: (s.turns.count(), s.flag) for s in Speaker.objects.all()} == {
        "Ada Lind": (3, ""),
        "B. Moss": (1, "ambiguous"),
        "Bo Moss": (1, ""),
    }
    assert outcome.report["flagged_speakers"] == [
        {"name": "B. Moss", "flag": "ambiguous", "candidates": ["Bo Moss", "Bea Moss"]}
    ]
    assert Session.objects.values_list("date", "title").get(name="one") == (date(2024, 3, 4), "Ferries")


def test_a_roster_given_later_keeps_the_speakers_row_and_consent(build, tmp_path):
    (tmp_path / "one.txt").write_text(OTHER_SITTING)
    build(tmp_path)
    Speaker.objects.filter(name="A. Lind").update(consent_withdrawn=True)
    (tmp_path / "roster.csv").write_text("name\nAda Lind\n")
    build(tmp_path)
    assert list(Speaker.objects.values_list("name", "consent_withdrawn", "flag")) == [
        ("Ada Lind", True, ""),
        ("B. Moss", False, "unknown"),
    ]


def test_each_bad_input_is_named_and_the_rest_is_built(build, folder):
    for number, name in enumerate(["empty", "cut", "silent"]):
        (folder / f"{name}.txt").write_text(f"{OTHER_SITTING} Item {number}.")
    (folder / "empty.mp3").touch()
    (folder / "cut.opus").write_bytes(RECORDING.read_bytes()[:100_000])
    write_audio(folder / "silent.wav", np.zeros(16000 * 20))
    (folder / "old.doc").write_bytes(b"x")
    (folder / "broken.docx").write_bytes(b"PK")
    (folder / "other.txt").write_text(OTHER_SITTING)
    write_audio(folder / "other.flac", sample_audio())
    outcome = build(folder)
    causes = {
        "empty.mp3": "empty",
        "cut.opus": "truncated",
        "silent.wav": "no speech",
        "old.doc": "old format",
        "broken.docx": "damaged",
        "other.txt": "another sitting",
    }
    problems = dict(problem.removeprefix(f"{folder}/").split(": ", 1) for problem in outcome.problems)
    assert problems.keys() == causes.keys()
    assert all(cause in problems[name] for name, cause in causes.items())
    check_against_truth(usable_rows())
    assert Run.objects.get().state == "partial"
    assert build(folder).problems == outcome.problems


def test_a_recording_that_was_replaced_takes_its_segments_with_it(build, folder):
    (folder / RECORDING.name).unlink()
    path = write_audio(folder / "spring-meeting.wav", sample_audio()[before_sentence(9) :])
    build(folder)
    path.write_bytes(b"")
    assert len(build(folder).problems) == 1
    write_audio(path, sample_audio())
    assert not build(folder).problems
    check_against_truth(usable_rows())


def test_a_corpus_keeps_its_language(built, build, folder):
    with pytest.raises(VoxloomError, match="is in 'en'"):
        build(folder, language="de")
    assert Run.objects.first().state == "failed"


def test_the_published_matcher_can_be_chosen(build, folder):
    build(folder, matcher="slopal")
    assert Segment.objects.filter(kept=True, wer__lte=0.4).count() >= 2
    assert Segment.objects.usable().filter(speaker=None).exists()
    Speaker.objects.filter(name="John").update(consent_withdrawn=True)
    assert not Segment.objects.usable().filter(speaker=None).exists()


def test_copies_of_one_recording_beside_two_transcripts_go_to_the_one_that_fits(build, folder):
    shutil.copy(RECORDING, folder / "harbour.opus")
    (folder / "harbour.txt").write_text(OTHER_SITTING)
    for _ in range(2):
        (problem,) = build(folder).problems
        assert problem.startswith(f"{folder}/harbour.txt: ")
        check_against_truth(usable_rows())
