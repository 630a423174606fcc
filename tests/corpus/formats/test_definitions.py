"""What each format's own definition allows, and the limits past which a file is refused."""

import gzip
import json

import pytest

from augmentation.paraphrase.replies import LONGEST_REPLY, read_reply
from corpus.formats import hub
from corpus.formats.placing import span_of
from corpus.formats.reading import MAX_BYTES, MAX_BYTES_FOR_ONE_RECORDING
from tests.fuzz.samples import EAF, LHOTSE, NEMO, TEXTGRID
from tests.fuzz.targets import LENGTH, reading_in, rows_of, saved, scored
from voxloom.speech.errors import BadFileError

SHORT_GRID = '"ooTextFile" "TextGrid" 0 3 <exists> 1 ! 1 "tier"\n"IntervalTier" "Ann" 0 3 2 0 1.5 "one" 1.5 3 "two"'
GRID_ROWS = [(0, 1.5, "one"), (1.5, 3, "two")]
EAF_ROWS = [(0.5, 2, "yes")]


def read(folder, name, text, *fields, **options):
    """The fields of each row, or its fault."""
    return [
        row.cause
        if isinstance(row, BadFileError)
        else tuple(getattr(row, field) for field in fields or ("start", "end", "text"))
        for row in rows_of(saved(folder, name, text), **options)
    ]


def cue(text):
    return f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n"


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("a.TextGrid", SHORT_GRID, GRID_ROWS),
        ("a.TextGrid", TEXTGRID.replace("1.5", "15e-01"), GRID_ROWS),
        ("a.TextGrid", TEXTGRID.replace("size = 2", "size = 1"), GRID_ROWS),
        ("a.TextGrid", TEXTGRID.replace("one", 'item [2] ""!""'), [(0, 1.5, 'item [2] "!"'), GRID_ROWS[1]]),
        ("a.TextGrid", TEXTGRID.replace("xmin = 0", "xmin = -1"), [(-1, 1.5, "one"), GRID_ROWS[1]]),
        ("a.eaf", "<ANNOTATION_DOCUMENT><LICENSE/>" + EAF.partition("\n")[2], EAF_ROWS),
        ("a.eaf", EAF.replace('"t1"', '"first"').replace('"a1"', '"one"'), EAF_ROWS),
        ("a.srt", cue("a < b and c > d<br>e"), [(1, 2, "a < b and c > d e")]),
        ("a.vtt", cue("<ruby>漢<rt>かん</rt></ruby><00:01.500><c.x>字</c>"), [(1, 2, "漢字")]),
        ("a.json", '{"audio_filename": "a.wav", "duration": 2, "text": "yes"}', [(None, 2, "yes")]),
        ("a.json", LHOTSE.replace('"age": 67', '"offset": 9, "end": 10'), [(1.5, 2.5, "yes")]),
        ("a.json", '{"audio_filepath": "a.wav", "offset": NaN, "duration": NaN, "text": "a"}', [(None, None, "a")]),
    ],
    ids=range(12),
)
def test_what_a_format_allows_is_read(tmp_path, name, text, rows):
    assert read(tmp_path, name, text) == rows


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.TextGrid", TEXTGRID.partition("intervals [2]")[0], "it is cut short"),
        ("a.TextGrid", SHORT_GRID.replace("<exists> 1", "<exists> 2"), "it is cut short"),
        ("a.TextGrid", TEXTGRID.replace("1.5", "1,5"), "line 17: a number such as 1.5"),
        ("a.TextGrid", TEXTGRID.replace("one", 'a "b" c'), "line 18: a text in quotes"),
        ("a.TextGrid", "ooBinaryFile\bTextGrid", "binary"),
        ("a.eaf", EAF.replace("milliseconds", "PAL-frames"), "not in milliseconds"),
        ("a.eaf", EAF.replace(' TIME_VALUE="400"', ""), "annotation 1: it is not aligned"),
        ("a.eaf", "<a>" * 300 + "</a>" * 300, "not a whole EAF"),
        ("a.csv", "path,text,Text\na.wav,one,two", "two columns are both named text"),
        ("a.csv", 'path,text,start_ms\na.wav,one,"1,500"', "line 2: '1,500' could be thousands"),
        ("a.csv", f'path,text\na.wav,"{"a" * 200_000}"', "line 2: a row with quotes is longer than 131,072"),
        ("a.csv", "path,text,start\na.wav,one,nan", "'nan' is not a time"),
        ("a.json", '{"session_id": "a", "start_time": 0, "end_time": 1, "words": ["a"]}', "not one text"),
        ("a.json", LHOTSE.replace('"start": 0', f'"start": {"9" * 400}'), "line 1: it is not laid out"),
        ("a.json", NEMO.replace('"yes"', "[" * 100_000, 1), "line 1: it is not a JSON object"),
        ("a.json", NEMO.replace('"offset": 1', '"offset": 1e400'), "'inf' is not a time"),
        ("a.json", LHOTSE.replace('"start": 0', '"start": NaN'), "is not a time"),
        ("a.json", NEMO.replace("yes", "\\ud800"), "line 1: it is not a JSON object"),
        ("a.csv", f"path,text\n{'a/' * 3000},one", "longer than 4,096"),
    ],
    ids=range(19),
)
def test_what_cannot_be_read_truly_is_refused_with_its_cause(tmp_path, name, text, cause):
    (problem,) = read(tmp_path, name, text)
    assert cause in problem


def test_an_annotation_has_its_parents_times_unless_it_is_its_own_parent(tmp_path):
    assert read(tmp_path, "a.eaf", EAF, tiers=["ft"]) == [(0.5, 2, "oui")]
    (problem,) = read(tmp_path, "a.eaf", EAF.replace('REF="a1"', 'REF="a2"'), tiers=["ft"])
    assert "refers to no annotation that has a time" in problem


def test_a_cue_with_two_voices_has_no_one_speaker(tmp_path):
    text = cue("<v Ann>Yes.</v> <v.loud Bob>No.") + "\n" + cue("<i><v.a-b Ann>Well.")
    assert read(tmp_path, "a.vtt", text, "speaker") == [("",), ("Ann",)]


def test_labels_that_fit_two_recordings_say_so(tmp_path):
    for name in ("b.mp3", "b.flac"):
        (tmp_path / name).touch()
    (problem,) = read(tmp_path, "b.srt", cue("Yes."))
    assert "name one, or move the others away" in problem


@pytest.mark.parametrize(
    ("names", "channels"), [("1 3", [0, 2]), ("0 1", [0, 1]), ("10 2", [9, 1]), ("C A", [2, 0]), ("R L", [1, 0])]
)
def test_stm_channels_keep_their_places(tmp_path, names, channels):
    text = "".join(f"a {name} ann 0 1 yes\n" for name in names.split())
    assert read(tmp_path, "a.stm", text, "channel") == [(channel,) for channel in channels]


def test_kaldi_gives_channel_language_and_open_end_and_names_a_repeated_id(tmp_path):
    for name, text in {"text": "u one\nu two\n", "segments": "u a 1 -1.0 1\n", "utt2lang": "u sk\n"}.items():
        saved(tmp_path, name, text)
    found = read(tmp_path, "wav.scp", "a a.wav", "text", "end", "channel", "language")
    assert found == ["line 2: u is on line 1 too; keep one", ("one", None, 1, "sk")]


def test_a_fault_is_one_short_line_whatever_it_quotes(tmp_path):
    cut = json.loads(LHOTSE)
    cut["recording"] |= {"id": "a\nb" * 9999, "sources": []}
    (problem,) = read(tmp_path, "a.json", json.dumps(cut))
    assert (problem.count("\n"), len(problem), problem.endswith("give it one channel")) == (0, 1001, True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [(f"one,{'n' * 301},", "longer than 300"), (f"{'a' * 100_001},,", "longer than 100,000"), ("one,,1e400", "inf")],
    ids=range(3),
)
def test_a_row_past_a_limit_is_not_placed(tmp_path, row, cause):
    (utterance,) = rows_of(saved(tmp_path, "a.csv", f"path,text,speaker,end\na.wav,{row}"))
    with pytest.raises(ValueError, match=cause):
        span_of(utterance, LENGTH)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ctm", "a 1 1e400 1 yes", "line 1: it runs from inf"),
        ("a.stm", "a 1 ann 0 1e8 yes", "give times from 0 to 10,000,000 s"),
        ("a.json", NEMO.replace('"start": 0', '"start": 5'), "ends before it starts"),
        ("a.json", NEMO.replace('"start": 0', '"start": "soon"'), "'soon' is not a time"),
    ],
    ids=range(4),
)
def test_times_that_cannot_be_are_not_scored(tmp_path, name, text, cause):
    with pytest.raises(BadFileError, match=cause):
        scored(saved(tmp_path, name, text))


@pytest.mark.parametrize(
    ("name", "limit"), [("a.stm", MAX_BYTES), *((f"a.{end}", MAX_BYTES_FOR_ONE_RECORDING) for end in ("eaf", "srt"))]
)
def test_a_file_past_its_size_is_refused(tmp_path, name, limit):
    with saved(tmp_path, name, "").open("wb") as file:
        file.truncate(limit + 1)
    (problem,) = rows_of(tmp_path / name)
    assert f"larger than {limit // 10**6:,} MB" in problem.cause


def test_gzip_may_not_expand_without_end(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(bytes(10**6)) * 30)
    with pytest.raises(BadFileError, match="more than 200 times its size"):
        reading_in(tmp_path).data(tmp_path / "a.jsonl.gz")


def test_parquet_is_read_whatever_its_metadata_and_refused_past_its_rows(tmp_path, monkeypatch):
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table({"audio": ["a.wav"] * 2, "text": ["one", "two"]}, metadata={"huggingface": '{"info": null}'})
    pq.write_table(table, path := saved(tmp_path, "a.parquet", ""))
    assert [row.text for row in rows_of(path)] == ["one", "two"]
    monkeypatch.setattr(hub, "_MOST_ROWS", 1)
    assert [row.cause for row in rows_of(path)] == ["it has more than 1 rows; split it"]


def test_the_row_that_a_replys_limit_cuts_is_not_taken():
    reply = "s000001,Wh\ud800ole\n".ljust(LONGEST_REPLY - 12) + "\ns000002,Cut in two"
    assert read_reply(reply, {"s000001": "a", "s000002": "b"}) == {"s000001": "Whole"}
