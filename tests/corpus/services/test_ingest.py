import pytest

from corpus import jobs
from corpus.models import Recording, Segment, Speaker
from corpus.services.editing import edit_segment, split_segment
from tests.corpus.clips import TALK, clip, conversation, ingest, manifest, run
from voxloom.speech.errors import VoxloomError


def texts():
    return list(Segment.objects.current().order_by("start", "id").values_list("text", flat=True))


def sheet(tmp_path, text):
    (tmp_path / "speakers.csv").write_text(text)
    return run(jobs.ingest, corpus="talk", speakers=tmp_path / "speakers.csv")


def test_the_same_input_twice_changes_nothing_even_after_a_move(talk, tmp_path):
    before = list(Segment.objects.values())
    report = ingest((tmp_path / "talk").rename(tmp_path / "moved"), "talk").report
    assert (report["added"], report["unchanged"], list(Segment.objects.values())) == (0, len(TALK), before)
    assert Recording.objects.get().source.path == tmp_path / "moved" / "talk.wav"


def test_a_corrected_source_replaces_only_what_nobody_touched(talk, tmp_path):
    edited, split = Segment.objects.get(text="noted"), Segment.objects.get(text="I object")
    edit_segment(edited.pk, {"text": "Noted.", "start": edited.start - 4000}, version=None, user=None)
    split_segment(split.pk, character=1, at=None, version=None, user=None)
    corrected = [(who, start + 0.1, end, text.upper()) for who, start, end, text in TALK]
    report = ingest(conversation(tmp_path / "talk", corrected), "talk").report
    assert (report["replaced"], report["curated"]) == (4, 2)
    assert texts() == [*(text for *_, text in corrected[:4]), "I", "object", "Noted."]
    ingest(conversation(tmp_path / "talk", TALK), "talk")
    assert texts() == [*(text for *_, text in TALK[:4]), "I", "object", "Noted."]


def test_a_second_manifest_for_one_recording_adds_to_it(talk, tmp_path):
    ingest(conversation(tmp_path / "talk", [("dan", 50, 52, "late")]), "talk")
    assert len(texts()) == len(TALK) + 1


def test_a_clip_that_was_recorded_again_takes_the_old_ones_place(db, tmp_path):
    ingest(manifest(tmp_path, [{}]))
    clip(tmp_path / "audio" / "clip0.wav", 9, 2)
    ingest(tmp_path)
    assert Segment.objects.current().get().end == 32_000


def test_a_speakers_csv_sets_metadata_and_consent(talk, tmp_path):
    outcome = sheet(tmp_path, "Speaker;Sex;Age;Cloning;Withdrawn;Town\nANN;F;70+;yes;;Brno\ncat;;;;TRUE;\nzed;m;;;;\n")
    assert "line 4: 'zed' is not a speaker" in outcome.problems[0]
    ann = Speaker.objects.get(name="ann")
    assert (ann.gender, ann.age_min, ann.consents_to_cloning, ann.attributes) == ("female", 70, True, {"Town": "Brno"})
    assert not Segment.objects.usable().filter(speaker__name="cat").exists()


def test_a_speakers_csv_undoes_neither_an_edit_nor_a_withdrawal(talk, tmp_path):
    sheet(tmp_path, "id,cloning\nann,yes\n")
    Speaker.objects.update(consents_to_cloning=False, consent_withdrawn=True)
    assert "only the admin can restore" in sheet(tmp_path, "id,cloning,withdrawn\nann,yes,\nbob,,no\n").problems[0]
    assert set(Speaker.objects.values_list("consents_to_cloning", "consent_withdrawn")) == {(False, True)}


@pytest.mark.parametrize(
    ("text", "cause"), [("id,training\nann,nie\n", "write yes or no"), ("id,consent\nann,no\n", "could mean")]
)
def test_consent_that_is_unclear_refuses_the_file(talk, tmp_path, text, cause):
    with pytest.raises(VoxloomError, match=f"line 2: .*{cause}"):
        sheet(tmp_path, text)


def test_the_commands_from_ingest_to_export(voxloom, tmp_path):
    path = manifest(tmp_path / "in", [{"speaker": name} for name in "abcd"] + [{"text": ""}])
    done = voxloom("ingest", path, "--corpus", "voices")
    assert (done.returncode, "4 added" in done.stdout, "line 5" in done.stderr) == (1, True, True)
    assert "run this again with --language" in done.stdout
    assert "WORDS 0" in voxloom("dataset", "set", "--corpus", "voices", "--rule", "upper", "--dry-run").stdout
    first = voxloom.json("dataset", "set", "--corpus", "voices")
    assert voxloom.json("dataset", "set", "--corpus", "voices", "--rule", "upper")["version"] == 2
    assert voxloom.json("datasets", "set@1", "set")["cuts"]["text_changed"]["rows"] == 4
    assert first["digest"][:12] in voxloom("datasets").stdout
    assert voxloom.json("export", "set@1", "--format", "kaldi", "--out", tmp_path / "out")["splits"] == first["splits"]
    assert "is not a text rule" in voxloom("dataset", "set", "--corpus", "voices", "--rule", "shout").stderr
