import gzip
import json
import shutil

import pytest

from corpus.models import Corpus, Recording, Segment, Session, Speaker
from corpus.services.audio import read_audio
from tests.corpus.clips import clip, conversation, ingest, manifest
from tests.sample import sample_audio, write_audio
from voxloom.speech.errors import VoxloomError

pytestmark = pytest.mark.django_db


def stored(*fields):
    return list(Segment.objects.current().order_by("id").values_list(*fields or ["text"], flat=len(fields) < 2))


def timed():
    return [
        (start / 16000, end / 16000, *rest) for start, end, *rest in stored("start", "end", "speaker__name", "text")
    ]


@pytest.mark.parametrize(
    ("name", "language", "clips", "speakers", "elderly"),
    [("en", "en", 75, 34, 4), ("en-newer", "en", 45, 24, 28), ("cs", "cs", 25, 18, None)],
)
def test_each_header_of_common_voice(data, name, language, clips, speakers, elderly):
    folder = data / "common-voice" / name
    report = ingest(folder, language=None).report
    assert (report["language"], report["segments"], report["speakers"]) == (language, clips, speakers)
    header, *rows = (line.split("\t") for line in (folder / "validated.tsv").read_text().splitlines())
    assert sorted(stored()) == sorted(" ".join(row[header.index("sentence")].split()) for row in rows)
    assert {"male"} <= set(stored("speaker__gender")) <= {"", "female", "male", "other"}
    assert elderly in {None, Segment.objects.with_ages().filter(youngest__gte=60).count()}
    accent = next(index for index, heading in enumerate(header) if heading.startswith("accent"))
    assert set(stored("speaker__accent")) - {""} == {row[accent] for row in rows} - {""}


def test_common_voice_keeps_its_splits_and_a_clips_own_age_and_skips_what_failed_validation(tmp_path):
    rows = {"a": "x\ta.mp3\tOne\tsixties", "b": "x\tb.mp3\tTwo\tseventies", "c": "y\tc.mp3\tWrong\t"}
    for number, name in enumerate(rows):
        write_audio(tmp_path / "clips" / f"{name}.mp3", sample_audio()[16_000 : 40_000 + 3000 * number])
    for name, keys in {"validated": "ab", "test": "b", "invalidated": "c"}.items():
        (tmp_path / f"{name}.tsv").write_text("client_id\tpath\tsentence\tage\n" + "\n".join(map(rows.get, keys)))
    assert ingest(tmp_path).report["passed_over"] == [str(tmp_path / "invalidated.tsv")]
    found = Segment.objects.with_ages().order_by("text").values_list("text", "source_split", "youngest")
    assert list(found) == [("One", "", 60), ("Two", "test", 70)]


def test_librispeech(data):
    report = ingest(data / "librispeech", language=None).report
    assert (report["language"], report["segments"], Corpus.objects.get().licence) == ("en", 8, "CC BY 4.0")
    assert set(stored("speaker__name", "speaker__gender", "source_split")) == {
        ("61", "male", "test"),
        ("237", "female", "test"),
    }


def test_fleurs_has_no_header_no_speaker_and_a_first_column_that_repeats(tmp_path):
    for number in range(2):
        clip(tmp_path / "sk_sk" / "audio" / "dev" / f"{number}.wav", number)
    lines = [
        '7\t0.wav\t"Áno," povedal.\táno povedal\tá n o |\t16000\tMALE',
        '7\t1.wav\t"Áno," povedal.\táno povedal\tá n o |\t16000\tFEMALE',
    ]
    (tmp_path / "sk_sk" / "dev.tsv").write_text("\n".join(lines))
    assert ingest(tmp_path / "sk_sk", language=None).report["language"] == "sk"
    assert stored("text", "speaker", "gender", "source_split") == [
        ('"Áno," povedal.', None, sex, "dev") for sex in ("male", "female")
    ]


def test_a_command_is_named_and_never_run(tmp_path):
    clip(tmp_path / "kaldi" / "a.wav", 0)
    (tmp_path / "kaldi" / "wav.scp").write_text(f"a a.wav\nb touch {tmp_path}/ran |\n")
    (tmp_path / "kaldi" / "text").write_text("a one\nb two\n")
    (problem,) = ingest(tmp_path / "kaldi").problems
    assert "wav.scp: line 2: b: its audio is a command" in problem
    source = {"type": "command", "channels": [0], "source": f"touch {tmp_path}/ran"}
    cut = {
        "id": "c",
        "start": 0,
        "supervisions": [{"recording_id": "r", "start": 0}],
        "recording": {"id": "r", "sources": [source]},
    }
    (tmp_path / "cuts.jsonl.gz").write_bytes(gzip.compress(json.dumps(cut).encode()))
    with pytest.raises(VoxloomError, match="line 1: r: its audio is a command"):
        ingest(tmp_path / "cuts.jsonl.gz")
    assert (stored(), (tmp_path / "ran").exists()) == (["one"], False)


@pytest.mark.parametrize("name", ["kaldi", "lhotse"])
def test_lhotses_own_fixtures_name_commands(data, name):
    with pytest.raises(VoxloomError, match="line 1: lbi-1272-135031-0000: its audio is a command"):
        ingest(data / "formats" / name)
    assert not Corpus.objects.exists()


def test_bad_rows_are_reported_by_line_and_the_rest_go_in(tmp_path):
    path = manifest(
        tmp_path, [{}, {"text": ""}, {"offset": 5, "duration": 1}, {"offset": "soon"}, {}, {}, {"age": float("nan")}]
    )
    (tmp_path / "audio" / "clip4.wav").unlink()
    (tmp_path / "audio" / "clip5.wav").write_bytes(b"not audio")
    path.write_text(path.read_text() + "\n{broken\n[1]\n")
    problems = sorted(ingest(path).problems, key=lambda problem: int(problem.split(": ")[1].split()[1]))
    causes = {
        2: "no text",
        3: "lasts 1.00 s",
        4: "not a time",
        5: "no such audio",
        6: "cannot be read",
        9: "JSON",
        10: "JSON",
    }
    for problem, (line, cause) in zip(problems, causes.items(), strict=True):
        assert problem.startswith(f"{path}: line {line}: ")
        assert cause in problem
    assert stored() == ["words 0", "words 6"]


SHEET = [
    ["File Name", "Start", "End", "Text", "Speaker"],
    ["a.wav", "0.5", "1.5", 'Řekl: "žluťoučký kůň", a šel přes řeku', "Dvořák"],
    ["b.wav", "", "", "Příliš těžké úkoly", "Němcová"],
]


def saved(separator, *, ending="\r\n", change=lambda cell: cell):
    quoted = [
        [f'"{c.replace('"', '""')}"' if '"' in c or separator in c else c for c in map(change, row)] for row in SHEET
    ]
    return ending.join(map(separator.join, quoted)) + ending


@pytest.mark.parametrize(
    "content",
    [
        saved(",").encode("utf-8-sig"),
        saved("\t").encode("utf-16"),
        saved(";", change=lambda cell: cell.replace(".5", ",5")).encode("cp1250"),
        saved(",", ending="\r").encode(),
        ("Recordings of 2024,,\n,,\n" + saved(",", ending="\n,,,,\n")).encode(),
        "\n".join(map("\t".join, SHEET)).encode(),
        saved(",", change=lambda cell: f"C:\\Users\\me\\{cell.upper()}" if cell.endswith(".wav") else cell).encode(),
        saved(",", change=lambda cell: {"0.5": "00:00:00.500", "1.5": "0:01.5"}.get(cell, cell)).encode(),
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    clip(tmp_path / "a.wav", 0, 2), clip(tmp_path / "b.wav", 1)
    (tmp_path / "list.csv").write_bytes(content)
    assert not ingest(tmp_path).problems
    assert timed() == [(0.5, 1.5, "Dvořák", SHEET[1][3]), (0, 1, "Němcová", SHEET[2][3])]


def test_a_stray_quote_costs_only_its_own_row(tmp_path):
    for number in range(3):
        clip(tmp_path / f"{number}.wav", number)
    (tmp_path / "list.csv").write_text('audio,text\n0.wav,"never closed\n1.wav,fine\n2.wav,"so, is this"\n')
    assert "line 2: a quotation mark is never closed" in ingest(tmp_path).problems[0]
    assert stored() == ["fine", "so, is this"]


def test_a_legacy_encoding_can_be_named(tmp_path):
    clip(tmp_path / "a.wav", 0)
    (tmp_path / "list.csv").write_bytes("path,text\na.wav,Да\n".encode("koi8-r"))
    ingest(tmp_path, encoding="koi8-r")
    assert stored() == ["Да"]


def test_another_speakers_file_of_the_same_name_is_not_taken(tmp_path):
    clip(tmp_path / "bob" / "1.wav", 0)
    (tmp_path / "list.csv").write_text("path,text\nann/1.wav,hers\nbob/1.wav,his\n")
    assert len(ingest(tmp_path).problems) == 1
    assert stored() == ["his"]


def test_the_calls(data):
    report = ingest(data / "calls").report
    lines = [line.split(maxsplit=5) for line in (data / "calls" / "calls.stm").read_text().splitlines()]
    assert (report["segments"], Session.objects.count()) == (len(lines), 8)
    assert sorted(stored()) == sorted("".join(line[5:]).strip() for line in lines)


def test_stm_labels_are_not_words_and_two_channels_stay_apart(tmp_path):
    left = sample_audio()[16_000:80_000]
    write_audio(tmp_path / "call.flac", [left, 0 * left])
    (tmp_path / "call.stm").write_text(";; a comment\ncall A ann 0 2 <o,f0,female> <unk> yes\ncall B bob 1 3 no\n")
    ingest(tmp_path)
    assert stored("text", "speaker__gender", "recording__channel") == [("<unk> yes", "female", 0), ("no", "", 1)]
    peaks = [
        abs(read_audio(segment.recording.source, segment.span)).max() for segment in Segment.objects.order_by("id")
    ]
    assert peaks[0] > 0.05 > peaks[1] == 0
    assert Session.objects.get().recordings.count() == 2


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("textgrid/mary.TextGrid", 4, "mary"),
        ("textgrid/mary_longfile.TextGrid", 4, "mary"),
        ("textgrid/bobby_words_with_newlines.TextGrid", None, None),
        ("elan/test.eaf", 8, None),
        ("subtitles/sample.srt", 5, "Caption text #1"),
        ("subtitles/captions_with_bom.vtt", 4, "Caption text #1"),
        ("subtitles/using_identifiers.vtt", 6, "Caption text #1"),
        ("subtitles/comments.vtt", 3, "Ta en kopp varmt te. Det är inte varmt."),
    ],
)
def test_other_programs_files(data, tmp_path, name, count, first):
    path = type(tmp_path)(shutil.copy(data / "formats" / name, tmp_path))
    write_audio(path.with_suffix(".wav"), [*sample_audio()] * 2)
    assert not ingest(path).problems
    assert (count or len(stored()), first or stored()[0]) == (len(stored()), stored()[0])
    assert not any("\n" in text for text in stored())


def test_a_textgrid_for_each_speaker_of_one_recording(data, tmp_path):
    for who in ("doctor", "patient"):
        shutil.copy(data / "timing" / "primock57" / f"day1_consultation01_{who}.TextGrid", tmp_path)
    write_audio(tmp_path / "day1_consultation01.wav", [0.0] * 16_000 * 458)
    assert not ingest(tmp_path).problems
    assert (set(stored("speaker__name")), Recording.objects.count()) == ({"Doctor", "Patient"}, 1)


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\r\n\r\n\r\n"])
def test_subtitles_with_voices_tags_and_a_bad_cue(tmp_path, gap):
    clip(tmp_path / "film.wav", 0, 9)
    cues = [
        "1\n00:00:01,000 --> 00:00:02,500\n<v Ann>Fish &amp; <i>chips</i>\n1984",
        "2\n00:00:03,000 --> soon\nLost",
        "3\n00:05.000 --> 00:06.000 align:start\n{\\an8}Last",
    ]
    (tmp_path / "film.en.srt").write_text(gap.join(cues), newline="")
    (problem,) = ingest(tmp_path).problems
    assert f"line {4 + gap.count('\n')}: 'soon' is not a time" in problem
    assert timed() == [(1, 2.5, "Ann", "Fish & chips 1984"), (5, 6, None, "Last")]


def test_what_datasets_writes_is_read_with_its_class_labels(tmp_path):
    import datasets

    rows = {
        "audio": [{"bytes": clip(tmp_path / "a.wav", 0).read_bytes(), "path": "../../one.wav"}],
        "transcription": ["one"],
        "gender": [1],
    }
    kinds = {
        "audio": {"bytes": datasets.Value("binary"), "path": datasets.Value("string")},
        "transcription": datasets.Value("string"),
    }
    features = datasets.Features(kinds | {"gender": datasets.ClassLabel(names=["male", "female"])})
    datasets.Dataset.from_dict(rows, features).to_parquet(
        tmp_path / "hub" / "data" / "validation-00000-of-00001.parquet"
    )
    ingest(tmp_path / "hub")
    assert stored("text", "gender", "source_split", "recording__name") == [("one", "female", "dev", "one")]


def test_an_audio_folder_takes_its_splits_from_its_folders(tmp_path):
    for number, split in enumerate(["test", "train"]):
        clip(tmp_path / "hub" / split / "1.wav", number)
        (tmp_path / "hub" / split / "metadata.jsonl").write_text(json.dumps({"file_name": "1.wav", "text": split}))
    ingest(tmp_path / "hub")
    assert stored("text", "source_split") == [("test", "test"), ("train", "train")]
    assert len(set(stored("recording__name"))) == 2


def test_several_languages_are_not_mixed(tmp_path):
    path = manifest(tmp_path, [{"lang": "cs"}, {"lang": "sk"}])
    with pytest.raises(VoxloomError, match="it is in cs, sk"):
        ingest(path, language=None)
    assert "line 1: it is in cs" in ingest(path, language="sk").problems[0]


def test_a_folder_in_no_known_format_points_to_build(folder):
    with pytest.raises(VoxloomError, match="voxloom build"):
        ingest(folder)


def test_speech_that_stm_says_to_ignore_is_not_usable(tmp_path):
    ingest(conversation(tmp_path, [("ann", 0, 1, "yes"), ("gap", 1, 2, "ignore_time_segment_in_scoring")]))
    assert (Segment.objects.usable().count(), Speaker.objects.get().name) == (1, "ann")
