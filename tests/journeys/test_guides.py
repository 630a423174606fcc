import io
import json
import re
import shlex
from string import Template

import pytest
import soundfile
from django.core.management import get_commands, load_command_class

from tests.journeys.browsing import review_the_two_worst
from tests.journeys.guides import GUIDES, Guide, Reader
from tests.sample import TINY
from tests.site.test_browser import browser_page, log_in, serving

JUDGED = (
    'SELECT id, verdict, start, "end", text FROM corpus_segment WHERE verdict <> %s AND NOT is_superseded ORDER BY id'
)


@pytest.mark.parametrize("name", sorted(path.stem for path in GUIDES.glob("*.md")))
def test_each_command_in_a_guide_is_accepted_by_its_parser(name):
    guide = Guide.named(name)
    for line in guide.lines:
        program, command, *arguments = shlex.split(Template(line).substitute(guide.variables))
        parser = load_command_class(get_commands()[command], command).create_parser(program, command)
        parser.allow_abbrev = False
        assert (program, parser.parse_known_args(arguments)[1]) == ("voxloom", [])
    assert set(re.findall(r"\$(\w+)", " ".join(guide.lines))) == guide.variables.keys()


@pytest.mark.slow
def test_sittings_become_a_compared_model_and_a_dataset_for_the_hub(voxloom, sittings, data, tmp_path):
    import datasets

    reader = Reader("sittings", voxloom, tmp_path, sittings)
    built = reader.job("build")
    assert built["hours"] * 60 > 5.5
    truth = json.loads((data / "sittings" / "truth" / "committee.json").read_text())["words"]
    for start, end, speaker in voxloom.sql(
        'SELECT start / 16000.0::float, "end" / 16000.0::float, name '
        "FROM corpus_segment JOIN corpus_speaker ON corpus_speaker.id = speaker_id"
    ):
        spoke = {word["speaker"] for word in truth if word["speaker"] and start < word["start"] and word["end"] < end}
        assert spoke == {speaker.partition(",")[0]}

    with serving(voxloom, *reader.take("serve").split()[2:]) as site, browser_page() as page:
        log_in(page, site)
        review_the_two_worst(page, "council")
    judged = voxloom.sql(JUDGED, "")
    texts = {verdict: text for _, verdict, _, _, text in judged}
    assert texts.keys() == {"accepted", "rejected"}

    frozen = reader.job("dataset")
    assert reader.run("train").splitlines()[-1] == str(voxloom.home / "models" / "tuned")
    reader.run("evaluate")
    printed, compared = reader.run("compare"), voxloom.json("compare", TINY, "tuned")
    low, high = compared["interval"]
    assert compared["groups"] == frozen["splits"]["test"]["speakers"]
    assert 0 < compared["a"] < 0.5
    assert 0 < compared["b"] < 0.5
    assert low <= compared["difference"] <= high
    assert low < high
    assert f"{100 * low:+.2f} to {100 * high:+.2f}" in printed

    rebuilt = reader.job("build")
    assert rebuilt["recogniser"] == "tuned"
    assert rebuilt["sessions"][0]["earlier_alignment"]["kept_s"] == built["sessions"][0]["alignment"]["kept_s"]
    assert rebuilt["hours"] > 0.9 * built["hours"]
    assert voxloom.sql(JUDGED, "") == judged
    refrozen = reader.job("dataset")
    assert not any("another split" in note for note in refrozen["notes"])

    reader.run("export")
    loaded = datasets.load_dataset(str(tmp_path / "sittings-data"), cache_dir=str(tmp_path / "cache"))
    rows = [row for split in loaded.cast_column("audio", datasets.Audio(decode=False)).values() for row in split]
    seconds = sum(soundfile.info(io.BytesIO(row["audio"]["bytes"])).duration for row in rows)
    assert (len(rows), seconds / 3600) == (refrozen["cuts"], pytest.approx(refrozen["hours"], abs=1e-3))
    assert {row["text"] for row in rows} & set(texts.values()) == {texts["accepted"]}
    assert not set(loaded["train"]["speaker"]) & set(loaded["test"]["speaker"])
    assert 'license: "cc0-1.0"' in (tmp_path / "sittings-data" / "README.md").read_text()
    assert reader.left == []


@pytest.mark.slow
def test_common_voice_becomes_an_ablation_of_synthetic_elderly_speech(voxloom, elderly_speech, tmp_path):
    reader = Reader("elderly-speech", voxloom, tmp_path, elderly_speech)
    listed = (elderly_speech["COMMON_VOICE"] / "validated.tsv").read_text()
    reader.run("ingest")
    assert voxloom.sql("SELECT count(*) FROM corpus_segment") == [(len(listed.splitlines()) - 1,)]
    real = reader.job("dataset")
    assert real["cuts"] == len(re.findall(r"\t(sixties|seventies|eighties|nineties)\t", listed))

    clips = "SELECT id FROM corpus_segment WHERE origin = 'synthetic' ORDER BY id"
    assert "Paraphrase" in reader.run("augment")
    assert voxloom.sql(clips) == []
    more = reader.job("augment")
    wanted = round(elderly_speech["RATIO"] * real["splits"]["train"]["cuts"])
    assert more["splits"]["train"]["synthetic"] == wanted > 0
    assert all(more["splits"][split] == real["splits"][split] for split in ("dev", "test"))
    assert sorted(voice["gender"] for voice in more["voices"]) == ["female", "male"]

    made, again = voxloom.sql(clips), reader.left[0]
    ablation = reader.job("ablate")
    rows = {row["condition"]: row for row in ablation["rows"]}
    assert {condition: row["synthetic_cuts"] for condition, row in rows.items()} == {
        "untouched": 0,
        "real": 0,
        "paraphrase": wanted,
    }
    assert voxloom.sql(clips) == made
    assert all(0 < row["rate"] < 0.5 for row in rows.values())
    low, high = rows["paraphrase"]["interval"]
    assert low <= rows["paraphrase"]["difference"] <= high
    assert (voxloom.home / "models" / ablation["best"]).is_dir()

    points = voxloom.sql("SELECT id FROM training_point ORDER BY id")
    reader.left.append(again)
    assert reader.job("ablate")["rows"] == reader.job("ablate")["rows"] == ablation["rows"]
    assert reader.left == []
    assert voxloom.sql("SELECT id FROM training_point ORDER BY id") == points


@pytest.mark.slow
def test_labels_and_utterances_become_conversations_and_an_analysed_search(voxloom, conversations, tmp_path):
    reader = Reader("conversations", voxloom, tmp_path, conversations)
    reader.run("timing")
    reader.run("ingest")
    reader.run("dataset")
    talk = reader.job("simulate")
    assert talk["corpora"].keys() == {path.stem for path in conversations["LABELS"].iterdir()}
    assert talk["drawn"]["overlap_rate"] == pytest.approx(talk["asked"]["overlap_rate"], abs=0.05)
    reader.run("export")
    measured = voxloom.json("timing", tmp_path / "talk")
    assert measured["speaker_changes"] == talk["measured"]["speaker_changes"] > 0
    assert measured["overlap_rate"] == pytest.approx(talk["measured"]["overlap_rate"])
    assert len(list((tmp_path / "talk").rglob("*.wav"))) == measured["recordings"]

    reader.run("ingest")
    reader.run("dataset")
    study = reader.job("study")
    searched = study["trials"][: conversations["TRIALS"]]
    assert [trial["kind"] for trial in searched] == ["lhs", "lhs", "bo"]
    assert len({tuple(trial["theta"]) for trial in searched}) == len(searched)
    assert {trial["state"] for trial in study["trials"]} == {"done"}
    assert all(0 < trial["scores"][split]["scwer"] < 1 for trial in study["trials"] for split in ("dev", "test"))
    assert {control["kind"] for control in study["controls"]} == {"unsimulated", "fixed", "base", "winner"}
    assert (voxloom.home / "models" / study["best_model"]).is_dir()

    analysis = reader.run("study")
    assert all(words in analysis for words in ("Against the base", "R²", study["best_model"]))
    assert voxloom.sql("SELECT count(*) FROM simulation_trial") == [(len(study["trials"]),)]
    assert reader.left == []
