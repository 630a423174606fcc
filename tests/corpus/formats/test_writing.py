import csv
import io
import json

import numpy as np
import pytest
import soundfile

from corpus.formats import shards
from corpus.models import Segment, Speaker
from corpus.services.audio import read_audio
from tests.corpus.clips import NASTY, TALK, conversation, export, freeze, ingest, manifest, people
from tests.sample import SENTENCES, sample_audio, write_audio
from voxloom.speech.errors import VoxloomError

FLAT = " ".join(NASTY.split())
READ_BACK = ["nemo", "lhotse", "kaldi", "parquet", "csv", "stm", "seglst", "textgrid"]


@pytest.fixture
def nasty(talk):
    Segment.objects.filter(text="noted").update(text=NASTY)
    Speaker.objects.filter(name="cat").update(name="../../x y")
    return [
        (who.replace("cat", "x_y"), start, end, FLAT if text == "noted" else text) for who, start, end, text in TALK
    ]


def sounds_of(corpus):
    segments = Segment.objects.current().filter(corpus__name=corpus)
    return {" ".join(s.text.split()): (s.speaker.name, read_audio(s.recording.source, s.span)) for s in segments}


@pytest.mark.parametrize("format", READ_BACK)
def test_what_is_exported_is_read_back_and_stays_inside_its_folder(nasty, tmp_path, format):
    out, before = tmp_path / "a" / "b" / "out", set(tmp_path.rglob("*"))
    assert export("talk", format, out).report["segments"] == len(TALK)
    assert all(path.is_relative_to(out) or out.is_relative_to(path) for path in set(tmp_path.rglob("*")) - before)
    assert not ingest(out.rename(tmp_path / "moved"), "again").problems
    first, again = sounds_of("talk"), sounds_of("again")
    assert again.keys() == first.keys()
    for text, (speaker, audio) in first.items():
        assert again[text][0] in {speaker, speaker.replace("../../x y", "x_y")}
        assert np.abs(again[text][1] - audio).max() < 1e-4


@pytest.mark.parametrize("format", ["nemo", "lhotse", "kaldi", "parquet", "csv"])
def test_without_audio_the_spans_are_read_back(talk, tmp_path, format):
    export("talk", format, tmp_path / "out", no_audio=True)
    ingest(tmp_path / "out", "again")
    rows = Segment.objects.order_by("start").values_list("recording__checksum", "start", "end", "text")
    assert list(rows.filter(corpus__name="again")) == list(rows.filter(corpus__name="talk"))


@pytest.mark.parametrize("format", ["nemo", "lhotse", "kaldi", "parquet", "csv", "stm"])
def test_a_datasets_splits_and_speakers_survive(voices, tmp_path, format):
    splits = freeze()["splits"]
    export("set", format, tmp_path / "out")
    ingest(tmp_path / "out", "again")
    assert freeze("back", corpus=["again"], split_by="source")["splits"] == splits
    traits = Speaker.objects.values_list("name", "gender", "age_min")
    assert format in {"kaldi", "stm"} or set(traits.filter(corpus__name="again")) == set(
        traits.filter(corpus__name="voices")
    )


@pytest.mark.parametrize("no_audio", [False, True])
def test_lhotse_validates_and_loads_the_windows(nasty, tmp_path, no_audio):
    import lhotse

    freeze(corpus=["talk"], windows=True, benchmark=True)
    export("set", "lhotse", tmp_path, no_audio=no_audio)
    cuts, recordings, supervisions = (
        lhotse.load_manifest(tmp_path / "test" / f"{name}.jsonl.gz") for name in ("cuts", "recordings", "supervisions")
    )
    lhotse.validate(cuts, read_data=True)
    lhotse.validate_recordings_and_supervisions(recordings, supervisions)
    assert [(s.speaker, s.duration, s.text) for cut in cuts for s in cut.supervisions] == [
        (w, e - s, t) for w, s, e, t in nasty
    ]
    assert cuts[0].load_audio().shape == (1, 14 * 16000)


def test_lhotse_reads_the_kaldi_folder_which_is_sorted_as_kaldi_asks(nasty, tmp_path):
    from lhotse.kaldi import load_kaldi_data_dir

    Speaker.objects.filter(name="bob").update(name="ann-b")
    export("talk", "kaldi", tmp_path)
    _, supervisions, _ = load_kaldi_data_dir(tmp_path, 16000)
    assert {s.text for s in supervisions} == {text for *_, text in nasty}
    pairs = [line.encode().split() for line in (tmp_path / "utt2spk").read_text().splitlines()]
    assert pairs == sorted(pairs) == sorted(pairs, key=lambda pair: pair[::-1])


def test_datasets_loads_the_parquet_folder_and_the_card_is_whole(voices, tmp_path):
    import datasets
    from huggingface_hub import DatasetCard

    Segment.objects.update(text=NASTY)
    Segment.objects.first().corpus.__class__.objects.update(licence="CC BY 4.0", source="<script>|x")
    report = freeze()
    export("set", "parquet", tmp_path / "out")
    loaded = datasets.load_dataset(str(tmp_path / "out"), cache_dir=str(tmp_path / "cache"))
    assert [len(loaded[name]) for name in ("train", "validation", "test")] == [
        row["cuts"] for row in report["splits"].values()
    ]
    assert isinstance(loaded["test"].features["audio"], datasets.Audio)
    row = loaded["test"].cast_column("audio", datasets.Audio(decode=False))[0]
    assert (row["text"], soundfile.info(io.BytesIO(row["audio"]["bytes"])).frames) == (FLAT, 16000)
    card = DatasetCard.load(tmp_path / "out" / "README.md")
    assert (card.data.license, card.data.language) == ("cc-by-4.0", ["en"])
    assert report["digest"] in card.text
    assert "<script>" not in card.text


def test_parquet_goes_on_where_it_stopped_and_drops_a_withdrawn_voice(voices, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_LENGTH", 10 * 16000)
    export("voices", "parquet", tmp_path / "out")
    first, second, *_ = written = sorted(tmp_path.glob("out/data/*"))
    second.unlink()
    stamp = first.stat().st_mtime_ns
    export("voices", "parquet", tmp_path / "out")
    assert (len(written), sorted(tmp_path.glob("out/data/*")), first.stat().st_mtime_ns) == (4, written, stamp)
    Speaker.objects.exclude(name="p0").update(consent_withdrawn=True)
    export("voices", "parquet", tmp_path / "out")
    assert [shards.pq.read_table(path)["speaker"].to_pylist() for path in tmp_path.glob("out/data/*")] == [["p0"] * 3]


def test_meeteval_reads_stm_seglst_rttm_and_ctm(nasty, tmp_path):
    import meeteval

    paths = {
        name: export("talk", name, tmp_path / name, no_audio=True).report["manifest"]
        for name in ("stm", "seglst", "rttm", "ctm")
    }
    read = {name: meeteval.io.load(path).to_seglst() for name, path in paths.items()}
    for name in ("stm", "seglst"):
        assert [(s["speaker"], s["start_time"], s["end_time"], s["words"]) for s in read[name]] == nasty
    assert [(s["speaker"], s["start_time"], s["end_time"]) for s in read["rttm"]] == [row[:3] for row in nasty]
    assert sorted(s["words"] for s in read["ctm"]) == sorted(word for *_, text in nasty for word in text.split())
    assert {s["session_id"] for segments in read.values() for s in segments} == {"talk"}


def test_ctm_has_the_times_at_which_words_were_heard(built, tmp_path):
    export("garden", "ctm", tmp_path, no_audio=True)
    words = [line.split() for line in (tmp_path / "words.ctm").read_text().splitlines()]
    written = [sentence for sentence in SENTENCES if sentence["written"]]
    for sentence in written:
        own, words = words[: len(sentence["written"].split())], words[len(sentence["written"].split()) :]
        assert sentence["start"] - 0.7 < float(own[0][2]) < sentence["start"] + 0.5


def test_praatio_reads_the_textgrid_though_a_speaker_overlaps_themself(nasty, tmp_path):
    from praatio import textgrid

    Segment.objects.filter(text="hello there").update(speaker=Speaker.objects.get(name="ann"))
    export("talk", "textgrid", tmp_path, no_audio=True)
    grid = textgrid.openTextgrid(str(tmp_path / "talk.TextGrid"), includeEmptyIntervals=False)
    assert sorted(tuple(entry) for tier in grid.tiers for entry in tier.entries) == [row[1:] for row in nasty]
    assert set(grid.tierNames) == {"ann", "ann (2)", "bob", "x_y"}


def test_a_spreadsheet_would_run_no_cell(nasty, tmp_path):
    Speaker.objects.filter(name="ann").update(name="@cmd", accent="+1")
    export("talk", "csv", tmp_path)
    rows = list(csv.reader((tmp_path / "metadata.csv").open(encoding="utf-8-sig", newline="")))
    assert f"'{FLAT}" in rows[-1]
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize("format", ["turns", "turns-parquet"])
def test_the_text_corpus_leaves_out_whoever_withdrew(built, tmp_path, format):
    import datasets

    Speaker.objects.filter(name="John").update(consent_withdrawn=True)
    path = export("garden", format, tmp_path / "out").report["manifest"]
    turns = datasets.load_dataset("json" if format == "turns" else "parquet", data_files=path, cache_dir=str(tmp_path))[
        "train"
    ]
    assert (turns[0]["speaker"], turns[0]["role"], turns[0]["date"]) == ("Kristin", "chair", None)
    assert set(turns["speaker"]) == {"Kristin", "Norman"}


@pytest.mark.parametrize("format", [*READ_BACK[2:], "nemo", "rttm"])
def test_pseudonyms_leave_no_name_and_keep_speakers_apart(db, tmp_path, format):
    ingest(conversation(tmp_path, [("zuzana", 0, 1, "a"), ("quido", 2, 3, "b"), ("zuzana", 4, 5, "c")], name="quido-1"))
    export("voices", format, tmp_path / "out", pseudonymise=True)
    everything = b"".join(str(p).encode() + p.read_bytes() for p in (tmp_path / "out").rglob("*") if p.is_file())
    assert b"zuzana" not in everything
    assert b"quido" not in everything
    assert format == "rttm" or ingest(tmp_path / "out", "again").report["speakers"] == 2


def test_pseudonyms_are_refused_where_paths_would_give_them_away(talk, tmp_path):
    with pytest.raises(VoxloomError, match="may name the speakers"):
        export("talk", "nemo", tmp_path, pseudonymise=True, no_audio=True)


def test_clips_can_keep_the_sources_rate(db, tmp_path):
    write_audio(tmp_path / "a.flac", sample_audio()[:64_000], rate=44100)
    (tmp_path / "a.stm").write_text("a 1 ann 1 2.5 yes\n")
    ingest(tmp_path / "a.stm")
    export("voices", "nemo", tmp_path / "out", rate="source")
    audio, rate = soundfile.read(next(tmp_path.glob("out/clips/*/*")))
    assert rate == 44100
    assert np.abs(audio - soundfile.read(tmp_path / "a.flac")[0][44100:110250]).max() < 1e-4


def test_several_processes_give_the_same_export(db, tmp_path):
    ingest(manifest(tmp_path / "in", [row | {"seconds": 0.1} for row in people(10, 30)]), processes=2)
    for processes in (1, 2):
        export("voices", "nemo", tmp_path / str(processes), processes=processes)
    one, two = ({p.name: p.read_bytes() for p in (tmp_path / name).rglob("*") if p.is_file()} for name in "12")
    assert one == two
    assert len(one) == 300 + 3


def test_another_format_does_not_replace_an_export(talk, tmp_path):
    export("talk", "nemo", tmp_path / "out")
    with pytest.raises(VoxloomError, match="holds a nemo export"):
        export("talk", "kaldi", tmp_path / "out")


def test_a_name_that_is_both_a_corpus_and_a_dataset_is_not_guessed(voices, tmp_path):
    freeze("voices")
    with pytest.raises(VoxloomError, match="voices@corpus or voices@1"):
        export("voices", "nemo", tmp_path / "out")
    export("voices@corpus", "nemo", tmp_path / "out")
    assert json.loads((tmp_path / "out" / "voxloom-export.json").read_text())["name"] == "voices"
